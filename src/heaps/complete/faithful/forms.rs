//! The normal forms to which the heaps of a nonterminal fold.

use super::fixpoint::{self, Attached, Failure};
use super::{LEMMA_STEPS, PROOF_STEPS};
use crate::base::Budget;
use crate::heaps::entail::{Inclusion, Prover};
use crate::heaps::normal_forms::HeapSet;
use crate::{Grammar, Heap, Merge};

/// What the prover may spend on one form of an edge with distinct nodes, and on those of all merged edges.
#[derive(Clone, Copy)]
pub(super) struct Steps {
    distinct: u64,
    merged: u64,
}

pub(super) const QUICK: Steps = Steps { distinct: LEMMA_STEPS, merged: 0 };
pub(super) const FULL: Steps = Steps { distinct: PROOF_STEPS, merged: LEMMA_STEPS };
/// No verdict needs a merged form, so a hard one must not take the steps of all others.
const MERGED_FORM_STEPS: u64 = 2_000_000;
const SHOWN_FORMS: usize = 5;
const FIXPOINT_STEPS: u64 = 100_000_000;

/// All normal forms of the heaps of one nonterminal edge.
#[derive(Clone, Debug)]
pub struct NormalForms {
    handle: Heap,
    is_merged: bool,
    forms: Vec<Heap>,
    is_exact: Option<bool>,
}

impl NormalForms {
    /// The label of the edge.
    pub fn nonterminal(&self) -> &str {
        &self.handle.hyperedges[0].label
    }

    /// The edge, with its nodes pinned.
    pub fn handle(&self) -> &Heap {
        &self.handle
    }

    /// Whether two tentacles are on one node, or one is on NULL.
    pub fn is_merged(&self) -> bool {
        self.is_merged
    }

    /// Each of its heaps folds to one of these.
    pub fn forms(&self) -> &[Heap] {
        &self.forms
    }

    /// Whether the forms stand only for its heaps, if that is known. Unless the edge is merged,
    /// they do.
    pub fn is_exact(&self) -> Option<bool> {
        self.is_exact
    }
}

/// Proves that the heaps of `input` have finitely many normal forms under `output`, which is
/// confluent, and that those of edges with distinct nodes stand for no other heaps. `definitions`
/// has the languages of `output`.
pub(super) fn prove(
    [input, output, definitions]: [&Grammar; 3],
    merge: Merge,
    steps: Steps,
    budget: &mut Budget,
) -> Result<Vec<NormalForms>, Shortfall> {
    let found =
        budget.lend(FIXPOINT_STEPS, |budget| fixpoint::normal_forms(input, output, merge, budget));
    let table = found.map_err(|failure| match failure {
        Failure::Stopped => Shortfall::new(
            "the search for all normal forms did not end within its limits".to_owned(),
        ),
        Failure::Endless(mut edges) => {
            let endless = indexmap::IndexSet::<_>::from_iter(
                edges.iter().map(|a| a.handle.hyperedges[0].label.clone()),
            );
            // The one that calls the fewest others comes first, since their forms are parts of its.
            edges.sort_by_cached_key(|a| {
                input.reachable([input.callee(&a.handle.hyperedges[0])]).len()
            });
            let Attached { mut handle, mut forms } = edges.swap_remove(0);
            handle.name_nodes();
            forms.truncate(SHOWN_FORMS);
            let reason =
                format!("the heaps of {} fold to ever more normal forms", edge_text(&handle));
            let nonterminal = input.callee(&handle.hyperedges[0]);
            Shortfall { reason, unfolded: forms, nonterminal, endless: endless.len() as u64 }
        }
    })?;
    let (prover, mut for_merged) = (Prover::new(definitions), budget.with_steps(steps.merged));
    let judge = |Attached { mut handle, mut forms }| {
        handle.name_nodes();
        let is_merged = fixpoint::is_merged(input, &handle);
        let (mut known, mut is_exact) = (HeapSet::default(), Some(true));
        known.insert(0, &handle);
        for form in &mut forms {
            form.forget_names();
            for (&node, own) in form.externals.iter().zip(handle.external_nodes()) {
                if form.nodes[node].ty == own.ty {
                    form.nodes[node].name = own.name;
                }
            }
            form.name_nodes();
            if known.insert(0, form).1 && is_exact == Some(true) {
                let includes = |budget: &mut Budget| prover.includes(form, &handle, budget);
                let found = match is_merged {
                    true if for_merged.steps_left() == 0 => Inclusion::Unknown(String::new()),
                    true => for_merged.lend(MERGED_FORM_STEPS, includes),
                    false => budget.lend(steps.distinct, includes),
                };
                match found {
                    Inclusion::Holds(_) => {}
                    Inclusion::Fails(_) => is_exact = Some(false),
                    Inclusion::Unknown(_) => is_exact = None,
                }
            }
        }
        let how = if is_exact.is_some() { "stands" } else { "may stand" };
        match is_merged || is_exact == Some(true) {
            true => Ok(NormalForms { handle, is_merged, forms, is_exact }),
            false => Err(Shortfall::new(format!(
                "a normal form of {} {how} for other heaps too",
                edge_text(&handle)
            ))),
        }
    };
    table.into_iter().map(judge).collect()
}

/// Why there is no proof.
pub(super) struct Shortfall {
    pub reason: String,
    /// Normal forms that should have folded further, if that is why.
    pub unfolded: Vec<Heap>,
    /// Whose they are.
    pub nonterminal: usize,
    /// How many nonterminals have ever more forms.
    pub endless: u64,
}

impl Shortfall {
    fn new(reason: String) -> Self {
        Self { reason, unfolded: Vec::new(), nonterminal: 0, endless: 0 }
    }
}

fn edge_text(handle: &Heap) -> String {
    let names = Vec::from_iter(handle.external_nodes().map(|node| node.name));
    format!("{}({})", handle.hyperedges[0].label, names.join(","))
}
