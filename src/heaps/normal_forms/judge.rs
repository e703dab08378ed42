//! Asks the prover whether some rules of a nonterminal cover certain right-hand sides.

use super::bounds::{self, Effort};
use super::builder::{Builder, Names, Piece};
use super::set::HeapSet;
use super::signature::{Origin, Signatures};
use super::split::{self, Split};
use crate::base::Budget;
use crate::heaps::entail::{Inclusion, Prover};
use crate::{Error, Grammar, Heap};

pub(super) struct Question {
    /// Rules of one nonterminal. Their calls may use all its rules.
    pub cover: Vec<usize>,
    /// Other rules of it, each with right-hand sides that derive only its heaps. The cover must
    /// give every signature that they give.
    pub claims: Vec<(usize, Vec<Heap>)>,
}

/// Why some rules are not known to cover the others.
#[derive(Clone)]
pub(super) enum Gap {
    /// They give no heap with the signature of this derivation.
    Signature(Origin),
    /// This heap of this rule is out of their reach.
    Heap(usize, Heap),
    /// It is not known whether they cover this rule, and why.
    Open(usize, String),
}

impl Question {
    /// Drops the right-hand sides that a short search derives from the cover, which needs no
    /// prover. The grammar must not have mixed types.
    pub fn drop_derivable(&mut self, grammar: &Grammar, rules: &[Vec<usize>], budget: &Budget) {
        let bodies = || self.claims.iter().flat_map(|(_, bodies)| bodies);
        let most = |count: fn(&Heap) -> usize| bodies().map(count).max().unwrap_or(0);
        let (selectors, edges) = (most(|body| body.selectors.len()), most(Heap::edge_count));
        let (mut seen, mut budget) =
            (HeapSet::default(), budget.with_steps(bounds::DERIVATION_STEPS));
        let mut found =
            Vec::from_iter(self.cover.iter().map(|&rule| grammar.rules()[rule].body.clone()));
        found.retain(|body| seen.insert(0, body).1);
        let mut next = 0;
        'search: while let Some(heap) = found.get(next).cloned() {
            next += 1;
            for (call, edge) in heap.hyperedges.iter().enumerate() {
                for body in
                    rules[grammar.callee(edge)].iter().map(|&rule| &grammar.rules()[rule].body)
                {
                    let fits = heap.selectors.len() + body.selectors.len() <= selectors
                        && heap.edge_count() + body.edge_count() <= edges + 1;
                    let work = if fits { heap.size() + body.size() } else { 1 };
                    if bounds::charge_heap(&mut budget, work).is_err() {
                        break 'search;
                    }
                    let unfolded = fits.then(|| heap.replace(call, body)).flatten();
                    found.extend(unfolded.filter(|heap| seen.insert(0, heap).1));
                }
            }
        }
        self.claims.retain_mut(|(_, bodies)| {
            bodies.retain(|body| seen.insert(0, body).0 >= found.len());
            !bodies.is_empty()
        });
    }
}

/// The gap that each question leaves. Asking uses up some of `effort`.
pub(super) fn ask(
    grammar: &Grammar,
    questions: &[Question],
    effort: &mut Effort,
    budget: &Budget,
) -> Vec<Option<Gap>> {
    if questions.iter().all(|question| question.claims.is_empty()) {
        return vec![None; questions.len()];
    }
    let judge = match Judge::new(grammar, questions, budget) {
        Ok(judge) => judge,
        Err(error) => {
            let open =
                |q: &Question| Some(Gap::Open(q.claims.first()?.0, error.message().to_owned()));
            return questions.iter().map(open).collect();
        }
    };
    let prover = Prover::new(&judge.split.grammar);
    let answer = |(question, &cover)| judge.gap(&prover, cover, question, effort, budget);
    questions.iter().zip(&judge.covers).map(answer).collect()
}

struct Judge {
    /// Of a grammar with a nonterminal for the cover of each question, and then one for each claim.
    signatures: Signatures,
    covers: Vec<usize>,
    /// To the prover, a rule also covers those that have NULL for one of its externals, which
    /// the language of a handle tells apart. So it gets that grammar split by signatures.
    split: Split,
    /// The rules of each nonterminal of the split grammar.
    rules: Vec<Vec<usize>>,
}

impl Judge {
    fn new(grammar: &Grammar, questions: &[Question], budget: &Budget) -> Result<Self, Error> {
        let heads = questions.iter().map(|question| grammar.rules()[question.cover[0]].head);
        let mut builder = Builder::with(grammar, grammar.reachable(heads), |_| true);
        let (mut names, mut covers) = (Names::new(grammar), Vec::new());
        let mut define = |rule: usize, bodies: &[Heap]| {
            let old = &grammar.nonterminals()[grammar.rules()[rule].head];
            let head = names.fresh(&old.name, old.rank, &old.place);
            let number = builder.declare(&head);
            let mut pieces = bodies.iter().map(|body| Piece::new(body.clone(), &old.place));
            pieces.try_for_each(|piece| builder.add(&head, piece)).map(|()| number)
        };
        for Question { cover, claims } in questions {
            let bodies = cover.iter().map(|&rule| grammar.rules()[rule].body.clone());
            budget.check_time().map_err(bounds::spent)?;
            covers.push(define(cover[0], &Vec::from_iter(bodies))?);
            claims.iter().try_for_each(|(rule, bodies)| define(*rule, bodies).map(drop))?;
        }
        let signatures = Signatures::all(&builder.finish()?, budget)?;
        let mut budget = budget.with_steps(bounds::NORMAL_STEPS);
        let split = split::by_signature(&signatures, &mut names, &mut budget)?;
        Ok(Self { signatures, covers, rules: split.grammar.rules_by_head(), split })
    }

    fn gap(
        &self,
        prover: &Prover,
        cover: usize,
        question: &Question,
        effort: &mut Effort,
        budget: &Budget,
    ) -> Option<Gap> {
        let Split { grammar, variants } = &self.split;
        let mut open = None;
        for (x, &(rule, _)) in (cover + 1..).zip(&question.claims) {
            for (signature, variant) in self.signatures.of[x].keys().zip(&variants[x]) {
                let twin =
                    self.signatures.of[cover].get_index_of(signature).expect("the cover gives it");
                let own = grammar.nonterminal(&variant.name).expect("it is declared");
                for body in self.rules[own].iter().map(|&rule| &grammar.rules()[rule].body) {
                    if effort.patience == 0 || effort.questions == 0 {
                        let reason = "other questions have used up the prover's limits";
                        return open.or(Some(Gap::Open(rule, reason.to_owned())));
                    }
                    if let Err(error) = budget.check_time().map_err(bounds::spent) {
                        return open.or(Some(Gap::Open(rule, error.message().to_owned())));
                    }
                    effort.questions -= 1;
                    let handle = Heap::handle(&variants[cover][twin].name, body.external_nodes());
                    match prover.includes(body, &handle, &mut budget.with_steps(effort.steps)) {
                        Inclusion::Holds(..) => {}
                        Inclusion::Fails(heap) => return Some(Gap::Heap(rule, heap)),
                        Inclusion::Unknown(reason) => {
                            effort.patience -= 1;
                            open.get_or_insert(Gap::Open(rule, reason));
                            break;
                        }
                    }
                }
            }
        }
        open
    }
}
