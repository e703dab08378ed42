//! The limits on all rules of a system together.

use crate::Error;
use crate::base::limits;
use crate::kernel::graph::Graph;

/// A condition holds a copy of the left side, so a short text can stand for large rules.
#[derive(Default)]
pub(super) struct RuleSizes {
    size: usize,
    conditions: usize,
}

impl RuleSizes {
    pub fn add_rule(&mut self, whole: &Graph) -> Result<(), Error> {
        let size = whole.node_count() + whole.edge_count() + whole.tentacle_count();
        limits::SYSTEM_SIZE.add(&mut self.size, size)
    }

    pub fn add_condition(&mut self, whole: &Graph) -> Result<(), Error> {
        limits::CONDITIONS.add(&mut self.conditions, 1)?;
        self.add_rule(whole)
    }
}
