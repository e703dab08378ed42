//! Finds the rules that one rule can overlap, and where, without trying them all.
//!
//! Patterns are cut into stars: all functional edges from one node, which overlap all together or
//! not at all, or a single other edge. Stars with the same labels form a bucket, a trie over what
//! each of their nodes looks like. A query descends only into branches that could be glued to it.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Rule;
use crate::kernel::graph::{Color, EdgeId, Label, NONE, Node, Pattern, Signature};

/// A way in which overlaps of some rule with `rule` may start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Seed {
    pub rule: u32,
    /// The asking rule's first shared edge and its partner, or `None` if they share only nodes.
    pub edges: Option<(EdgeId, EdgeId)>,
}

/// What a node looks like from one of its edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Feature {
    /// One bit for each port at the node; several ports may share a bit.
    ports: u64,
    color: Color,
    deleted: bool,
    has_functional_edge: bool,
    /// The first position of the node on the edge.
    position: u8,
    /// For the target of a functional edge, how many edges back its star first has that target.
    /// Only stars with the same labels can be compared by it.
    alias: u8,
}

impl Feature {
    /// False only if the two nodes cannot be the same. `functional` is whether the overlap may share
    /// functional edges.
    #[inline]
    fn admits(self, other: Self, functional: bool, same_labels: bool) -> bool {
        let swallows = |deleter: Self, victim: Self| {
            !deleter.deleted
                || victim.ports & !deleter.ports == 0 && (functional || !victim.has_functional_edge)
        };
        (self.color, self.position) == (other.color, other.position)
            && (!same_labels || self.alias == other.alias)
            && swallows(self, other)
            && swallows(other, self)
    }
}

#[derive(Debug)]
struct Branch {
    feature: Feature,
    /// The first branch below, or at the bottom of the trie the newest entry.
    child: u32,
    sibling: u32,
    /// The highest rule below.
    last_rule: u32,
}

#[derive(Debug)]
struct Entry {
    rule: u32,
    first_edge: EdgeId,
    older: u32,
}

type Labels = SmallVec<[Label; 12]>;

#[derive(Debug)]
struct Bucket {
    labels: Labels,
    root: u32,
}

#[derive(Debug, Default)]
pub(crate) struct OverlapIndex {
    signature: Signature,
    buckets: Vec<Bucket>,
    buckets_with_label: Vec<SmallVec<[u32; 4]>>,
    trie: Vec<Branch>,
    entries: Vec<Entry>,
    with_isolated_node: Vec<u32>,
}

/// The edges `first..first + labels.len()` of a pattern. The key describes the nodes of a single
/// edge in order, or the targets of functional edges and then their source.
struct Star {
    first: EdgeId,
    labels: Labels,
    key: SmallVec<[Feature; 12]>,
}

impl OverlapIndex {
    /// In each pattern the functional edges must come first, ordered by source and then by label.
    pub fn new(rules: &[Rule], signature: Signature) -> Self {
        let mut this = Self { signature, ..Self::default() };
        let mut numbers: HashMap<Labels, u32> = HashMap::new();
        for (number, Rule { pattern, .. }) in (0..).zip(rules) {
            if isolated_nodes(pattern, signature).next().is_some() {
                this.with_isolated_node.push(number);
            }
            for_each_star(pattern, signature, |star| {
                let bucket = numbers.get(&star.labels).copied().unwrap_or_else(|| {
                    *numbers.entry(star.labels.clone()).or_insert(this.add_bucket(&star.labels))
                });
                this.insert(bucket, star, number);
            });
        }
        this
    }

    fn add_bucket(&mut self, labels: &Labels) -> u32 {
        let number = self.buckets.len() as u32;
        for &label in labels {
            let needed = self.buckets_with_label.len().max(label as usize + 1);
            self.buckets_with_label.resize(needed, SmallVec::new());
            self.buckets_with_label[label as usize].push(number);
        }
        let root = self.add_branch(Feature::default(), NONE);
        self.buckets.push(Bucket { labels: labels.clone(), root });
        number
    }

    fn add_branch(&mut self, feature: Feature, sibling: u32) -> u32 {
        self.trie.push(Branch { feature, child: NONE, sibling, last_rule: 0 });
        self.trie.len() as u32 - 1
    }

    fn insert(&mut self, bucket: u32, star: &Star, rule: u32) {
        let mut parent = self.buckets[bucket as usize].root as usize;
        for &feature in &star.key {
            let first = self.trie[parent].child;
            let mut at = first;
            while let Some(branch) = self.trie.get(at as usize).filter(|b| b.feature != feature) {
                at = branch.sibling;
            }
            if at == NONE {
                at = self.add_branch(feature, first);
                self.trie[parent].child = at;
            }
            parent = at as usize;
            self.trie[parent].last_rule = rule;
        }
        let older = std::mem::replace(&mut self.trie[parent].child, self.entries.len() as u32);
        self.entries.push(Entry { rule, first_edge: star.first, older });
    }

