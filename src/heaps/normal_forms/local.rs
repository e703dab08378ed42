//! Local concretizability: the rules that write out all selectors of a tentacle derive every heap.
//!
//! It is enough that those rules derive every heap in the first step, by induction on the number of
//! selectors. And to show that for another rule, its calls may be taken to start with local rules,
//! by induction on its derivation. That mostly leaves the prover only a few folds to find.

use hashbrown::{HashMap, HashSet};

use super::bounds::Effort;
use super::judge::{self, Gap, Question};
use super::signature::Signatures;
use crate::base::Budget;
use crate::{Grammar, Heap};

/// What is known of one tentacle.
pub(super) struct Locality {
    pub nonterminal: usize,
    pub tentacle: usize,
    /// The rules that derive a heap and write out all selectors there.
    pub local: Vec<usize>,
    /// Those that derive a heap and do not.
    pub others: Vec<usize>,
    /// Why the local rules are not known to suffice.
    pub gap: Option<Gap>,
}

impl Locality {
    /// Each tentacle that can get a selector, but for those of aliases. The signatures must be
    /// complete.
    pub fn all(signatures: &Signatures, mut effort: Effort, budget: &Budget) -> Vec<Self> {
        let (grammar, mut all) = (&signatures.grammar, Self::unproved(signatures));
        let open: Vec<_> = (0..all.len()).filter(|&at| all[at].is_open()).collect();
        if open.is_empty() {
            return all;
        }
        let (mut hypotheses, no_hypotheses) = (HashMap::new(), HashMap::new());
        let (rules, is_mixed) = (grammar.rules_by_head(), signatures.has_mixed_types());
        if !is_mixed {
            let unrefuted = (0..).zip(&all).filter(|(_, at)| at.gap.is_none() || at.is_open());
            hypotheses.extend(unrefuted.map(|(n, at)| ([at.nonterminal, at.tentacle], n)));
        }
        // For each tentacle, the hypotheses on which its answer rests.
        let mut used = vec![HashSet::new(); all.len()];
        let mut ask =
            |all: &mut [Self], used: &mut [HashSet<usize>], which: &[usize], hypotheses| {
                let question = |&at: &usize| {
                    used[at].clear();
                    let has_time = budget.check_time().is_ok();
                    let hypotheses = if has_time { hypotheses } else { &no_hypotheses };
                    let mut question = all[at].question(grammar, all, hypotheses, &mut used[at]);
                    if has_time && !is_mixed {
                        question.drop_derivable(grammar, &rules, budget);
                    }
                    question
                };
                let questions: Vec<_> = which.iter().map(question).collect();
                let gaps = judge::ask(grammar, &questions, &mut effort, budget);
                which.iter().zip(gaps).for_each(|(&at, gap)| all[at].gap = gap);
            };
        ask(&mut all, &mut used, &open, &hypotheses);
        loop {
            let is_unfounded = |&at: &usize| match all[at].gap {
                None => used[at].iter().any(|&other| {
                    all[other].gap.is_some() && used[other].is_empty() || all[other].is_refuted()
                }),
                Some(_) => all[at].is_open() && !used[at].is_empty(),
            };
            let again: Vec<_> = open.iter().copied().filter(is_unfounded).collect();
            if again.is_empty() {
                return all;
            }
            ask(&mut all, &mut used, &again, &no_hypotheses);
        }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.gap, Some(Gap::Open(..)))
    }

    fn is_refuted(&self) -> bool {
        self.gap.is_some() && !self.is_open()
    }

    /// `hypotheses` has the places in `all` of the tentacles whose local rules are taken to suffice.
    fn question(
        &self,
        grammar: &Grammar,
        all: &[Self],
        hypotheses: &HashMap<[usize; 2], usize>,
        used: &mut HashSet<usize>,
    ) -> Question {
        const MOST_CASES: usize = 200;
        let claim = |&rule: &usize| {
            let (mut pending, mut cases) = (vec![grammar.rules()[rule].body.clone()], Vec::new());
            let mut made = 0;
            while let Some(body) = pending.pop() {
                let mut calls =
                    grammar.tentacles_on(&body, body.externals[self.tentacle]).into_iter();
                match calls.find_map(|(call, key)| Some((call, *hypotheses.get(&key)?))) {
                    Some((call, hypothesis)) if made < MOST_CASES => {
                        used.insert(hypothesis);
                        made += all[hypothesis].local.len();
                        let local =
                            all[hypothesis].local.iter().rev().map(|&r| &grammar.rules()[r].body);
                        pending.extend(local.filter_map(|inner| body.replace(call, inner)));
                    }
                    _ => cases.push(body),
                }
            }
            (rule, cases)
        };
        Question { cover: self.local.clone(), claims: self.others.iter().map(claim).collect() }
    }

    /// As [`all`](Self::all), with a gap wherever the prover is needed.
    pub fn unproved(signatures: &Signatures) -> Vec<Self> {
        let (grammar, mut all) = (&signatures.grammar, Vec::new());
        let (aliases, rules) = (grammar.aliases(), grammar.rules_by_head());
        for nonterminal in (0..rules.len()).filter(|&x| !aliases[x]) {
            for tentacle in 0..grammar.nonterminals()[nonterminal].rank {
                let count = signatures.selectors(nonterminal, tentacle).len();
                if count == 0 {
                    continue;
                }
                let is_local = |rule: &usize| {
                    let Heap { selectors, externals, .. } = &grammar.rules()[*rule].body;
                    selectors.iter().filter(|s| s.source == externals[tentacle]).count() == count
                };
                let live = rules[nonterminal].iter().filter(|&&rule| signatures.is_live(rule));
                let (local, others): (Vec<_>, Vec<_>) = live.copied().partition(is_local);
                let of = |rule: &usize| &signatures.of_rule[*rule];
                let given: HashSet<_> =
                    local.iter().flat_map(of).map(|(number, _)| number).collect();
                let gap =
                    match others.iter().flat_map(of).find(|(number, _)| !given.contains(number)) {
                        Some((_, origin)) => Some(Gap::Signature(origin.clone())),
                        None => others.first().map(|&rule| Gap::Open(rule, String::new())),
                    };
                all.push(Self { nonterminal, tentacle, local, others, gap });
            }
        }
        all
    }
}

impl Grammar {
    /// Whether the grammar is locally concretizable, if that is decided with this effort. Takes
    /// only the deadline of `budget`.
    pub(crate) fn is_locally_concretizable(&self, effort: Effort, budget: &Budget) -> Option<bool> {
        let all = Locality::all(&Signatures::all(self, budget).ok()?, effort, budget);
        match all.iter().any(Locality::is_refuted) {
            true => Some(false),
            false => (!all.iter().any(Locality::is_open)).then_some(true),
        }
    }
}
