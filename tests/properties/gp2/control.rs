//! Random commands around random rules, against an interpreter that follows GP 2's definition.

use std::collections::BTreeSet;
use std::fmt;

use fastrand::Rng;
use grafold::{Program, Verdict};
use itertools::Itertools;

use super::model::{Graph, Model};
use crate::orders::{PATIENCE, Reference, sweep};
use crate::{Tally, solvers};

enum Command {
    Call(Vec<String>),
    Then(Box<[Command; 2]>),
    Or(Box<[Command; 2]>),
    Loop(Box<Command>),
    /// `if` or `try`.
    Branch(&'static str, Box<[Command; 3]>),
}

impl Command {
    fn random(rng: &mut Rng, rules: &[String], depth: u32) -> Self {
        let call = |rng: &mut Rng| {
            let count = rng.usize(1..=2);
            Self::Call(rng.choose_multiple(rules.iter().cloned(), count))
        };
        let kind = if depth == 0 { rng.u8(..4) } else { rng.u8(2..12) };
        let part = |rng: &mut Rng| Self::random(rng, rules, depth - 1);
        match kind {
            0 => call(rng),
            1..4 => Self::Loop(call(rng).into()),
            4..8 => Self::Then([part(rng), part(rng)].into()),
            8 => Self::Or([part(rng), part(rng)].into()),
            9 => Self::Loop(part(rng).into()),
            10 => Self::Branch("if", [call(rng), part(rng), part(rng)].into()),
            _ => Self::Branch("try", [part(rng), part(rng), part(rng)].into()),
        }
    }

    /// Each outcome, with `None` for failure. Nothing if there are too many, or an error.
    fn run(&self, model: &Model, graph: &Graph) -> Option<BTreeSet<Option<Graph>>> {
        (graph.nodes.len() <= 7 && graph.edges.len() <= 10).then_some(())?;
        let mut ends = BTreeSet::new();
        match self {
            Self::Call(rules) => {
                let steps =
                    model.successors(graph)?.into_iter().filter(|(rule, _)| rules.contains(rule));
                ends.extend(steps.map(|(_, next)| Some(next.canonical())).pad_using(1, |_| None));
            }
            Self::Then(parts) => {
                for end in parts[0].run(model, graph)? {
                    ends.extend(
                        end.map_or(Some([None].into()), |next| parts[1].run(model, &next))?,
                    );
                }
            }
            Self::Or(parts) => ends = &parts[0].run(model, graph)? | &parts[1].run(model, graph)?,
            Self::Loop(body) => {
                let (mut seen, mut waiting) = (BTreeSet::new(), vec![graph.canonical()]);
                while let Some(graph) = waiting.pop() {
                    (seen.len() < 40).then_some(())?;
                    for end in body.run(model, &graph)? {
                        match end {
                            None => _ = ends.insert(Some(graph.clone())),
                            Some(next) => waiting.extend(seen.insert(next.clone()).then_some(next)),
                        }
                    }
                }
            }
            Self::Branch(word, parts) => {
                for end in parts[0].run(model, graph)? {
                    let from = end.as_ref().filter(|_| *word == "try").unwrap_or(graph);
                    ends.extend(parts[1 + usize::from(end.is_none())].run(model, from)?);
                }
            }
        }
        Some(ends)
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Call(rules) => write!(f, "{{{}}}", rules.join(", ")),
            Self::Then(parts) => write!(f, "({}; {})", parts[0], parts[1]),
            Self::Or(parts) => write!(f, "({} or {})", parts[0], parts[1]),
            Self::Loop(body) => write!(f, "({body})!"),
            Self::Branch(word, p) => write!(f, "({word} {} then {} else {})", p[0], p[1], p[2]),
        }
    }
}

#[test]
fn no_verdict_on_a_whole_program_is_refuted_by_running_all_orders() {
    let (count, tally) = sweep("GRAFOLD_PROGRAMS", 100, try_program);
    for kind in ["confluent", "witnesses confirmed"] {
        assert!(count < 100 || tally[kind] > 0, "too few cases of: {kind}");
    }
}

fn try_program(seed: u64) -> Tally {
    let rng = &mut Rng::with_seed(seed);
    let model = Model::random(rng);
    let text = model.to_string();
    let rules = Program::parse(&text, "").unwrap().rule_names().map(String::from).collect_vec();
    let main = Command::random(rng, &rules, 2);
    let text = format!("Main = {main}\n{}", text.split_once('\n').unwrap().1);
    let options = solvers::options().timeout(2 * PATIENCE);
    let analysis = Program::parse(&text, "random.gp2").unwrap().check(&options).unwrap();
    if let Some(set) = analysis.refuted().filter(|set| set.has_two_normal_forms()) {
        let fork = set.witness().unwrap();
        let Some(ends) = main.run(&model, &model.read(fork.graph())) else {
            return Tally::from([("witnesses too large to confirm", 1)]);
        };
        let [a, b] = fork.ends().map(|end| Some(model.read(end).canonical()));
        assert!(a != b && ends.contains(&a) && ends.contains(&b), "{text}");
        return Tally::from([("witnesses confirmed", 1)]);
    }
    let is_confluent = analysis.verdict() == Verdict::Confluent;
    for ends in (0..16).filter_map(|_| main.run(&model, &model.random_graph(rng))) {
        assert!(ends.len() < 2 || !is_confluent, "{text}{ends:?}");
        if ends.iter().flatten().count() > 1 {
            return Tally::from([("unknown, but refuted by a random graph", 1)]);
        }
    }
    Tally::from([(if is_confluent { "confluent" } else { "unknown" }, 1)])
}
