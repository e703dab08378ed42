//! Reads `.gts`.

use hashbrown::{HashMap, HashSet};
use indexmap::IndexMap;
use smallvec::SmallVec;
use smol_str::ToSmolStr;

use super::types::{self, UNTYPED};
use crate::base::{DEFAULT_TYPE, Name, Spellings, limits, same_but_for_case, sounds_empty};
use crate::io::formats::rule_sizes::RuleSizes;
use crate::io::formats::scanner::{Blanks, Scanner};
use crate::io::formats::source::Source;
use crate::kernel::graph::{Graph, Item, Label, Node};
use crate::rules::plain::{Alphabet, Identify, Named, Rule, Start};
use crate::rules::text::{RESERVED, is_reserved};
use crate::{Error, System};

type Edge = (Label, SmallVec<[Node; 4]>);

/// The nodes of one statement, with the types that have been written.
type Nodes = IndexMap<Name, Option<Name>>;

struct Reader<'a> {
    scanner: Scanner<'a>,
    system: System,
    rule_names: HashSet<Name>,
    sizes: RuleSizes,
    /// The rank with which each label was first used.
    ranks: HashMap<Name, usize>,
    /// The labels of each rank.
    spellings: HashMap<usize, Spellings>,
    /// Where each name was first written as a node with no type, no quotes and no edge.
    bare: IndexMap<Name, usize>,
    /// Whether the last statement was a rule or one of its conditions.
    is_in_rule: bool,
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
    reader.note_bare_labels();
    Ok(reader.system)
}

/// Reads one graph, on any number of lines, and adds its labels and types to those of `system`.
pub(crate) fn read_graph(source: &Source, system: System) -> Result<(System, Named), Error> {
    let mut reader =
        Reader { scanner: Scanner::new(source, Blanks::FREE), ..Reader::new(source, system) };
    reader.scanner.keyword("start");
    let (known, mut graph) = (reader.system.slip.take(), reader.graph(Named::default())?);
    if !reader.scanner.at_line_end() {
        return Err(reader.scanner.expected("the end of the graph"));
    }
    std::mem::replace(&mut reader.system.slip, known).map_or(Ok(()), Err)?;
    types::infer_graph(&mut reader.system, &mut graph.graph)?;
    Ok((reader.system, graph))
}

impl<'a> Reader<'a> {
    fn new(source: &'a Source<'a>, system: System) -> Self {
        let ranks = system.alphabet.labels.iter().cloned().collect();
        let scanner = Scanner::new(source, Blanks::IN_LINES);
        let (rule_names, sizes, spellings, bare, is_in_rule) = Default::default();
        Self { scanner, system, rule_names, sizes, ranks, spellings, bare, is_in_rule }
    }

