//! A rewriting system for AGG. An edge of rank one becomes a loop, and one of rank zero or above
//! two a node with an edge for each tentacle.

use super::write::{Contents, Graph, Kind, Span, Types};
use crate::base::{Budget, limits};
use crate::kernel::graph::{Bounds, Host, Item};
use crate::rules::plain::{Alphabet, Identify, Named, Rule};
use crate::{Error, System};

/// To find the instances of one rule.
const STEPS: u64 = 1_000_000;

pub(crate) fn write_system(system: &System, warnings: &mut Vec<String>) -> Result<String, Error> {
    let (semantics, alphabet) = (system.semantics, &system.alphabet);
    if alphabet.labels.iter().any(|(_, rank)| !(1..=2).contains(rank)) {
        if semantics.deletes_dangling {
            return Err(Error::unsupported(
                ".ggx cannot hold hyperedges together with `dangling delete`",
            ));
        }
        warnings.push(
            "AGG has no hyperedges, so each becomes a node with an edge for each tentacle".into(),
        );
    }
    if alphabet.labels.iter().any(|(_, rank)| *rank == 1) {
        warnings.push(
            "an edge of rank one becomes a loop, whose type AGG allows between two nodes too"
                .into(),
        );
    }
    if system.type_graph.is_some() {
        warnings.push("the type graph is left out".into());
    }
    // AGG cannot let two nodes match one and keep two edges from it.
    let needs_instances = !semantics.injective && semantics.identify == Identify::Nodes;
    let flags = [
        (semantics.injective || needs_instances, "injective"),
        (!semantics.deletes_dangling, "dangling"),
        (semantics.identify != Identify::All, "identification"),
    ];
    let mut contents =
        Contents::new(flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1).collect());
    for start in &system.starts {
        let graph = encode(alphabet, &start.graph.host(), &mut contents.types).0;
        contents.add_host(&start.name, graph).map_err(|error| error.at(start.place.clone()))?;
    }
    for rule in &system.rules {
        let mut instances = Vec::new();
        if needs_instances {
            let budget = &mut Budget::with_timeout(None).with_steps(STEPS);
            let found = semantics.quotients(rule, budget, |host, at, budget| {
                instances.push(rule.instance(host, at));
                Ok(budget.charge(host.weight())?)
            });
            found.map_err(|_| limits::GGX_SIZE.exceeded().at(rule.place.clone()))?;
        }
        // The last instance is the rule itself.
        instances.pop();
        for (number, instance) in (1..).zip([rule].into_iter().chain(&instances)) {
            let name =
                if number == 1 { rule.name.to_string() } else { format!("{}#{number}", rule.name) };
            contents
                .add_rule(|types| span(alphabet, instance, name, types))
                .map_err(|e| e.at(rule.place.clone()))?;
        }
    }
    if contents.rule_count() > system.rules.len() {
        warnings.push(
            "each way for two nodes of a rule to match one is written as a rule of its own".into(),
        );
    }
    Ok(contents.write(warnings))
}

/// Also returns, for each node and then each edge of the result, the item of `host` that it is part of.
fn encode(alphabet: &Alphabet, host: &Host, types: &mut Types) -> (Graph, Vec<(Item, usize)>) {
    let (mut graph, mut node_origins, mut edge_origins) =
        (Graph::default(), Vec::new(), Vec::new());
    let mut ty = |kind, name: &str| types.insert_full((kind, name.into())).0;
    let nodes = Vec::from_iter(host.nodes());
    for &node in &nodes {
        graph.nodes.push(ty(Kind::Node, &alphabet.types[host.color(node) as usize]));
        node_origins.push((Item::Node(node), 0));
    }
    for (edge, label) in host.edges() {
        let name = &alphabet.labels[label as usize].0;
        match Vec::from_iter(
            host.nodes_of(edge).map(|end| nodes.partition_point(|&node| node < end)),
        )[..]
        {
            [node] => graph.edges.push([ty(Kind::Loop, name), node, node]),
            [source, target] => graph.edges.push([ty(Kind::Selector, name), source, target]),
            ref ends => {
                let own = graph.nodes.len();
                graph.nodes.push(ty(Kind::Nonterminal, name));
                node_origins.push((Item::Edge(edge), 0));
                graph.edges.extend(
                    ends.iter()
                        .enumerate()
                        .map(|(at, &end)| [ty(Kind::Tentacle, &at.to_string()), own, end]),
                );
            }
        }
        edge_origins.extend(
            (1..=graph.edges.len() - edge_origins.len()).map(|part| (Item::Edge(edge), part)),
        );
    }
    (graph, [node_origins, edge_origins].concat())
}

fn span(alphabet: &Alphabet, rule: &Rule, name: String, types: &mut Types) -> Span {
    let mut part = |whole: &Named, left_out: &mut dyn Iterator<Item = Item>| {
        let mut host = whole.host();
        left_out.for_each(|item| host.remove(item));
        encode(alphabet, &host, types)
    };
    let (left, origins) =
        part(&rule.whole, &mut Bounds::of(&rule.whole.graph).since(rule.bounds()));
    let mapped = |(graph, images): (Graph, Vec<_>)| {
        let image = |(item, origin)| Some([item, images.iter().position(|other| other == origin)?]);
        (graph, origins.iter().enumerate().filter_map(image).collect())
    };
    let right = mapped(part(&rule.whole, &mut rule.deleted.iter().copied()));
    let forbidden = rule
        .forbidden
        .iter()
        .map(|forbidden| mapped(part(&forbidden.whole, &mut std::iter::empty())));
    Span { name, left, right, forbidden: forbidden.collect() }
}
