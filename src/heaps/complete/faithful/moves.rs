//! The moves that might do away with a bad pair, each with its price.

use std::rc::Rc;

use super::peel::OuterSelectors;
use super::plan::Plan;
use super::repeat::{self, Link};
use super::survey::bad_pairs;
use super::{define, lemmas};
use crate::base::Budget;
use crate::heaps::grammar::{Folding, MergePattern, Normalizer, is_constant};
use crate::heaps::normal_forms::{HeapSet, Signatures, is_increasing};
use crate::{Confluence, CriticalPair, Heap, Merge};

/// The most guesses that are tried on one grammar.
const MOST_LEMMAS: usize = 40;
const MOST_PAIRS: usize = 2_000;
const MOST_RANK: usize = 6;
/// So many normal forms of an endless language are tried as rules, as they are.
const MOST_WHOLE_FORMS: usize = 3;

/// What each move costs. The search takes the cheapest grammar first, so a lower price trades other results
/// for those that the move gives. Users prefer no limits on folding, and then few new rules and nonterminals.
/// The numbers were tuned on `benches/structures`.
pub(super) mod price {
    /// For two edges, and one more for each further edge. It keeps the nonterminals and needs no limit.
    pub const LEMMA: u32 = 2;
    pub const TERMINATE: u32 = 3;
    /// A lemma that is a whole normal form is seldom general. Each further form costs one more.
    pub const WHOLE_FORM: u32 = 4;
    /// For the first fragment that repeats. Each further one costs one more.
    pub const REPEAT: u32 = 5;
    pub const MUTE: u32 = 5;
    /// To start from the input with its limits on folding lifted.
    pub const LIFT_LIMITS: u32 = 6;
    /// For the first way to peel, the second, and any other.
    pub const PEEL: [u32; 3] = [7, 10, 13];
    pub const INLINE: u32 = 8;
    pub const LIMIT_ONE_MERGE: u32 = 8;
    pub const LIMIT_ALL_MERGES: u32 = 10;
    pub const DEFINE: u32 = 10;
}

pub(super) enum Move {
    /// The plan as it is.
    Start,
    /// A nonterminal and a right-hand side, which has yet to be proved.
    Lemma(usize, Heap),
    /// Only these merged instances of a rule go on folding.
    Limit(usize, Folding),
    Inline(usize),
    /// These rules stop folding, and nothing takes their place.
    Mute(Vec<usize>),
    Peel(OuterSelectors),
    /// A new nonterminal for an old one with a tentacle on NULL.
    Terminate([usize; 2]),
    /// A new nonterminal for the repetitions of a fragment.
    Repeat(Box<Link>),
    /// A new nonterminal, named after an old one.
    Define(usize, Box<[Heap; 2]>),
}

/// A plan that has been checked, with what its moves need.
pub(super) struct Position {
    pub plan: Plan,
    /// Those of its definitions.
    pub signatures: Rc<Signatures>,
    /// The price of the moves that led here.
    pub price: u32,
}

/// What so many bad pairs count for, in the unit of prices: twice as many cost as much as a small lemma
/// and a half, so a move may add pairs for a while.
pub(super) fn weight(pairs: u64) -> u32 {
    (1 + pairs).saturating_pow(3).ilog2()
}

impl Position {
    pub fn lemmas(&self, forms: &[Heap], is_merged: bool, budget: &mut Budget) -> Vec<(Move, u32)> {
        let guesses = forms
            .iter()
            .flat_map(|form| lemmas::guesses(form, &self.signatures, is_merged, budget));
        let (mut guesses, mut known) = (Vec::from_iter(guesses), HeapSet::default());
        guesses.sort_by_key(|(_, body)| body.edge_count());
        guesses.retain(|(x, body)| known.insert(*x, body).1);
        let priced = |(x, body): (usize, Heap)| {
            let price = price::LEMMA + body.edge_count().saturating_sub(2) as u32;
            (Move::Lemma(x, body), price)
        };
        guesses.into_iter().take(MOST_LEMMAS).map(priced).collect()
    }