    fn statement(&mut self) -> Result<(), Error> {
        let place = self.scanner.place();
        let word = self.choice(&["start", "rule", "unless", "matching", "identify", "dangling"])?;
        let was_in_rule =
            std::mem::replace(&mut self.is_in_rule, matches!(word, "rule" | "unless"));
        match word {
            "start" => {
                let number = self.system.starts.len() + 1;
                limits::START_GRAPHS.check(number).map_err(|error| error.at(place.clone()))?;
                let name = number.to_smolstr();
                let graph = self.graph(Named::default())?;
                let default = self.system.alphabet.types.get_index_of(DEFAULT_TYPE);
                let colors = graph.graph.colors().iter();
                let says_default = colors.map(|&color| Some(color as usize) == default).collect();
                self.system.starts.push(Start { name, place, graph, says_default });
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
                let (left, whole, deleted) = self.sides()?;
                self.system.note(same_but_for_case(&whole.names), &place);
                self.sizes.add_rule(&whole.graph).map_err(|error| error.at(place.clone()))?;
                self.system.rules.push(Rule::new((name, place), left, whole, deleted)?);
            }
            "unless" => {
                let Some(mut rule) = self.system.rules.pop().filter(|_| was_in_rule) else {
                    return Err(Error::invalid("an `unless` line must follow its rule").at(place));
                };
                let names = rule.whole.names[..rule.left.node_count()].to_vec();
                let whole = self.graph(Named { graph: rule.left.clone(), names })?;
                self.system.note(same_but_for_case(&whole.names), &place);
                if whole.graph == rule.left {
                    let message = format!(
                        "this names nothing but what `{}` matches, so the rule never applies",
                        rule.name
                    );
                    self.system.note_slip(message, place.clone());
                }
                let added =
                    self.sizes.add_condition(&whole.graph).and_then(|()| rule.forbid(whole));
                added.map_err(|error| error.at(place))?;
                self.system.rules.push(rule);
            }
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

    /// Reads the rest of the line as more nodes and edges of `base`.
    fn graph(&mut self, base: Named) -> Result<Named, Error> {
        let types =
            base.graph.colors().iter().map(|&c| self.system.alphabet.types[c as usize].clone());
        let mut nodes = Nodes::from_iter(
            base.names.into_iter().zip(types.map(|ty| (ty != UNTYPED).then_some(ty))),
        );
        let mut edges =
            Vec::from_iter(base.graph.edges().map(|(label, ends)| (label, ends.into())));
        edges.extend(self.items(&mut nodes, &mut Vec::new(), false)?);
        self.assemble(&nodes, nodes.len(), &edges)
    }

    /// The left side, the whole rule and what it deletes.
    fn sides(&mut self) -> Result<(Graph, Named, Vec<Item>), Error> {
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
                        || !self.scanner.at_line_end() && !self.is_at("unless");
                    continue;
                }
            };
            let message = format!("`{name}` cannot be dropped, as it {flaw}");
            return Err(self.scanner.source.invalid(offset, message));
        }
        let whole = self.assemble(&nodes, nodes.len(), &[&left[..], &right].concat())?;
        Ok((self.assemble(&nodes, left_nodes, &left)?.graph, whole, deleted))
    }

    /// Reads edges and bare nodes. `named` gets each node that occurs.
    fn items(
        &mut self,
        nodes: &mut Nodes,
        named: &mut Vec<Node>,
        may_drop: bool,
    ) -> Result<Vec<Edge>, Error> {
        let mut edges = Vec::new();
        // A keyword in other letters may be the name of a node, but not one that governs more items.
        let mut keyword = None;
        while !self.scanner.at_line_end() && !self.scanner.rest().starts_with("=>") {
            let (offset, word) = (self.scanner.offset, self.scanner.word());
            if self.is_in_rule && self.is_at("unless") || may_drop && self.is_at("drop") {
                break;
            }
            let name = self.scanner.name("an edge such as `Link(a,b)`, or a node")?;
            let (is_edge, is_typed) = (self.scanner.eat("("), self.scanner.rest().starts_with(':'));
            if let Some((offset, word)) = keyword.filter(|_| is_edge || nodes.contains_key(&name)) {
                return Err(self.misplaced(offset, word));
            } else if is_edge {
                let mut ends = SmallVec::<[Node; 4]>::new();
                self.scanner
                    .arguments(|scanner| node(scanner, nodes).map(|node| ends.push(node)))?;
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
            "unless" | "not" => "only a rule has negative conditions, after `unless` at its end",
            "drop" => "it belongs after the right side of a rule",
            "and" | "or" | "if" => "a graph is its edges and nodes, with spaces between them",
            _ => "it must start a line",
        };
        let message = format!("`{word}` cannot stand here: {hint}; for a node, write \"{word}\"");
        self.scanner.source.invalid(offset, message)
    }

    /// `Error` for `Error()`, or `empty` for nothing, is an isolated node.
    fn note_bare_labels(&mut self) {
        for (name, offset) in std::mem::take(&mut self.bare) {
            let meant = match self.system.alphabet.labels.contains(&(name.clone(), 0)) {
                true => format!("the edge is written `{name}()`"),
                false if sounds_empty(&name) => "an empty graph is left blank".to_owned(),
                false => continue,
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
            let color = alphabet.color(ty.clone().unwrap_or(UNTYPED.into()));
            let place = |error: Error| error.at(self.scanner.place());
            named.graph.add_node(color.map_err(place)?);
            named.names.push(name.clone());
        }
        edges.iter().for_each(|(label, ends)| named.graph.add_edge(*label, ends.iter().copied()));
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
