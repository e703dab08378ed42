//! Whether an abstract heap stands for a concrete one, by trying its rules.

use serde_json::Value;

use super::generate::VARIABLES;

const FUEL: usize = 3000;
/// An abstract heap may have so many edges of garbage.
const MOST_GARBAGE: usize = 2;

/// A label and nodes, where 0 is `null`. Labels in lower case are selectors.
type Edge = (String, Vec<usize>);

#[derive(Clone)]
pub struct Heap {
    nodes: usize,
    externals: Vec<usize>,
    variables: Vec<(String, usize)>,
    edges: Vec<Edge>,
}

impl Heap {
    pub fn new(json: &Value) -> Self {
        let list = |key: &str| json[key].as_array().into_iter().flatten();
        let is_null = list("nodes")
            .flat_map(|own| vec![own["type"] == "NULL"; own["number"].as_u64().unwrap() as usize]);
        let numbers =
            Vec::from_iter(is_null.zip(1..).map(|(is_null, at)| if is_null { 0 } else { at }));
        let node = |own: &Value| numbers[own.as_u64().unwrap() as usize];
        let text = |own: &Value| own.as_str().unwrap().to_owned();
        let selectors = list("selectors")
            .map(|own| (text(&own["label"]), vec![node(&own["origin"]), node(&own["target"])]));
        let calls = list("hyperedges").map(|own| {
            (text(&own["label"]), own["tentacles"].as_array().unwrap().iter().map(node).collect())
        });
        Self {
            nodes: numbers.len() + 1,
            externals: list("externals").map(node).collect(),
            variables: list("variables")
                .map(|own| (text(&own["name"]), node(&own["target"])))
                .collect(),
            edges: selectors.chain(calls).collect(),
        }
    }
}

/// The rules of a grammar in JSON, each with its nonterminal.
pub fn rules(json: &Value) -> Vec<(String, Heap)> {
    let all = json.get("limited").unwrap_or(json).as_array().unwrap().iter();
    let rules = |own: &Value| {
        let name = own["nonterminal"].as_str().unwrap();
        Vec::from_iter(
            own["rules"].as_array().unwrap().iter().map(|rule| (name.to_owned(), Heap::new(rule))),
        )
    };
    all.flat_map(rules).collect()
}

/// `numbers` are what `Probe.see` notes after the line. A variable or a field that the abstract heap leaves out may be
/// anything. `None` if the search takes too long.
pub fn stands_for(rules: &[(String, Heap)], heap: &Heap, numbers: &[usize]) -> Option<bool> {
    let (variables, slots) = numbers.split_at(VARIABLES.len());
    let known = VARIABLES.iter().zip(variables);
    let known = Vec::from_iter(known.filter_map(|(name, &target)| {
        Some((heap.variables.iter().find(|own| own.0 == *name)?.1, target))
    }));
    let fields = (1..)
        .zip(slots.chunks(2))
        .flat_map(|(object, own)| [("f", object, own[0]), ("g", object, own[1])]);
    let selectors =
        fields.map(|(field, object, target)| (field.to_owned(), vec![object, target])).collect();
    let mut image = vec![None; heap.nodes];
    image[0] = Some(0);
    let (fits, mut fuel) =
        (known.iter().all(|&(node, target)| assign(&mut image, node, target)), FUEL);
    let is_within = fits && derives(rules, heap.edges.clone(), image, selectors, &mut fuel);
    (is_within || fuel > 0).then_some(is_within)
}

/// No two nodes stand for one object.
fn assign(image: &mut [Option<usize>], node: usize, object: usize) -> bool {
    let fits = image[node].map_or(!image.contains(&Some(object)), |own| own == object);
    image[node] = image[node].or(fits.then_some(object));
    fits
}

/// Each edge derives at least one selector, so this ends.
fn derives(
    rules: &[(String, Heap)],
    mut edges: Vec<Edge>,
    mut image: Vec<Option<usize>>,
    mut left: Vec<Edge>,
    fuel: &mut usize,
) -> bool {
    let is_selector = |edge: &Edge| edge.0.starts_with(char::is_lowercase);
    while let Some(at) =
        edges.iter().position(|edge| is_selector(edge) && image[edge.1[0]].is_some())
    {
        let (label, ends) = edges.swap_remove(at);
        let own = left.iter().position(|own| own.0 == label && Some(own.1[0]) == image[ends[0]]);
        if !own.is_some_and(|at| assign(&mut image, ends[1], left.swap_remove(at).1[1])) {
            return false;
        }
    }
    let calls = (0..edges.len()).filter(|&at| !is_selector(&edges[at]));
    let next = calls.min_by_key(|&at| {
        edges[at]
            .1
            .iter()
            .position(|&node| node != 0 && image[node].is_some())
            .unwrap_or(usize::MAX)
    });
    *fuel = fuel.saturating_sub(1);
    let is_garbage = |edge: &Edge| image[edge.1[0]].is_none();
    if edges.iter().all(is_garbage) {
        return true;
    }
    let Some(at) = next.filter(|_| edges.len() <= left.len() + MOST_GARBAGE && *fuel > 0) else {
        return false;
    };
    let (label, ends) = edges.swap_remove(at);
    rules.iter().filter(|rule| rule.0 == label).any(|(_, body)| {
        let place = |node: usize| match body.externals.iter().position(|&own| own == node) {
            _ if node == 0 => 0,
            Some(at) => ends[at],
            None => image.len() + node,
        };
        let new = body
            .edges
            .iter()
            .map(|(label, nodes)| (label.clone(), nodes.iter().map(|&node| place(node)).collect()));
        let wider = [&image[..], &vec![None; body.nodes]].concat();
        derives(rules, edges.iter().cloned().chain(new).collect(), wider, left.clone(), fuel)
    })
}
