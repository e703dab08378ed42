//! Sizes past which an input is refused. `docs/limits.md` lists them.

use crate::{Error, ErrorKind};

pub(crate) struct Limit {
    pub most: usize,
    pub what: &'static str,
}

pub(crate) const FILE_BYTES: Limit = Limit { most: 64 << 20, what: "bytes in a file" };
pub(crate) const RULES: Limit = Limit { most: 200_000, what: "rules" };
pub(crate) const TYPES: Limit = Limit { most: 2_000, what: "node types" };
pub(crate) const RANK: Limit = Limit { most: 24, what: "tentacles (the rank) of a nonterminal" };
pub(crate) const RULE_NODES: Limit = Limit { most: 1_000, what: "nodes in a rule" };
pub(crate) const RULE_EDGES: Limit = Limit { most: 2_000, what: "edges in a rule" };
pub(crate) const FILE_NODES: Limit = Limit { most: 2_000_000, what: "nodes in a file" };
pub(crate) const FILE_EDGES: Limit = Limit { most: 2_000_000, what: "edges in a file" };
pub(crate) const INSTANCES: Limit = Limit { most: 200_000, what: "merged instances" };
pub(crate) const INSTANCE_SIZE: Limit =
    Limit { most: 12_000_000, what: "nodes, edges and tentacles in all merged instances together" };
pub(crate) const TRACE_SIZE: Limit =
    Limit { most: 2_000, what: "nodes and edges in a heap that is traced" };
pub(crate) const GGX_SIZE: Limit =
    Limit { most: 1_000_000, what: "nodes and edges in a .ggx file" };
pub(crate) const SYSTEM_RULES: Limit = Limit { most: 5_000, what: "rules in a rewriting system" };
pub(crate) const LABELS: Limit = Limit { most: 100_000, what: "edge labels" };
pub(crate) const SYSTEM_RULE_SIZE: Limit =
    Limit { most: 500, what: "nodes and edges in a side or a condition of a rule" };
pub(crate) const RUN_SIZE: Limit =
    Limit { most: 10_000_000, what: "nodes, edges and label parts in the graphs of a run" };
pub(crate) const BIDIRECTIONAL: Limit = Limit { most: 8, what: "bidirectional edges in a rule" };
pub(crate) const LABEL_LENGTH: Limit =
    Limit { most: 100_000, what: "atoms in a list, or letters in a string" };
pub(crate) const CALL_DEPTH: Limit =
    Limit { most: 400, what: "commands and procedures inside one another" };
pub(crate) const SYSTEM_RANK: Limit = Limit { most: RANK.most, what: "nodes on an edge" };
pub(crate) const FORBIDDEN: Limit =
    Limit { most: 10_000, what: "forbidden graphs, with each way to give their nodes types" };
pub(crate) const PATH_LABELS: Limit = Limit { most: 200, what: "labels in a path expression" };
pub(crate) const NESTING: Limit = Limit { most: 100, what: "levels of nesting" };
pub(crate) const STATE_LABELS: Limit =
    Limit { most: 65_000, what: "labels in a model that is explored" };
pub(crate) const EXPRESSION_SIZE: Limit = Limit { most: 200, what: "operands in an expression" };
pub(crate) const XML_NODES: Limit = Limit { most: 4_000_000, what: "elements and texts in XML" };
pub(crate) const PICTURE_SIZE: Limit =
    Limit { most: 1_000, what: "nodes, edges and tentacles in a graph that is drawn" };
pub(crate) const DRAWING_SIZE: Limit =
    Limit { most: 50_000, what: "nodes, edges and tentacles in a grammar that is drawn" };
pub(crate) const PREDICATES: Limit = Limit { most: 5_000, what: "nonterminals in one entailment" };
pub(crate) const MAKINGS: Limit =
    Limit { most: 1_024, what: "ways for the rules of a heap's edges to give its nodes types" };

impl Limit {
    pub fn check(&self, found: usize) -> Result<(), Error> {
        if found <= self.most { Ok(()) } else { Err(self.exceeded()) }
    }

    pub fn exceeded(&self) -> Error {
        Error::new(ErrorKind::Limit, format!("more than the limit of {} {}", self.most, self.what))
    }
}
