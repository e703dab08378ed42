//! Learns a grammar from the heaps that an analysis meets. Any grammar gives a sound analysis, so nothing here is trusted.
//!
//! Each rule folds one object away, with all fields and edges that touch it. The new edge joins its neighbours. Its
//! nonterminal is told by a [`Signature`]: mainly, which fields the edge holds of each neighbour. In `a.next=x x.next=b`, the
//! object `x` goes, and the edge on `a` and `b` holds `a.next`. The same is true when `x` goes from `a.next=x N(x,b)`. So
//! both rules get one nonterminal, and that is how repetition turns into recursion.
//!
//! The analysis stops at each heap in which an object should fold away but no rule fits. Those heaps give the rules for
//! the next round, until there are none.

mod census;
mod elimination;
mod signature;
mod write;

use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;

pub(super) use self::census::Census;
use self::census::{Pattern, RANKS, kind};
pub(super) use self::elimination::Elimination;
use self::elimination::Link;
use self::signature::Signature;
use super::code::{Class, Kind, Type, Value, known};
use super::machine::{Edge, End, Memory};
use super::shapes::Template;
use super::task::Task;
use crate::base::Name;
use crate::heaps::normal_forms::Piece;

/// What nonterminals tell apart. Each level has all of those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Detail {
    /// Which fields an edge holds of the objects that it joins.
    #[default]
    Boundary,
    /// Which classes and flags occur within it.
    Contents,
    /// What the objects at its ends are like, and which fields within it are `null`.
    Ends,
    /// Whether it has one object, two or more, and whether their number is even.
    Length,
}

/// How to learn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Style {
    pub detail: Detail,
    /// By how much to go beyond the samples: 1 folds joins and objects of every class, and 2 allows another neighbour.
    pub boldness: usize,
    /// Whether the rules of the given grammar only unfold.
    pub replaces_given: bool,
}

impl Style {
    pub fn finer(self) -> Option<Self> {
        let detail = [Detail::Contents, Detail::Ends, Detail::Length]
            .into_iter()
            .find(|&own| own > self.detail)?;
        Some(Self { detail, ..self })
    }

    pub fn bolder(self) -> Option<Self> {
        (self.boldness < 2).then_some(Self { boldness: self.boldness + 1, ..self })
    }
}

/// A right-hand side. Its objects are the tentacles, and then the one that folds away.
#[derive(PartialEq, Eq, Hash)]
struct Rule {
    head: u32,
    classes: Vec<u32>,
    selectors: Vec<(u32, u32, Value)>,
    edges: Vec<(u32, Vec<Value>)>,
}

pub(super) struct Learner<'a> {
    task: &'a Task<'a>,
    style: Style,
    elimination: Elimination,
    features: BTreeMap<Pattern, u64>,
    /// The nonterminals after the `given` ones, and their names.
    given: u32,
    signatures: IndexSet<Signature>,
    names: Vec<Name>,
    rules: IndexSet<Rule>,
    /// The rules that were written so far, with the given ones.
    pieces: Vec<(Name, Piece)>,
}

impl<'a> Learner<'a> {
    pub fn new(task: &'a Task<'a>, census: &Census, style: Style) -> Self {
        let (code, mut crowds) = (task.code, census.crowds());
        let links_itself = |&(class, own): &(u32, &Class)| {
            let mut fields = own.layout.iter().filter(|&&field| census.precision.tracks(field));
            fields.any(|&field| code.field(field).ty == Type::Class(class))
        };
        crowds[0].extend(
            code.given().filter(links_itself).map(|own| own.0).chain(task.classes.iter().copied()),
        );
        let rank = (census.rank(&crowds) + style.boldness.saturating_sub(1)).min(*RANKS.end());
        let [plentiful, shared] = &crowds;
        let describe = |class: u32| {
            let own = code.class(class);
            let folds = style.boldness > 0 || plentiful.contains(&class);
            let link = |&field: &u32| match code.field(field) {
                own if !folds
                    || own.is_internal
                    || matches!(own.ty, Type::Primitive(b'F' | b'D')) =>
                {
                    Link::Fixed
                }
                own if code.field_called(class, &own.name) != Some(field) => Link::Fixed,
                _ if shared.contains(&field) => Link::Shared,
                _ => Link::Plain,
            };
            (matches!(own.kind, Kind::Given | Kind::Lambda) || class == known::OBJECT)
                .then(|| (own.layout.iter().map(link).collect(), folds))
        };
        let given = task.shapes.grammar.as_ref().map_or(0, |grammar| grammar.nonterminals().len());
        let classes = (0..code.classes.len() as u32).map(describe).collect();
        let features = (style.detail >= Detail::Contents)
            .then(|| census.features(plentiful, style.detail >= Detail::Ends));
        let (signatures, names, rules, pieces) = Default::default();
        Self {
            task,
            style,
            elimination: Elimination {
                classes,
                tentacles: vec![Vec::new(); given],
                keeps_joins: style.boldness == 0 && !census.has_many_joins(shared),
                rank,
            },
            features: features.unwrap_or_default(),
            given: given as u32,
            signatures,
            names,
            rules,
            pieces,
        }
    }

