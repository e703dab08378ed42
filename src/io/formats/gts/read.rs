//! Reads `.gts`.

mod forbidden;
mod invariant;

use hashbrown::{HashMap, HashSet};
use indexmap::IndexMap;
use smallvec::SmallVec;
use smol_str::ToSmolStr;

pub(crate) use self::forbidden::read_forbidden;
pub(crate) use self::invariant::read_invariant;
use super::attributes::{Pending, constants};
use super::types::{self, UNTYPED};
use crate::base::{
    DEFAULT_TYPE, Name, Spellings, limits, resemble, same_but_for_case, sounds_empty,
};
use crate::io::formats::rule_sizes::RuleSizes;
use crate::io::formats::scanner::{Blanks, Scanner};
use crate::io::formats::source::Source;
use crate::kernel::graph::{Graph, Item, Label, Node};
use crate::rules::plain::{Alphabet, Data, Identify, Named, Rule, Start};
use crate::rules::text::{RESERVED, is_reserved};
use crate::{Error, Place, System};

type Edge = (Label, SmallVec<[Node; 4]>);

/// The nodes of one statement, with the types that have been written.
pub(super) type Nodes = IndexMap<Name, Option<Name>>;

pub(super) struct Reader<'a> {
    pub scanner: Scanner<'a>,
    pub system: System,
    rule_names: HashSet<Name>,
    sizes: RuleSizes,
    /// The rank with which each label was first used.
    ranks: HashMap<Name, usize>,
    /// The labels of each rank.
    spellings: HashMap<usize, Spellings>,
    /// Where each name was first written as a node with no type, no quotes and no edge.
    pub bare: IndexMap<Name, usize>,
    pub pending: Vec<Pending<'a>>,
    /// Whether the last statement was a rule or one of its conditions.
    pub is_in_rule: bool,
    /// Whether it reads a graph that belongs to no system.
    pub is_picture: bool,
}

pub(crate) fn read_system(source: &Source) -> Result<System, Error> {
    let mut reader = Reader::new(source, System::default());
    while reader.scanner.next_line() {
        reader.statement()?;
        if !reader.scanner.at_line_end() && !reader.is_at("unless") {
            return Err(reader.scanner.expected("the end of the line"));
        }
    }
    types::infer(&mut reader.system)?;
    reader.system.attribute_sorts()?;
    if reader.system.semantics.is_simple {
        reader.system.require_simple_graphs()?;
        reader.system.semantics.identify = Identify::All;
    }
    reader.note_bare_labels();
    Ok(reader.system)
}

/// Reads one graph, on any number of lines, and adds its labels and types to those of `system`.
pub(crate) fn read_graph(source: &Source, system: System) -> Result<(System, Start), Error> {
    let mut reader =
        Reader { scanner: Scanner::new(source, Blanks::FREE), ..Reader::new(source, system) };
    let (mut start, mut system) = (reader.sole_graph()?, reader.system);
    types::infer_graph(&mut system, &mut start.graph.graph)?;
    system.admit(&mut start)?;
    system.starts.push(start);
    system.attribute_sorts()?;
    system.require_simple_graphs()?;
    let start = system.starts.pop().expect("it was added");
    Ok((system, start))
}

impl<'a> Reader<'a> {
    fn new(source: &'a Source<'a>, system: System) -> Self {
        let ranks = system.alphabet.labels.iter().cloned().collect();
        let scanner = Scanner::new(source, Blanks::IN_LINES);
        let (rule_names, sizes, spellings, bare, pending, is_in_rule, is_picture) =
            Default::default();
        Self {
            scanner,
            system,
            rule_names,
            sizes,
            ranks,
            spellings,
            bare,
            pending,
            is_in_rule,
            is_picture,
        }
    }

    pub fn of_picture(scanner: Scanner<'a>) -> Self {
        Self {
            is_picture: true,
            scanner: scanner.clone(),
            ..Self::new(scanner.source, System::default())
        }
    }

    /// Reads all of the text as one start graph.
    pub fn sole_graph(&mut self) -> Result<Start, Error> {
        self.scanner.keyword("start");
        let (known, place) = (self.system.slip.take(), self.scanner.place());
        let start = self.start(place.file().into(), place)?;
        if !self.scanner.at_line_end() {
            return Err(self.scanner.expected("the end of the graph"));
        }
        std::mem::replace(&mut self.system.slip, known).map_or(Ok(start), Err)
    }

    fn start(&mut self, name: Name, place: Place) -> Result<Start, Error> {
        let (graph, data) = self.graph(Named::default(), true)?;
        let default = self.system.alphabet.types.get_index_of(DEFAULT_TYPE);
        let colors = graph.graph.colors().iter();
        let says_default = colors.map(|&color| Some(color as usize) == default).collect();
        Ok(Start { name, place, graph, says_default, attributes: constants(data)? })
    }

