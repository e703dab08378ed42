//! What the types of an AGG grammar say of its graphs: subtypes, attributes and multiplicities.

use std::borrow::Cow;
use std::convert::Infallible;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::{Attribute, Constraint, Rule, Start, System};
use crate::kernel::codes::{Sort, Value};
use crate::kernel::graph::{Color, EdgeId, Graph, Host, Item, Kin, Label, NONE, Node};
use crate::rules::algebra::{Algebra, Op, Operator, whole, wrapped};
use crate::{Error, Place};

#[derive(Clone, Debug, Default)]
pub(crate) struct Schema {
    /// Nothing if no type has a parent. None is then taken for abstract.
    pub hierarchy: Option<Hierarchy>,
    /// Without this, any node may have any attribute, or lack it.
    pub declared: Option<Declared>,
    /// An edge with attributes has a third node, its *carrier*, which has them and no other edge. These are their types.
    pub carriers: HashMap<Label, Color>,
    pub bounds: Vec<Bound>,
    pub constraints: Vec<Constraint>,
}

#[derive(Clone, Debug)]
pub(crate) struct Hierarchy {
    /// A type matches its subtypes.
    pub kin: Arc<Kin>,
    /// Those that are not abstract, with the subtypes of a type close together.
    pub concrete: Vec<Color>,
    pub place: Place,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Declared {
    /// The sorted attributes of each type, with those that it inherits.
    pub by_type: Vec<Vec<u32>>,
    /// That of each attribute.
    pub domains: Vec<Domain>,
    /// Those that a start graph or a new node leaves without a value.
    pub may_lack: HashSet<u32>,
}

/// The values that an attribute can have. Numbers have so many bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Domain {
    Bool,
    Int(Option<u8>),
    Real(u8),
    /// A string of length one.
    Letter,
    Text,
}

impl Domain {
    pub fn sort(self) -> Sort {
        match self {
            Self::Bool => Sort::Bool,
            Self::Int(_) => Sort::Int,
            Self::Real(_) => Sort::Real,
            Self::Letter | Self::Text => Sort::Text,
        }
    }

    /// The value as such an attribute has it, if it can.
    pub fn admit(self, value: &Value) -> Option<Value> {
        let fits = match (self, value) {
            (Self::Real(bits), _) if matches!(value.sort(), Sort::Int | Sort::Real) => {
                let rounded = Algebra::Big
                    .apply(Operator { sort: Sort::Real, op: Op::Round(bits) }, &[value]);
                return rounded.ok().filter(|own| matches!(own, Value::Real(_)));
            }
            (Self::Int(Some(bits)), _) => {
                whole(value).is_some_and(|own| wrapped(&own, bits) == own)
            }
            (Self::Letter, Value::Text(text)) => text.encode_utf16().count() == 1,
            _ => value.sort() == self.sort(),
        };
        fits.then(|| value.clone())
    }
}

/// A multiplicity: how many nodes of a type there may be, or how many edges each may have.
#[derive(Clone, Debug)]
pub(crate) struct Bound {
    pub of: Color,
    pub edges: Option<Counted>,
    pub least: usize,
    pub most: Option<usize>,
    pub place: Place,
}

/// The edges with a label that have a node at one end, and one of the type `other` at the other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counted {
    pub label: Label,
    pub end: usize,
    pub other: Color,
}

impl Bound {
    /// The nodes at which it may count edges, or just [`NONE`] if it counts nodes.
    pub fn subjects(&self, host: &Host) -> Vec<Node> {
        if self.edges.is_some() { host.nodes().collect() } else { vec![NONE] }
    }