    pub fn rule_count(&self) -> usize {
        self.rules.len()
    }

    /// Adds the rules that fold these heaps. Says whether any is new.
    pub fn learn(&mut self, heaps: Vec<Template>) -> bool {
        let before = self.rules.len();
        for Template { mut memory, pins } in heaps {
            loop {
                let ways = self.elimination.candidates(&memory, &pins).min_set_by_key(|own| own.1);
                let ways = ways.into_iter().map(|(object, _)| self.rule_for(&memory, object));
                let Some((signature, objects, rule)) =
                    ways.min_by_key(|own| !self.rules.contains(&own.2))
                else {
                    break;
                };
                if rule.head as usize == self.elimination.tentacles.len() {
                    self.elimination.tentacles.push(signature.sides());
                    self.signatures.insert(signature);
                }
                apply(&mut memory, rule.head, &objects);
                self.rules.insert(rule);
            }
        }
        self.rules.len() > before
    }

    /// The rule that folds an object away, with its signature and the objects that it matches.
    fn rule_for(&self, memory: &Memory, object: u32) -> (Signature, Vec<u32>, Rule) {
        let (code, own) = (self.task.code, Value::Object(object));
        let mut selectors = Vec::new();
        for (source, class) in memory.present() {
            let slots = memory.slots(source).iter().zip(&code.class(class).layout);
            let near = slots.filter(|(value, _)| {
                (source == object || **value == own)
                    && **value != Value::Absent
                    && !value.is_vague()
            });
            selectors.extend(
                near.map(|(&value, &field)| (source, field, kind(code, value, |same| same))),
            );
        }
        let edges = Vec::from_iter(
            memory.edges.iter().filter(|edge| edge.ends.contains(&End::of_object(object))),
        );
        let (signature, mut objects) = self.signature(memory, object, &selectors, &edges);
        objects.push(object);
        let place =
            |own: u32| objects.iter().position(|&known| known == own).unwrap_or_default() as u32;
        let placed = |value: Value| value.object().map_or(value, |own| Value::Object(place(own)));
        let rule = Rule {
            head: self.given
                + self.signatures.get_index_of(&signature).unwrap_or(self.signatures.len()) as u32,
            classes: objects.iter().map(|&own| memory.class(own)).collect(),
            selectors: selectors
                .iter()
                .map(|own| (place(own.0), own.1, placed(own.2)))
                .sorted()
                .collect(),
            edges: edges
                .iter()
                .map(|edge| {
                    (edge.nonterminal, edge.ends.iter().map(|end| placed(end.value())).collect())
                })
                .sorted()
                .collect(),
        };
        (signature, objects, rule)
    }
}

/// Folds the last of the objects away.
fn apply(memory: &mut Memory, nonterminal: u32, objects: &[u32]) {
    let Some((&object, others)) = objects.split_last() else { return };
    memory
        .slots
        .iter_mut()
        .filter(|value| **value == Value::Object(object))
        .for_each(|value| *value = Value::Absent);
    memory.edges.retain(|edge| !edge.ends.contains(&End::of_object(object)));
    memory.remove(object);
    memory.edges.push(Edge::new(nonterminal, others.iter().copied().map(End::of_object).collect()));
}
