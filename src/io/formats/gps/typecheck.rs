//! Refuses a rule that does not fit the type graph. Such a rule would never match, or would make a
//! graph that has no types.

use std::collections::{BTreeSet, HashMap};

use super::gxl::Drawing;
use super::rule::{Builder, Item, Link, Tie};
use super::typed_path::{Types, accepted, fits};
use crate::Error;
use crate::base::limits;
use crate::rules::groove::{Holds, Kind, Path, Slot, Test, Type, Typing};
use crate::rules::sketch::Role;

/// What is known of the type of a node or a value.
pub(super) struct Typed {
    /// The type that it is given, or else the most general one that it may have.
    pub named: Type,
    pub all: Types,
}

/// The type graph, and the types of the rule's nodes and values.
pub(super) type Context<'a> = (&'a Typing, &'a HashMap<Slot, Typed>);

/// The label of an edge in the type graph, and its number among those with that label.
type Declared = (u32, usize);

fn creates(role: Role) -> bool {
    matches!(role, Role::Creator | Role::Adder)
}

impl Builder<'_> {
    /// Adds its steps to `work`.
    pub fn check_types(&self, drawing: &Drawing, work: &mut usize) -> Result<(), Error> {
        let Some(typing) = &self.parts.typing else { return self.check_mergers(None, work) };
        limits::TYPE_CHECKS.add(work, self.links.len() * typing.subtypes.len())?;
        let nodes = self.type_nodes(typing, drawing)?;
        let mut variables = HashMap::new();
        // An edge that binds a variable comes before those that use it.
        for binds in [true, false] {
            let links = self.links.iter().zip(&self.origins);
            for (link, edge) in links.filter(|(link, _)| self.binds(link) == binds) {
                let outcome = self.type_link(link, (typing, &nodes), &mut variables, work);
                limits::TYPE_CHECKS.check(*work)?;
                outcome.map_err(|message| edge.blame(Error::invalid(message)))?;
            }
        }
        self.check_mergers(Some((typing, &nodes)), work)
    }

    fn name(&self, own: Type) -> &str {
        match own {
            Type::Node(label) => self.parts.labels.get(label).1,
            Type::Value(sort) => sort.name(),
        }
    }

    /// By slot, for nodes and values.
    fn type_nodes(
        &self,
        typing: &Typing,
        drawing: &Drawing,
    ) -> Result<HashMap<Slot, Typed>, Error> {
        let fault = |node: Slot, message| Error::invalid(message).at(drawing.nodes[node].1.clone());
        let is_node =
            |&slot: &Slot| self.slots[slot].0 == Holds::Node && !self.items[slot].is_ghost;
        let mut nodes: Vec<(Slot, Types)> = Vec::new();
        for node in (0..self.slots.len()).filter(is_node) {
            let each = self.types_of(node).map(|(_, test)| accepted(test, typing));
            let all = each.reduce(|a, b| &a & &b);
            nodes.push((
                node,
                all.ok_or_else(|| fault(node, "under a type graph, each node needs a type"))?,
            ));
        }

        let variables = self.type_variables(&nodes);
        let mut typed = HashMap::new();
        for (node, mut all) in nodes {
            let is_new = creates(self.items[node].role);
            let own: BTreeSet<_> =
                self.types_of(node).filter_map(|(_, test)| test.variable()).collect();
            for (link, test) in self.types_of(node) {
                let Some(bound) = test.variable().and_then(|slot| variables.get(&slot)) else {
                    continue;
                };
                if is_new && (own.len() > 1 || !bound.is_subset(&all)) {
                    return Err(fault(node, "a variable may give this new node a second type"));
                } else if self.binds(link) || !bound.is_disjoint(&all) {
                    all = &all & bound;
                }
            }
            let declared = self.declared_type(node);
            let widest = || all.iter().copied().max_by_key(|&own| typing.below(own).len());
            let is_top = |&own: &Type| all.is_subset(&typing.below(own).collect());
            let named = declared.map(Type::Node).or_else(|| widest().filter(is_top));
            let is_abstract = declared.is_some_and(|own| typing.abstracts.contains(&own));
            let message = match named {
                _ if self.types_of(node).filter(|(link, _)| !link.is_wildcard).count() > 1 => {
                    "this node has two types"
                }
                _ if all.is_empty() => "no type fits all that is said of this node",
                _ if is_new && is_abstract && own.is_empty() => {
                    "a node of an abstract type cannot be created"
                }
                None => "the types that this node may have are not all below one of them",
                Some(named) => {
                    typed.insert(node, Typed { named, all });
                    continue;
                }
            };
            return Err(fault(node, message));
        }
        for (slot, &(holds, _)) in self.slots.iter().enumerate() {
            if let Holds::Value(sort) = holds {
                let named = Type::Value(sort);
                typed.insert(slot, Typed { named, all: [named].into() });
            }
        }
        Ok(typed)
    }

    /// The types that each variable for a type may be bound to.
    fn type_variables(&self, nodes: &[(Slot, Types)]) -> HashMap<Slot, Types> {
        let mut variables = HashMap::<Slot, Types>::new();
        for (node, all) in nodes {
            let binders = self.types_of(*node).filter(|(link, _)| self.binds(link));
            for variable in binders.filter_map(|(_, test)| test.variable()) {
                variables
                    .entry(variable)
                    .or_insert_with(|| all.clone())
                    .retain(|t| all.contains(t));
            }
        }
        variables
    }

    fn type_link(
        &self,
        link: &Link,
        (typing, nodes): Context,
        variables: &mut HashMap<Slot, BTreeSet<Declared>>,
        work: &mut usize,
    ) -> Result<(), String> {
        let Tie::Edge { from, path, negated, to } = &link.tie else { return Ok(()) };
        let (labels, source, target) = (&self.parts.labels, &nodes[from], &nodes[to]);
        let ends = format!("from `{}` to `{}`", self.name(source.named), self.name(target.named));
        // In an embargo or on a level below, GROOVE types a node afresh, by the types it may have.
        let is_at_home = |slot: Slot| {
            let Item { role, level, .. } = self.items[slot];
            level == link.level && (link.role != Role::Embargo || role == Role::Embargo)
        };
        match path {
            Path::Edge(test) if !negated && labels.kind_of(test) == Kind::Type => {
                if accepted(test, typing).is_disjoint(&source.all) {
                    return Err(format!("`{}` cannot be of this type", self.name(source.named)));
                }
            }
            &Path::Edge(Test::One(label)) if !negated => {
                let Type::Node(own) = source.named else { unreachable!("`link` refuses it") };
                match typing.edges.get(&(own, label, target.named)) {
                    None => {
                        let label = labels.text(label);
                        return Err(format!("the type graph has no such edge `{label}` {ends}"));
                    }
                    Some(false) if creates(link.role) => {
                        return Err(format!("an abstract edge {ends} cannot be created"));
                    }
                    Some(_) => {}
                }
            }
            Path::Edge(test) if !negated => {
                let types = [(*from, source), (*to, target)].map(|(slot, typed)| {
                    let is_named = is_at_home(slot) && self.declared_type(slot).is_some();
                    if is_named { [typed.named].into() } else { typed.all.clone() }
                });
                *work += typing.breadth;
                let mut found = self.edge_types(test, &types, typing);
                if let Some(bound) = test.variable().and_then(|slot| variables.get(&slot)) {
                    if creates(link.role) && !bound.is_subset(&found) {
                        return Err(format!("this variable may be no label of an edge {ends}"));
                    }
                    found.retain(|own| bound.contains(own));
                }
                if found.is_empty() {
                    return Err(format!("the type graph has no such edge {ends}"));
                }
                variables.extend(test.variable().filter(|_| self.binds(link)).zip(Some(found)));
            }
            &Path::Edge(Test::One(label)) if labels.get(label).0 != Kind::Type => {
                let ends_fit = |own| typing.edges.get(&(own, label, target.named)) == Some(&true);
                if !matches!(source.named, Type::Node(own) if ends_fit(own)) {
                    return Err(format!("the type graph has no such edge {ends}"));
                }
            }
            _ => {
                let [source, target] = [(*from, source), (*to, target)].map(|(slot, typed)| {
                    let is_sharp =
                        self.types_of(slot).any(|(_, test)| matches!(test, Test::One(_)));
                    if is_sharp && is_at_home(slot) {
                        typed.all.clone()
                    } else {
                        typing.below(typed.named).collect()
                    }
                });
                if !fits(path, [&source, &target], (typing, labels), work) {
                    return Err(format!("the type graph has no such path {ends}"));
                }
            }
        }
        Ok(())
    }

    /// The edges of the type graph that a wildcard between these types may stand for.
    fn edge_types(&self, test: &Test, ends: &[Types; 2], typing: &Typing) -> BTreeSet<Declared> {
        let is = |end: &Types, own: Type| typing.below(own).any(|own| end.contains(&own));
        let mut found = BTreeSet::new();
        for (&label, edges) in &typing.declared {
            for (number, edge) in edges.iter().enumerate() {
                if self.parts.labels.accepts(test, label)
                    && is(&ends[0], Type::Node(edge.from))
                    && is(&ends[1], edge.to)
                {
                    found.insert((label, number));
                }
            }
        }
        found
    }
}
