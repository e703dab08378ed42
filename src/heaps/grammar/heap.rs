//! Heaps, with the names that their author gave.

use hashbrown::HashSet;
use smallvec::SmallVec;
use smol_str::format_smolstr;

use crate::Error;
use crate::base::{Name, letter_names};

pub(crate) const NULL: &str = "NULL";

/// The types of which every heap has exactly one node, and the name that we give that node.
pub(crate) const CONSTANTS: [(&str, &str); 5] = [
    (NULL, "null"),
    ("bool", "bool"),
    ("int_0", "zero"),
    ("int_1", "one"),
    ("int_-1", "minus_one"),
];

fn constant_number(ty: &str) -> Option<usize> {
    CONSTANTS.iter().position(|(constant, _)| *constant == ty)
}

pub(crate) fn is_constant(ty: &str) -> bool {
    constant_number(ty).is_some()
}

/// Typed nodes with selectors, nonterminal edges and program variables.
///
/// `Display` writes the notation of `.hrg` files, and `Serialize` the shape of a right-hand side in
/// Attestor's JSON. `==` compares names and order too; it is not isomorphism.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Heap {
    pub(crate) nodes: Vec<HeapNode>,
    pub(crate) externals: SmallVec<[usize; 4]>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) selectors: Vec<Selector>,
    pub(crate) hyperedges: Vec<Hyperedge>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HeapNode {
    /// Empty until [`Heap::name_nodes`] where the format has no names.
    pub name: Name,
    pub ty: Name,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Variable {
    pub name: Name,
    pub target: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Selector {
    pub source: usize,
    pub label: Name,
    pub target: usize,
    /// Carried from file to file. As in Attestor, it plays no part in matching.
    pub annotation: Option<Name>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Hyperedge {
    pub label: Name,
    pub nodes: SmallVec<[usize; 4]>,
}

/// A part of a heap, for which the reader knows the place in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Whole,
    External(usize),
    Variable(usize),
    Selector(usize),
    Hyperedge(usize),
}

/// An error that still lacks its place.
#[derive(Debug)]
pub(crate) struct Flaw {
    pub part: Part,
    pub error: Error,
}

impl Part {
    pub fn invalid(self, message: String) -> Flaw {
        Flaw { part: self, error: Error::invalid(message) }
    }
}

impl From<Error> for Flaw {
    fn from(error: Error) -> Self {
        Self { part: Part::Whole, error }
    }
}

impl Heap {
    /// The number of nodes, with those constants that the heap mentions.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The number of selectors and nonterminal edges.
    pub fn edge_count(&self) -> usize {
        self.selectors.len() + self.hyperedges.len()
    }

    /// The number of nodes and edges.
    pub(crate) fn size(&self) -> usize {
        self.node_count() + self.edge_count()
    }

    /// The node at each tentacle of each edge.
    pub(crate) fn tentacles(&self) -> impl Iterator<Item = usize> {
        let selectors = self.selectors.iter().flat_map(|s| [s.source, s.target]);
        selectors.chain(self.hyperedges.iter().flat_map(|edge| edge.nodes.iter().copied()))
    }

    /// The nodes that folding must keep because they are external or have a variable.
    pub(crate) fn pins(&self) -> impl Iterator<Item = usize> {
        self.externals.iter().copied().chain(self.variables.iter().map(|v| v.target))
    }

    /// Whether this node of a right-hand side is deleted when its rule folds.
    pub(crate) fn is_inner(&self, node: usize) -> bool {
        !self.externals.contains(&node) && !is_constant(&self.nodes[node].ty)
    }

    /// Makes one node of all nodes of each constant type, and checks that the result is a heap.
    pub(crate) fn validate(&mut self) -> Result<(), Flaw> {
        self.check_ranges()?;
        let same = self.representatives();
        if let Some(i) = first_repeat(self.externals.iter().map(|&node| same[node])) {
            let node = self.describe(self.externals[i]);
            return Err(Part::External(i).invalid(format!(
                "repeated external: {node} is external twice, and external nodes must be distinct"
            )));
        }
        if let Some(i) = first_repeat(self.variables.iter().map(|v| &v.name)) {
            let name = &self.variables[i].name;
            return Err(Part::Variable(i).invalid(format!("the variable `{name}` is given twice")));
        }
        self.check_selectors()?;
        self.merge_constants();
        Ok(())
    }

    /// Checks that no node has a selector twice, and that no constant has one.
    pub(crate) fn check_selectors(&self) -> Result<(), Flaw> {
        if let Some(i) = first_repeat(self.selectors.iter().map(|s| (s.source, &s.label))) {
            let Selector { source, label, .. } = &self.selectors[i];
            let message = format!("{} has two selectors `{label}`", self.describe(*source));
            return Err(Part::Selector(i).invalid(message));
        }
        let from_constant = |s: &Selector| is_constant(&self.nodes[s.source].ty);
        if let Some(i) = self.selectors.iter().position(from_constant) {
            let Selector { source, label, .. } = &self.selectors[i];
            let ty = &self.nodes[*source].ty;
            let message = format!("the constant {ty} cannot have a selector, but has `{label}`");
            return Err(Part::Selector(i).invalid(message));
        }
        Ok(())
    }

    /// For a constant the first node of its type, and for any other node itself.
    fn representatives(&self) -> SmallVec<[usize; 16]> {
        let mut first = [None; CONSTANTS.len()];
        let same = |(number, node): (usize, &HeapNode)| {
            constant_number(&node.ty).map_or(number, |c| *first[c].get_or_insert(number))
        };
        self.nodes.iter().enumerate().map(same).collect()
    }

    /// Makes one node of all nodes of each constant type.
    pub(crate) fn merge_constants(&mut self) {
        let same = self.representatives();
        if same.iter().enumerate().any(|(node, &first)| node != first) {
            self.references().for_each(|node| *node = same[*node]);
            self.retain_nodes(|node| same[node] == node);
        }
    }

    fn check_ranges(&self) -> Result<(), Flaw> {
        let count = self.nodes.len();
        let check = |part: Part, nodes: &[usize]| match nodes.iter().find(|&&node| node >= count) {
            Some(node) => Err(part.invalid(format!(
                "node index {node} is out of range: there are {count} nodes, numbered from 0"
            ))),
            None => Ok(()),
        };
        (0..).zip(&self.externals).try_for_each(|(i, &node)| check(Part::External(i), &[node]))?;
        (0..).zip(&self.variables).try_for_each(|(i, v)| check(Part::Variable(i), &[v.target]))?;
        let mut selectors = (0..).zip(&self.selectors);
        selectors.try_for_each(|(i, s)| check(Part::Selector(i), &[s.source, s.target]))?;
        (0..).zip(&self.hyperedges).try_for_each(|(i, e)| check(Part::Hyperedge(i), &e.nodes))
    }

    fn describe(&self, node: usize) -> String {
        match &self.nodes[node] {
            HeapNode { ty, .. } if is_constant(ty) => format!("the constant {ty}"),
            HeapNode { name, .. } if name.is_empty() => format!("node {node}"),
            HeapNode { name, .. } => format!("node `{name}`"),
        }
    }

    pub(crate) fn references(&mut self) -> impl Iterator<Item = &mut usize> {
        (self.externals.iter_mut())
            .chain(self.variables.iter_mut().map(|v| &mut v.target))
            .chain(self.selectors.iter_mut().flat_map(|s| [&mut s.source, &mut s.target]))
            .chain(self.hyperedges.iter_mut().flat_map(|edge| &mut edge.nodes))
    }

    /// Drops the other nodes, to which nothing may refer.
    pub(crate) fn retain_nodes(&mut self, keep: impl Fn(usize) -> bool) {
        let mut numbers: SmallVec<[usize; 16]> = SmallVec::new();
        let mut kept = 0;
        self.nodes.retain(|_| {
            let keep = keep(numbers.len());
            numbers.push(kept);
            kept += usize::from(keep);
            keep
        });
        self.references().for_each(|node| *node = numbers[*node]);
    }

    /// Drops the nodes that are not `present`, and the constants to which nothing refers.
    pub(crate) fn tidy(mut self, present: impl Fn(usize) -> bool) -> Self {
        let needed = |(number, node): (usize, &HeapNode)| present(number) && !is_constant(&node.ty);
        let mut keep: SmallVec<[bool; 32]> = self.nodes.iter().enumerate().map(needed).collect();
        self.references().for_each(|node| keep[*node] = true);
        self.retain_nodes(|node| keep[node]);
        self
    }

    /// The node of each constant, in the order of [`CONSTANTS`]. Adds those that are missing.
    pub(crate) fn add_constants(&mut self) -> [usize; CONSTANTS.len()] {
        CONSTANTS.map(|(ty, name)| {
            self.nodes.iter().position(|node| node.ty == ty).unwrap_or_else(|| {
                let mut name = Name::new_static(name);
                while ty != NULL && self.nodes.iter().any(|node| node.name == name) {
                    name = format_smolstr!("{name}_");
                }
                self.nodes.push(HeapNode { name, ty: Name::new_static(ty) });
                self.nodes.len() - 1
            })
        })
    }

    pub(crate) fn forget_names(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.name = Name::default());
    }

    /// Gives each node that has no name one of its own: letters from `a` on, the externals first.
    pub(crate) fn name_nodes(&mut self) {
        let named = self.nodes.iter().filter(|node| !node.name.is_empty());
        let taken: HashSet<Name> = named.map(|node| node.name.clone()).collect();
        let mut fresh = letter_names();
        for node in self.externals.clone().into_iter().chain(0..self.nodes.len()) {
            let HeapNode { name, ty } = &mut self.nodes[node];
            if name.is_empty() {
                let usual = constant_number(ty).map(|c| Name::new_static(CONSTANTS[c].1));
                let mut candidates = usual.into_iter().chain(&mut fresh);
                *name = candidates.find(|name| !taken.contains(name)).expect("they never end");
            }
        }
    }

    /// With a name for each node.
    pub(crate) fn named(&self) -> Self {
        let mut named = self.clone();
        named.name_nodes();
        named
    }
}

/// The position of the first item that equals an earlier one.
fn first_repeat<T: Eq + std::hash::Hash>(
    mut items: impl ExactSizeIterator<Item = T>,
) -> Option<usize> {
    if items.len() > 16 {
        let mut seen = HashSet::with_capacity(items.len());
        return items.position(|item| !seen.insert(item));
    }
    let items: SmallVec<[T; 16]> = items.collect();
    (1..items.len()).find(|&i| items[..i].contains(&items[i]))
}
