//! False proofs that the checker must reject.

use super::{Doubt, Proof};
use crate::base::Budget;
use crate::rules::petri::bad::Bad;
use crate::rules::petri::covering::Covering;
use crate::rules::petri::unfold::{Unfolded, unfold};
use crate::rules::petri::{
    BackwardReachability, Coverability, Effort, Invariant, Marking, Net, Never, Precision,
    VerifyOptions,
};
use crate::{Format, System};

const LOCK: &str = "start Idle(a) Lock() Next(a,a)
    rule spawn: Idle(x) => Idle(x) Next(x,y) Idle(y)
    rule enter: Idle(x) Lock() => Busy(x)
    rule leave: Busy(x) => Idle(x) Lock()
    rule clash: Busy(x) Busy(y) => Error()";

struct Parts {
    system: System,
    covering: Covering,
    net: Net,
    invariants: Vec<Invariant>,
}

/// What the checker says of the analysis of `LOCK` for `never`, once `forge` has been at it.
fn flaw(never: Never, forge: impl FnOnce(&mut Parts)) -> Option<&'static str> {
    let system = System::parse(LOCK, Format::Gts, "lock").unwrap();
    let (start, effort) = (&system.starts[0].graph.graph.clone(), &mut Effort::new(None));
    let property = &never.resolve(&system).unwrap();
    let Unfolded { covering, net, invariant } =
        unfold(&system, start, &Precision::default(), &VerifyOptions::new(), effort).unwrap();
    let bad = Bad::new(property, &covering, usize::MAX, effort).unwrap();
    let targets = Vec::from_iter(bad.markings.into_keys());
    let safety = BackwardReachability.cover(&net, &targets, effort).unwrap().invariant;
    let mut parts = Parts { system, covering, net, invariants: vec![invariant, safety] };
    forge(&mut parts);
    let Parts { system, covering, net, invariants } = &parts;
    let proof = Proof { system, start, property, covering, net, invariants };
    proof.confirm(&mut Budget::with_timeout(None)).err().map(|doubt| match doubt {
        Doubt::Flaw(flaw) => flaw,
        Doubt::Spent(_) => unreachable!("the budget has no end"),
    })
}

fn forged(forge: impl FnOnce(&mut Parts)) -> &'static str {
    flaw(Never::new().label("Error"), forge).unwrap_or("confirmed")
}

#[test]
fn a_forged_petri_graph_is_rejected() {
    assert_eq!(forged(|_| {}), "confirmed");
    assert!(forged(|it| it.covering.start.edges.swap(0, 1)).contains("start graph"));
    assert!(forged(|it| it.net.initial = Marking::default()).contains("tokens are missing"));
    assert!(forged(|it| _ = it.covering.events.pop()).contains("has no rule"));
    assert!(forged(|it| it.covering.events[0].at.edges.swap(0, 1)).contains("does not map"));
    assert!(forged(|it| it.covering.events[0].remade[0] = 1).contains("not made again"));
    assert!(forged(|it| it.net.transitions[0].gives = Marking::default()).contains("does not do"));
    let without_the_last =
        |it: &mut Parts| _ = (it.covering.events.pop(), it.net.transitions.pop());
    assert!(forged(without_the_last).contains("has no transition"));
    assert!(forged(|it| it.invariants.clear()).contains("has no transition"));
}

#[test]
fn a_proof_for_other_matching_is_rejected() {
    let identify =
        |it: &mut Parts| it.system.semantics.identify = crate::rules::plain::Identify::All;
    assert!(forged(identify).contains("has no transition"));
}

#[test]
fn a_false_invariant_is_rejected() {
    let one = |place| Marking::from_iter([(place, 1)]);
    let avoids = |markings, weights| Invariant::Avoids { markings, weights };
    let with = |invariant| forged(|it| it.invariants.push(invariant));
    assert!(with(Invariant::Below(Vec::new())).contains("at the start"));
    assert!(with(avoids(vec![Marking::default()], Vec::new())).contains("at the start"));
    assert!(with(avoids(vec![one(3)], Vec::new())).contains("breaks"));
    assert!(with(avoids(Vec::new(), vec![one(0)])).contains("breaks"));
    let only_the_start =
        |it: &mut Parts| it.invariants.push(Invariant::Below(vec![it.net.initial.clone()]));
    assert!(forged(only_the_start).contains("breaks"));
}

#[test]
fn what_can_be_covered_is_not_confirmed() {
    let graph = |text: &str| Never::new().graphs(text, Format::Gts, "bad").unwrap();
    assert_eq!(flaw(graph("start Busy(a) Lock()"), |_| {}), None);
    let path = Never::new().path("Busy Next+ Idle").unwrap();
    for never in [Never::new().label("Busy"), graph("start Busy(a) Idle(b)"), path] {
        assert!(flaw(never, |_| {}).is_some_and(|flaw| flaw.starts_with("a bad")));
    }
}
