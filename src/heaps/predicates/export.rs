//! From a grammar to predicates: `env` of the paper's definition A.13.

use crate::base::{Name, Namer};
use crate::heaps::grammar::{HeapNode, Nonterminal, is_constant};
use crate::{Grammar, Heap, Rule};

/// A nonterminal as a predicate, with one disjunct for each rule.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub name: Name,
    /// A parameter's type is empty unless the rules that have no constant there agree on one.
    pub parameters: Vec<HeapNode>,
    /// Right-hand sides, with each external that is no constant named as its parameter.
    pub disjuncts: Vec<Heap>,
    /// The index of the rule behind each.
    pub rules: Vec<usize>,
}

pub(crate) fn definitions(grammar: &Grammar) -> Vec<Definition> {
    let nonterminals = grammar.nonterminals().iter().zip(grammar.rules_by_head());
    nonterminals.map(|(head, rules)| definition(head, rules, grammar.rules())).collect()
}

fn definition(head: &Nonterminal, rules: Vec<usize>, all: &[Rule]) -> Definition {
    let mut disjuncts: Vec<Heap> = rules.iter().map(|&index| all[index].body.clone()).collect();
    disjuncts.iter_mut().for_each(Heap::name_nodes);
    let mut namer = Namer::default();
    let parameter = |position: usize| {
        let nodes = disjuncts.iter().map(|body| &body.nodes[body.externals[position]]);
        let mut nodes = nodes.filter(|node| !is_constant(&node.ty));
        let Some(first) = nodes.next() else {
            let name = namer.fresh(&format!("x{}", position + 1));
            return HeapNode { name, ty: Name::default() };
        };
        let agreed = nodes.all(|node| node.ty == first.ty).then(|| first.ty.clone());
        HeapNode { name: namer.fresh(&first.name), ty: agreed.unwrap_or_default() }
    };
    let parameters: Vec<_> = (0..head.rank).map(parameter).collect();
    for Heap { nodes, externals, .. } in &mut disjuncts {
        let mut namer = namer.clone();
        for (index, node) in nodes.iter_mut().enumerate().filter(|(_, n)| !is_constant(&n.ty)) {
            node.name = match externals.iter().position(|&external| external == index) {
                Some(position) => parameters[position].name.clone(),
                None => namer.fresh(&node.name),
            };
        }
    }
    Definition { name: head.name.clone(), parameters, disjuncts, rules }
}
