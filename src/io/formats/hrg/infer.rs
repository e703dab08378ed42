//! Gives the untyped nodes of a grammar their types.
//!
//! An untyped node joins the tentacles that it is on into one class. A class has the type that a
//! head writes at one of its tentacles, or else the type of a node that is on one, or else `Node`.

use hashbrown::HashMap;
use petgraph::unionfind::UnionFind;

use super::parse::Statement;
use crate::Error;
use crate::base::{DEFAULT_TYPE, Name};
use crate::heaps::grammar::{HeapNode, NULL, Nonterminal, Part, Selector, is_constant};
use crate::io::formats::source::Source;

/// A node of a statement on a tentacle.
struct Attachment {
    statement: usize,
    node: usize,
    tentacle: usize,
    /// `None` in the head.
    edge: Option<usize>,
}

/// Up to two of the types that were written for a class, which is enough to name a clash.
#[derive(Clone, Default)]
struct Written(Option<Name>, Option<Name>);

impl Written {
    fn add(&mut self, ty: &Name) {
        if self.0.get_or_insert_with(|| ty.clone()) != ty {
            self.1.get_or_insert_with(|| ty.clone());
        }
    }
}

pub(super) fn types(
    source: &Source,
    nonterminals: &[Nonterminal],
    statements: &mut [Statement],
) -> Result<(), Error> {
    let (count, attachments) = attachments(nonterminals, statements);
    let type_at = |statements: &[Statement], at: &Attachment| {
        statements[at.statement].body.heap.nodes[at.node].ty.clone()
    };

    let mut classes = UnionFind::new(count);
    let mut tentacle_of = HashMap::new();
    for at in attachments.iter().filter(|at| type_at(statements, at).is_empty()) {
        classes
            .union(at.tentacle, *tentacle_of.entry((at.statement, at.node)).or_insert(at.tentacle));
    }
    let mut written = vec![[Written::default(), Written::default()]; count];
    for at in &attachments {
        let ty = type_at(statements, at);
        if !ty.is_empty() && ty != NULL {
            written[classes.find_mut(at.tentacle)][usize::from(at.edge.is_some())].add(&ty);
        }
    }
    for (number, Statement { body, .. }) in statements.iter_mut().enumerate() {
        for (index, node) in body.heap.nodes.iter_mut().enumerate().filter(|(_, n)| n.ty.is_empty())
        {
            let class = tentacle_of.get(&(number, index)).map(|&t| &written[classes.find_mut(t)]);
            node.ty = match class.and_then(|class| class.iter().find(|types| types.0.is_some())) {
                Some(Written(Some(a), Some(b))) => {
                    return Err(source.invalid(body.node_offsets[index], clash(&node.name, [a, b])));
                }
                Some(Written(Some(ty), None)) => ty.clone(),
                _ => DEFAULT_TYPE.into(),
            };
        }
    }

    // An edge on a node of a type that no rule has there could neither be folded to nor unfolded.
    let typed =
        attachments.iter().map(|at| (at, type_at(statements, at))).filter(|(_, ty)| ty != NULL);
    let (mut in_heads, mut expected) = (hashbrown::HashSet::new(), vec![None; count]);
    for (at, ty) in typed.clone().filter(|(at, _)| at.edge.is_none()) {
        expected[at.tentacle].get_or_insert_with(|| ty.clone());
        in_heads.insert((at.tentacle, ty));
    }
    for (at, ty) in typed {
        if let (Some(edge), Some(expected)) = (at.edge, &expected[at.tentacle])
            && !in_heads.contains(&(at.tentacle, ty.clone()))
        {
            let body = &statements[at.statement].body;
            let (name, label) = (&body.heap.nodes[at.node].name, &body.heap.hyperedges[edge].label);
            let message =
                format!("type clash: `{name}` is `{ty}`, but `{label}` takes `{expected}` there");
            return Err(body.offsets.locate(source, Part::Hyperedge(edge).invalid(message)));
        }
    }
    Ok(())
}

/// The slip of a rule that has no types, and so never matches the nodes that have its selectors in
/// the other rules. Where some rule has both `Node` and another type, `Node` is taken to be meant.
pub(super) fn forgotten(source: &Source, statements: &[Statement]) -> Option<Error> {
    let is_named = |node: &HeapNode| node.ty != DEFAULT_TYPE && !is_constant(&node.ty);
    let bodies = statements.iter().map(|own| &own.body);
    let (typed, untyped): (Vec<_>, Vec<_>) =
        bodies.partition(|body| body.heap.nodes.iter().any(is_named));
    let mut owners = HashMap::new();
    for heap in typed.iter().map(|body| &body.heap) {
        heap.nodes.iter().all(|node| node.ty != DEFAULT_TYPE).then_some(())?;
        owners.extend(heap.selectors.iter().map(|own| (&own.label, &heap.nodes[own.source].ty)));
    }
    let mut selectors = untyped.iter().flat_map(|b| b.heap.selectors.iter().map(move |s| (b, s)));
    selectors.find_map(|(body, Selector { label, source: node, .. })| {
        let (ty, name) = (owners.get(label)?, &body.heap.nodes[*node].name);
        let message = format!(
            "`{name}` has no type, but other rules have `{label}` on a `{ty}`; write `{name}:{ty}` or `{name}:{DEFAULT_TYPE}`"
        );
        Some(source.invalid(body.node_offsets[*node], message))
    })
}

pub(super) fn clash(node: &str, [a, b]: [&Name; 2]) -> String {
    format!("type clash: the tentacles that `{node}` is on make it both `{a}` and `{b}`")
}

/// Numbers the tentacles and lists what is on them. Edges that fit no nonterminal are left out, and
/// reported later.
fn attachments(nonterminals: &[Nonterminal], statements: &[Statement]) -> (usize, Vec<Attachment>) {
    let mut count = 0;
    let mut first = HashMap::new();
    for Nonterminal { name, rank, .. } in nonterminals {
        first.insert((name, *rank), count);
        count += rank;
    }
    let mut found = Vec::new();
    for (statement, Statement { name, body, .. }) in statements.iter().enumerate() {
        let edges =
            body.heap.hyperedges.iter().enumerate().map(|(i, e)| (Some(i), &e.label, &e.nodes));
        for (edge, label, nodes) in [(None, name, &body.heap.externals)].into_iter().chain(edges) {
            if let Some(&first) = first.get(&(label, nodes.len())) {
                let attach = |(tentacle, &node)| Attachment { statement, node, tentacle, edge };
                found.extend((first..).zip(nodes).map(attach));
            }
        }
    }
    (count, found)
}
