//! Graph patterns, which are sought in the states of any kind of model.

use std::fmt;

use hashbrown::HashMap;
use itertools::Itertools;

use super::attributes::Fields;
use super::{Rule, System};
use crate::base::{Budget, Spent, listed};
use crate::kernel::codes::{Edge, Sort, Value};
use crate::kernel::graph::{Host, Label};
use crate::rules::algebra::{Algebra, Operand};
use crate::rules::engine::Engine;
use crate::rules::scene::{Scene, Speller, Usage, Word};
use crate::{Error, Place};

/// A graph to look for in states, perhaps with conditions on attributes and parts that must be absent. It is matched
/// injectively. `Display` writes it as it was given.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub(crate) text: String,
    /// It occurs where one of these rules matches. Their nodes have one colour, and a type `T` is an edge `type:T`.
    pub(crate) graphs: Box<System>,
    pub(crate) place: Place,
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Pattern {}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The words that `name` stands for. The prefix of a flag or a type may be left out where that is clear.
pub(crate) fn look_up<'a>(
    words: &'a [Word],
    name: &str,
    rank: usize,
) -> Result<Vec<&'a Word>, Error> {
    let names = ["", "flag:", "type:"].map(|prefix| format!("{prefix}{name}"));
    let found = words
        .iter()
        .filter(|own| own.usage == Usage::Edge(rank) && names.contains(&own.name))
        .collect_vec();
    match found.iter().map(|own| &own.name).unique().collect_vec()[..] {
        [a, b, ..] => Err(Error::invalid(format!(
            "`{name}` may mean \"{a}\" or \"{b}\"; write a flag or a type with its prefix in quotes, and a loop with two nodes"
        ))),
        _ => Ok(found),
    }
}

/// A pattern in the words of one model.
pub(crate) struct Watch {
    rules: Vec<Rule>,
    /// By the number of a word: the labels of the pattern that it is, with their ranks, and the attribute.
    labels: Vec<Vec<(Label, usize)>>,
    attributes: HashMap<u32, u32>,
    algebra: Algebra,
}

impl Watch {
    /// Refuses a label, a type or an attribute that the model does not know.
    pub fn new(
        Pattern { graphs, place, .. }: &Pattern,
        engine: &dyn Engine,
    ) -> Result<Self, Error> {
        let (words, algebra) = (engine.words(), engine.algebra());
        let unknown = |what: String, is_alike: &dyn Fn(Usage) -> bool| {
            let known =
                words.iter().filter(|own| is_alike(own.usage)).map(|own| format!("`{}`", own.name));
            let known =
                Some(listed(known.unique().collect_vec().iter())).filter(|own| !own.is_empty());
            Error::invalid(format!(
                "the model has no {what}; it has {}",
                known.as_deref().unwrap_or("none")
            ))
            .at(place.clone())
        };
        let mut labels =
            vec![Vec::new(); words.iter().map(|own| own.number as usize + 1).max().unwrap_or(0)];
        for (label, (name, rank)) in (0..).zip(&graphs.alphabet.labels) {
            let found = look_up(&words, name, *rank).map_err(|error| error.at(place.clone()))?;
            if found.is_empty() {
                return Err(unknown(format!("label `{name}` of rank {rank}"), &|own| {
                    own == Usage::Edge(*rank)
                }));
            }
            found.iter().for_each(|own| labels[own.number as usize].push((label, *rank)));
        }
        let (mut attributes, mut sorts) = (HashMap::new(), HashMap::new());
        for (number, name) in (0..).zip(&graphs.alphabet.attributes) {
            let mut own = words.iter().filter_map(|word| match word.usage {
                Usage::Attribute(sort) if word.name == *name => Some((word.number, sort)),
                _ => None,
            });
            let (word, sort) = own.next().ok_or_else(|| {
                unknown(format!("attribute `{name}`"), &|own| matches!(own, Usage::Attribute(_)))
            })?;
            if own.next().is_some() {
                return Err(Error::unsupported(format!("the attribute `{name}` has values of several types, so a pattern cannot test it")).at(place.clone()));
            }
            attributes.insert(word, number);
            sorts.insert(number, sort);
        }
        let mut rules = graphs.rules.clone();
        for rule in &mut rules {
            for guard in rule
                .data
                .guards
                .iter_mut()
                .chain(rule.forbidden.iter_mut().flat_map(|own| &mut own.guards))
            {
                guard.require(Sort::Bool, &sorts, "a condition")?;
                if !matches!(algebra, Algebra::Java | Algebra::Big) {
                    return Err(Error::unsupported(
                        "a pattern cannot test attributes under this `algebraFamily`",
                    )
                    .at(place.clone()));
                }
                narrow(&mut guard.term, algebra).map_err(|error| error.at(place.clone()))?;
            }
        }
        Ok(Self { rules, labels, attributes, algebra })
    }
}

fn narrow(term: &mut Operand, algebra: Algebra) -> Result<(), Error> {
    match term {
        Operand::Constant(Value::Symbol(Sort::Int, digits)) if algebra == Algebra::Java => {
            return Err(Error::invalid(format!(
                "the model's integers have 32 bits, so none is {digits:.40}"
            )));
        }
        Operand::Constant(value) => *value = algebra.constant(value.clone()),
        Operand::Variable(_) => {}
        Operand::Apply(_, parts) => parts.iter_mut().try_for_each(|part| narrow(part, algebra))?,
    }
    Ok(())
}

/// The working memory of one thread that looks at states.
pub(crate) struct Watcher<'a> {
    speller: Speller<'a>,
    pub scene: Scene,
    host: Host,
    fields: Vec<Edge>,
}

impl<'a> Watcher<'a> {
    pub fn new(engine: &'a dyn Engine) -> Self {
        let (scene, host, fields) = Default::default();
        Self { speller: engine.speller(), scene, host, fields }
    }

    pub fn look_at(&mut self, state: &[u64]) {
        (self.speller)(state, &mut self.scene);
    }

    /// Whether the state that was looked at last has the pattern.
    pub fn sees(&mut self, watch: &Watch, budget: &mut Budget) -> Result<bool, Spent> {
        let Self { scene, host, fields, .. } = self;
        budget.charge(4 * scene.size())?;
        host.clear();
        (0..scene.nodes).for_each(|_| _ = host.add_node(0, false));
        for (word, nodes) in &scene.edges {
            for &(label, rank) in watch.labels.get(*word as usize).into_iter().flatten() {
                if rank == nodes.len() || nodes[0] == nodes[1] {
                    host.add_edge(label, nodes.iter().copied().take(rank));
                }
            }
        }
        host.forget();
        fields.clear();
        fields.extend(
            scene
                .fields
                .iter()
                .filter_map(|own| Some(Edge { label: *watch.attributes.get(&own.label)?, ..*own })),
        );
        fields.sort_unstable();
        let fields = Fields { all: fields, values: &scene.values, algebra: watch.algebra };
        for rule in &watch.rules {
            if fields.has_match(rule, host, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
