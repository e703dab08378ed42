//! Looks for a proof, depth first. Ideas that make no goal smaller cost credit, and each round has
//! more of it.
//!
//! With `L(a,b) := a.next=b | a.next=x * L(x,b)`, take the goal `L(a,b) * L(b,c) |- L(a,c)`.
//!
//! 1. No free idea fits, so one credit goes to unfolding `L(a,b)`.
//! 2. In the case `a.next=b * L(b,c)`, the left side is a case of `L(a,c)`, and a fold ends it.
//! 3. In the case `a.next=x * L(x,b) * L(b,c)`, unfolding the right side and splitting off the cell leaves
//!    `L(x,b) * L(b,c) |- L(x,c)`. That is the first goal again, which is still open.
//! 4. The cycle has lost a cell, so it is an induction, and the goal is proved.
//!
//! A goal that rests on an open one is *pending* until that is proved, and is forgotten if that fails.

use std::rc::Rc;

use super::branch::{Branch, general_call};
use super::context::Context;
use super::derive::derivation;
use super::descent::{Edge, descends};
use super::folding::Folder;
use super::formula::Aliases;
use super::goals::{Goal, Goals, Status};
use super::ideas::{Ideas, Priced, Shape, shapes};
use super::induction::{Induction, Swap};
use super::model::{MOST_CELLS, Model};
use super::moves::{Builder, Idea};
use super::proof::{Argument, End, Proof, Sequent};
use super::refute::{Effort, Tester};
use super::{CONSTANTS, Term, Theory, replay};
use crate::base::{Budget, Spent};

/// The steps for parsing the typical model of one goal.
const FUEL: usize = 400_000;

/// The search for a countermodel of the claim gets harder after so many goals, and then four times as many.
const GOALS_FOR_A_GLANCE: usize = 6;
/// A left side with more calls pays for each cut that fails.
const MANY_CALLS: usize = 3;
/// The price of going on to other ideas where a split has failed only for lack of credit.
const CREDIT_AFTER_SPLIT: usize = 3;

/// The further unfoldings and the steps for an induction that only folds. A goal gets as many steps as the
/// glance at it took, if that is more. The claim and its hints get a long one, once they have passed a glance.
const BRIEF_INDUCTION: (usize, u64) = (3, 60_000);
const LONG_INDUCTION: (usize, u64) = (5, 10_000_000);
/// Larger goals are seldom of use as lemmas.
const MOST_LEMMA_ATOMS: usize = 16;

/// What a search may use besides its claim.
#[derive(Clone, Copy, Default)]
pub(super) struct Aids<'a> {
    /// As in a [`Claim`](super::Claim).
    pub hints: &'a [[usize; 2]],
    /// They are proved, and use each other by their numbers here.
    pub lemmas: &'a [(Sequent, Argument)],
}

pub(super) struct Search<'a> {
    pub goals: Goals<'a>,
    shapes: Rc<[Shape]>,
    folder: Folder,
    /// The goals of the hints.
    swaps: Vec<Swap>,
    /// How many goals there were at the start.
    given: usize,
    /// The credit that a goal starts with.
    round: usize,
    /// The goals that have been pending, in order.
    trail: Vec<usize>,
    /// Whether the last round left out an idea for lack of credit.
    pub was_short: bool,
    claim: &'a Sequent,
    /// That of the next search for a countermodel of the claim.
    effort: Effort,
    pub countermodel: Option<Model>,
}

/// What a goal may spend, and the fewest left atoms on the way to it. A goal with fewer still gets
/// the round's credit anew.
#[derive(Clone, Copy)]
struct Allowance {
    credit: usize,
    fewest: usize,
}

impl<'a> Search<'a> {
    pub fn new(
        theory: &'a Theory,
        tester: &'a Tester,
        claim: &'a Sequent,
        budget: &'a mut Budget,
    ) -> Self {
        let cases =
            theory.system.predicates.iter().flat_map(|p| &p.cases).map(|case| &case.formula);
        let has_disequalities =
            cases.chain([&claim.right]).any(|formula| !formula.unequal.is_empty());
        let goals = Goals { theory, tester, budget, has_disequalities, table: Default::default() };
        let (shapes, effort) = (shapes(&theory.system, claim).into(), Effort::GLANCE);
        let (folder, swaps, given, round, trail, was_short, countermodel) = Default::default();
        Self {
            goals,
            shapes,
            folder,
            swaps,
            given,
            round,
            trail,
            was_short,
            claim,
            effort,
            countermodel,
        }
    }

