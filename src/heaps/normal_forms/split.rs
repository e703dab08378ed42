//! Splits nonterminals by the signatures of their heaps, which makes a grammar typed.

use indexmap::{IndexMap, IndexSet};

use super::bounds;
use super::builder::{Builder, Names, Piece};
use super::outline::Outline;
use super::signature::{Filling, Signature, Signatures};
use crate::base::{Budget, DEFAULT_TYPE, Name};
use crate::heaps::grammar::{Folding, HeapNode, Nonterminal, is_constant};
use crate::{Error, Grammar, Heap};

/// The new grammar is a typed data structure grammar. A nonterminal that is split stays as an alias.
pub(super) fn by_type(
    signatures: &Signatures,
    names: &mut Names,
    budget: &mut Budget,
) -> Result<Grammar, Error> {
    // Selectors alone mostly do. Node types matter where a rule puts a constant at a tentacle
    // and its caller a selector.
    if let Some(classes) = Classes::all(signatures, false) {
        let mut tentative = names.clone();
        let grammar = split(signatures, &classes, &mut tentative, budget)?.grammar;
        if !Signatures::all(&grammar, budget)?.has_flaws() {
            *names = tentative;
            return Ok(grammar);
        }
    }
    Ok(by_signature(signatures, names, budget)?.grammar)
}

pub(super) struct Split {
    pub grammar: Grammar,
    /// For each nonterminal that was given, its variant for each class of signatures.
    pub variants: Vec<Vec<Nonterminal>>,
}

/// Gives each signature a class of its own, and each node the type that its calls give it.
pub(super) fn by_signature(
    signatures: &Signatures,
    names: &mut Names,
    budget: &mut Budget,
) -> Result<Split, Error> {
    let classes = Classes::all(signatures, true).expect("each class has one signature");
    split(signatures, &classes, names, budget)
}

/// How the signatures of one nonterminal are shared out among its variants.
struct Classes {
    of_signature: Vec<usize>,
    /// For each class, the nodes that its variant is on in a handle.
    nodes: Vec<Vec<HeapNode>>,
}

impl Classes {
    fn all(signatures: &Signatures, by_node_type: bool) -> Option<Vec<Self>> {
        signatures.of.iter().map(|of| Self::new(of.keys(), by_node_type)).collect()
    }

    fn new<'a>(
        signatures: impl Iterator<Item = &'a Signature>,
        by_node_type: bool,
    ) -> Option<Self> {
        let mut members: IndexMap<Vec<_>, Vec<&Signature>> = IndexMap::new();
        let join = |signature: &'a Signature| {
            let key = signature.iter().map(|at| (&at.selectors, by_node_type.then_some(&at.ty)));
            let entry = members.entry(key.collect());
            let class = entry.index();
            entry.or_default().push(signature);
            class
        };
        let of_signature = signatures.map(join).collect();
        let nodes = |members: &Vec<&'a Signature>| {
            (0..members[0].len()).map(|i| common_node(members.iter().map(|s| &s[i]))).collect()
        };
        Some(Self { of_signature, nodes: members.values().map(nodes).collect::<Option<_>>()? })
    }
}

/// A node that can become each of these and no more, if there is one.
fn common_node<'a>(outlines: impl Iterator<Item = &'a Outline>) -> Option<HeapNode> {
    let types: IndexSet<_> = outlines.map(|outline| &outline.ty).collect();
    let (constants, ordinary): (Vec<_>, Vec<_>) = types.into_iter().partition(|ty| is_constant(ty));
    match (&ordinary[..], &constants[..]) {
        ([ty], _) | ([], [ty]) => Some(HeapNode { name: Name::default(), ty: Name::clone(ty) }),
        _ => None,
    }
}

fn split(
    signatures: &Signatures,
    classes: &[Classes],
    names: &mut Names,
    budget: &mut Budget,
) -> Result<Split, Error> {
    let (grammar, mut builder) = (&signatures.grammar, Builder::default());
    let aliases = grammar.aliases();
    let mut variants: Vec<Vec<Nonterminal>> = Vec::new();
    for (x, head @ Nonterminal { name, rank, place, .. }) in
        grammar.nonterminals().iter().enumerate()
    {
        builder.declare(head);
        let nodes = &classes[x].nodes;
        if aliases[x] || nodes.len() < 2 {
            variants.push(vec![head.clone(); nodes.len()]);
            continue;
        }
        bounds::NEW_RULES.check(2 * nodes.len()).map_err(|error| error.at(place.clone()))?;
        variants.push(nodes.iter().map(|_| names.fresh(name, *rank, place)).collect());
        for (variant, nodes) in variants[x].iter().zip(nodes) {
            builder.declare(variant);
            let body =
                Heap::handle(&variant.name, without_repeats(nodes, &grammar.typing().tentacles[x]));
            builder.add(head, Piece { body, folding: Folding::Never, place: place.clone() })?;
        }
    }
    for rule in grammar.rules() {
        let class = |x: usize, number: usize| Some(classes[x].of_signature[number]);
        let fillings = signatures.fillings(&rule.body, class, budget).map_err(bounds::spent)?;
        for Filling { signature, parts } in fillings {
            let Some(signature) = signature else { continue };
            let variant = |x: usize, number: usize| {
                let class = classes[x].of_signature[number];
                (&variants[x][class], &classes[x].nodes[class])
            };
            let mut piece = Piece::from(rule);
            for (call, (edge, part)) in rule.body.hyperedges.iter().zip(parts).enumerate() {
                let (Nonterminal { name, .. }, nodes) = variant(grammar.callee(edge), part);
                bounds::charge(budget, piece.body.size())?;
                relabel(&mut piece.body, call, name, nodes);
            }
            let number = signatures.of[rule.head].get_index_of(&signature);
            let (head, _) = variant(rule.head, number.expect("the signatures are complete"));
            builder.add(head, piece)?;
        }
    }
    Ok(Split { grammar: builder.finish()?, variants })
}

/// Makes a call one of `label`, and its nodes the constants among `nodes` where a rule can say so.
fn relabel(body: &mut Heap, call: usize, label: &Name, nodes: &[HeapNode]) {
    body.hyperedges[call].label = label.clone();
    for (i, constant) in nodes.iter().enumerate().filter(|(_, node)| is_constant(&node.ty)) {
        let node = body.hyperedges[call].nodes[i];
        let is_taken = body.externals.iter().any(|&other| body.nodes[other].ty == constant.ty);
        if body.nodes[node].ty != constant.ty && !(is_taken && body.externals.contains(&node)) {
            body.nodes[node] = constant.clone();
            body.merge_constants();
        }
    }
}

/// A constant is external only once. In its other places the variant will make a node that constant.
fn without_repeats(
    nodes: &[HeapNode],
    types: &[impl AsRef<[Name]>],
) -> impl Iterator<Item = HeapNode> {
    nodes.iter().enumerate().map(|(i, node)| {
        let ordinary = types[i].as_ref().iter().find(|ty| !is_constant(ty)).cloned();
        match is_constant(&node.ty) && nodes[..i].contains(node) {
            true => HeapNode { name: Name::default(), ty: ordinary.unwrap_or(DEFAULT_TYPE.into()) },
            false => node.clone(),
        }
    })
}
