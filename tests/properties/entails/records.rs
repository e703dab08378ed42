//! Random problems in SL-COMP's logic, against every heap over a few locations.

use std::collections::BTreeSet;

use fastrand::Rng;
use grafold::entail::{Problem, Validity};

use crate::model::node_types;

/// Terms are nil, two parameters or free variables, and two existentials.
const NAMES: [&str; 5] = ["(as nil L)", "x", "y", "u", "v"];
const PREDICATES: usize = 3;

#[derive(Clone, Copy)]
enum Atom {
    Cell(usize, usize),
    Call(usize, usize, usize),
    Equal(usize, usize),
    Unequal(usize, usize),
    /// Any part of the heap.
    Rest,
}

#[derive(Clone, Copy, PartialEq)]
enum Question {
    Entailment,
    Model,
    /// One of two formulas with no call together.
    CommonModel,
}

type Formula = Vec<Atom>;
/// Each location with its value.
type Heap = [(usize, usize)];

/// Mostly a chain from `x` to `y`, as lists are, with some noise.
fn formula(rng: &mut Rng, calls: u8) -> Formula {
    let (length, mut atoms) = (rng.usize(..=3), Vec::new());
    let stops = [&[1][..], &[3, 4][..length.saturating_sub(1)], &[2]].concat();
    for ends in stops.windows(2) {
        let [a, b] =
            [ends[0], ends[1]].map(|end| if rng.u8(..14) == 0 { rng.usize(..5) } else { end });
        atoms.push(match rng.u8(..4) {
            _ if length == 0 => Atom::Equal(a, b),
            kind if kind < calls => Atom::Call(rng.usize(..PREDICATES), a, b),
            _ => Atom::Cell(a, b),
        });
    }
    match (rng.u8(..12), rng.usize(..4), rng.usize(1..4)) {
        (0, a, b) => atoms.push(Atom::Equal(a, b)),
        (1 | 2, a, b) if a != b => atoms.push(Atom::Unequal(a, b)),
        _ => {}
    }
    atoms
}

fn text(formula: &Formula) -> String {
    let (mut pure, mut spatial) = (String::new(), String::new());
    for atom in formula {
        match *atom {
            Atom::Cell(a, b) => spatial += &format!("(pto {} (c {}))", NAMES[a], NAMES[b]),
            Atom::Call(p, a, b) => spatial += &format!("(P{p} {} {})", NAMES[a], NAMES[b]),
            Atom::Rest => spatial += " true ",
            Atom::Equal(a, b) => pure += &format!("(= {} {})", NAMES[a], NAMES[b]),
            Atom::Unequal(a, b) => pure += &format!("(distinct {} {})", NAMES[a], NAMES[b]),
        }
    }
    format!("(exists ((u L) (v L)) (and (= x x) {pure} (sep (_ emp L C) (_ emp L C) {spatial})))")
}

/// Which parts of one heap, as bit sets, satisfy each predicate for each pair of values.
struct Meaning<'a> {
    heap: &'a Heap,
    values: usize,
    parts: Vec<BTreeSet<u32>>,
}

impl<'a> Meaning<'a> {
    fn new(predicates: &[Vec<Formula>], heap: &'a Heap, values: usize) -> Self {
        let mut this =
            Self { heap, values, parts: vec![BTreeSet::new(); PREDICATES * values * values] };
        loop {
            let parts = |at: usize| {
                let cases = predicates[at / values / values].iter();
                cases
                    .flat_map(|case| this.satisfying(case, at / values % values, at % values))
                    .collect()
            };
            let parts = Vec::from_iter((0..this.parts.len()).map(parts));
            if std::mem::replace(&mut this.parts, parts) == this.parts {
                return this;
            }
        }
    }

    fn satisfying(&self, formula: &Formula, x: usize, y: usize) -> Vec<u32> {
        let mut found = Vec::new();
        for (u, v) in (0..self.values).flat_map(|u| (0..self.values).map(move |v| (u, v))) {
            let (value, mut parts) = ([0, x, y, u, v], vec![0]);
            for atom in formula {
                let more: Vec<u32> = match *atom {
                    _ if parts.is_empty() => break,
                    Atom::Cell(a, b) => {
                        let at = self.heap.iter().position(|&cell| cell == (value[a], value[b]));
                        at.map(|at| 1 << at).into_iter().collect()
                    }
                    Atom::Call(p, a, b) => {
                        let at = (p * self.values + value[a]) * self.values + value[b];
                        self.parts[at].iter().copied().collect()
                    }
                    Atom::Rest => (0..1 << self.heap.len()).collect(),
                    Atom::Equal(a, b) => (value[a] == value[b]).then_some(0).into_iter().collect(),
                    Atom::Unequal(a, b) => {
                        (value[a] != value[b]).then_some(0).into_iter().collect()
                    }
                };
                let joined = |old: u32| {
                    more.iter().filter(move |&new| old & new == 0).map(move |new| old | new)
                };
                parts = parts.into_iter().flat_map(joined).collect();
            }
            found.extend(parts);
        }
        found
    }

