//! Best-first search over sequences of moves. A good move often adds pairs before the next one
//! removes them, so a position counts by its price and, less, by its bad pairs.
//!
//! Take `L(a,b) -> a.next=b` and `L(a,b) -> a.next=x L(x,b)`. Their bad pair ends in `L(a,b) L(b,c)` and in
//! `L(a,c)`. The moves for it include the lemma `L(a,c) -> L(a,b) L(b,c)` at the price 2, and inlining either
//! rule at 8. The lemma comes first, and the prover accepts it. The new grammar has no bad pair and each list
//! folds to one edge, so it is the result. Had pairs remained, its moves would have joined the same queue.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use hashbrown::HashMap;

use super::moves::{Move, Position, weight};
use super::plan::{Entry, Plan};
use super::survey::{self, bad_pairs};
use super::{LEMMA_STEPS, forms, language};
use crate::base::Budget;
use crate::heaps::entail::Inclusion;
use crate::heaps::grammar::{Folding, MergePattern};
use crate::heaps::normal_forms::{HeapSet, Piece, Signatures};
use crate::{CheckOptions, Grammar, Heap};

/// How many more rules than the input a grammar may fold with.
const MOST_NEW_RULES: usize = 60;
const MUTED: &str = "to keep it out of the way of other rules";
/// To copy a plan and to look it up.
const STEPS_FOR_EACH_RULE: usize = 1_000;
const STEPS_FOR_MOVES: u64 = 20_000_000;

pub(super) struct Search<'a> {
    input: &'a Grammar,
    check: &'a CheckOptions,
    /// Whether the result may have no limits on folding. Rules may still stop on the way there.
    plain: bool,
    /// It has no bound on steps, but counts them.
    pub budget: Budget,
    /// By rank, and then by age.
    queue: BTreeMap<(u32, usize), (Rc<Position>, Move, u32)>,
    queued: usize,
    /// Numbers the rules; a nonterminal's number is their group.
    rules: HeapSet,
    seen: BTreeSet<Vec<(usize, Option<Vec<MergePattern>>)>>,
    /// How each guess was proved, if it was, for the definitions of new nonterminals.
    proofs: HashMap<(Vec<usize>, usize), Option<String>>,
    /// The plan with the fewest bad pairs, of those that have some and are not muted.
    pub best: Option<(u64, Plan)>,
}

impl<'a> Search<'a> {
    pub fn new(input: &'a Grammar, check: &'a CheckOptions, plain: bool, budget: &Budget) -> Self {
        let (queue, queued, rules, seen, proofs, best) = Default::default();
        let budget = budget.with_steps(u64::MAX);
        Self { input, check, plain, budget, queue, queued, rules, seen, proofs, best }
    }

    pub fn start(&mut self, plan: Plan, price: u32) {
        if let Some(position) = self.position(plan, None, 0) {
            self.enqueue(position, 0, vec![(Move::Start, price)]);
        }
    }

    /// The steps so far.
    pub fn spent(&self) -> u64 {
        u64::MAX - self.budget.steps_left()
    }

    pub fn charge(&mut self, steps: usize) {
        _ = self.budget.charge(steps);
    }

    /// The next plan that is confluent and whose normal forms are as they must be, unless the search
    /// has taken so many `steps` by then. It can go on later with more.
    pub fn next(&mut self, steps: u64, progress: &dyn Fn(usize, u64)) -> Option<Plan> {
        while self.budget.check_time().is_ok() && self.spent() < steps {
            let (_, (from, next, price)) = self.queue.pop_first()?;
            self.charge(STEPS_FOR_EACH_RULE * from.plan.entries.len());
            let keeps_definitions = matches!(
                next,
                Move::Lemma(..) | Move::Limit(..) | Move::Inline(_) | Move::Mute(_) | Move::Start
            );
            let Some(plan) = self.apply(&from, next) else { continue };
            let signatures = keeps_definitions.then(|| from.signatures.clone());
            if let Some(plan) = self.visit(plan, signatures, from.price + price) {
                return Some(plan);
            }
            progress(self.seen.len(), self.best.as_ref().map_or(0, |best| best.0));
        }
        None
    }

