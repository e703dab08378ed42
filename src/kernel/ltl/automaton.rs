//! The Büchi automaton of a formula's negation, by the tableau of Gerth, Peled, Vardi and Wolper (1995).
//!
//! A state is a set of subformulas that must hold from here on. Acceptance lies on transitions: each says
//! which `U` it puts off, and a run is accepted if it puts none off for ever.

use indexmap::IndexSet;

use super::Formula;
use crate::base::{Budget, Spent};

/// A subformula, with negation only on propositions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Constant(bool),
    Literal(u32, bool),
    Next(usize),
    And(usize, usize),
    Or(usize, usize),
    /// With a bit of its own.
    Until(usize, usize, u64),
    Release(usize, usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Transition {
    /// The propositions that must be false, and those that must be true.
    pub needs: [u32; 2],
    pub put_off: u64,
    /// `None` if nothing is left to hold.
    pub target: Option<u32>,
}

#[derive(Clone, Default)]
struct Branch {
    todo: Vec<usize>,
    done: Vec<usize>,
    next: Vec<usize>,
    needs: [u32; 2],
    put_off: u64,
}

/// States are made as a search reaches them. The first is 0.
#[derive(Default)]
pub(super) struct Automaton {
    parts: IndexSet<Part>,
    untils: u32,
    states: IndexSet<Vec<usize>>,
    transitions: Vec<Vec<Transition>>,
}

impl Automaton {
    pub fn against(formula: &Formula) -> Self {
        let mut this = Self::default();
        let whole = this.add(formula, false);
        this.states.insert(vec![whole]);
        this
    }

    fn add(&mut self, formula: &Formula, sign: bool) -> usize {
        let part = match formula {
            Formula::Constant(value) => Part::Constant(*value == sign),
            Formula::Proposition(number) => Part::Literal(*number, sign),
            Formula::Not(inner) => return self.add(inner, !sign),
            Formula::Next(inner) => Part::Next(self.add(inner, sign)),
            Formula::And(both) | Formula::Or(both) | Formula::Implies(both) => {
                let flips = matches!(formula, Formula::Implies(_));
                let (a, b) = (self.add(&both[0], sign != flips), self.add(&both[1], sign));
                if matches!(formula, Formula::And(_)) == sign {
                    Part::And(a, b)
                } else {
                    Part::Or(a, b)
                }
            }
            Formula::Until(both) | Formula::Release(both) => {
                let (a, b) = (self.add(&both[0], sign), self.add(&both[1], sign));
                if matches!(formula, Formula::Until(_)) == sign {
                    self.untils += 1;
                    Part::Until(a, b, 1 << (self.untils - 1))
                } else {
                    Part::Release(a, b)
                }
            }
        };
        self.parts.insert_full(part).0
    }

    pub fn transitions(&mut self, state: u32, budget: &mut Budget) -> Result<&[Transition], Spent> {
        while self.transitions.len() <= state as usize {
            let found = self.expand(self.transitions.len(), budget)?;
            self.transitions.push(found);
        }
        Ok(&self.transitions[state as usize])
    }

    fn expand(&mut self, state: usize, budget: &mut Budget) -> Result<Vec<Transition>, Spent> {
        let mut branches = vec![Branch { todo: self.states[state].clone(), ..Branch::default() }];
        let mut found = IndexSet::new();
        while let Some(mut branch) = branches.pop() {
            budget.charge(16 * self.parts.len())?;
            if self.settle(&mut branch, &mut branches) {
                let Branch { mut next, needs, put_off, .. } = branch;
                next.sort_unstable();
                next.dedup();
                let target = (!next.is_empty()).then(|| self.states.insert_full(next).0 as u32);
                found.insert(Transition { needs, put_off, target });
            }
        }
        Ok(found.into_iter().collect())
    }

    /// Takes the first way to meet each demand, and leaves the second in `others`. Says whether that is consistent.
    fn settle(&self, branch: &mut Branch, others: &mut Vec<Branch>) -> bool {
        while let Some(part) = branch.todo.pop() {
            if branch.done.contains(&part) {
                continue;
            }
            branch.done.push(part);
            let mut otherwise = |now: usize, later: Option<usize>, put_off: u64| {
                let mut other = branch.clone();
                other.todo.push(now);
                other.next.extend(later);
                other.put_off |= put_off;
                others.push(other);
            };
            match self.parts[part] {
                Part::Constant(true) => {}
                Part::Constant(false) => return false,
                Part::Literal(number, sign) => branch.needs[usize::from(sign)] |= 1 << number,
                Part::Next(inner) => branch.next.push(inner),
                Part::And(a, b) => branch.todo.extend([a, b]),
                Part::Or(a, b) => {
                    otherwise(b, None, 0);
                    branch.todo.push(a);
                }
                Part::Until(a, b, bit) => {
                    otherwise(a, Some(part), bit);
                    branch.todo.push(b);
                }
                Part::Release(a, b) => {
                    otherwise(b, Some(part), 0);
                    branch.todo.extend([b, a]);
                }
            }
        }
        branch.needs[0] & branch.needs[1] == 0
    }
}