    /// Before the first round.
    pub fn take(&mut self, Aids { hints, lemmas }: Aids) {
        if self.goals.has_disequalities {
            return;
        }
        let (system, Sequent { left, right, .. }) = (&self.goals.theory.system, self.claim);
        let used = system.reachable(left.calls().chain(right.calls()).chain(hints.concat()));
        self.folder = Folder::new(&system.predicates, (0..used.len()).filter(|&p| used[p]));
        let enter = |lemma: &(Sequent, _)| self.goals.enter(lemma.0.clone(), Status::Proved);
        let goals = Vec::from_iter(lemmas.iter().map(enter));
        for (&goal, (_, argument)) in goals.iter().zip(lemmas) {
            let argument = self.goals.table[goal].argument.insert(argument.clone());
            argument.renumber(&mut |lemma| goals[lemma]);
        }
        for &predicates in hints {
            let rank = self.goals.theory.system.predicates[predicates[0]].rank;
            let [call, target] = predicates.map(|p| general_call(p, rank));
            let hint = Branch { atoms: vec![call], target, next: CONSTANTS + rank as Term };
            self.swaps.push(Swap { lemma: self.goals.enter_untested(hint.sequent()), predicates });
        }
        let mut claim = self.claim.clone();
        if let Some(aliases) = Aliases::of(&std::mem::take(&mut claim.left.equal)) {
            [&mut claim.left, &mut claim.right]
                .into_iter()
                .for_each(|f| *f = f.map(|t| aliases.find(t)));
            claim.right.equal.retain(|[a, b]| a != b);
            if Branch::fits(&claim) {
                self.goals.enter_untested(claim);
            }
        }
        self.given = self.goals.table.len();
    }

    /// Looks harder than before for a countermodel of the claim. False if it cannot.
    pub fn refute(&mut self) -> Result<bool, Spent> {
        let Some(harder) = self.effort.harder().filter(|_| self.countermodel.is_none()) else {
            return Ok(false);
        };
        let effort = std::mem::replace(&mut self.effort, harder);
        self.countermodel =
            self.goals.tester.countermodel(self.claim, effort, self.goals.budget)?;
        Ok(true)
    }

    /// Runs the next round.
    pub fn round(&mut self) -> Result<Option<Proof>, Spent> {
        let claim = self.claim;
        (self.round, self.was_short) = (self.round + 1, false);
        let mut builder = Builder::new(&mut self.goals, claim);
        let Some(argument) = builder.restate()? else { return Ok(None) };
        let Some(edges) = self.edges(claim, &argument) else { return Ok(None) };
        for Edge { lemma, .. } in edges {
            if !self.solve(lemma, Allowance { credit: 0, fewest: usize::MAX })? {
                return Ok(None);
            }
        }
        Ok(Some(self.proof(claim, argument)))
    }

    fn proof(&self, claim: &Sequent, argument: Argument) -> Proof {
        let (mut lemmas, mut goals) = (vec![(claim.clone(), argument)], indexmap::IndexSet::new());
        for done in 0.. {
            lemmas[done].1.renumber(&mut |goal| goals.insert_full(goal).0 + 1);
            let Some(&goal) = goals.get_index(done) else { break };
            let (sequent, goal) = self.goals.table.get_index(goal).expect("it is a goal");
            lemmas.push((Sequent::clone(sequent), goal.argument.clone().expect("it is proved")));
        }
        lemmas.into()
    }

    fn solve(&mut self, goal: usize, mut allowance: Allowance) -> Result<bool, Spent> {
        // Each goal has cost a glance, and the claim gets a share of that.
        if self.goals.table.len() - self.given >= self.effort.scale(GOALS_FOR_A_GLANCE) {
            self.refute()?;
        }
        let (sequent, known) = self.goals.table.get_index_mut(goal).expect("it is a goal");
        let sequent = sequent.clone();
        if sequent.left.atoms.len() < allowance.fewest {
            allowance = Allowance { credit: self.round, fewest: sequent.left.atoms.len() };
        }
        let failed = Status::Unproved { round: self.round, credit: allowance.credit };
        match known.status {
            Status::Unproved { round, credit }
                if (round, credit) < (self.round, allowance.credit) => {}
            Status::Unproved { .. } | Status::False => return Ok(false),
            Status::Open | Status::Pending | Status::Proved => return Ok(true),
        }
        known.status = Status::Open;
        let mark = self.trail.len();
        if sequent.left.atoms.len().max(sequent.right.atoms.len()) <= MOST_CELLS
            && self.expand(goal, &sequent, allowance)?
        {
            self.goals.table[goal].status = Status::Pending;
            self.trail.push(goal);
            self.settle(goal);
            return Ok(true);
        }
        for goal in self.trail.drain(mark..) {
            let status = &mut self.goals.table[goal].status;
            if *status == Status::Pending {
                *status = Status::NEW;
            }
        }
        let status = &mut self.goals.table[goal].status;
        if *status == Status::Open {
            *status = failed;
        }
        Ok(false)
    }

