//! What to try on a goal, and in which order. A typical model of the goal shows how its two sides
//! line up, and which parts of the left side might be instances of a predicate.

use super::context::Context;
use super::formula::Aliases;
use super::goals::Goals;
use super::model::Model;
use super::moves::Idea;
use super::parse::Parser;
use super::proof::Sequent;
use super::target::{Part, Target};
use super::{Atom, CONSTANTS, Symbol, System, Term, Terms};

/// How many parses of one right side are turned into splits.
const PARSES: usize = 12;

/// An idea, and the credit that it costs. Free ideas lead to smaller goals.
pub(super) type Priced = (Idea, usize);

/// The order in which ideas are tried: those that are surest to lead to an easier goal come first.
/// A *cut* replaces a part of the left side by a call, which then needs a lemma.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// Its lemma has been met before, as in an induction, and the left side gets shorter.
    KnownShrinkingCut,
    KnownCut,
    /// A left side with many calls is better shortened than unfolded.
    ShrinkingCutOfLongSide,
    /// Of a call whose first cell the right side asks for.
    AlignedUnfolding,
    ShrinkingCut,
    Unfolding,
    OtherCut,
    CostlySplit,
    CutOfWholeSide,
    Comparison,
}

/// What is known of a predicate from the form of its cases.
pub(super) struct Shape {
    /// Whether it has one case and is not recursive.
    is_macro: bool,
    /// Whether the claim's right side reaches it.
    is_wanted: bool,
    /// Whether either side does.
    is_used: bool,
    /// The parameters at which its cases with calls have cells.
    roots: Vec<usize>,
}

pub(super) fn shapes(system: &System, claim: &Sequent) -> Vec<Shape> {
    let wanted = system.reachable(claim.right.calls());
    let given = system.reachable(claim.left.calls());
    let shape = |(number, predicate): (usize, &super::Predicate)| {
        let cases = predicate.cases.iter().map(|case| &case.formula);
        let has_calls = cases.clone().any(|formula| formula.calls().next().is_some());
        let is_root = |&parameter: &usize| {
            cases.clone().filter(|f| f.calls().next().is_some() == has_calls).any(|formula| {
                let aliases = Aliases::of(&formula.equal).unwrap_or_default();
                let mut cells = formula.atoms.iter().filter_map(|atom| system.address(atom));
                cells.any(|(at, _)| aliases.find(at) == aliases.find(CONSTANTS + parameter as Term))
            })
        };
        Shape {
            is_macro: predicate.cases.len() == 1
                && !system.reachable(cases.clone().flat_map(|formula| formula.calls()))[number],
            is_wanted: wanted[number],
            is_used: wanted[number] || given[number],
            roots: (0..predicate.rank).filter(is_root).collect(),
        }
    };
    system.predicates.iter().enumerate().map(shape).collect()
}

pub(super) struct Ideas<'a> {
    pub system: &'a System,
    pub shapes: &'a [Shape],
    pub goal: &'a Sequent,
    pub context: &'a Context<'a>,
    /// A typical model and its parser, if the goal has one.
    pub guide: Option<(&'a Model, Parser<'a>)>,
    /// The splits that make no goal smaller.
    pub costly: Vec<Priced>,
}

