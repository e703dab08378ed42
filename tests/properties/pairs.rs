//! Critical pairs by brute force: every way to lay two rules into one heap, filtered afterwards.

use std::collections::{BTreeMap, BTreeSet};

use grafold::Joinability;

use crate::model::{CONSTANTS, Classes, Graph, NULL, Rule, image_of};
use crate::reference::{Match, Reference, pattern_of};

pub struct Pair {
    pub joinability: Joinability,
    pub consistent: bool,
    /// The nodes that the rules match, and the edges.
    pub size: usize,
    /// Whether the manual says that `check` leaves it out, as covered by another.
    pub covered: bool,
}

impl<'a> Reference<'a> {
    /// Every way to match `rule` in `heap` after adding to it whatever is missing.
    fn lay(&self, rule: &'a Rule, heap: &Graph) -> Vec<(Graph, Match<'a>)> {
        let mut ways = vec![(heap.clone(), Vec::new())];
        for (node, ty) in rule.body.types.iter().enumerate() {
            for (heap, image) in std::mem::take(&mut ways) {
                let mut larger = heap.clone();
                let new = (!rule.body.is_constant(node)).then(|| larger.add_node(ty));
                let targets =
                    (0..heap.types.len()).map(|to| (&heap, to)).chain(new.map(|to| (&larger, to)));
                for (heap, to) in
                    targets.filter(|(heap, to)| self.may_extend(rule, heap, &image, *to))
                {
                    ways.push((heap.clone(), [&image[..], &[to]].concat()));
                }
            }
        }
        let mut ways: Vec<_> =
            ways.into_iter().map(|(heap, nodes)| (heap, nodes, Vec::new())).collect();
        for edge in &rule.body.edges {
            for (mut heap, nodes, taken) in std::mem::take(&mut ways) {
                let edge = image_of(edge, &nodes);
                for old in
                    (0..heap.edges.len()).filter(|e| heap.edges[*e] == edge && !taken.contains(e))
                {
                    ways.push((heap.clone(), nodes.clone(), [&taken[..], &[old]].concat()));
                }
                if heap.has_room_for(&edge) {
                    let taken = [&taken[..], &[heap.edges.len()]].concat();
                    heap.edges.push(edge);
                    ways.push((heap, nodes, taken));
                }
            }
        }
        ways.into_iter().map(|(heap, nodes, edges)| (heap, Match { rule, nodes, edges })).collect()
    }

    /// The merged instances of `rule`, each with whether it cannot match without NULL.
    fn instances_of(&self, rule: &'a Rule) -> BTreeMap<Vec<usize>, bool> {
        let mut instances = BTreeMap::new();
        for (_, found) in self.lay(rule, &Graph::constants()) {
            let pattern = pattern_of(found.new_edge().1.into_iter());
            *instances.entry(pattern).or_insert(true) &= found.nodes.contains(&NULL);
        }
        instances
    }

    pub fn instances(&self) -> usize {
        self.folding_rules().map(|rule| self.instances_of(rule).len()).sum()
    }

    fn is_blind_to_null(&self) -> bool {
        self.folding_rules().all(|rule| {
            let attached = |node| rule.body.edges.iter().any(|edge| edge.1.contains(node));
            self.instances_of(rule)
                .into_values()
                .all(|null| !null && rule.externals.iter().all(attached))
        })
    }

    /// `None` if there are too many.
    pub fn critical_pairs(&self) -> Option<Vec<Pair>> {
        let (blind, mut pairs) = (self.is_blind_to_null(), Vec::new());
        for (skip, a) in self.folding_rules().enumerate() {
            for b in self.folding_rules().skip(skip) {
                let mut seen = Classes::default();
                for (heap, first) in self.lay(a, &Graph::constants()) {
                    for (joint, second) in self.lay(b, &heap) {
                        let folds = [&first, &second];
                        if conflict(&joint, folds) && seen.insert(&draw(&joint, folds)) {
                            if std::ptr::eq(a, b) {
                                seen.insert(&draw(&joint, [&second, &first]));
                            }
                            pairs.push(self.judge(&joint, folds, blind)?);
                        }
                    }
                }
            }
        }
        Some(pairs)
    }

    fn judge(&self, joint: &Graph, folds: [&Match; 2], blind: bool) -> Option<Pair> {
        let meet = |heap: &Graph| {
            let [a, b] = folds.map(|fold| self.normal_forms(&fold.apply(heap).unwrap()));
            let (a, b) = (a?, b?);
            Some(a.iter().any(|a| b.iter().any(|b| a.is_isomorphic(b))))
        };
        let mut pinned = joint.clone();
        for node in
            (0..joint.types.len()).filter(|&node| !folds.iter().any(|fold| fold.deletes(node)))
        {
            pinned.pins[node] = format!("v{node}");
        }
        let joinability = if meet(&pinned)? {
            Joinability::Strong
        } else if meet(joint)? {
            Joinability::Weak
        } else {
            Joinability::NotJoinable
        };
        let nodes = folds.iter().flat_map(|fold| fold.nodes.iter().zip(&fold.rule.body.types));
        let on_null: BTreeSet<&str> =
            nodes.clone().filter(|(to, _)| **to == NULL).map(|(_, ty)| &**ty).collect();
        Some(Pair {
            joinability,
            consistent: self.is_consistent(joint),
            size: BTreeSet::from_iter(nodes.map(|(to, _)| to)).len() + joint.edges.len(),
            covered: blind && on_null.len() == 1 && !CONSTANTS.iter().any(|c| on_null.contains(c)),
        })
    }
}

/// Whether both are folds of `joint`, are different ones, and one destroys the other.
fn conflict(joint: &Graph, [a, b]: [&Match; 2]) -> bool {
    let effect = |fold: &Match| {
        let deleted: Vec<_> = (0..joint.types.len()).filter(|&node| fold.deletes(node)).collect();
        (
            std::ptr::from_ref(fold.rule).addr(),
            BTreeSet::from_iter(fold.edges.clone()),
            deleted,
            fold.new_edge(),
        )
    };
    let destroys = |a: &Match, b: &Match| b.nodes.iter().any(|&node| a.deletes(node));
    (a.edges.iter().any(|edge| b.edges.contains(edge)) || destroys(a, b) || destroys(b, a))
        && a.apply(joint).is_some()
        && b.apply(joint).is_some()
        && effect(a) != effect(b)
}

/// The joint graph with what each fold removes and adds written into its labels.
fn draw(joint: &Graph, folds: [&Match; 2]) -> Graph {
    let mut drawn = joint.clone();
    for (side, fold) in folds.into_iter().enumerate() {
        let mark = format!("/{side}");
        fold.edges.iter().for_each(|&edge| drawn.edges[edge].0 += &mark);
        (0..joint.types.len()).filter(|&n| fold.deletes(n)).for_each(|n| drawn.types[n] += &mark);
        drawn.edges.push((mark, fold.new_edge().1));
    }
    drawn
}
