//! Turns an idea for a goal into an argument, whose lemmas are the goals that remain.

use super::context::Context;
use super::formula::{Aliases, substitution};
use super::goals::Goals;
use super::proof::{Argument, End, Sequent, Step};
use super::target::{Part, Target};
use super::{Atom, Formula, NIL, Term, Terms};
use crate::base::Spent;

pub(super) enum Idea {
    /// Prove each part on its own, then fold.
    Split(Box<Target>, Vec<Part>),
    /// Replace some atoms of the left side by a call that they entail.
    Cut(Vec<usize>, Atom),
    /// Go through the cases of an atom of the left side.
    Unfold(usize),
    Compare([Term; 2]),
}

/// Builds one argument. Its methods give `None` if a model refutes a goal that it would need.
pub(super) struct Builder<'g, 'a> {
    goals: &'g mut Goals<'a>,
    goal: &'g Sequent,
    /// A disequality that is kept even where the goal holds without it.
    compared: Option<[Term; 2]>,
    is_unfolding: bool,
}

type Built = Result<Option<Argument>, Spent>;

impl<'g, 'a> Builder<'g, 'a> {
    pub fn new(goals: &'g mut Goals<'a>, goal: &'g Sequent) -> Self {
        Self { goals, goal, compared: None, is_unfolding: false }
    }

    /// The argument that leaves the goal as it is, but in its usual form.
    pub fn restate(&mut self) -> Built {
        self.branch(self.goal.left.clone(), self.goal.existentials.end)
    }

    pub fn build(&mut self, context: &Context, idea: &Idea) -> Built {
        let (left, start) = (&self.goal.left, self.goal.existentials.end);
        let mut branches = Vec::new();
        match *idea {
            Idea::Split(ref target, ref parts) => {
                return self.conclude(context, target, parts, start);
            }
            Idea::Cut(ref part, ref call) => return self.cut(context, part, call),
            Idea::Unfold(atom) => {
                self.is_unfolding = true;
                let mut rest = left.clone();
                let call = rest.atoms.remove(atom);
                let predicate = call.predicate().expect("only calls have cases");
                for case in &self.goals.theory.system.predicates[predicate].cases {
                    let (terms, mut left) = (case.terms(&call.terms, start), rest.clone());
                    left.append(case.formula.map(substitution(&terms)));
                    let next = start + (terms.len() - call.terms.len()) as Term;
                    branches.push((left, next));
                }
            }
            Idea::Compare(pair) => {
                branches = vec![(left.clone(), start); 2];
                branches[0].0.equal.push(pair);
                branches[1].0.unequal.push(pair);
                self.compared = Some(pair);
            }
        }
        let arguments =
            branches.into_iter().map(|(left, next)| self.branch(left, next).transpose());
        let Some(arguments) = arguments.collect::<Option<Result<_, _>>>().transpose()? else {
            return Ok(None);
        };
        Ok(Some(match *idea {
            Idea::Compare(pair) => End::Compare(pair, arguments).into(),
            Idea::Unfold(atom) => End::Unfold(left.atoms[atom].clone(), arguments).into(),
            Idea::Split(..) | Idea::Cut(..) => unreachable!("they have no branches"),
        }))
    }

    /// Goes on from this left side. `next` is the first variable that is not in use.
    fn branch(&mut self, mut left: Formula, next: Term) -> Built {
        let Some(aliases) = Aliases::of(&std::mem::take(&mut left.equal)) else {
            return Ok(Some(End::Absurd.into()));
        };
        let find = |term| aliases.find(term);
        let outside = Vec::from_iter(self.goal.outside.iter().map(|&(at, slot)| (find(at), slot)));
        let left = left.map(find);
        let context = Context::new(self.goals.theory, &left, &outside);
        if context.is_absurd() {
            return Ok(Some(End::Absurd.into()));
        }
        let target = Target::new(self.goal.right.map(find), self.goal.existentials.clone());
        let target = target.simplified(&context);
        self.conclude(&context, &target, &target.whole(&context), next)
    }

    fn conclude(
        &mut self,
        context: &Context,
        target: &Target,
        parts: &[Part],
        next: Term,
    ) -> Built {
        let (mut uses, mut born) = (Vec::new(), Terms::new());
        for Part { left, right } in parts.iter().filter(|part| !part.is_frame(context)) {
            let atoms = left.iter().map(|&at| context.left.atoms[at].clone()).collect();
            let unequal =
                Vec::from_iter(self.compared.filter(|&pair| context.left.unequal.contains(&pair)));
            let atoms = Formula { atoms, unequal, equal: Vec::new() };
            let right = (right.clone(), target.open.clone());
            let Some((used, existentials)) =
                self.goals.subgoal((context, left), atoms, right, self.is_unfolding)?
            else {
                return Ok(None);
            };
            uses.push(used);
            born.extend(existentials);
        }
        let mut steps = Vec::from_iter((!uses.is_empty()).then_some(Step::Apply(uses)));
        steps.extend(target.picked.iter().map(|_| Step::Pick));
        born.extend_from_slice(&target.picked);
        Ok(Some(self.finish(steps, target, &born, next)))
    }

    /// Ends an argument whose `steps` have brought in a variable, from `next` on, for each
    /// existential in `born`.
    fn finish(&self, mut steps: Vec<Step>, target: &Target, born: &[Term], next: Term) -> Argument {
        let open = &target.open;
        let witness = |term: Term| {
            let Some(at) = term.checked_sub(open.start).filter(|_| open.contains(&term)) else {
                return term;
            };
            let term = target.witnesses[at as usize];
            let at = born.iter().position(|&other| other == term);
            at.map_or(if open.contains(&term) { NIL } else { term }, |at| next + at as Term)
        };
        if let Some(Step::Fold { predicate, case, terms }) = target.fold.clone() {
            steps.push(Step::Fold {
                predicate,
                case,
                terms: terms.into_iter().map(witness).collect(),
            });
        }
        Argument { steps, end: End::Done(self.goal.existentials.clone().map(witness).collect()) }
    }

    fn cut(&mut self, context: &Context, part: &[usize], call: &Atom) -> Built {
        let all = Vec::from_iter(0..context.left.atoms.len());
        let atoms = |inside: bool| {
            let chosen = all.iter().filter(|at| part.contains(at) == inside);
            chosen.map(|&at| context.left.atoms[at].clone()).collect::<Formula>()
        };
        let (inside, mut rest) = (atoms(true), atoms(false));
        rest.atoms.push(call.clone());
        let target = Target::new(self.goal.right.clone(), self.goal.existentials.clone());
        let right = (target.formula.clone(), target.open.clone());
        let middle = (Formula::from_iter([call.clone()]), 0..0);
        let Some((second, born)) = self.goals.subgoal((context, &all), rest, right, false)? else {
            return Ok(None);
        };
        let Some((first, _)) = self.goals.subgoal((context, part), inside, middle, false)? else {
            return Ok(None);
        };
        let steps = vec![Step::Apply(vec![first]), Step::Apply(vec![second])];
        Ok(Some(self.finish(steps, &target, &born, self.goal.existentials.end)))
    }
}