    /// Adds a negative condition to the last rule.
    pub fn unless(&mut self, place: Place) -> Result<(), Error> {
        let mut rule = self.system.rules.pop().expect("it follows a rule");
        let names = rule.whole.names[..rule.left.node_count()].to_vec();
        let (whole, Data { guards, .. }) =
            self.graph(Named { graph: rule.left.clone(), names }, false)?;
        self.system.note(same_but_for_case(&whole.names), &place);
        if whole.graph == rule.left && guards.is_empty() {
            let message = format!(
                "this names nothing but what `{}` matches, so the rule never applies",
                rule.name
            );
            self.system.note_slip(message, place.clone());
        }
        let added = self.sizes.add_condition(&whole.graph).and_then(|()| rule.forbid(whole));
        added.map_err(|error| error.at(place))?;
        rule.forbidden.last_mut().expect("it was added").guards = guards;
        self.system.rules.push(rule);
        Ok(())
    }

    fn statement(&mut self) -> Result<(), Error> {
        let place = self.scanner.place();
        let word =
            self.choice(&["start", "rule", "unless", "matching", "identify", "dangling", "edges"])?;
        let was_in_rule =
            std::mem::replace(&mut self.is_in_rule, matches!(word, "rule" | "unless"));
        match word {
            "start" => {
                let number = self.system.starts.len() + 1;
                limits::START_GRAPHS.check(number).map_err(|error| error.at(place.clone()))?;
                let start = self.start(number.to_smolstr(), place)?;
                self.system.starts.push(start);
            }
            "rule" => {
                let name = self.scanner.name("the name of the rule")?;
                if !self.rule_names.insert(name.clone()) {
                    return Err(
                        Error::invalid(format!("there is a rule `{name}` already")).at(place)
                    );
                }
                let count = self.rule_names.len();
                limits::SYSTEM_RULES.check(count).map_err(|error| error.at(place.clone()))?;
                let priority = if self.scanner.keyword("priority") { self.priority()? } else { 0 };
                let (left, whole, deleted, data) = self.sides()?;
                self.system.note(same_but_for_case(&whole.names), &place);
                self.sizes.add_rule(&whole.graph).map_err(|error| error.at(place.clone()))?;
                let mut rule = Rule::new((name, place), left, whole, deleted)?;
                (rule.priority, rule.data) = (priority, data);
                self.system.rules.push(rule);
            }
            "unless" if was_in_rule => self.unless(place)?,
            "unless" => {
                return Err(Error::invalid("an `unless` line must follow its rule").at(place));
            }
            "edges" => self.system.semantics.is_simple = self.choice(&["simple"]).map(|_| true)?,
            "matching" => {
                self.system.semantics.injective = self.choice(&["injective"]).map(|_| true)?
            }
            "dangling" => {
                self.system.semantics.deletes_dangling = self.choice(&["delete"]).map(|_| true)?;
            }
            _ => {
                let is_all = self.choice(&["edges", "all"])? == "all";
                self.system.semantics.identify =
                    if is_all { Identify::All } else { Identify::Edges };
            }
        }
        Ok(())
    }

    fn priority(&mut self) -> Result<u32, Error> {
        let word = self.scanner.word();
        let priority = word
            .parse::<i32>()
            .map_err(|_| self.scanner.expected("a priority, which is 0 or more"))?;
        self.scanner.advance(word.len());
        Ok(priority as u32)
    }

    /// Whether this word comes next, and not as the label of an edge.
    fn is_at(&mut self, word: &str) -> bool {
        let offset = self.scanner.offset;
        let found = self.scanner.keyword(word);
        self.scanner.offset = offset;
        found
    }

