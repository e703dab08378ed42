//! Reads Attestor's JSON. Other threads read the rules while one is still finding them.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hashbrown::HashSet;
use serde::de::IgnoredAny;

use super::keys;
use super::locate::{Problem, offset_in, parse, place_of};
use super::outline::{self, Outline};
use super::schema::{self, Abstraction, Keyword};
use crate::base::{Name, limits, parallel};
use crate::heaps::grammar::{Draft, Flaw, Folding, HeapNode, Hyperedge, Part, Selector, Variable};
use crate::io::formats::source::{Locator, Source, normal_name};
use crate::{Error, Grammar, Heap, Place};

const TYPICAL_RULE_BYTES: usize = 500;
const MOST_WARNINGS: usize = 1_000;
const INDEXED: &str = "indexed grammars are not supported, and this one has an `index`";

pub(crate) fn read_rules<'a>(source: &'a Source, draft: &mut Draft) -> Result<Locator<'a>, Error> {
    check_size(source)?;
    let total = Total::default();
    let (entries, mut bodies) = parallel::stream(
        source.text.len() / TYPICAL_RULE_BYTES,
        |found| outline::scan(source, found),
        |text| Body::read(text, &total),
    );
    let entries = entries?;
    total.check().map_err(|error| error.at(source.place(0)))?;

    let (mut rules, mut blocked, mut defined) = (Vec::new(), Vec::new(), HashSet::new());
    // Attestor would load a bare list, and fold with all its rules.
    let mut is_bare = source.text.trim_start().starts_with('[');
    for entry in &entries {
        let (head, place) = declare(source, entry, draft)?;
        if !defined.insert(head) {
            draft.redefine(head, &place);
        }
        for (&(text, is_blocked), body) in entry.graphs.iter().zip(&mut bodies) {
            let Body { heap, folding, unknown } =
                body.map_err(|problem| problem.locate(source, text))?;
            let place = source.place(offset_in(source, text));
            warn_of_keys(draft, &unknown, &place);
            if (is_blocked || folding != Folding::All) && std::mem::take(&mut is_bare) {
                draft.warnings.push(format!(
                    "{place}: Attestor ignores this limit on folding; `convert` writes the file so that Attestor refuses it"
                ));
            }
            if is_blocked {
                draft.blocked.push(heap);
                blocked.push(text);
            } else {
                let added = draft.add_rule(head, heap, folding, place);
                added.map_err(|flaw| Problem::Flaw(flaw).locate(source, text))?;
                rules.push(text);
            }
        }
    }
    rules.append(&mut blocked);
    Ok(Box::new(move |number, part| place_of(source, rules[number], part)))
}

pub(crate) fn read_heap(source: &Source, grammar: Option<&Grammar>) -> Result<Heap, Error> {
    check_size(source)?;
    let locate = |problem: Problem| problem.locate(source, source.text);
    let Body { heap, .. } = Body::read(source.text, &Total::default()).map_err(locate)?;
    let admitted = grammar.map_or(Ok(()), |grammar| grammar.admit(&heap));
    admitted.map_err(|flaw| locate(Problem::Flaw(flaw)))?;
    Ok(heap)
}

/// Bounds the values, since serde holds even those of unknown keys for a while.
fn check_size(source: &Source) -> Result<(), Error> {
    let (limit, bytes) = (limits::JSON_SIGNS, source.text.as_bytes());
    let mut signs = memchr::memchr3_iter(b',', b'[', b'{', bytes);
    let beyond = (bytes.len() > limit.most).then(|| signs.nth(limit.most)).flatten();
    beyond.map_or(Ok(()), |offset| Err(limit.exceeded().at(source.place(offset))))
}

fn declare(source: &Source, entry: &Outline, draft: &mut Draft) -> Result<(usize, Place), Error> {
    // The outline has made sure of the first two.
    let (mut name, mut rank, mut marks) = ("", 0, None::<Vec<bool>>);
    let (mut indexed, mut unknown) = (false, Vec::new());
    for (key, text) in &entry.fields {
        match key.as_str() {
            "nonterminal" => name = text,
            "rank" => rank = parse(source, text)?,
            "reductionTentacles" => marks = parse(source, text)?,
            "index" => indexed = !parse::<Vec<IgnoredAny>>(source, text)?.is_empty(),
            _ => unknown.push(key),
        }
    }
    let place = source.place(offset_in(source, name));
    if indexed {
        return Err(Error::unsupported(INDEXED).at(place));
    }
    let name = normal_name(parse(source, name)?).map_err(|error| error.at(place.clone()))?;
    let head = draft.declare(&name, rank, &place)?;
    if let Some(marks) = marks {
        draft.declare_reduction(head, &marks, &place)?;
    }
    let vetted = keys::NONTERMINAL.vet(unknown.iter().copied(), |_| entry.has_rules);
    vetted.map_err(|error| error.at(place.clone()))?;
    warn_of_keys(draft, unknown, &place);
    Ok((head, place))
}

fn warn_of_keys<'a>(draft: &mut Draft, keys: impl IntoIterator<Item = &'a Name>, place: &Place) {
    let keys = keys.into_iter().take(MOST_WARNINGS.saturating_sub(draft.warnings.len()));
    draft.warnings.extend(keys.map(|key| format!("{place}: the unknown key `{key}` is ignored")));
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
        if !graph.unknown.is_empty() {
            let all: BTreeMap<Name, IgnoredAny> =
                serde_json::from_str(text).map_err(Problem::Syntax)?;
            keys::GRAPH.vet(graph.unknown.keys(), |key| all.contains_key(key))?;
        }
        keys::NODES.vet(graph.nodes.iter().flat_map(|nodes| nodes.unknown.keys()), |_| true)?;
        let in_nodes = graph.nodes.iter().flat_map(|nodes| nodes.unknown.keys().cloned());
        let unknown = graph.unknown.into_keys().chain(in_nodes).collect();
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
        Ok(Self { heap, folding, unknown })
    }
}

/// Lists the nodes one by one. A name that is given to several nodes goes to the first.
fn expand(groups: Vec<schema::Nodes>, count: usize) -> Result<Vec<HeapNode>, Error> {
    let mut nodes = Vec::with_capacity(count);
    let mut names = HashSet::new();
    for schema::Nodes { ty, number, name, .. } in groups {
        let ty = normal_name(ty)?;
        let name = name.filter(|name| !name.is_empty()).map(normal_name).transpose()?;
        let mut name = name.filter(|name| names.insert(name.clone()));
        nodes.extend(
            (0..number).map(|_| HeapNode { name: name.take().unwrap_or_default(), ty: ty.clone() }),
        );
    }
    Ok(nodes)
}
