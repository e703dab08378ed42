//! CTL and LTL on random graphs of states, against their definitions on paths.

use fastrand::Rng;
use grafold::explore::{ExploreOptions, Formula, Truth};
use grafold::{Format, Model};
use itertools::Itertools;

const RULES: [&str; 2] = ["p", "q"];
const STATES: usize = 3;
/// A graph of three states that has a path of some kind has one that is no longer.
const LONGEST: usize = 6;

/// A source, a rule and a target.
type Step = [usize; 3];

enum Claim {
    Rule(usize),
    Not(Box<Self>),
    /// `A` or `E`, and a formula about a path.
    Paths(char, Box<Self>),
    Unary(char, Box<Self>),
    Binary(&'static str, Box<[Self; 2]>),
}

fn claim(rng: &mut Rng, depth: usize, is_ctl: bool) -> Claim {
    let kind = if depth == 0 { 0 } else { rng.u8(1..7) };
    let mut part = || claim(&mut rng.fork(), depth - 1, is_ctl);
    let temporal = match kind {
        0 => return Claim::Rule(rng.usize(..2)),
        1 => return Claim::Not(part().into()),
        2 => {
            let parts = [part(), part()];
            return Claim::Binary(["&", "|", "->", "<->"][rng.usize(..4)], parts.into());
        }
        3 | 4 => {
            let part = part();
            Claim::Unary(['X', 'F', 'G'][rng.usize(..3)], part.into())
        }
        _ => {
            let parts = [part(), part()];
            Claim::Binary(["U", "W", "R", "M"][rng.usize(..4)], parts.into())
        }
    };
    if is_ctl {
        Claim::Paths(if rng.bool() { 'A' } else { 'E' }, temporal.into())
    } else {
        temporal
    }
}

fn text(claim: &Claim) -> String {
    match claim {
        Claim::Rule(rule) => RULES[*rule].to_owned(),
        Claim::Not(part) => format!("!({})", text(part)),
        Claim::Paths(sign, part) | Claim::Unary(sign, part) => format!("{sign} ({})", text(part)),
        Claim::Binary(sign, parts) => format!("({}) {sign} ({})", text(&parts[0]), text(&parts[1])),
    }
}

/// States, and the position that follows the last, unless the path ends there.
type Path = (Vec<usize>, Option<usize>);

fn paths(steps: &[Step], start: usize) -> Vec<Path> {
    let (mut pending, mut found) = (vec![vec![start]], Vec::new());
    while let Some(path) = pending.pop() {
        let next = steps
            .iter()
            .filter(|step| step[0] == path[path.len() - 1])
            .map(|step| step[2])
            .unique()
            .collect_vec();
        found.extend(next.is_empty().then(|| (path.clone(), None)));
        found.extend(
            path.iter()
                .positions(|state| next.contains(state))
                .map(|back| (path.clone(), Some(back))),
        );
        pending.extend(
            next.into_iter()
                .filter(|_| path.len() < LONGEST)
                .map(|state| [&path[..], &[state]].concat()),
        );
    }
    found
}

/// `past_the_end` is what `X` says where a path ends.
fn holds(claim: &Claim, steps: &[Step], path: &Path, at: usize, past_the_end: bool) -> bool {
    let next = |&at: &usize| if at + 1 < path.0.len() { Some(at + 1) } else { path.1 };
    let later = || std::iter::successors(Some(at), next).take(path.0.len());
    let is = |part: &Claim, at| holds(part, steps, path, at, past_the_end);
    match claim {
        Claim::Rule(rule) => steps.iter().any(|step| step[..2] == [path.0[at], *rule]),
        Claim::Not(part) => !is(part, at),
        Claim::Paths(sign, part) => {
            let is_all = *sign == 'A';
            let short =
                paths(steps, path.0[at]).into_iter().filter(|own| own.0.len() <= STATES + 1);
            short.map(|own| holds(part, steps, &own, 0, is_all)).contains(&!is_all) != is_all
        }
        Claim::Unary('X', part) => next(&at).map_or(past_the_end, |at| is(part, at)),
        Claim::Unary('F', part) => later().any(|at| is(part, at)),
        Claim::Unary(_, part) => later().all(|at| is(part, at)),
        Claim::Binary(sign, parts) => {
            let (p, q) = (|at| is(&parts[0], at), |at| is(&parts[1], at));
            match *sign {
                "&" => p(at) && q(at),
                "|" => p(at) || q(at),
                "->" => !p(at) || q(at),
                "<->" => p(at) == q(at),
                "U" | "W" => later().find(|&at| q(at) || !p(at)).map_or(*sign == "W", q),
                _ => later().find(|&at| p(at) || !q(at)).map_or(*sign == "R", q),
            }
        }
    }
}

#[test]
fn random_formulas_agree_with_their_definitions() {
    let mut failing = 0;
    for seed in 0..1500 {
        let (rng, is_ctl) = (&mut Rng::with_seed(seed), seed % 2 == 0);
        let steps = (0..rng.usize(1..6))
            .map(|_| [rng.usize(..STATES), rng.usize(..2), rng.usize(..STATES)])
            .collect_vec();
        // Each state has a mark of its own, so that no two are isomorphic. `u` gives each rule an edge to read.
        let edges =
            steps.iter().map(|[from, rule, to]| format!("To{}(s{from},s{to})", RULES[*rule]));
        let names = (0..STATES).map(|state| format!("Is{state}(s{state})"));
        let rules = RULES
            .map(|rule| format!("rule {rule}: At(x) To{rule}(x,y) => To{rule}(x,y) At(y)"))
            .join("\n");
        let system =
            format!("start At(s0) {} Top(u,u) Toq(u,u)\n{rules}", edges.chain(names).join(" "));
        let (model, claim) =
            (Model::parse(&system, Format::Gts, "graph", None).unwrap(), claim(rng, 2, is_ctl));
        let formula =
            if is_ctl { Formula::ctl } else { Formula::ltl }(&text(&claim), "formula").unwrap();
        let space = model.explore(&ExploreOptions::new().check(formula)).unwrap();

        let endless = |(states, back): Path| (states.clone(), back.or(Some(states.len() - 1)));
        let expected = paths(&steps, 0)
            .into_iter()
            .all(|path| holds(&claim, &steps, &endless(path), 0, false));
        assert_eq!(
            space.verdict().unwrap().1 == Truth::Holds,
            expected,
            "{}\n{system}",
            text(&claim)
        );
        let Some(run) = space.evidence().filter(|_| !is_ctl) else { continue };
        let mut states = vec![0];
        for step in run.steps() {
            let to = step.arguments().last().unwrap()[1..].parse().unwrap();
            assert!(steps.contains(&[
                states[states.len() - 1],
                usize::from(step.rule() == "q"),
                to
            ]));
            states.push(to);
        }
        if let Some(stem) = run.stem() {
            assert!(states[stem] == states[states.len() - 1]);
            states.truncate(run.steps().len().max(stem + 1));
            assert!(
                !holds(&claim, &steps, &(states, Some(stem)), 0, false),
                "{}\n{system}",
                text(&claim)
            );
            failing += 1;
        }
    }
    assert!(failing > 50, "{failing}");
}