    /// For a confluent grammar under which the heaps of a nonterminal fold to ever more forms, such as these.
    pub fn abstractions(
        &self,
        nonterminal: usize,
        forms: &[Heap],
        budget: &mut Budget,
    ) -> Vec<(Move, u32)> {
        let mut moves = self.lemmas(forms, true, budget);
        // Larger ones mostly unroll the rules that there are, but a first form may be a rule with
        // a call that does not fold.
        let largest = self.plan.entries.iter().map(|entry| entry.piece.body.edge_count()).max();
        moves.retain(
            |(next, _)| matches!(next, Move::Lemma(_, body) if Some(body.edge_count()) <= largest),
        );
        let is_rule = |form: &&Heap| {
            is_increasing(form)
                && Heap::clone(form).validate().is_ok()
                && self.signatures.of_body(form, budget).is_some()
        };
        let whole = forms
            .iter()
            .take(MOST_WHOLE_FORMS)
            .filter(is_rule)
            .map(|form| Move::Lemma(nonterminal, form.clone()));
        moves.extend(whole.zip(price::WHOLE_FORM..));
        moves.extend(
            self.plan
                .unfoldable_ends()
                .into_iter()
                .map(|end| (Move::Terminate(end), price::TERMINATE)),
        );
        let links = repeat::links(forms, &self.signatures, budget).into_iter();
        moves.extend(links.map(|link| Move::Repeat(link.into())).zip(price::REPEAT..));
        moves
    }

    /// Every completion has to deal with each pair, so one of them is enough to branch on.
    pub fn moves(
        &self,
        result: &Confluence,
        merge: Merge,
        budget: &mut Budget,
    ) -> Option<Vec<(Move, u32)>> {
        let has_merge =
            |pair: &CriticalPair| pair.patterns().into_iter().any(MergePattern::merges_any);
        let bad = result.open_pairs();
        // The pair with the fewest accidents: no merge, no node on NULL, and no extra cycle.
        let pair = bad.take(MOST_PAIRS).min_by_key(|pair| {
            let [a, b] = pair.rules().map(|rule| cycles(&result.grammar().rules()[rule].body));
            (has_merge(pair), (cycles(&pair.heap()) - a - b).max(0))
        })?;
        let (grammar, plan) = (result.grammar(), &self.plan);
        let mut normalizer = Normalizer::new(grammar, merge).ok()?;
        let [first, second] = pair.sides().map(|side| normalizer.normal_form(&side, budget).ok());
        let forms = [first?, second?];
        let mut moves = self.lemmas(&forms, has_merge(&pair), budget);
        let rules = indexmap::IndexSet::from(pair.rules());
        let heads =
            indexmap::IndexSet::<_>::from_iter(rules.iter().map(|&rule| plan.entries[rule].head));
        for &head in &heads {
            moves.extend(
                plan.peels(head)
                    .into_iter()
                    .enumerate()
                    .map(|(at, outer)| (Move::Peel(outer), price::PEEL[at.min(2)])),
            );
        }
        let all =
            Vec::from_iter((0..plan.entries.len()).filter(|&rule| plan.entries[rule].folds()));
        if self.price == 0 {
            moves.push((Move::Mute(all.clone()), price::MUTE + weight(bad_pairs(result))));
        }
        for &head in &heads {
            let own = all.iter().copied().filter(|&rule| plan.entries[rule].head == head);
            // Pairs that go this way are no progress, so their weight becomes a part of the price.
            moves.push((Move::Mute(own.collect()), price::MUTE + weight(bad_pairs(result))));
        }
        let is_inlined = |rule: &&usize| plan.entries[**rule].proof.is_none();
        moves.extend(
            rules.iter().filter(is_inlined).map(|&rule| (Move::Inline(rule), price::INLINE)),
        );
        for (rule, pattern) in
            pair.rules().into_iter().zip(pair.patterns()).filter(|(_, p)| p.merges_any())
        {
            let mut patterns = grammar.merges_under(rule, merge).ok()?;
            patterns.retain(|other| other != pattern);
            let unmerged = Vec::<MergePattern>::from_iter(
                patterns.iter().filter(|p| !p.merges_any()).cloned(),
            );
            moves.extend(
                (unmerged != patterns).then_some((
                    Move::Limit(rule, Folding::Only(unmerged)),
                    price::LIMIT_ALL_MERGES,
                )),
            );
            moves.push((Move::Limit(rule, Folding::Only(patterns)), price::LIMIT_ONE_MERGE));
        }
        let is_sound = |bodies: &[Heap; 2]| {
            bodies[0].externals.len() <= MOST_RANK
                && bodies.iter().all(|body| self.signatures.of_body(body, budget).is_some())
        };
        moves.extend(
            define::bodies(&forms)
                .filter(is_sound)
                .map(|b| (Move::Define(heads[0], b.into()), price::DEFINE)),
        );
        Some(moves)
    }
}

/// How many tentacles a connected heap has more than a tree, counting each on a constant.
fn cycles(heap: &Heap) -> isize {
    let nodes = heap.nodes.iter().filter(|node| !is_constant(&node.ty)).count();
    (heap.tentacles().count() + 1) as isize - (heap.edge_count() + nodes) as isize
}
