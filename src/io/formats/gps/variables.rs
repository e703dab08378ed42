//! Which edges of a rule bind its label variables.

use super::rule::{Builder, Link, Tie};
use crate::Error;
use crate::rules::groove::{Path, Slot, Test};
use crate::rules::sketch::Role;

fn variables(link: &Link) -> impl Iterator<Item = (Slot, &Test)> {
    let tests = if let Tie::Edge { path, .. } = &link.tie { path.tests() } else { Vec::new() };
    tests.into_iter().filter_map(|test| Some((test.variable()?, test)))
}

impl Builder<'_> {
    /// The links that match `variable` on `level` or above it.
    fn binders(&self, variable: Slot, level: usize) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(move |link| {
            matches!(link.role, Role::Reader | Role::Eraser)
                && matches!(&link.tie, Tie::Edge { path: Path::Edge(test), negated: false, .. } if test.variable() == Some(variable))
                && self.ancestors(level).any(|own| own == link.level)
        })
    }

    /// Whether `link` is matched, and its variables have no label from a level above.
    pub fn binds(&self, link: &Link) -> bool {
        matches!(link.role, Role::Reader | Role::Eraser)
            && variables(link).all(|(variable, _)| {
                self.binders(variable, link.level).all(|other| other.level == link.level)
            })
    }

    pub fn check_variables(&self) -> Result<(), Error> {
        let mut kinds = vec![None; self.slots.len()];
        for (link, edge) in self.links.iter().zip(&self.origins) {
            for (variable, test) in variables(link) {
                let kind = self.parts.labels.kind_of(test);
                let message = if *kinds[variable].get_or_insert(kind) != kind {
                    "a variable stands for types, for flags or for plain labels, not for two of them"
                } else if self.binders(variable, link.level).next().is_none() {
                    "this uses a label variable that nothing binds; an edge that is matched must have it as its whole label"
                } else {
                    continue;
                };
                return Err(edge.blame(Error::invalid(message)));
            }
        }
        Ok(())
    }
}