impl Ideas<'_> {
    fn target(&self) -> Target {
        Target::new(self.goal.right.clone(), self.goal.existentials.clone())
    }

    /// The splits of the goal as it stands.
    pub fn splits(&mut self) -> Vec<Priced> {
        let target = self.target();
        let whole = target.whole(self.context);
        let splits = self.splits_of(&target).into_iter().filter(|(_, parts)| *parts != whole);
        splits.map(|(target, parts)| (Idea::Split(target.into(), parts), 0)).collect()
    }

    /// The splits into smaller goals after one unfolding of the right side.
    pub fn folds(&mut self) -> Vec<Priced> {
        let (start, mut free) = (self.target(), Vec::new());
        for (atom, call) in self.goal.right.atoms.iter().enumerate() {
            let Some(predicate) = call.predicate() else { continue };
            let cost = usize::from(!self.shapes[predicate].is_macro);
            for case in 0..self.system.predicates[predicate].cases.len() {
                let target = start.unfolded(self.system, atom, case).simplified(self.context);
                let (splits, whole) = (self.splits_of(&target), target.whole(self.context));
                let is_whole_new = !splits.is_empty() && splits.iter().all(|s| s.1 != whole);
                for (target, parts) in
                    splits.into_iter().chain(is_whole_new.then_some((target, whole)))
                {
                    let is_smaller = |part: &Part| {
                        part.left.len() < self.goal.left.atoms.len() || part.is_frame(self.context)
                    };
                    match parts.iter().all(is_smaller) || cost == 0 {
                        true => free.push((Idea::Split(target.into(), parts), 0)),
                        false => self.costly.push((Idea::Split(target.into(), parts), cost)),
                    }
                }
            }
        }
        free
    }

    /// Those of them that leave nothing to prove.
    pub fn closing_folds(&mut self) -> impl Iterator<Item = Priced> {
        let context = self.context;
        let closes = move |(idea, _): &Priced| matches!(idea, Idea::Split(_, parts) if parts.iter().all(|part| part.is_frame(context)));
        self.folds().into_iter().filter(closes)
    }

    fn splits_of(&mut self, target: &Target) -> Vec<(Target, Vec<Part>)> {
        let Some((model, parser)) = &mut self.guide else { return Vec::new() };
        let mut splits: Vec<(Target, Vec<Part>)> = Vec::new();
        for parse in parser.parses(&target.formula, (target.open.end - CONSTANTS) as usize, PARSES)
        {
            let (target, parts) = target.split(self.context, model, &parse);
            if splits.iter().all(|(_, known)| *known != parts) {
                splits.push((target, parts));
            }
        }
        splits.sort_by_key(|(_, parts)| std::cmp::Reverse(parts.len()));
        // A typical model may split more finely than others do.
        let coarse = |(target, parts): &(Target, Vec<Part>)| {
            Some((target.clone(), Part::coarsen(parts, self.context)?))
        };
        splits.extend(splits.first().and_then(coarse));
        splits
    }

    /// The unfolding of a call that only abbreviates a formula. Nothing else need be tried then.
    pub fn expansion(&self) -> Option<Idea> {
        let is_macro = |atom: &Atom| atom.predicate().is_some_and(|p| self.shapes[p].is_macro);
        self.goal.left.atoms.iter().position(is_macro).map(Idea::Unfold)
    }

    /// All other ideas.
    pub fn rest(&mut self, goals: &Goals) -> Vec<Priced> {
        let left = &self.goal.left.atoms;
        let is_long = left.iter().filter_map(Atom::predicate).count() > 2;
        let (mut ranked, doubts) = (Vec::new(), self.doubts());
        for (part, call) in self.instances() {
            let is_known =
                goals.knows(part.iter().map(|&at| left[at].clone()).collect(), call.clone());
            let is_shrinking = 1 < part.len() && part.len() < left.len();
            let shape = &self.shapes[call.predicate().expect("it is a call")];
            let (rank, cost) = match (is_known, is_shrinking) {
                // Folding the left side by its own predicates serves to bracket it anew.
                _ if !shape.is_wanted && (shape.is_macro || !is_shrinking) => continue,
                _ if !shape.is_wanted => (Rank::OtherCut, 1),
                (true, true) => (Rank::KnownShrinkingCut, 0),
                (true, false) if part.len() < left.len() => (Rank::KnownCut, 0),
                (_, true) if is_long => (Rank::ShrinkingCutOfLongSide, 0),
                (_, true) => (Rank::ShrinkingCut, 0),
                _ if part.len() < left.len() => (Rank::OtherCut, 1),
                _ => (Rank::CutOfWholeSide, 2),
            };
            ranked.push(((rank, part.len()), (Idea::Cut(part, call), cost)));
        }
        let wanted = Terms::from_iter(self.goal.right.atoms.iter().flat_map(|a| self.roots(a)));
        for (at, call) in left.iter().enumerate().filter(|(_, atom)| atom.predicate().is_some()) {
            let is_aligned = self.roots(call).iter().any(|root| wanted.contains(root));
            let rank = if is_aligned { Rank::AlignedUnfolding } else { Rank::Unfolding };
            ranked.push((
                (rank, usize::from(call.predicate().is_some_and(|p| self.shapes[p].is_wanted))),
                (Idea::Unfold(at), 1),
            ));
        }
        ranked.extend(self.costly.drain(..).map(|idea| ((Rank::CostlySplit, 0), idea)));
        ranked.extend(
            doubts.into_iter().map(|pair| ((Rank::Comparison, 0), (Idea::Compare(pair), 1))),
        );
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, idea)| idea).collect()
    }

    /// The disequalities that the parses so far have used, and that are not known.
    fn doubts(&self) -> Vec<[Term; 2]> {
        let Some((model, parser)) = &self.guide else { return Vec::new() };
        let named =
            parser.compared.iter().filter_map(|&[a, b]| Some([model.name(a)?, model.name(b)?]));
        named.filter(|&pair| !self.context.are_unequal(pair)).collect()
    }

    fn roots(&self, atom: &Atom) -> Terms {
        let roots = atom.predicate().map_or(&[0][..], |predicate| &self.shapes[predicate].roots);
        roots.iter().map(|&at| atom.terms[at]).collect()
    }

    /// The sets of left atoms whose cells, in the typical model, satisfy some call.
    fn instances(&mut self) -> Vec<(Vec<usize>, Atom)> {
        let Some((model, parser)) = &mut self.guide else { return Vec::new() };
        let (left, mut found) = (&self.goal.left.atoms, Vec::new());
        for predicate in (0..self.shapes.len()).filter(|&p| self.shapes[p].is_used) {
            for (values, cells) in parser.instances(predicate) {
                let Some(terms) = values.iter().map(|&value| model.name(value)).collect() else {
                    continue;
                };
                let call = Atom { symbol: Symbol::Predicate(predicate as u32), terms };
                let origins = || model.origins.iter().copied().enumerate();
                let mut part = Vec::from_iter(origins().filter(|c| cells.has(c.0)).map(|c| c.1));
                part.sort_unstable();
                part.dedup();
                let is_whole =
                    origins().all(|(cell, atom)| cells.has(cell) || !part.contains(&atom));
                let is_new = part.len() > 1 || part.first().is_some_and(|&at| left[at] != call);
                if is_whole && is_new && self.goal.right.atoms != [call.clone()] {
                    found.push((part, call));
                }
            }
        }
        found
    }
}