    fn apply(&mut self, from: &Position, next: Move) -> Option<Plan> {
        let plan = || from.plan.clone();
        match next {
            Move::Start => Some(plan()),
            Move::Lemma(head, body) => {
                let proof = Some(self.proof(from, head, &body)?);
                let (mut plan, piece) =
                    (plan(), Piece::new(body, &from.plan.nonterminals[head].place));
                plan.add(Entry { head, piece, is_defining: false, proof, limit: None });
                Some(plan)
            }
            Move::Limit(..) if self.plain => None,
            Move::Limit(rule, folding) => {
                let mut plan = plan();
                plan.entries[rule].piece.folding = folding;
                plan.entries[rule].limit = Some("since a merged instance was in conflict");
                Some(plan)
            }
            Move::Inline(rule) => plan().inline(rule)?.without_stagnant_rules(),
            Move::Mute(rules) => {
                let mut plan = plan();
                plan.is_muted = true;
                rules.into_iter().rev().for_each(|rule| plan.stop(rule, Some(MUTED)));
                Some(plan)
            }
            Move::Repeat(link) => Some(plan().repeat(&link)),
            Move::Terminate(end) => plan().terminate(end),
            Move::Peel(outer) => from.plan.peel(&outer),
            Move::Define(after, bodies) => Some(plan().define(after, &bodies)),
        }
    }

    fn proof(&mut self, from: &Position, head: usize, body: &Heap) -> Option<String> {
        let is_new =
            |entry: &&Entry| entry.is_defining && entry.head >= self.input.nonterminals().len();
        let definitions = from.plan.entries.iter().filter(is_new);
        let definitions =
            definitions.map(|entry| self.rules.insert(entry.head, &entry.piece.body).0).collect();
        let key = (definitions, self.rules.insert(head, body).0);
        let prove = || {
            let (body, name) = (body.named(), from.plan.name(head));
            let follows =
                |own: &mut _| language::follows(&from.signatures.grammar, name, &body, own);
            _ = self.budget.charge(STEPS_FOR_EACH_RULE * from.plan.entries.len());
            match self.budget.lend(LEMMA_STEPS, follows) {
                Inclusion::Holds(proof) => Some(proof.method),
                _ => None,
            }
        };
        self.proofs.entry(key).or_insert_with(prove).clone()
    }

    /// What folding does with a plan: its rules that fold, and their merges.
    fn key(&mut self, plan: &Plan) -> Vec<(usize, Option<Vec<MergePattern>>)> {
        let key = |Entry { head, piece, .. }: &Entry| {
            let only =
                if let Folding::Only(only) = &piece.folding { Some(only.clone()) } else { None };
            (self.rules.insert(*head, &piece.body).0, only)
        };
        let mut key = Vec::from_iter(plan.entries.iter().filter(|entry| entry.folds()).map(key));
        key.sort();
        key
    }

    fn visit(
        &mut self,
        mut plan: Plan,
        signatures: Option<Rc<Signatures>>,
        price: u32,
    ) -> Option<Plan> {
        let key = self.key(&plan);
        (key.len() <= self.input.rules().len() + MOST_NEW_RULES && self.seen.insert(key.clone()))
            .then_some(())?;
        let result = survey::reduce(&mut plan, self.check, &mut self.budget).ok()?;
        let reduced = self.key(&plan);
        (result.is_complete() && (reduced == key || self.seen.insert(reduced))).then_some(())?;
        let (position, mut pairs) = (self.position(plan, signatures, price)?, bad_pairs(&result));
        let mut budget = self.budget.with_steps(STEPS_FOR_MOVES);
        let moves = if pairs == 0 {
            let grammars = [self.input, result.grammar(), &position.signatures.grammar];
            match forms::prove(grammars, self.check.merge, forms::QUICK, &mut self.budget) {
                Ok(_) => return Some(position.plan),
                Err(shortfall) => {
                    pairs = 2 * shortfall.endless;
                    position.abstractions(shortfall.nonterminal, &shortfall.unfolded, &mut budget)
                }
            }
        } else {
            if !position.plan.is_muted
                && (!self.plain || position.plan.is_plain())
                && self.best.as_ref().is_none_or(|best| pairs < best.0)
            {
                self.best = Some((pairs, position.plan.clone()));
            }
            position.moves(&result, self.check.merge, &mut budget).unwrap_or_default()
        };
        self.charge((STEPS_FOR_MOVES - budget.steps_left()) as usize);
        self.enqueue(position, pairs, moves);
        None
    }

    fn position(
        &self,
        plan: Plan,
        signatures: Option<Rc<Signatures>>,
        price: u32,
    ) -> Option<Position> {
        let own = || Signatures::all(&plan.definitions().ok()?, &self.budget).ok().map(Rc::new);
        Some(Position { signatures: signatures.or_else(own)?, plan, price })
    }

    fn enqueue(&mut self, position: Position, pairs: u64, moves: Vec<(Move, u32)>) {
        let (rank, position) = (position.price + weight(pairs), Rc::new(position));
        for (next, price) in moves {
            self.queued += 1;
            self.queue.insert((rank + price, self.queued), (position.clone(), next, price));
        }
    }
}
