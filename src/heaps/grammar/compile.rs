//! Turns a grammar into kernel rules, which match injectively and by equal colours alone.
//!
//! Each merged instance becomes one kernel rule, and one more for each of its nodes that may lie on
//! NULL, with that node replaced by NULL. No other constant may. Constants become the kernel's global nodes.

use smallvec::{SmallVec, smallvec};

use super::alphabet::{NULL_COLOR, is_constant_color};
use super::heap::CONSTANTS;
use super::merge::{Classes, Merger};
use super::replay::Move;
use super::{Grammar, Merge, MergePattern, termination};
use crate::Error;
use crate::base::{limits, parallel};
use crate::kernel::graph::{Color, Graph, NONE, Node, Pattern, Signature};
use crate::kernel::rewrite;

/// A merged instance, with at most one of its nodes placed on NULL.
#[derive(Clone, Debug)]
pub(super) struct Placement {
    pub rule: usize,
    pub pattern: MergePattern,
    /// The colour of each class of externals, after the placement.
    colors: SmallVec<[Color; 4]>,
    /// The colour that the placed node has in the rule.
    placed: Option<Color>,
    /// The constants that it has, one bit for each colour.
    pub constants: u8,
}

/// What each kernel rule stands for.
#[derive(Debug)]
pub(super) struct Instances {
    /// The number of merged instances.
    pub count: usize,
    pub placements: Vec<Placement>,
    /// The colour of each global node.
    pub globals: SmallVec<[Color; 5]>,
    pub signature: Signature,
    /// No instance has NULL or an isolated external, so no fold touches NULL unless an edge does.
    blind_to_null: bool,
}

impl Instances {
    /// For folding any heap.
    pub fn all(grammar: &Grammar, merge: Merge) -> Result<Self, Error> {
        termination::require(grammar)?;
        let (mut count, mut size, mut placements) = (0, 0, Vec::new());
        let mut blind_to_null = true;
        for (number, (rule, graph)) in grammar.rules().iter().zip(grammar.graphs()).enumerate() {
            let externals = &rule.body.externals;
            let inside = (0..).zip(graph.colors()).filter(|(node, _)| !externals.contains(node));
            let inside = constant_bits(inside.map(|(_, &color)| color));
            let isolated =
                |&node: &usize| !graph.edges().any(|(_, ends)| ends.contains(&(node as Node)));
            let has_isolated = blind_to_null && externals.iter().any(isolated);
            let mut add = |pattern: &MergePattern, classes: &Classes| {
                let colors: SmallVec<[Color; 4]> =
                    classes.iter().map(|class| class.color).collect();
                let has_null = colors.contains(&NULL_COLOR);
                let null_inside = inside & 1 << NULL_COLOR != 0;
                blind_to_null &= !(has_null || null_inside || has_isolated);
                // Only `Merge::All` lets two nodes of an instance match one node, even NULL.
                let may_place = !has_null && (!null_inside || merge == Merge::All);
                let is_free = |c: usize| !classes[c].has_selector && !is_constant_color(colors[c]);
                let free = (0..classes.len()).filter(|&c| may_place && is_free(c));
                for class in [None].into_iter().chain(free.map(Some)) {
                    let mut colors = colors.clone();
                    let placed = class.map(|c| std::mem::replace(&mut colors[c], NULL_COLOR));
                    let constants = inside | constant_bits(colors.iter().copied());
                    let pattern = pattern.clone();
                    placements.push(Placement { rule: number, pattern, colors, placed, constants });
                    size += graph.weight() + FIXED_WEIGHT;
                }
                count += 1;
                limits::INSTANCES.check(count).and(limits::INSTANCE_SIZE.check(size))
            };
            let merger = Merger::new(grammar, number, merge);
            merger.for_each(&mut add).map_err(|error| error.at(rule.place().clone()))?;
        }
        let globals: SmallVec<_> = (0..CONSTANTS.len() as Color).collect();
        let first_functional = grammar.alphabet().first_selector();
        let signature = Signature { globals: globals.len() as Node, first_functional };
        Ok(Self { count, placements, globals, signature, blind_to_null })
    }

    /// For critical pairs: without the placements and constants that no pair needs.
    pub fn for_pairs(grammar: &Grammar, merge: Merge) -> Result<Self, Error> {
        let mut this = Self::all(grammar, merge)?;
        if this.interchangeable(this.placements.iter().filter_map(|p| p.placed)) {
            this.placements.retain(|placement| placement.placed.is_none());
        }
        let used = this.placements.iter().fold(0, |bits, placement| bits | placement.constants);
        this.globals.retain(|color| used >> *color & 1 == 1);
        this.signature.globals = this.globals.len() as Node;
        Ok(this)
    }