    /// Calls a pending goal proved, with all that it rests on, if none of that is open.
    fn settle(&mut self, goal: usize) {
        let (mut reached, table) = (indexmap::IndexSet::from([goal]), &mut self.goals.table);
        for done in 0.. {
            let Some(&goal) = reached.get_index(done) else { break };
            if table[goal].status == Status::Open {
                return;
            }
            let used = table[goal].edges.iter().map(|edge| edge.lemma);
            reached.extend(used.filter(|&goal| table[goal].status != Status::Proved));
        }
        reached.into_iter().for_each(|goal| table[goal].status = Status::Proved);
    }

    /// The uses in an argument, as the checker will see them.
    fn edges(&self, sequent: &Sequent, argument: &Argument) -> Option<Vec<Edge>> {
        let lemmas = |goal| self.goals.table.get_index(goal).map(|(sequent, _)| &**sequent);
        let edges = replay::uses(self.goals.theory, &lemmas, sequent, argument);
        debug_assert!(edges.is_ok(), "{edges:?}: {sequent:?} {argument:?}");
        edges.ok()
    }

    /// Whether one parse proves a goal that has only cells on the left. `None`: ideas may.
    fn derive(
        &mut self,
        goal: usize,
        sequent: &Sequent,
        model: &Model,
    ) -> Result<Option<bool>, Spent> {
        let (theory, fuel) =
            (self.goals.theory, (FUEL << self.round.min(8)) * (1 + model.cells.len() / 16));
        let mut parser = self.goals.tester.parser(model, sequent, fuel);
        let argument = derivation(&theory.system, &mut parser, sequent);
        self.goals.budget.charge(fuel - parser.fuel.max(0) as usize)?;
        if parser.fuel < 0 {
            self.was_short = true;
            return Ok(Some(false));
        }
        let holds =
            |argument: &Argument| replay::uses(theory, &|_| None, sequent, argument).is_ok();
        let goal = &mut self.goals.table[goal];
        (goal.argument, goal.edges) = (argument.filter(holds), Vec::new());
        Ok(goal.argument.is_some().then_some(true))
    }

    /// Whether unfolding and folding prove the goal, with the hints and the goals that are open or proved.
    fn induct(
        &mut self,
        goal: usize,
        sequent: &Sequent,
        (depth, steps): (usize, u64),
        allowance: Allowance,
    ) -> Result<bool, Spent> {
        if self.goals.has_disequalities || !Branch::fits(sequent) {
            return Ok(false);
        }
        let Goals { theory, table, budget, .. } = &mut self.goals;
        self.swaps.retain(|swap| table[swap.lemma].status != Status::False);
        self.folder.forget_lemmas();
        for (lemma, (own, Goal { status, .. })) in table.iter().enumerate() {
            let is_held = matches!(status, Status::Open | Status::Pending | Status::Proved)
                || self.swaps.iter().any(|swap| swap.lemma == lemma);
            if is_held && own.left.atoms.len() <= MOST_LEMMA_ATOMS && Branch::fits(own) {
                self.folder.add_lemma(lemma, own, *status == Status::Proved);
            }
        }
        budget.charge(10 * table.len())?;
        let induction = Induction { theory, folder: &self.folder, swaps: &self.swaps };
        let found = budget.lend(steps, |budget| induction.prove(sequent, depth, budget));
        let Ok(Some(argument)) = found else { return Ok(false) };
        let Some(edges) = self.edges(sequent, &argument) else { return Ok(false) };
        let is_proved = self.attempt(goal, edges, allowance)?;
        self.goals.table[goal].argument = is_proved.then_some(argument);
        Ok(is_proved)
    }

