//! Reads Attestor's JSON. One quick pass finds the rules, which are then read in parallel.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::schema::{self, Abstraction, Entry, Keyword};
use crate::formats::source::{Source, normal_name};
use crate::heap::{Draft, Flaw, Folding, HeapNode, Hyperedge, Name, Part, Selector, Variable};
use crate::{Error, Grammar, Heap, Place, limits, parallel};

const INDEXED: &str = "indexed grammars are not supported, and this one has an `index`";

pub(in crate::formats) fn read_grammar(source: &Source) -> Result<Grammar, Error> {
    if source.text.trim_start().starts_with('{') {
        let message = "a grammar is a list of nonterminals, `[...]`, but this is an object";
        return Err(source.invalid(offset_in(source, source.text.trim_start()), message));
    }
    let entries: Vec<Entry<&RawValue, &RawValue>> = parse(source, source.text)?;
    let mut draft = Draft::default();
    // The text of each rule with its nonterminal, and then of each blocked heap.
    let mut graphs: Vec<(&str, Option<usize>)> = Vec::new();
    for entry in &entries {
        let head = declare(source, entry, &mut draft)?;
        graphs.extend(entry.rules.iter().map(|rule| (rule.get(), Some(head))));
    }
    graphs.extend(entries.iter().flat_map(|entry| &entry.blocked).map(|heap| (heap.get(), None)));
    limits::RULES.check(graphs.len()).map_err(|error| error.at(source.place(0)))?;

    let total = Total::default();
    let bodies = parallel::map(&graphs, |_, (text, _)| Body::read(text, &total));
    total.check().map_err(|error| error.at(source.place(0)))?;
    for (&(text, head), body) in graphs.iter().zip(bodies) {
        let Body { heap, folding, unknown } =
            body.map_err(|problem| problem.locate(source, text))?;
        let place = source.place(offset_in(source, text));
        warn_unknown(&mut draft, &unknown, &place);
        match head {
            Some(head) => {
                let added = draft.add_rule(head, heap, folding, place);
                added.map_err(|flaw| Problem::Flaw(flaw).locate(source, text))?;
            }
            None => draft.blocked.push(heap),
        }
    }
    draft.finish(|number, part| place_of(source, graphs[number].0, part))
}

pub(in crate::formats) fn read_heap(source: &Source, grammar: &Grammar) -> Result<Heap, Error> {
    let locate = |problem: Problem| problem.locate(source, source.text);
    let Body { mut heap, unknown, .. } =
        Body::read(source.text, &Total::default()).map_err(locate)?;
    if let Some(key) = unknown.first().filter(|_| heap.nodes.is_empty()) {
        return Err(source.invalid(0, format!("this is no heap: it has `{key}`, but no `nodes`")));
    }
    grammar.admit(&heap).map_err(|flaw| locate(Problem::Flaw(flaw)))?;
    heap.name_nodes();
    Ok(heap)
}

fn declare(
    source: &Source,
    entry: &Entry<&RawValue, &RawValue>,
    draft: &mut Draft,
) -> Result<usize, Error> {
    let place = source.place(offset_in(source, entry.nonterminal.get()));
    if !entry.index.is_empty() {
        return Err(Error::unsupported(INDEXED).at(place));
    }
    let name =
        normal_name(parse(source, entry.nonterminal.get())?).map_err(|e| e.at(place.clone()))?;
    let head = draft.declare(&name, entry.rank, &place)?;
    if let Some(marks) = &entry.reduction_tentacles {
        draft.declare_reduction(head, marks, &place)?;
    }
    warn_unknown(draft, entry.unknown.keys(), &place);
    Ok(head)
}

/// A misspelt key would otherwise drop a rule's edges without a word.
fn warn_unknown<'a>(draft: &mut Draft, keys: impl IntoIterator<Item = &'a Name>, place: &Place) {
    let warning = |key| format!("{place}: the unknown key `{key}` is ignored");
    draft.warnings.extend(keys.into_iter().map(warning));
}

/// The nodes and edges read so far from one file.
#[derive(Default)]
struct Total {
    nodes: AtomicUsize,
    edges: AtomicUsize,
}

impl Total {
    fn check(&self) -> Result<(), Error> {
        limits::FILE_NODES.check(self.nodes.load(Relaxed))?;
        limits::FILE_EDGES.check(self.edges.load(Relaxed))
    }
}

struct Body {
    heap: Heap,
    folding: Folding,
    unknown: Vec<Name>,
}

enum Problem {
    Syntax(serde_json::Error),
    Flaw(Flaw),
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::Flaw(error.into())
    }
}