    fn refutes(&self, [left, right, also]: &[Formula; 3], x: usize, y: usize) -> bool {
        let holds = |side| self.satisfying(side, x, y).contains(&((1 << self.heap.len()) - 1));
        holds(left) && holds(also) && !holds(right)
    }
}

/// The chains of up to three cells, however they end, and a fork.
const HEAPS: [&Heap; 14] = [
    &[],
    &[(1, 0)],
    &[(1, 1)],
    &[(1, 2)],
    &[(1, 2), (2, 0)],
    &[(1, 2), (2, 1)],
    &[(1, 2), (2, 2)],
    &[(1, 2), (2, 3)],
    &[(1, 3), (2, 3)],
    &[(1, 2), (2, 3), (3, 0)],
    &[(1, 2), (2, 3), (3, 1)],
    &[(1, 2), (2, 3), (3, 2)],
    &[(1, 2), (2, 3), (3, 3)],
    &[(1, 2), (2, 3), (3, 4)],
];

#[test]
fn no_verdict_on_a_problem_is_refuted_by_small_heaps() {
    compare(Question::Entailment);
}

#[test]
fn satisfiability_is_decided_and_agrees_with_small_heaps() {
    compare(Question::Model);
}

#[test]
fn two_spatial_formulas_have_the_models_that_both_have() {
    compare(Question::CommonModel);
}

fn compare(question: Question) {
    let is_satisfiability = question != Question::Entailment;
    super::tally(200, |seed, options| {
        let rng = &mut Rng::with_seed(seed);
        let cases = |_| Vec::from_iter((0..rng.u8(2..=3)).map(|at| formula(rng, 2 * at.min(1))));
        let predicates = Vec::from_iter((0..PREDICATES).map(cases));
        let right = if rng.bool() { vec![Atom::Call(0, 1, 2)] } else { formula(rng, 4) };
        let mut sides = [formula(rng, 3), right, vec![Atom::Rest]];
        if is_satisfiability {
            sides[0].extend(formula(rng, 3));
            sides[1] = vec![Atom::Unequal(0, 0)];
        }
        for side in [0, 2].into_iter().filter(|_| question == Question::CommonModel) {
            sides[side] =
                formula(rng, 0).into_iter().chain(rng.bool().then_some(Atom::Rest)).collect();
        }
        let heads =
            String::from_iter((0..PREDICATES).map(|p| format!("(P{p} ((x L) (y L)) Bool)")));
        let body = |cases: &Vec<_>| format!("(or {})\n", String::from_iter(cases.iter().map(text)));
        let script = format!(
            "(declare-sort L 0) (declare-datatypes ((C 0)) (((c (next L))))) (declare-heap (L C))
             (define-funs-rec ({heads}) (\n{})) (declare-const x L) (declare-const y L)
             (assert {})\n(assert (not {})) (assert {}) (check-sat)",
            String::from_iter(predicates.iter().map(body)),
            text(&sides[0]),
            text(&sides[1]),
            text(&sides[2]),
        );
        let result = Problem::parse(&script, "random").unwrap().solve(options);
        assert!(!is_satisfiability || result.verdict() != Validity::Unknown, "{script}");
        if result.verdict() == Validity::Valid {
            for heap in HEAPS {
                // Two values more than the heap and the variables can have, for existentials.
                let used = heap.len() + 3;
                let meaning = Meaning::new(&predicates, heap, used + 2);
                let mut stacks = (0..used).flat_map(|x| (0..used).map(move |y| (x, y)));
                assert!(!stacks.any(|(x, y)| meaning.refutes(&sides, x, y)), "{script}\n{heap:?}");
            }
        }
        if let Some(heap) = result.counterexample() {
            let (json, count) = (serde_json::to_value(heap).unwrap(), heap.node_count());
            let types = Vec::from_iter(node_types(&json));
            let value = |node: &serde_json::Value| {
                let node = node.as_u64().unwrap() as usize;
                if types[node] == "NULL" { 0 } else { node + 1 }
            };
            let list = |key: &str| json[key].as_array().unwrap().iter();
            let cells = Vec::from_iter(
                list("selectors").map(|s| (value(&s["origin"]), value(&s["target"]))),
            );
            let [x, y] = ["x", "y"].map(|name| {
                list("variables").find(|v| v["name"] == name).map_or(0, |v| value(&v["target"]))
            });
            let is_small = count <= 7;
            assert!(
                !is_small || Meaning::new(&predicates, &cells, count + 3).refutes(&sides, x, y),
                "{script}\n{heap}"
            );
        }
        Some(result.verdict())
    });
}