    /// Nothing if the subject is not of its type. `is_a` tells whether a node is of a type.
    pub fn count<E>(
        &self,
        host: &Host,
        subject: Node,
        mut is_a: impl FnMut(Node, Color) -> Result<bool, E>,
    ) -> Result<Option<usize>, E> {
        let Some(Counted { label, end, other }) = self.edges else {
            return host
                .nodes()
                .map(|node| is_a(node, self.of).map(usize::from))
                .sum::<Result<_, E>>()
                .map(Some);
        };
        if !is_a(subject, self.of)? {
            return Ok(None);
        }
        let at = |edge, end| host.nodes_of(edge).nth(end).expect("it has two ends");
        let edges = host
            .edges_at(subject)
            .dedup()
            .filter(|&own| host.label(own) == label && at(own, end) == subject);
        edges
            .map(|own| is_a(at(own, 1 - end), other).map(usize::from))
            .sum::<Result<_, E>>()
            .map(Some)
    }

    /// Where it counts this item of a rule, with types matched by `kin`.
    pub fn subject_of(&self, graph: &Graph, item: Item, kin: Option<&Kin>) -> Option<Node> {
        let is_a = |node: Node, color| Kin::fits(kin, color, graph.colors()[node as usize]);
        match (self.edges, item) {
            (None, Item::Node(node)) => is_a(node, self.of).then_some(NONE),
            (Some(Counted { label, end, other }), Item::Edge(edge))
                if graph.label(edge) == label =>
            {
                let ends = graph.nodes_of(edge);
                (is_a(ends[end], self.of) && is_a(ends[1 - end], other)).then_some(ends[end])
            }
            _ => None,
        }
    }

    /// Where a rule may lower the count, and where it may raise it, as far as there is a bound that way.
    pub fn pushed_by(&self, rule: &Rule) -> [Vec<Node>; 2] {
        let subject = |item| self.subject_of(&rule.whole.graph, item, rule.kin.as_deref());
        let lowered = rule.deleted.iter().copied().filter(|_| self.least > 0).filter_map(subject);
        [
            lowered.collect(),
            rule.created().filter(|_| self.most.is_some()).filter_map(subject).collect(),
        ]
    }

    pub fn is_exceeded_by(&self, count: usize) -> bool {
        self.most.is_some_and(|most| count > most)
    }
}

impl Schema {
    pub fn kin(&self) -> Option<&Kin> {
        self.hierarchy.as_ref().map(|own| &*own.kin)
    }

    pub fn is_concrete(&self, color: Color) -> bool {
        self.hierarchy
            .as_ref()
            .is_none_or(|own| own.concrete.contains(&color) || color as usize >= own.kin.0.len())
    }

    pub fn is_carrier(&self, color: Color) -> bool {
        self.carriers.values().contains(&color)
    }

    /// Whether this edge shares its carrier with another, as none may.
    pub fn shares_carrier(&self, host: &Host, edge: EdgeId) -> bool {
        !self.carriers.is_empty()
            && self.carriers.contains_key(&host.label(edge))
            && host.nodes_of(edge).last().is_some_and(|own| host.degree(own) > 1)
    }

    /// The attributes that nodes of this type have, where they are declared.
    pub fn attributes_of(&self, color: Color) -> &[u32] {
        self.declared
            .as_ref()
            .and_then(|own| own.by_type.get(color as usize))
            .map_or(&[], Vec::as_slice)
    }

    /// What each multiplicity counts at each subject, of the nodes that are certain to be of its types.
    fn counts<'s>(&'s self, host: &Host) -> impl Iterator<Item = (&'s Bound, Node, usize)> {
        let all = self
            .bounds
            .iter()
            .flat_map(|bound| bound.subjects(host).into_iter().map(move |own| (bound, own)));
        all.filter_map(|(bound, own)| Some((bound, own, self.count(bound, host, own)?)))
    }

    pub fn count(&self, bound: &Bound, host: &Host, subject: Node) -> Option<usize> {
        let Ok(count) = bound.count(host, subject, |node, color| {
            Ok::<_, Infallible>(Kin::fits(self.kin(), color, host.color(node)))
        });
        count
    }

    /// A multiplicity that a graph breaks, the subject, and the count there.
    pub fn breach(&self, host: &Host) -> Option<(&Bound, Node, usize)> {
        self.counts(host)
            .find(|&(bound, _, count)| count < bound.least || bound.is_exceeded_by(count))
    }

    /// One that it breaks in any larger graph too.
    pub fn exceeded(&self, host: &Host) -> Option<&Bound> {
        self.counts(host).find(|own| own.0.is_exceeded_by(own.2)).map(|own| own.0)
    }
}