    fn expand(
        &mut self,
        goal: usize,
        sequent: &Sequent,
        mut allowance: Allowance,
    ) -> Result<bool, Spent> {
        let steps = BRIEF_INDUCTION.1.max(self.goals.table[goal].glance);
        if self.induct(goal, sequent, (BRIEF_INDUCTION.0, steps), allowance)? {
            return Ok(true);
        }
        if self.goals.table[goal].is_untested {
            if !self.goals.test(goal)? {
                return Ok(false);
            } else if self.induct(goal, sequent, LONG_INDUCTION, allowance)? {
                return Ok(true);
            }
        }
        let (theory, tester, shapes) = (self.goals.theory, self.goals.tester, self.shapes.clone());
        let context = Context::new(theory, &sequent.left, &sequent.outside);
        let model = tester.typical(sequent, self.goals.budget)?;
        if model.is_none()
            && theory.system.is_contradiction(
                &sequent.left,
                sequent.existentials.end,
                self.goals.budget,
            )
        {
            let goal = &mut self.goals.table[goal];
            (goal.argument, goal.edges) = (Some(End::Absurd.into()), Vec::new());
            return Ok(true);
        }
        if let (Some(model), 0) = (&model, sequent.left.calls().count())
            && let Some(is_proved) = self.derive(goal, sequent, model)?
        {
            return Ok(is_proved);
        }
        let mut ideas = Ideas {
            system: &theory.system,
            shapes: &shapes,
            goal: sequent,
            context: &context,
            guide: model.as_ref().map(|model| (model, tester.parser(model, sequent, FUEL))),
            costly: Vec::new(),
        };
        let mut cuts = 0;
        for stage in 0..3 {
            let found: Vec<Priced> = match (stage, ideas.expansion()) {
                (0, _) => ideas.splits(),
                (1, Some(idea)) => ideas.closing_folds().chain([(idea, 0)]).collect(),
                (1, None) => ideas.folds(),
                (_, Some(_)) => break,
                (_, None) => ideas.rest(&self.goals),
            };
            if let Some((_, parser)) = &mut ideas.guide {
                let left = std::mem::replace(&mut parser.fuel, FUEL as isize);
                self.goals.budget.charge(FUEL - left.max(0) as usize)?;
            }
            let mut has_split = false;
            for (idea, cost) in found {
                if self.countermodel.is_some() {
                    return Ok(false);
                }
                let is_cut = matches!(idea, Idea::Cut(..));
                if cost > allowance.credit || is_cut && cuts > 1 + allowance.credit {
                    self.was_short = true;
                    continue;
                }
                let mut builder = Builder::new(&mut self.goals, sequent);
                let Some(argument) = builder.build(&context, &idea)? else {
                    if matches!(idea, Idea::Unfold(_) | Idea::Compare(_)) {
                        self.goals.table[goal].status = Status::False;
                        return Ok(false);
                    }
                    continue;
                };
                let Some(edges) = self.edges(sequent, &argument) else { continue };
                if self.attempt(
                    goal,
                    edges,
                    Allowance { credit: allowance.credit - cost, ..allowance },
                )? {
                    self.goals.table[goal].argument = Some(argument);
                    return Ok(true);
                }
                cuts += usize::from(is_cut);
                if is_cut && sequent.left.calls().count() > MANY_CALLS {
                    // A long left side has many ideas that end in the same small goals.
                    allowance.credit = allowance.credit.saturating_sub(1);
                }
                has_split |=
                    matches!(&idea, Idea::Split(_, parts) if stage == 0 && parts.len() > 1);
            }
            if has_split {
                // Its parts look true, so more credit for them is the best hope.
                self.was_short = true;
                let Some(credit) = allowance.credit.checked_sub(CREDIT_AFTER_SPLIT) else { break };
                allowance.credit = credit;
            }
        }
        Ok(false)
    }

    fn attempt(
        &mut self,
        goal: usize,
        edges: Vec<Edge>,
        allowance: Allowance,
    ) -> Result<bool, Spent> {
        self.goals.table[goal].edges.clear();
        for edge in edges {
            let (table, used) = (&mut self.goals.table, edge.lemma);
            let is_assumed = |goal: &Goal| matches!(goal.status, Status::Open | Status::Pending);
            let may_circle = edge.traces.is_some() && is_assumed(&table[used]);
            table[goal].edges.push(edge);
            let edges =
                |goal: usize| if is_assumed(&table[goal]) { &table[goal].edges[..] } else { &[] };
            if may_circle && !descends(goal, edges) || !self.solve(used, allowance)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
