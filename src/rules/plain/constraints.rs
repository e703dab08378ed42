//! AGG's graph constraints. A step does not apply if its result would break one.

use super::attributes::Fields;
use super::rewriter::set;
use super::{Attribute, Rule, System};
use crate::Place;
use crate::base::{Budget, Name, Spent};
use crate::kernel::codes::{Value, Values};
use crate::kernel::graph::Host;
use crate::rules::algebra::{Algebra, Operand};

/// To test one start graph.
const STEPS: u64 = 100_000_000;

#[derive(Clone, Debug)]
pub(crate) struct Constraint {
    pub name: Name,
    pub place: Place,
    /// A variable is the number of an atom.
    pub formula: Operand,
    /// An atom holds where its rule has no match: the left side is the premise, and what it forbids are the conclusions.
    pub atoms: Vec<(u32, Rule)>,
}

impl Fields<'_> {
    pub(super) fn broken<'c>(
        &self,
        constraints: &'c [Constraint],
        host: &mut Host,
        budget: &mut Budget,
    ) -> Result<Option<&'c Constraint>, Spent> {
        for constraint in constraints {
            let mut truths = hashbrown::HashMap::new();
            for (number, atom) in &constraint.atoms {
                truths.insert(*number, Value::Bool(!self.has_match(atom, host, budget)?));
            }
            if self.algebra.evaluate(&constraint.formula, &|own| truths.get(&own).cloned())?
                != Some(Value::Bool(true))
            {
                return Ok(Some(constraint));
            }
        }
        Ok(None)
    }
}

impl System {
    /// Which one a graph breaks, as the end of a sentence.
    pub(super) fn broken_constraint(
        &self,
        host: &mut Host,
        attributes: &[(Attribute, Value)],
    ) -> Option<String> {
        if self.schema.constraints.is_empty() {
            return None;
        }
        let (mut all, mut values) = (Vec::new(), Values::default());
        set(&mut all, attributes.iter().cloned(), &mut values);
        let fields = Fields { all: &all, values: &values, algebra: Algebra::Big };
        let budget = &mut Budget::with_timeout(None).with_steps(STEPS);
        match fields.broken(&self.schema.constraints, host, budget) {
            Ok(broken) => {
                broken.map(|own| format!("breaks the constraint `{}` at {}", own.name, own.place))
            }
            Err(_) => Some("is too large to be held to the graph constraints".into()),
        }
    }
}