impl System {
    /// The same rules for graphs in which a type stands for any of its subtypes. Two types match if they share one.
    pub(super) fn loosened(&self) -> Cow<'_, Self> {
        let Some(Hierarchy { kin, concrete, .. }) = &self.schema.hierarchy else {
            return Cow::Borrowed(self);
        };
        let mut loose = vec![vec![false; kin.0.len()]; kin.0.len()];
        for &color in concrete {
            let above = kin.0.iter().positions(|row| row[color as usize]).collect_vec();
            above.iter().cartesian_product(&above).for_each(|(&a, &b)| loose[a][b] = true);
        }
        let (mut system, loose) = (self.clone(), Arc::new(Kin(loose)));
        system.rules.iter_mut().for_each(|rule| rule.kin = Some(loose.clone()));
        Cow::Owned(system)
    }

    /// Holds a graph that the user wrote to the type graph, and gives its attributes the values that their declarations ask for.
    pub(crate) fn admit(&self, start: &mut Start) -> Result<(), Error> {
        let graph = &start.graph.graph;
        for (label, ends) in graph.edges() {
            if !self.may_have(label, ends.iter().map(|&end| graph.colors()[end as usize])) {
                let label = &self.alphabet.labels[label as usize].0;
                let message = format!("this has an edge `{label}` where the type graph has none");
                return Err(Error::invalid(message).at(start.place.clone()));
            }
        }
        let Some(declared) = &self.schema.declared else { return Ok(()) };
        for (Attribute { node, name }, value) in &mut start.attributes {
            let color = start.graph.graph.colors()[*node as usize];
            let (ty, own) =
                (&self.alphabet.types[color as usize], &self.alphabet.attributes[*name as usize]);
            let flaw = |text| Error::invalid(text).at(start.place.clone());
            if !self.schema.attributes_of(color).contains(name) {
                return Err(flaw(format!("the type `{ty}` has no attribute `{own}`")));
            }
            let admitted = declared.domains[*name as usize].admit(value);
            *value = admitted.ok_or_else(|| {
                flaw(format!("the attribute `{own}` cannot have the value {value}"))
            })?;
        }
        Ok(())
    }

    /// Why the types do not allow this graph.
    pub(super) fn flaw(&self, host: &Host) -> Option<String> {
        let (schema, name) = (&self.schema, |node| &self.alphabet.types[host.color(node) as usize]);
        if let Some(node) = host.nodes().find(|&node| !schema.is_concrete(host.color(node))) {
            return Some(format!("has a node of the abstract type `{}`", name(node)));
        }
        let is_carried = |(edge, label)| {
            let ends = host.nodes_of(edge).map(|end| host.color(end)).collect_vec();
            let own = schema.carriers.get(&label);
            ends.iter().filter(|&&end| schema.is_carrier(end)).eq(own)
                && own.is_none_or(|own| ends[2] == *own)
        };
        let is_astray = |node| schema.is_carrier(host.color(node)) && host.degree(node) != 1;
        if !schema.carriers.is_empty()
            && (!host.edges().all(is_carried) || host.nodes().any(is_astray))
        {
            return Some("must give each edge with attributes a third node of its own, whose type is called like the edge".into());
        }
        schema.breach(host).map(|(bound, ..)| format!("breaks the multiplicity at {}", bound.place))
    }

    /// Refuses what cannot be run: a rule that needs an input, and a start graph that the types or the constraints rule out.
    pub(crate) fn require_runnable(&self) -> Result<(), Error> {
        self.require_no_input(0..self.rules.len())?;
        self.starts.iter().try_for_each(|start| {
            let mut host = start.graph.host();
            let flaw =
                self.flaw(&host).or_else(|| self.broken_constraint(&mut host, &start.attributes));
            flaw.map_or(Ok(()), |flaw| {
                Err(Error::invalid(format!("this graph {flaw}")).at(start.place.clone()))
            })
        })
    }
}