impl Body {
    fn read(text: &str, total: &Total) -> Result<Self, Problem> {
        let graph: schema::Graph = serde_json::from_str(text).map_err(Problem::Syntax)?;
        let count =
            graph.nodes.iter().fold(0, |sum: usize, nodes| sum.saturating_add(nodes.number));
        limits::FILE_NODES.check(count)?;
        total.nodes.fetch_add(count, Relaxed);
        total.edges.fetch_add(graph.selectors.len() + graph.hyperedges.len(), Relaxed);
        total.check()?;
        if let Some(i) = graph.hyperedges.iter().position(|edge| !edge.index.is_empty()) {
            return Err(Problem::Flaw(Flaw {
                part: Part::Hyperedge(i),
                error: Error::unsupported(INDEXED),
            }));
        }

        let variable =
            |v: schema::Variable| Ok(Variable { name: normal_name(v.name)?, target: v.target });
        let selector = |schema::Selector { label, annotation, origin, target }| {
            Ok(Selector { source: origin, label: normal_name(label)?, target, annotation })
        };
        let hyperedge = |e: schema::Hyperedge| {
            Ok(Hyperedge { label: normal_name(e.label)?, nodes: e.tentacles })
        };
        let mut heap = Heap {
            nodes: expand(graph.nodes, count)?,
            externals: graph.externals,
            variables: graph.variables.into_iter().map(variable).collect::<Result<_, Error>>()?,
            selectors: graph.selectors.into_iter().map(selector).collect::<Result<_, Error>>()?,
            hyperedges: graph
                .hyperedges
                .into_iter()
                .map(hyperedge)
                .collect::<Result<_, Error>>()?,
        };
        heap.validate().map_err(Problem::Flaw)?;
        let folding = match graph.abstraction {
            None | Some(Abstraction::Keyword(Keyword::All)) => Folding::All,
            Some(Abstraction::Keyword(Keyword::None)) => Folding::Never,
            Some(Abstraction::Only(patterns)) => Folding::Only(patterns),
        };
        Ok(Self { heap, folding, unknown: graph.unknown.into_keys().collect() })
    }
}

/// Lists the nodes one by one. A name that is given to several nodes goes to the first.
fn expand(groups: Vec<schema::Nodes>, count: usize) -> Result<Vec<HeapNode>, Error> {
    let mut nodes = Vec::with_capacity(count);
    let mut names = hashbrown::HashSet::new();
    for schema::Nodes { ty, number, name } in groups {
        let ty = normal_name(ty)?;
        let name = name.and_then(|name| normal_name(name).ok());
        let mut name = name.filter(|name| names.insert(name.clone()));
        nodes.extend(
            (0..number).map(|_| HeapNode { name: name.take().unwrap_or_default(), ty: ty.clone() }),
        );
    }
    Ok(nodes)
}

impl Problem {
    /// `text` is the part of `source` in which the problem was found.
    fn locate(self, source: &Source, text: &str) -> Error {
        match self {
            Self::Flaw(Flaw { part, error }) => error.at(place_of(source, text, part)),
            Self::Syntax(error) => {
                let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
                let within = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
                let message = error.to_string();
                let message = match message.rsplit_once(" at line ") {
                    _ if error.is_eof() => {
                        "the JSON is cut off: the input ends before all brackets are closed"
                    }
                    Some((message, _)) => message,
                    None => &message,
                };
                source.invalid(offset_in(source, text) + within, message)
            }
        }
    }
}

fn parse<'a, T: Deserialize<'a>>(source: &Source, text: &'a str) -> Result<T, Error> {
    serde_json::from_str(text).map_err(|error| Problem::Syntax(error).locate(source, text))
}

/// Where `part`, which is a slice of the source's text, starts.
fn offset_in(source: &Source, part: &str) -> usize {
    part.as_ptr().addr() - source.text.as_ptr().addr()
}

/// Finds a part of the graph whose text is `graph`.
fn place_of(source: &Source, graph: &str, part: Part) -> Place {
    let find = |key: &str, index: usize| {
        let keys: BTreeMap<Name, &RawValue> = serde_json::from_str(graph).ok()?;
        let items: Vec<&RawValue> = serde_json::from_str(keys.get(key)?.get()).ok()?;
        items.get(index).map(|item| item.get())
    };
    let found = match part {
        Part::Whole => None,
        Part::External(index) => find("externals", index),
        Part::Variable(index) => find("variables", index),
        Part::Selector(index) => find("selectors", index),
        Part::Hyperedge(index) => find("hyperedges", index),
    };
    source.place(offset_in(source, found.unwrap_or(graph)))
}