    /// Writes, in order, the seeds of all overlaps of rule `number` with itself and later rules.
    /// Gives up, with false, if there are more than `most`.
    pub fn seeds(&self, rules: &[Rule], number: u32, most: usize, seeds: &mut Vec<Seed>) -> bool {
        let pattern = &rules[number as usize].pattern;
        seeds.clear();
        for_each_star(pattern, self.signature, |star| {
            for (own, label) in (0..).zip(&star.labels) {
                for &bucket in &self.buckets_with_label[*label as usize] {
                    if seeds.len() <= most {
                        self.query(&self.buckets[bucket as usize], star, own, number, seeds);
                    }
                }
            }
        });

        // Without a shared edge, folds conflict only where one rule has an isolated node.
        let mut consider = |rule: u32| {
            let other = &rules[rule as usize].pattern;
            if self.may_take_isolated(pattern, other) || self.may_take_isolated(other, pattern) {
                seeds.push(Seed { rule, edges: None });
            }
        };
        match self.with_isolated_node.binary_search(&number) {
            Ok(_) => (number..rules.len() as u32).for_each(consider),
            Err(later) => self.with_isolated_node[later..].iter().for_each(|&rule| consider(rule)),
        }
        seeds.sort_unstable();
        seeds.len() <= most
    }

    /// Whether `deleter` has an inner node that an isolated node of `user` can lie on.
    fn may_take_isolated(&self, deleter: &Pattern, user: &Pattern) -> bool {
        isolated_nodes(user, self.signature).any(|node| {
            let color = user.graph().colors()[node as usize];
            deleter.inner_nodes().any(|inner| deleter.graph().colors()[inner as usize] == color)
        })
    }

    /// Searches `bucket` if the star's edge `own` is the first whose label the bucket has.
    fn query(
        &self,
        bucket: &Bucket,
        star: &Star,
        own: usize,
        least_rule: u32,
        seeds: &mut Vec<Seed>,
    ) {
        if star.labels[..own].iter().any(|label| bucket.labels.contains(label)) {
            return;
        }
        let label = star.labels[own];
        let other = bucket.labels.iter().position(|&l| l == label).expect("it has the label");
        let functional = self.signature.is_functional(label);
        let same_labels = bucket.labels == star.labels;
        let key: SmallVec<[Option<Feature>; 12]> = if same_labels {
            star.key.iter().copied().map(Some).collect()
        } else {
            let target = |label| star.labels.binary_search(label).ok().map(|at| star.key[at]);
            bucket.labels.iter().map(target).chain([star.key.last().copied()]).collect()
        };
        let mut stack: SmallVec<[(u32, usize); 32]> = SmallVec::new();
        stack.push((self.trie[bucket.root as usize].child, 0));
        while let Some((mut at, depth)) = stack.pop() {
            if let Some(&wanted) = key.get(depth) {
                while let Some(branch) = self.trie.get(at as usize) {
                    if branch.last_rule >= least_rule
                        && wanted.is_none_or(|wanted| {
                            wanted.admits(branch.feature, functional, same_labels)
                        })
                    {
                        stack.push((branch.child, depth + 1));
                    }
                    at = branch.sibling;
                }
                continue;
            }
            while let Some(entry) = self.entries.get(at as usize).filter(|e| e.rule >= least_rule) {
                let edges = (star.first + own as EdgeId, entry.first_edge + other as EdgeId);
                seeds.push(Seed { rule: entry.rule, edges: Some(edges) });
                at = entry.older;
            }
        }
    }
}

fn isolated_nodes(pattern: &Pattern, signature: Signature) -> impl Iterator<Item = Node> {
    let nodes = signature.globals..pattern.graph().node_count() as Node;
    nodes.filter(|&node| pattern.at(node).is_empty())
}

fn for_each_star(pattern: &Pattern, signature: Signature, mut visit: impl FnMut(&Star)) {
    let graph = pattern.graph();
    let plain = (0..).zip(graph.colors()).map(|(node, &color)| {
        let mut feature = Feature { color, deleted: pattern.is_inner(node), ..Feature::default() };
        for tentacle in if node < signature.globals { &[] } else { pattern.at(node) } {
            let port = tentacle.port;
            feature.ports |= 1 << ((5 * port.label() as usize + port.position()) % 64);
            feature.has_functional_edge |= signature.is_functional(port.label());
        }
        feature
    });
    let plain: SmallVec<[Feature; 16]> = plain.collect();
    let feature = |nodes: &[Node], at: usize| {
        let position = nodes[..at].iter().position(|&node| node == nodes[at]).unwrap_or(at);
        Feature { position: position as u8, ..plain[nodes[at] as usize] }
    };

    let mut star = Star { first: 0, labels: Labels::new(), key: SmallVec::new() };
    let mut edges = graph.edges().peekable();
    while let Some((label, nodes)) = edges.next() {
        star.labels.push(label);
        if signature.is_functional(label) {
            let mut earlier = (star.first..).take(star.key.len());
            let first = earlier.position(|edge| graph.nodes_of(edge)[1] == nodes[1]);
            let alias = first.map_or(0, |first| (star.key.len() - first).min(255) as u8);
            star.key.push(Feature { alias, ..feature(nodes, 1) });
            let same_source =
                |(l, n): &(Label, &[Node])| signature.is_functional(*l) && n[0] == nodes[0];
            if edges.peek().is_some_and(same_source) {
                continue;
            }
            star.key.push(feature(nodes, 0));
        } else {
            star.key.extend((0..nodes.len()).map(|at| feature(nodes, at)));
        }
        visit(&star);
        star.first += star.labels.len() as EdgeId;
        star.labels.clear();
        star.key.clear();
    }
}