    /// Whether other pairs cover all pairs of these two kernel rules.
    pub fn is_covered(&self, rules: [usize; 2]) -> bool {
        let placed = rules.map(|rule| self.placements[rule].placed);
        placed != [None, None] && self.interchangeable(placed.into_iter().flatten())
    }

    /// Whether an ordinary node can stand in for NULL where only nodes of these colours lie on it.
    ///
    /// In the pair with the stand-in no edge touches NULL, so in a grammar that is blind to NULL no
    /// fold does. The stand-in is pinned, so only externals match it, and each of them also matches
    /// NULL. Any folds that join that pair therefore join the pair with NULL too.
    fn interchangeable(&self, mut placed: impl Iterator<Item = Color>) -> bool {
        let Some(first) = placed.next() else { return true };
        self.blind_to_null && placed.all(|color| color == first)
    }

    pub fn kernel_rules(&self, grammar: &Grammar) -> Vec<rewrite::Rule> {
        parallel::map(&self.placements, |placement| self.kernel_rule(grammar, placement))
    }

    fn kernel_rule(&self, grammar: &Grammar, placement: &Placement) -> rewrite::Rule {
        let (rule, source) = (&grammar.rules()[placement.rule], &grammar.graphs()[placement.rule]);
        let nodes = source.node_count() + self.globals.len();
        let mut graph = Graph::with_capacity(nodes, source.edge_count(), source.tentacle_count());
        let (image, first_inner) = self.lay_out(grammar, placement, &mut graph);
        let at = |node: &Node| image[*node as usize];
        let selectors = source.edges().take(rule.body.selectors.len());
        let mut selectors: SmallVec<[_; 16]> =
            selectors.map(|(label, ends)| (at(&ends[0]), label, at(&ends[1]))).collect();
        selectors.sort_unstable();
        for &(from, label, to) in &selectors {
            graph.add_edge(label, [from, to]);
        }
        for (label, nodes) in source.edges().skip(selectors.len()) {
            graph.add_edge(label, nodes.iter().map(at));
        }
        let attached = rule.body.externals.iter().map(|&node| image[node]).collect();
        rewrite::Rule::new(
            Pattern::new(graph, first_inner),
            rule.head as u32,
            attached,
            self.signature,
        )
    }

    /// Adds the kernel rule's nodes to `graph`. Returns the one that each node of the grammar's rule
    /// becomes, and the first inner one.
    fn lay_out(
        &self,
        grammar: &Grammar,
        placement: &Placement,
        graph: &mut Graph,
    ) -> (SmallVec<[Node; 16]>, Node) {
        let (rule, source) = (&grammar.rules()[placement.rule], &grammar.graphs()[placement.rule]);
        for &color in &self.globals {
            graph.add_node(color);
        }
        let global = |color| self.globals.iter().position(|&c| c == color).map(|at| at as Node);
        let node_for =
            |graph: &mut Graph, color| global(color).unwrap_or_else(|| graph.add_node(color));
        let classes: SmallVec<[Node; 8]> =
            placement.colors.iter().map(|&c| node_for(graph, c)).collect();
        let first_inner = graph.node_count() as Node;
        let mut image: SmallVec<[Node; 16]> = smallvec![NONE; source.node_count()];
        for (&node, &class) in rule.body.externals.iter().zip(&placement.pattern.0) {
            image[node] = classes[usize::from(class)];
        }
        for (image, &color) in image.iter_mut().zip(source.colors()).filter(|(n, _)| **n == NONE) {
            *image = node_for(graph, color);
        }
        (image, first_inner)
    }

    /// A match of a kernel rule as a match of the grammar's rule.
    pub fn to_move(&self, grammar: &Grammar, kernel_rule: usize, nodes: &[Node]) -> Move {
        let placement = &self.placements[kernel_rule];
        let (image, _) = self.lay_out(grammar, placement, &mut Graph::default());
        let image = image.iter().map(|&node| nodes[node as usize] as usize).collect();
        Move { rule: placement.rule, image }
    }
}

/// What an instance costs besides its graph, in the unit of [`Graph::weight`].
const FIXED_WEIGHT: usize = 12;

fn constant_bits(colors: impl Iterator<Item = Color>) -> u8 {
    colors.filter(|&color| is_constant_color(color)).fold(0, |bits, color| bits | 1 << color)
}
