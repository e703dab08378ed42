//! Proofs that the checker must reject.

use super::replay;
use crate::base::Budget;
use crate::heaps::logic::proof::{Argument, End, Proof, Sequent, Step, Use};
use crate::heaps::logic::{CONSTANTS, Claim, Decision, Problem, Theory};

const HEAD: &str = "
    (declare-sort L 0) (declare-datatypes ((C 0)) (((c (next L))))) (declare-heap (L C))
    (define-fun-rec ls ((a L) (b L)) Bool (or (and (= a b) (_ emp L C))
        (exists ((u L)) (and (distinct a b) (sep (pto a (c u)) (ls u b))))))
    (define-fun-rec any ((a L) (b L)) Bool (or (any a b) (ls a b)))
    (declare-const x L) (declare-const y L) (declare-const z L)";

fn problem(left: &str, right: &str) -> (Theory, Claim) {
    let text = format!("{HEAD} (assert {left}) (assert (not {right})) (check-sat)");
    let problem = Problem::parse(text, "test").unwrap();
    let (system, claim) =
        (problem.system_of(&problem.questions[0]), problem.questions[0].claim.clone());
    (Theory::new(system, &mut Budget::with_timeout(None)).unwrap(), claim)
}

fn proved() -> (Theory, Claim, Proof) {
    let (theory, claim) =
        problem("(sep (ls x y) (pto y (c z)) (pto z (c x)))", "(sep (ls x z) (pto z (c x)))");
    let Decision::Valid(proof) = theory.decide(&claim, &mut Budget::with_timeout(None)) else {
        panic!("it is valid")
    };
    (theory, claim, proof)
}

fn by_the_claim(claim: &Claim) -> Argument {
    let terms = (CONSTANTS..claim.first_existential).collect();
    Argument {
        steps: vec![Step::Apply(vec![Use { lemma: 0, terms }])],
        end: End::Done(Default::default()),
    }
}

#[test]
fn a_claim_does_not_prove_itself() {
    let (theory, claim) = problem("(ls x y)", "(ls y x)");
    let proof = Proof::from(vec![(Sequent::from(&claim), by_the_claim(&claim))]);
    assert_eq!(replay(&theory, &claim, &proof), Err("its induction is circular"));
}

#[test]
fn unfolding_is_no_progress_if_it_is_folded_back() {
    let (theory, claim) = problem("(any x y)", "(ls y x)");
    let call = claim.left.atoms[0].clone();
    let back = |case| {
        let (predicate, terms) = (call.predicate().unwrap(), call.terms.clone());
        let mut argument = by_the_claim(&claim);
        argument.steps.insert(0, Step::Fold { predicate, case, terms });
        argument
    };
    let end = End::Unfold(call.clone(), vec![by_the_claim(&claim), back(1)]);
    let proof = Proof::from(vec![(Sequent::from(&claim), end.into())]);
    assert_eq!(replay(&theory, &claim, &proof), Err("its induction is circular"));
}

#[test]
fn a_proof_is_of_one_claim() {
    let (theory, _, proof) = proved();
    let (_, other) = problem("(sep (ls x y) (pto y (c z)))", "(ls x z)");
    assert_eq!(replay(&theory, &other, &proof), Err("it proves something else"));
}

#[test]
fn no_part_of_a_proof_can_be_left_out() {
    let (theory, claim, proof) = proved();
    let damages: [fn(&mut Sequent, &mut Argument) -> bool; 5] = [
        |sequent, _| sequent.outside.pop().is_some(),
        |sequent, _| sequent.left.atoms.pop().is_some(),
        |_, argument| argument.steps.pop().is_some(),
        |_, argument| drop_case(argument),
        |_, argument| !matches!(std::mem::replace(&mut argument.end, End::Absurd), End::Absurd),
    ];
    for damage in damages {
        let damaged = |lemma: usize| {
            let mut proof = proof.clone();
            let (sequent, argument) = &mut proof.lemmas[lemma];
            damage(sequent, argument).then_some(proof)
        };
        let proofs = Vec::from_iter((0..proof.lemmas.len()).filter_map(damaged));
        assert!(!proofs.is_empty());
        for proof in proofs {
            assert!(replay(&theory, &claim, &proof).is_err(), "{proof:?}");
        }
    }
}

fn drop_case(argument: &mut Argument) -> bool {
    let End::Unfold(_, cases) = &mut argument.end else { return false };
    cases.pop().is_some()
}
