//! Entailment in SL-COMP's logic, whose cells are whole records.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::decode::Decoder;
use super::twins::twins;
use super::{Entailment, Inclusion, Predicates, Problem, ProveOptions, Validity, sorting};
use crate::base::{Budget, limits};
use crate::heaps::grammar::{NULL, Variable};
use crate::heaps::logic::{
    CONSTANTS, Claim, Model, NIL, Notation, Question, Satisfiability, System, Term,
};
use crate::{Error, Heap};

/// For a first try in which the names on the left may alias: a few tenths of a second.
const STEPS_WITH_ALIASES: u64 = 30_000_000;
/// The sets of names on the left that are tried as nil.
const MOST_CASES: usize = 1024;

const NOTATION: Notation = Notation {
    constants: ["nil"; _],
    cell: |name, terms| format!("{}->{name}({})", terms[0], terms[1..].join(",")),
};

fn decide(system: System, claim: &Claim, budget: &mut Budget) -> Entailment {
    let decode = |system: &System, model: &Model| {
        let mut decoder = Decoder::new(model, &claim.names);
        for (name, &value) in claim.names.iter().zip(&model.values) {
            let (mut name, target) = (name.to_string(), decoder.node(value));
            while decoder.heap.variables.iter().any(|variable| variable.name == name) {
                name.push('_');
            }
            decoder.heap.variables.push(Variable { name: name.into(), target });
        }
        decoder.finish(system, |_| true)
    };
    // If the right side is false, any model of the left is a counterexample.
    let found = match claim.right.unequal.contains(&[NIL; 2]) {
        true => budget.lend(budget.steps_left() / 2, |own| system.satisfy(claim, &NOTATION, own)),
        false => system.contradiction(claim, &NOTATION, budget).map(Satisfiability::None),
    };
    let inclusion = match found {
        Some(Satisfiability::None(proof)) => Inclusion::Holds(proof),
        Some(Satisfiability::Model(model)) => Inclusion::Fails(decode(&system, &model)),
        _ => Inclusion::decide((system, claim), None, &NOTATION, budget, decode),
    };
    inclusion.into()
}

impl Problem {
    /// Whether, at the last `check-sat`, the assertions entail the negated one. SL-COMP calls a
    /// valid problem `unsat`.
    ///
    /// In a counterexample, each record is a node with its constructor as its type.
    pub fn solve(&self, options: &ProveOptions) -> Entailment {
        self.answer(self.questions.last().expect("there is one"), &options.budget())
    }

    /// The same for each `check-sat`, in order. Under a timeout, the last is the first to be tried.
    pub fn solve_each(&self, options: &ProveOptions) -> Vec<Entailment> {
        let budget = options.budget();
        let mut answers =
            self.questions.iter().rev().map(|q| self.answer(q, &budget)).collect_vec();
        answers.reverse();
        answers
    }

    fn answer(&self, question: &Question, budget: &Budget) -> Entailment {
        decide(self.system_of(question), &question.claim, &mut budget.clone())
    }
}

impl Predicates {
    /// Whether each model of `left` is one of `right`. The selectors of a node are one record, and
    /// an edge is a call.
    ///
    /// Distinct nodes of `left` are distinct locations, but any that have no selector may be nil. A name or
    /// a variable on both sides is the same location, and a name only on the right stands for any.
    ///
    /// ```
    /// use grafold::entail::{Predicates, ProveOptions, Validity};
    /// use grafold::{Format, Heap};
    ///
    /// let script = "(declare-sort L 0) (declare-heap (L L))
    ///     (define-fun-rec ls ((a L) (b L)) Bool
    ///       (or (and (= a b) emp) (exists ((x L)) (sep (pto a x) (ls x b)))))";
    /// let predicates = Predicates::parse(script, "ls.smt2")?;
    /// let heap = |text| Heap::parse(text, Format::Hrg, "heap");
    /// let found = predicates.entails(&heap("ls(a,a)")?, &heap("a.next=x ls(x,a)")?, &ProveOptions::new())?;
    /// assert_eq!(found.verdict(), Validity::Invalid);
    /// # Ok::<(), grafold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a heap has a predicate or a record that there is not, a location would have two sorts, a
    /// variable is only on the right, or a heap is past a limit.
    pub fn entails(
        &self,
        left: &Heap,
        right: &Heap,
        options: &ProveOptions,
    ) -> Result<Entailment, Error> {
        [left, right].iter().try_for_each(|heap| limits::RULE_NODES.check(heap.node_count()))?;
        let (twins, mut claim) = (twins(left, right)?, Claim::default());
        let heaps = [left.named(), right.named()];
        let mut term = |side: usize, node: usize| match &heaps[side].nodes[node] {
            node if node.ty == NULL => NIL,
            node => {
                claim.names.push(node.name.clone());
                CONSTANTS + claim.names.len() as Term - 1
            }
        };
        let ours = (0..left.node_count()).map(|node| term(0, node)).collect_vec();
        let theirs = (0..).zip(&twins).map(|(node, twins)| match twins.first() {
            Some(&twin) if right.nodes[node].ty != NULL => ours[twin],
            _ => term(1, node),
        });
        let theirs = theirs.collect_vec();
        claim.first_existential = CONSTANTS + ours.iter().filter(|&&t| t != NIL).count() as Term;
        let sides = [(&heaps[0], &ours[..]), (&heaps[1], &theirs[..])];
        [claim.left.atoms, claim.right.atoms] = sorting::atoms(self, sides)?;

        for (&term, twins) in theirs.iter().zip(&twins) {
            claim
                .right
                .equal
                .extend(twins.iter().map(|&t| [term, ours[t]]).filter(|[a, b]| a != b));
        }
        let held = BTreeSet::from_iter(left.selectors.iter().map(|own| ours[own.source]));
        let loose = ours.into_iter().filter(|term| *term != NIL && !held.contains(term));
        Ok(self.decide_apart(claim, &held, &loose.collect_vec(), &mut options.budget()))
    }

    /// Decides `claim` where its variables are distinct or nil. Cells keep those that are `held`
    /// apart from each other, and from nil.
    fn decide_apart(
        &self,
        mut claim: Claim,
        held: &BTreeSet<Term>,
        loose: &[Term],
        budget: &mut Budget,
    ) -> Entailment {
        claim.left.unequal = loose.iter().cartesian_product(held).map(|(&a, &b)| [a, b]).collect();
        if loose.len() > 1 {
            // Few claims need the others to be apart.
            let found =
                budget.lend(STEPS_WITH_ALIASES, |own| decide(self.system.clone(), &claim, own));
            if found.verdict() == Validity::Valid {
                return found;
            }
        }
        // The case without equations covers those in which just one is nil.
        let nils = loose.iter().copied().powerset().filter(|nils| nils.len() != 1);
        let cases = nils.enumerate().map(|(number, nils)| {
            if number == MOST_CASES {
                return Ok(Inclusion::Unknown("too many names on the left may be null".into()));
            }
            let mut case = claim.clone();
            let pairs = loose.iter().copied().array_combinations();
            case.left.unequal.extend(pairs.filter(|pair| !pair.iter().all(|t| nils.contains(t))));
            case.left.equal.extend(nils.iter().map(|&term| [term, NIL]));
            Ok(decide(self.system.clone(), &case, budget).inclusion)
        });
        Inclusion::all(cases.take(MOST_CASES + 1)).expect("no case is refused").into()
    }
}
