//! The heuristics that make and join new nonterminals.

use hashbrown::HashSet;
use itertools::Itertools;

use super::edit::Edit;
use super::{Candidate, Change};
use crate::Heap;
use crate::base::limits;
use crate::heaps::grammar::{Folding, Hyperedge, MergePattern};
use crate::heaps::normal_forms::{HeapSet, Names};

/// A fold deletes no pinned node, so the persistent nodes are externals of both rules. For a higher
/// rank, each set of other nodes of one form goes with each of the other.
pub(super) fn new(from: &Candidate) -> impl Iterator<Item = Change> {
    let (grammar, task) = (from.grammar(), &from.task);
    let mut known = (HeapSet::default(), HashSet::new());
    let bodies = from.normal_forms().flat_map(|forms| {
        let pins = forms[0].variables.len();
        let ranks = task.settings.ranks.clone().unwrap_or(pins.max(1)..=pins.max(1));
        let ranks = pins.max(*ranks.start())..=limits::RANK.most.min(*ranks.end());
        ranks.flat_map(move |rank| {
            let [a, b] = forms.clone().map(|form| with_externals(form, rank - pins));
            a.cartesian_product(b).map(<[Heap; 2]>::from)
        })
    });
    let bodies = bodies.take_while(|_| task.budget.check_time().is_ok()).filter(move |bodies| {
        let [a, b] = bodies.each_ref().map(|body| body.external_nodes().map(|node| node.ty));
        let numbers = bodies.each_ref().map(|body| known.0.insert(0, body).0);
        a.eq(b) && known.1.insert(numbers)
    });
    bodies.flat_map(move |bodies| {
        let (externals, place) = (&bodies[0].externals, &grammar.nonterminals()[0].place);
        let head = Names::new(grammar).fresh("X", externals.len(), place);
        let distinct = MergePattern::of(externals);
        [false, true].into_iter().filter_map(move |is_limited| {
            let mut edit = Edit::new(grammar);
            edit.nonterminals.push(head.clone());
            edit.add(&head, &bodies, task.check.merge, is_limited.then_some(&distinct))
        })
    })
}

/// `form` with its pinned nodes and `more` others as externals, in each way.
fn with_externals(mut form: Heap, more: usize) -> impl Iterator<Item = Heap> + Clone {
    form.externals = form.variables.drain(..).map(|variable| variable.target).collect();
    let others = Vec::from_iter((0..form.nodes.len()).filter(|&node| form.is_inner(node)));
    others.into_iter().combinations(more).map(move |chosen| {
        let mut body = form.clone();
        body.externals.extend(chosen);
        body
    })
}

pub(super) fn join(from: &Candidate) -> impl Iterator<Item = Change> {
    let mut known = HashSet::new();
    from.normal_forms().filter_map(move |forms| {
        let [kept, gone] = forms.each_ref().map(|form| {
            form.only_edge().filter(|edge| from.input().nonterminal(&edge.label).is_none())
        });
        let (kept, gone) = (kept?, gone?);
        let order = order(&forms, [kept, gone]).filter(|_| kept.label != gone.label)?;
        known.insert((kept.label.clone(), gone.label.clone(), order.clone())).then_some(())?;
        rename(from, [kept, gone], &order)
    })
}

/// For each tentacle of the first edge, one of the second that is on the same persistent node, or
/// like it on none.
fn order(forms: &[Heap; 2], edges: [&Hyperedge; 2]) -> Option<Vec<usize>> {
    let [wanted, mut free] = [0, 1].map(|side| {
        let pin = |&node: &usize| Some(forms[side].pins().position(|pinned| pinned == node));
        Vec::from_iter(edges[side].nodes.iter().map(pin))
    });
    let take = |pin| free.iter().position(|other| other == pin).inspect(|&at| free[at] = None);
    let order: Vec<_> = wanted.iter().map(take).collect::<Option<_>>()?;
    (order.len() == free.len()).then_some(order)
}

/// Puts the label of `kept` in place of that of `gone`, whose tentacles it takes in `order`.
fn rename(from: &Candidate, [kept, gone]: [&Hyperedge; 2], order: &[usize]) -> Option<Change> {
    let (mut edit, mut known) = (Edit::new(from.grammar()), HeapSet::default());
    let reorder = |nodes: &[usize]| order.iter().map(|&i| nodes[i]).collect();
    edit.nonterminals.retain(|nonterminal| nonterminal.name != gone.label);
    edit.rules.retain_mut(|(head, piece)| {
        for edge in piece.body.hyperedges.iter_mut().filter(|edge| edge.label == gone.label) {
            *edge = Hyperedge { label: kept.label.clone(), nodes: reorder(&edge.nodes) };
        }
        if *head == gone.label {
            (*head, piece.body.externals) = (kept.label.clone(), reorder(&piece.body.externals));
            if let Folding::Only(patterns) = &mut piece.folding {
                for pattern in patterns {
                    *pattern =
                        MergePattern::of(&Vec::from_iter(order.iter().map(|&i| pattern.0[i])));
                }
            }
        }
        *head != kept.label || known.insert(0, &piece.body).1
    });
    Some(Change::new(edit.finish()?, format!("joined {} into {}", gone.label, kept.label)))
}

impl Heap {
    /// Its edge, if it has nothing but one nonterminal edge and the nodes of that.
    pub(super) fn only_edge(&self) -> Option<&Hyperedge> {
        let edge = self.hyperedges.first().filter(|_| self.edge_count() == 1)?;
        (0..self.nodes.len()).all(|node| edge.nodes.contains(&node)).then_some(edge)
    }
}
