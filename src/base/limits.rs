//! Sizes past which an input is refused. `docs/limits.md` lists them.

use crate::{Error, ErrorKind};

pub(crate) struct Limit {
    pub most: usize,
    /// It is private, so that every limit stands here.
    what: &'static str,
}

macro_rules! limits {
    ($($name:ident = $most:literal $what:literal;)*) => {
        $(pub(crate) const $name: Limit = Limit { most: $most, what: $what };)*
        #[cfg(test)]
        const ALL: &[Limit] = &[$($name),*];
    };
}

limits! {
    // All files
    FILE_BYTES = 67_108_864 "bytes in a file";
    NAME_BYTES = 1_000 "bytes in a name";
    FILE_NODES = 2_000_000 "nodes in a file";
    FILE_EDGES = 2_000_000 "edges in a file";
    FILE_TENTACLES = 6_000_000 "tentacles in a file";
    TYPES = 2_000 "node types";
    NESTING = 100 "levels of nesting";
    JSON_NESTING = 127 "levels of nesting in a graph in JSON";
    JSON_SIGNS = 8_000_000 "commas and opening brackets in JSON";
    XML_NODES = 4_000_000 "elements and texts in XML";
    XML_ATTRIBUTES = 4_000_000 "attributes in XML";
    ELEMENT_ATTRIBUTES = 100 "attributes of an XML element";
    XML_NAMESPACES = 1_000 "declarations of namespaces in XML";

    // Heap grammars
    RULES = 200_000 "rules";
    NONTERMINALS = 200_000 "nonterminals";
    RANK = 24 "tentacles (the rank) of a nonterminal";
    RULE_NODES = 1_000 "nodes in a rule";
    RULE_EDGES = 2_000 "edges in a rule";
    INSTANCES = 200_000 "merged instances";
    INSTANCE_SIZE = 12_000_000 "nodes, edges and tentacles in all merged instances together";
    TRACE_SIZE = 2_000 "nodes and edges in a heap that is traced";
    PREDICATES = 5_000 "nonterminals in one entailment";
    MAKINGS = 1_024 "ways for the rules of a heap's edges to give its nodes types";

    // Unfolding and normal forms
    START_SIZE = 5_000 "nodes and edges in a heap that is unfolded";
    KEPT_SIZE = 4_000_000 "nodes and edges in all heaps of an unfolding";
    LOOSE_NODES = 16 "nodes without edges in a heap, and one more for each selector";
    NEW_RULES = 20_000 "new rules in a normal form";
    CONTEXTS = 5_000 "new nonterminals in a normal form";
    HANDINGS = 200 "nested nonterminals that hand on one selector";

    // Separation logic
    SMT_DEPTH = 400 "nested parentheses in SMT-LIB";
    SMT_TOKENS = 5_000_000 "symbols and lists in SMT-LIB";
    SMT_FIELDS = 200_000 "constructors and fields in the heap of SMT-LIB";
    PARAMETERS = 200 "parameters of a predicate";
    QUESTIONS = 100 "`check-sat` commands in SMT-LIB";
    DISJUNCTS = 200_000 "disjuncts in a formula's normal form";
    FORMULA_SIZE = 5_000_000 "terms in the normal forms of all formulas";
    SHAPE_STEPS = 20_000_000 "steps to find the equalities and cells that predicates force";

    // Rewriting systems
    SYSTEM_RULES = 5_000 "rules in a rewriting system";
    CONDITIONS = 100_000 "negative conditions";
    START_GRAPHS = 100_000 "start graphs";
    LABELS = 100_000 "edge labels";
    SYSTEM_RANK = 24 "nodes on an edge";
    SYSTEM_RULE_SIZE = 500 "nodes and edges in a side or a condition of a rule";
    SYSTEM_SIZE = 4_000_000 "nodes, edges and tentacles in all rules and conditions";
    RUN_SIZE = 10_000_000 "nodes, edges and label parts in the graphs of a run";
    RUN_TRACE_SIZE = 1_000_000 "nodes and edges in the trace of a run";
    RULE_CASES = 5_000 "cases of rules, by which nodes and edges they take for one";
    ATTRIBUTES = 60_000 "names of attributes";
    CHECKED_ATTRIBUTES = 1_000 "names of attributes for `check` and `conflicts`";
    SUPERTYPES = 100 "types above a type of AGG";
    STATE_LABELS = 65_000 "labels in a model that is explored";
    FORBIDDEN = 10_000 "forbidden graphs, with each way to give their nodes types";
    PATH_LABELS = 200 "labels in a path expression";

    // GP 2
    PROGRAM_BYTES = 2_000_000 "bytes in a program, with a rule once for each way to direct its edges";
    BIDIRECTIONAL = 8 "bidirectional edges in a rule";
    CALL_DEPTH = 400 "commands and procedures inside one another";
    LABEL_LENGTH = 100_000 "atoms in a list, or letters in a string";
    HOST_SIZE = 4_000_000 "nodes, edges and atoms in a host graph";

    // GROOVE
    FOLDER_ENTRIES = 100_000 "files and folders in a .gps folder";
    FOLDER_BYTES = 67_108_864 "bytes that are read from a .gps folder";
    FOLDER_NODES = 2_000_000 "nodes that are read from a .gps folder";
    PROPERTIES_BYTES = 1_000_000 "bytes in system.properties";
    LABEL_BYTES = 100_000 "bytes in a label";
    EXPRESSION_SIZE = 200 "operands in an expression";
    RULE_TERMS = 2_000 "labels, operands and operators in a rule";
    GRAMMAR_TERMS = 500_000 "labels, operands and operators in all rules";
    TYPE_EDGES = 5_000_000 "edges in a type graph, with those that are inherited";
    TYPE_CHECKS = 500_000_000 "steps to check all rules against a type graph";
    CONTROL_SIZE = 2_000 "statements and calls in control programs";
    CONTROL_STEPS = 1_000_000 "steps and remaining programs in a control program that is written out";
    TEMPORAL_SIZE = 10_000 "operators in a formula for `explore`, once `<->`, `W`, `R` and `M` are written out";

    // Java
    CLASSES = 100_000 "classes, or files and folders in a folder of them";
    CLASS_BYTES = 268_435_456 "bytes in all class files";
    CODE_SIZE = 20_000_000 "instructions and entries of dispatch tables, where a large method counts more";
    SELECTORS = 128 "selectors in a grammar for Java";
    VARIANTS = 1_024 "ways for the new nodes of a rule or a start heap to be constants";
    OPERATORS = 60 "operators in a temporal formula";
    PROPOSITIONS = 32 "propositions in a temporal formula";

    // Output
    GGX_SIZE = 1_000_000 "nodes and edges in a .ggx file";
    PICTURE_SIZE = 1_000 "nodes, edges and tentacles in a graph that is drawn";
    DRAWING_SIZE = 50_000 "nodes, edges and tentacles in a grammar that is drawn";
}

impl Limit {
    pub fn check(&self, found: usize) -> Result<(), Error> {
        if found <= self.most { Ok(()) } else { Err(self.exceeded()) }
    }

    /// Adds `more` to `total`, and checks that.
    pub fn add(&self, total: &mut usize, more: usize) -> Result<(), Error> {
        *total = total.saturating_add(more);
        self.check(*total)
    }

    pub fn exceeded(&self) -> Error {
        Error::new(ErrorKind::Limit, format!("more than the limit of {} {}", self.most, self.what))
    }
}

#[test]
fn the_manual_lists_exactly_these_limits() {
    let page = include_str!("../../docs/limits.md");
    let section = page.split("\n## ").find(|text| text.starts_with("Input that is refused"));
    let rows = section.unwrap().lines().filter_map(|line| {
        let mut cells = line.split('|').map(str::trim).skip(1);
        Some((cells.next()?.replace(',', "").parse().ok()?, cells.next()?))
    });
    let limits = ALL.iter().map(|limit| (limit.most, limit.what));
    assert_eq!(Vec::from_iter(rows), Vec::from_iter(limits));
}
