//! The right side of a goal as a move works on it: unfolded, given witnesses, and split.

use std::ops::Range;

use petgraph::unionfind::UnionFind;

use super::context::Context;
use super::formula::substitution;
use super::model::Model;
use super::parse::Parse;
use super::proof::Step;
use super::{CONSTANTS, Formula, System, Term, Terms};

#[derive(Clone)]
pub(super) struct Target {
    pub formula: Formula,
    /// The goal's existentials, then those of the case that was unfolded.
    pub open: Range<Term>,
    /// What each of them stands for: itself, until it has a witness.
    pub witnesses: Terms,
    /// Those that need only differ from other terms.
    pub picked: Terms,
    /// The step that takes the unfolding back.
    pub fold: Option<Step>,
}

/// Atoms of the left side, and what they are to entail.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Part {
    pub left: Vec<usize>,
    pub right: Formula,
}

impl Target {
    pub fn new(formula: Formula, open: Range<Term>) -> Self {
        Self { formula, witnesses: open.clone().collect(), open, picked: Terms::new(), fold: None }
    }

    /// The target with this case in place of a call.
    pub fn unfolded(&self, system: &System, atom: usize, case: usize) -> Self {
        let mut target = self.clone();
        let call = target.formula.atoms.remove(atom);
        let predicate = call.predicate().expect("only calls have cases");
        let definition = &system.predicates[predicate].cases[case];
        let terms = definition.terms(&call.terms, self.open.end);
        target.formula.append(definition.formula.map(substitution(&terms)));
        target.witnesses.extend_from_slice(&terms[call.terms.len()..]);
        target.open.end = self.open.start + target.witnesses.len() as Term;
        target.fold = Some(Step::Fold { predicate, case, terms });
        target
    }

    /// Solves the equalities with existentials, and drops what is known or can be had for free.
    pub fn simplified(mut self, context: &Context) -> Self {
        let open = self.open.clone();
        let solvable = |&[a, b]: &[Term; 2]| match (open.contains(&a), open.contains(&b)) {
            _ if a == b => None,
            (true, _) => Some((a, b)),
            (false, is_open) => is_open.then_some((b, a)),
        };
        while let Some((existential, witness)) = self.formula.equal.iter().find_map(solvable) {
            self.bind(existential, witness);
        }
        let Formula { atoms, equal, unequal } = &mut self.formula;
        equal.retain(|[a, b]| a != b);
        unequal.retain(|&pair| {
            let is_free = |t: &Term| open.contains(t) && !atoms.iter().any(|a| a.terms.contains(t));
            let free = pair.into_iter().find(is_free).filter(|_| pair[0] != pair[1]);
            self.picked.extend(free);
            free.is_none() && (pair.iter().any(|t| open.contains(t)) || !context.are_unequal(pair))
        });
        self
    }

    fn bind(&mut self, existential: Term, witness: Term) {
        let bound = |term| if term == existential { witness } else { term };
        self.formula = self.formula.map(bound);
        self.witnesses.iter_mut().for_each(|term| *term = bound(*term));
    }

    /// The whole left side against the whole target.
    pub fn whole(&self, context: &Context) -> Vec<Part> {
        vec![Part { left: (0..context.left.atoms.len()).collect(), right: self.formula.clone() }]
    }

    /// Takes the witnesses that `parse` suggests, and the finest split that it allows.
    pub fn split(&self, context: &Context, model: &Model, parse: &Parse) -> (Self, Vec<Part>) {
        let mut target = self.clone();
        for existential in self.open.clone() {
            let value = substitution(&parse.values)(existential);
            if let Some(witness) = model.name(value) {
                target.bind(existential, witness);
            }
        }
        let target = target.simplified(context);
        let Formula { atoms, equal, unequal } = &target.formula;
        // The items are the left atoms, the right atoms, the pure parts, and the existentials.
        let (lefts, pure) = (context.left.atoms.len(), equal.iter().chain(unequal));
        let terms = Vec::from_iter(atoms.iter().map(|a| &a.terms[..]).chain(pure.map(|p| &p[..])));
        let mut items = UnionFind::new(lefts + terms.len() + self.open.len());
        for (item, terms) in (lefts..).zip(&terms) {
            let open = terms.iter().filter(|term| self.open.contains(term));
            let number = |term: &Term| items.len() - (self.open.end - term) as usize;
            let mut linked = Vec::from_iter(open.map(number));
            if let Some(cells) = parse.cells.get(item - lefts) {
                linked.extend((0..).zip(&model.origins).filter(|c| cells.has(c.0)).map(|c| *c.1));
            } else if linked.is_empty() {
                let has_it = |&at: &usize| {
                    terms
                        .iter()
                        .any(|&t| t >= CONSTANTS && context.left.atoms[at].terms.contains(&t))
                };
                linked.extend((0..lefts).filter(has_it));
            }
            linked.into_iter().for_each(|other| _ = items.union(item, other));
        }
        let mut parts = std::collections::BTreeMap::<usize, Part>::new();
        let mut classes = (0..).map(|item| items.find(item));
        for (atom, class) in (0..lefts).zip(&mut classes) {
            parts.entry(class).or_default().left.push(atom);
        }
        for (atom, class) in atoms.iter().zip(&mut classes) {
            parts.entry(class).or_default().right.atoms.push(atom.clone());
        }
        for (&pair, class) in equal.iter().zip(&mut classes) {
            parts.entry(class).or_default().right.equal.push(pair);
        }
        for (&pair, class) in unequal.iter().zip(&mut classes) {
            parts.entry(class).or_default().right.unequal.push(pair);
        }
        (target, parts.into_values().collect())
    }
}

impl Part {
    /// The frames among `parts`, and one part for all others, if those are several.
    pub fn coarsen(parts: &[Self], context: &Context) -> Option<Vec<Self>> {
        let (mut frames, others): (Vec<_>, Vec<_>) =
            parts.iter().cloned().partition(|part| part.is_frame(context));
        (others.len() > 1 && !frames.is_empty()).then_some(())?;
        frames.extend(others.into_iter().reduce(|mut all, part| {
            all.left.extend(part.left);
            all.right.append(part.right);
            all
        }));
        Some(frames)
    }

    /// Whether both sides are the same.
    pub fn is_frame(&self, context: &Context) -> bool {
        let Formula { atoms, equal, unequal } = &self.right;
        let mut left = Vec::from_iter(self.left.iter().map(|&at| &context.left.atoms[at]));
        let mut right = Vec::from_iter(atoms);
        left.sort_unstable();
        right.sort_unstable();
        left == right && equal.is_empty() && unequal.is_empty()
    }
}
