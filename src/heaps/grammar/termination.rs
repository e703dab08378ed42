//! Makes sure that folding ends.
//!
//! A fold adds one nonterminal edge. So it makes progress if it removes a selector, or else a node,
//! or else two edges. That leaves rules with nothing to remove, and unit rules, which trade one edge
//! for another and must not do so in a cycle.

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Folding, Grammar, Rule};
use crate::Error;
use crate::base::listed;

pub(super) fn require(grammar: &Grammar) -> Result<(), Error> {
    let mut units: Vec<(u32, u32, &Rule)> = Vec::new();
    for (rule, graph) in grammar.rules().iter().zip(grammar.graphs()) {
        let body = &rule.body;
        if !body.selectors.is_empty()
            || body.hyperedges.len() > 1
            || (0..body.nodes.len()).any(|node| body.is_inner(node))
            || rule.folding == Folding::Never
            || rule.folding == Folding::Only(Vec::new())
        {
            continue;
        }
        if body.hyperedges.is_empty() {
            return Err(endless("this rule has no edge and no node to remove", &[rule]));
        }
        units.push((rule.head as u32, graph.label(0), rule));
    }

    let calls = DiGraph::<(), &Rule>::from_edges(units);
    let mut component = vec![0; calls.node_count()];
    for (number, members) in kosaraju_scc(&calls).into_iter().enumerate() {
        members.into_iter().for_each(|member| component[member.index()] = number);
    }
    let together = |a: NodeIndex, b: NodeIndex| component[a.index()] == component[b.index()];
    let Some(first) = calls.raw_edges().iter().find(|e| together(e.source(), e.target())) else {
        return Ok(());
    };
    let back = astar(&calls, first.target(), |node| node == first.source(), |_| 1, |_| 0);
    let (_, back) = back.expect("both ends are in one component");
    let rest = back.windows(2).filter_map(|step| calls.find_edge(step[0], step[1]));
    let cycle: Vec<_> = [first.weight].into_iter().chain(rest.map(|edge| calls[edge])).collect();
    Err(endless("these unit rules form a loop", &cycle))
}

fn endless(why: &str, rules: &[&Rule]) -> Error {
    let name =
        |r: &&Rule| format!("{}#{} (line {})", r.nonterminal(), r.number(), r.place().line());
    let names = listed(rules.iter().map(name));
    let message = format!(
        "folding would not terminate: {why}: {names}. A rule that is marked `unfold` \
         (in JSON, \"abstraction\": \"none\") is not used to fold"
    );
    Error::invalid(message).at(rules[0].place().clone())
}