    fn choice(&mut self, words: &[&'static str]) -> Result<&'static str, Error> {
        let found =
            words.iter().find(|&&word| self.scanner.word() == word && self.scanner.eat(word));
        let expected = || self.scanner.expected(&format!("`{}`", words.join("` or `")));
        found.copied().ok_or_else(expected)
    }

    /// Reads the rest of the line as more nodes and edges of `base`. Where it `sets` attributes, it reads none.
    pub fn graph(&mut self, base: Named, sets: bool) -> Result<(Named, Data), Error> {
        let types =
            base.graph.colors().iter().map(|&c| self.system.alphabet.types[c as usize].clone());
        let mut nodes = Nodes::from_iter(
            base.names.into_iter().zip(types.map(|ty| (ty != UNTYPED).then_some(ty))),
        );
        let mut edges =
            Vec::from_iter(base.graph.edges().map(|(label, ends)| (label, ends.into())));
        edges.extend(self.items(&mut nodes, &mut Vec::new(), sets)?);
        let data = self.data(&nodes, if sets { 0 } else { nodes.len() })?;
        Ok((self.assemble(&nodes, nodes.len(), &edges)?, data))
    }

    /// The left side, the whole rule, what it deletes and its data.
    fn sides(&mut self) -> Result<(Graph, Named, Vec<Item>, Data), Error> {
        self.scanner.expect(":")?;
        let (mut nodes, mut on_right) = (Nodes::new(), Vec::new());
        let start = self.scanner.offset;
        let left = self.items(&mut nodes, &mut Vec::new(), false)?;
        let left_nodes = nodes.len();
        self.scanner.expect("=>")?;
        let mut right = self.items(&mut nodes, &mut on_right, true)?;
        let fits = limits::SYSTEM_RULE_SIZE.check(left.len().max(right.len()).max(left_nodes));
        fits.map_err(|error| error.at(self.scanner.source.place(start)))?;
        let mut deleted = Vec::new();
        for (number, edge) in (0..).zip(&left) {
            match right.iter().position(|other| other == edge) {
                Some(kept) => _ = right.remove(kept),
                None => deleted.push(Item::Edge(number)),
            }
        }
        let mut is_dropping = self.scanner.keyword("drop");
        while is_dropping {
            let (offset, name) = (self.scanner.offset, self.scanner.name("a node to drop")?);
            let node = nodes.get_index_of(&name).filter(|&node| node < left_nodes);
            let flaw = match node.map(|node| node as Node) {
                None => "is not on the left",
                Some(node) if on_right.contains(&node) => "is on the right",
                Some(node) if deleted.contains(&Item::Node(node)) => "is dropped already",
                Some(node) => {
                    deleted.push(Item::Node(node));
                    is_dropping = self.scanner.eat(",")
                        || !self.scanner.at_line_end() && !self.is_at("unless") && !self.is_at_if();
                    continue;
                }
            };
            let message = format!("`{name}` cannot be dropped, as it {flaw}");
            return Err(self.scanner.source.invalid(offset, message));
        }
        while self.is_at_if() && self.clause(false)? {}
        let data = self.data(&nodes, left_nodes)?;
        if let Some((_, clause)) =
            data.updates.iter().find(|own| deleted.contains(&Item::Node(own.0.node)))
        {
            return Err(Error::invalid("this sets an attribute of a node that is dropped")
                .at(clause.place.clone()));
        }
        let whole = self.assemble(&nodes, nodes.len(), &[&left[..], &right].concat())?;
        Ok((self.assemble(&nodes, left_nodes, &left)?.graph, whole, deleted, data))
    }

    /// Reads edges, bare nodes and clauses. `named` gets each node that occurs. A right side and a start graph `set`
    /// attributes.
    fn items(
        &mut self,
        nodes: &mut Nodes,
        named: &mut Vec<Node>,
        sets: bool,
    ) -> Result<Vec<Edge>, Error> {
        let mut edges = Vec::new();
        // A keyword in other letters may be the name of a node, but not one that governs more items.
        let mut keyword = None;
        while !self.scanner.at_line_end() && !self.scanner.rest().starts_with("=>") {
            let (offset, word) = (self.scanner.offset, self.scanner.word());
            if self.is_in_rule && (self.is_at("unless") || sets && self.is_at("drop"))
                || self.is_picture && (self.is_at("start") || self.scanner.rest().starts_with('}'))
            {
                break;
            } else if self.clause(sets)? {
                continue;
            }
            let name = self.scanner.name("an edge such as `Link(a,b)`, or a node")?;
            let (is_edge, is_typed) = (self.scanner.eat("("), self.scanner.rest().starts_with(':'));
            if let Some((offset, word)) = keyword.filter(|_| is_edge || nodes.contains_key(&name)) {
                return Err(self.misplaced(offset, word));
            } else if is_edge {
                let (mut ends, mut blank) = (SmallVec::<[Node; 4]>::new(), None);
                self.scanner.arguments(|scanner| {
                    let is_again = scanner.word() == "_" && nodes.contains_key("_");
                    blank = blank.or(is_again.then_some(scanner.offset));
                    node(scanner, nodes).map(|node| ends.push(node))
                })?;
                if let Some(offset) = blank {
                    let message = "each `_` here is one and the same node; give the nodes names";
                    self.system.note_slip(message.into(), self.scanner.source.place(offset));
                }
                self.scanner.count(0, 1)?;
                named.extend(&ends);
                edges.push((self.label(name, ends.len(), offset)?, ends));
                continue;
            } else if RESERVED.contains(&word) {
                return Err(self.misplaced(offset, word));
            } else if !word.is_empty() && !is_typed && !nodes.contains_key(&name) {
                keyword = keyword.or(is_reserved(word).then_some((offset, word)));
                self.bare.entry(name).or_insert(offset);
            }
            self.scanner.offset = offset;
            self.scanner.count_tentacles(1)?;
            named.push(node(&mut self.scanner, nodes)?);
        }
        Ok(edges)
    }

    /// Read as an isolated node, a misplaced keyword would silently change what matches.
    fn misplaced(&self, offset: usize, word: &str) -> Error {
        let hint = match &*word.to_lowercase() {
            "unless" | "drop" if !RESERVED.contains(&word) => {
                "keywords are written in small letters"
            }
            "unless" | "not" => {
                "a negative condition follows `unless`, at the end of a rule or a forbidden graph"
            }
            "drop" => "it belongs after the right side of a rule",
            "if" => "only a rule has conditions",
            "and" | "or" => "a graph is its edges and nodes, with spaces between them",
            _ => "it must start a line",
        };
        let message = format!("`{word}` cannot stand here: {hint}; for a node, write \"{word}\"");
        self.scanner.source.invalid(offset, message)
    }

    /// `Error` for `Error()`, `empty` for nothing, or `unles` for `unless`, is an isolated node.
    fn note_bare_labels(&mut self) {
        for (name, offset) in std::mem::take(&mut self.bare) {
            let keyword = ["unless", "drop"]
                .into_iter()
                .find(|own| resemble(own, &name) && !is_reserved(&name));
            let meant = match (self.system.alphabet.labels.contains(&(name.clone(), 0)), keyword) {
                (true, _) => format!("the edge is written `{name}()`"),
                (_, Some(keyword)) => format!("the keyword is written `{keyword}`"),
                _ if sounds_empty(&name) => "an empty graph is left blank".to_owned(),
                _ => continue,
            };
            let message =
                format!("`{name}` is an isolated node; {meant}, and such a node \"{name}\"");
            self.system.note_slip(message, self.scanner.source.place(offset));
        }
    }

    fn label(&mut self, name: Name, rank: usize, offset: usize) -> Result<Label, Error> {
        let (system, source) = (&mut self.system, self.scanner.source);
        if let Some(label) = system.alphabet.labels.get_index_of(&(name.clone(), rank)) {
            return Ok(label as Label);
        }
        let first = *self.ranks.entry(name.clone()).or_insert(rank);
        let other = match self.spellings.entry(rank).or_default().other(&name) {
            _ if first != rank => Some(format!("has rank {rank} here but {first} before")),
            spelt => spelt.map(|spelt| format!("was written `{spelt}` before")),
        };
        if let Some(other) = other {
            let message = format!(
                "`{name}` {other}; such edges never match each other, so write them alike or rename one"
            );
            system.note_slip(message, source.place(offset));
        }
        system.alphabet.label(name, rank).map_err(|error| error.at(source.place(offset)))
    }

    fn assemble(&mut self, nodes: &Nodes, count: usize, edges: &[Edge]) -> Result<Named, Error> {
        let (alphabet, mut named): (&mut Alphabet, _) =
            (&mut self.system.alphabet, Named::default());
        for (name, ty) in &nodes[..count] {
            let color =
                alphabet.color(ty.clone().filter(|_| !self.is_picture).unwrap_or(UNTYPED.into()));
            let place = |error: Error| error.at(self.scanner.place());
            named.graph.add_node(color.map_err(place)?);
            named.names.push(name.clone());
        }
        edges.iter().for_each(|(label, ends)| named.graph.add_edge(*label, ends.iter().copied()));
        for (node, ty) in (0..).zip(nodes.values()).filter(|_| self.is_picture) {
            let label =
                ty.as_ref().map(|ty| alphabet.label(format!("type:{ty}").into(), 1)).transpose()?;
            if let Some(label) =
                label.filter(|&label| !named.graph.edges().any(|own| own == (label, &[node])))
            {
                named.graph.add_edge(label, [node]);
            }
        }
        Ok(named)
    }
}

/// Reads `name` or `name:Type`.
fn node(scanner: &mut Scanner, nodes: &mut Nodes) -> Result<Node, Error> {
    let (offset, name) = (scanner.offset, scanner.name("a node")?);
    scanner.count(usize::from(!nodes.contains_key(&name)), 0)?;
    let entry = nodes.entry(name.clone());
    let (number, known) = (entry.index(), entry.or_default());
    if scanner.eat(":") {
        let ty = scanner.name("a type")?;
        if let Some(other) = known.replace(ty.clone()).filter(|other| *other != ty) {
            let message = format!("type clash: `{name}` is both `{other}` and `{ty}`");
            return Err(scanner.source.invalid(offset, message));
        }
    }
    Ok(number as Node)
}
