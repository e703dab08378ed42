//! Rewriting a graph that is all there is.

use super::System;
use crate::base::budget::{Budget, Spent};
use crate::base::names::Name;
use crate::kernel::graph::{Graph, Host, Morphism};
use crate::kernel::rewrite::{Move, Rules};
use crate::rules::derivation::Show;
use crate::{HostGraph, Place};

/// Some rules of a system.
#[derive(Clone, Copy)]
pub(crate) struct Closed<'a> {
    pub system: &'a System,
    pub rules: &'a [usize],
    /// Of the first nodes.
    pub names: &'a [Name],
}

impl System {
    pub(super) fn step(&self, host: &Host, rule: usize, at: &Morphism) -> Move<Host> {
        let mut state = host.clone();
        self.rules[rule].apply(&mut state, at);
        state.forget();
        Move { rule, at: at.clone(), state }
    }
}

impl Rules for Closed<'_> {
    type State = Host;

    fn key(&mut self, state: &mut Host, key: &mut Graph) {
        state.snapshot(key);
    }

    fn moves(&mut self, state: &mut Host, budget: &mut Budget) -> Result<Vec<Move<Host>>, Spent> {
        let (system, mut moves) = (self.system, Vec::new());
        for &rule in self.rules {
            system.semantics.matches(&system.rules[rule], state, budget, |host, at, budget| {
                moves.push(system.step(host, rule, at));
                Ok(budget.charge(4 * host.weight())?)
            })?;
        }
        Ok(moves)
    }
}

impl Show<Host> for Closed<'_> {
    fn graph(&self, state: &Host) -> HostGraph {
        self.system.alphabet.show(state, self.names)
    }

    fn rule(&self, rule: usize) -> (Name, Place) {
        let rule = &self.system.rules[rule];
        (rule.name.clone(), rule.place.clone())
    }
}
