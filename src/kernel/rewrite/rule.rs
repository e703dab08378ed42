//! Rules and systems of rules.

use smallvec::SmallVec;

use crate::kernel::graph::{EdgeId, Host, Label, Node, Pattern, PatternSet, Plan, Signature};

/// Replaces the edges and inner nodes of a pattern by one edge on its outer nodes.
#[derive(Debug)]
pub(crate) struct Rule {
    pub pattern: Pattern,
    pub label: Label,
    pub attached: SmallVec<[Node; 4]>,
    /// See [`Pattern::is_rigid`].
    pub rigid: bool,
    plan: Plan,
}

impl Rule {
    pub fn new(
        pattern: Pattern,
        label: Label,
        attached: SmallVec<[Node; 4]>,
        signature: Signature,
    ) -> Self {
        let plan = Plan::new(&pattern, signature);
        Self { rigid: pattern.is_rigid(), pattern, label, attached, plan }
    }

    /// Folds a match, given as the image of each node and the edges that it covers.
    pub fn apply(&self, host: &mut Host, nodes: &[Node], edges: &[EdgeId]) {
        edges.iter().for_each(|&edge| host.remove_edge(edge));
        self.finish(host, nodes);
    }

    /// The rest of a fold whose edges are already gone.
    pub fn finish(&self, host: &mut Host, nodes: &[Node]) {
        self.pattern.inner_nodes().for_each(|node| host.remove_node(nodes[node as usize]));
        host.add_edge(self.label, self.attached.iter().map(|&node| nodes[node as usize]));
    }
}

#[derive(Debug)]
pub(crate) struct System {
    pub signature: Signature,
    pub rules: Vec<Rule>,
    pub patterns: PatternSet,
}

impl System {
    pub fn new(signature: Signature, rules: Vec<Rule>) -> Self {
        Self::with(signature, rules, |_| ()).0
    }

    /// Also computes `other` from the rules, at the same time where that pays.
    pub fn with<T: Send>(
        signature: Signature,
        rules: Vec<Rule>,
        other: impl FnOnce(&[Rule]) -> T + Send,
    ) -> (Self, T) {
        let patterns = || PatternSet::new(rules.iter().map(|rule| &rule.plan), signature);
        let (patterns, other) =
            crate::base::parallel::join(rules.len(), patterns, || other(&rules));
        (Self { signature, rules, patterns }, other)
    }
}
