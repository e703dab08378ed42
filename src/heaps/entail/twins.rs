//! Which nodes of the two sides of an entailment are the same: those with one name or one variable.

use hashbrown::{HashMap, HashSet};
use smol_str::format_smolstr;

use crate::base::{Name, resemble, sounds_null};
use crate::heaps::grammar::{HeapNode, is_constant};
use crate::{Error, Heap};

/// What other languages call `null`.
const NULLS: [&str; 5] = ["nullptr", "nul", "none", "0", "false"];

/// A side with more nodes is past the prover's limit.
const MOST_COMPARED: usize = 512;

/// The variables of a heap, and its externals as `external1` and so on.
fn pins(heap: &Heap) -> impl Iterator<Item = (Name, usize)> {
    let externals =
        (1..).zip(&heap.externals).map(|(i, &node)| (format_smolstr!("external{i}"), node));
    heap.variables.iter().map(|variable| (variable.name.clone(), variable.target)).chain(externals)
}

/// For each node of the right side, the nodes of the left that it is said to be.
pub(super) fn twins(left: &Heap, right: &Heap) -> Result<Vec<Vec<usize>>, Error> {
    let numbers = HashMap::<_, _>::from_iter(left.nodes.iter().map(|node| &node.name).zip(0..));
    let by_name = |node: &HeapNode| numbers.get(&node.name).filter(|_| !node.name.is_empty());
    let mut twins = Vec::from_iter(right.nodes.iter().map(|n| Vec::from_iter(by_name(n).copied())));
    for (name, node) in pins(right) {
        let stray = || Error::invalid(format!("the variable `{name}` is only on the right side"));
        twins[node].push(pins(left).find(|pin| pin.0 == name).ok_or_else(stray)?.1);
    }
    require_meant_wildcards(left, right, &twins).map(|()| twins)
}

/// A name that is only on the right stands for any node, so a misspelt one makes a claim weaker.
fn require_meant_wildcards(left: &Heap, right: &Heap, twins: &[Vec<usize>]) -> Result<(), Error> {
    let shared = HashSet::<_>::from_iter(twins.iter().flatten());
    let others =
        (0..).zip(&left.nodes).filter(|(at, n)| !shared.contains(at) && !n.name.is_empty());
    let others = Vec::from_iter(others.map(|(_, node)| &node.name).take(MOST_COMPARED));
    let own =
        right.nodes.iter().zip(twins).filter(|(n, all)| all.is_empty() && !is_constant(&n.ty));
    for (HeapNode { name, .. }, _) in own {
        let meant = others.iter().find(|other| resemble(name, other)).map(|name| name.as_str());
        let is_null = sounds_null(name) || NULLS.iter().any(|word| name.eq_ignore_ascii_case(word));
        if let Some(meant) = meant.or(is_null.then_some("null")) {
            return Err(Error::invalid(format!(
                "`{name}` is only on the right side, and so would stand for any node; write `{meant}`, or another name"
            )));
        }
    }
    Ok(())
}
