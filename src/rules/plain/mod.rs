//! Plain rewriting systems: rules on typed hypergraphs, with negative conditions.

mod attributes;
mod cases;
mod check;
mod closed;
mod conflicts;
mod constraints;
mod controlled;
mod engine;
mod exact;
mod filling;
mod kinds;
mod matching;
mod open;
mod overlap;
mod pairs;
mod patterns;
mod rewriter;
mod rule;
mod run;
mod schema;
mod setting;
mod space;
mod strata;
mod supply;
mod surround;
mod symbolic;
mod termination;
mod twins;

use std::sync::Arc;

use hashbrown::HashSet;
use indexmap::IndexSet;

pub(crate) use self::attributes::{Attribute, Clause, Data};
use self::closed::Closed;
pub(crate) use self::conflicts::ShownOverlap;
pub use self::conflicts::{ConflictCell, ConflictOptions, Conflicts};
pub(crate) use self::constraints::Constraint;
pub use self::kinds::ConflictKind;
pub(crate) use self::matching::{Identify, Semantics};
pub use self::patterns::Pattern;
pub(crate) use self::patterns::{Watch, Watcher, look_up};
pub(crate) use self::rule::{Condition, Named, Rule};
pub(crate) use self::schema::{Bound, Counted, Domain, Hierarchy, Schema};
pub(crate) use self::space::Steps;
pub(crate) use self::supply::{Fact, Supply};
use crate::base::{Name, letter_names, limits};
use crate::kernel::codes::Value;
use crate::kernel::graph::{Color, Host, Label};
use crate::rules::confluence::positions;
use crate::rules::control::Control;
use crate::rules::derivation::{Marked, ShownRule};
use crate::rules::host_graph::{Notation, ShownNode};
use crate::{Error, HostGraph, Place};

const ONLY_RUNS: &str = "only `explore`, `run`, `draw` and `serve` support";

/// Rules that rewrite hypergraphs, and the graphs to start from: a `.gts` file or an AGG grammar.
#[derive(Clone, Debug, Default)]
pub struct System {
    /// The file, as messages call it.
    pub(crate) name: String,
    pub(crate) alphabet: Alphabet,
    pub(crate) semantics: Semantics,
    pub(crate) rules: Vec<Rule>,
    pub(crate) starts: Vec<Start>,
    /// The start graphs of the file that the user did not choose.
    pub(crate) other_starts: Vec<Start>,
    /// If there is a type graph: the types of the first two ends that each label may have.
    pub(crate) type_graph: Option<HashSet<(Label, [Color; 2])>>,
    pub(crate) schema: Schema,
    pub(crate) layers: Option<Layers>,
    pub(crate) control: Option<Arc<Control>>,
    /// Whether it is AGG's, which counts only the conflicts of injective matches.
    pub(crate) is_from_agg: bool,
    pub(crate) warnings: Vec<String>,
    /// The first of the warnings that is most likely a mistake, and so stands in the way of a yes.
    pub(crate) slip: Option<Error>,
}

/// The rules of each layer apply for as long as they can, and then those of the next.
#[derive(Clone, Debug)]
pub(crate) struct Layers {
    /// What the file calls them, in order.
    pub numbers: Vec<u32>,
    /// Whether the first follows the last, until no rule applies.
    pub repeat: bool,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub(crate) struct Start {
    pub name: Name,
    pub place: Place,
    pub graph: Named,
    /// In `.gts`, for each node: whether the file gives it the type `Node` in so many words.
    pub says_default: Vec<bool>,
    pub attributes: Vec<(Attribute, Value)>,
}

impl Start {
    pub fn new(name: Name, place: Place, graph: Named) -> Self {
        Self { name, place, graph, says_default: Vec::new(), attributes: Vec::new() }
    }
}

/// The names of the colours and the labels. A label is a name together with a rank.
#[derive(Clone, Debug, Default)]
pub(crate) struct Alphabet {
    pub types: IndexSet<Name>,
    pub labels: IndexSet<(Name, usize)>,
    pub attributes: IndexSet<Name>,
}

impl Alphabet {
    pub fn color(&mut self, name: Name) -> Result<Color, Error> {
        let color = self.types.insert_full(name).0;
        limits::TYPES.check(self.types.len()).map(|()| color as Color)
    }

    pub fn label(&mut self, name: Name, rank: usize) -> Result<Label, Error> {
        let label = self.labels.insert_full((name, rank)).0;
        limits::LABELS.check(self.labels.len()).map(|()| label as Label)
    }

    /// That of each label.
    pub fn ranks(&self) -> impl Iterator<Item = usize> {
        self.labels.iter().map(|&(_, rank)| rank)
    }

    /// The first nodes of `host` get `names`, and the others names that differ from those.
    pub fn show(&self, host: &Host, names: &[Name]) -> HostGraph {
        let taken: HashSet<_> = names.iter().collect();
        let fresh = letter_names().filter(|name| !taken.contains(name));
        let count = host.bounds().nodes as usize;
        let names = Vec::from_iter(names.iter().cloned().chain(fresh).take(count));
        let node = |node| ShownNode {
            name: names[node as usize].clone(),
            label: self.types[host.color(node) as usize].clone(),
            ..ShownNode::default()
        };
        let label = |edge| self.labels[host.label(edge) as usize].0.clone();
        HostGraph::new(Notation::Gts, host, node, label)
    }
}

impl System {
    /// The names of the rules, in the order of the file.
    pub fn rule_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.rules.iter().map(|rule| &*rule.name)
    }

    /// What the reader noticed, each with its place.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub(crate) fn note_slip(&mut self, message: String, place: Place) {
        self.note(Some(Error::invalid(message)), &place);
    }

    pub(crate) fn note(&mut self, slip: Option<Error>, place: &Place) {
        let Some(slip) = slip.map(|slip| slip.at(place.clone())) else { return };
        self.warnings.push(slip.to_string());
        self.slip.get_or_insert(slip);
    }

    /// Refuses a rule that merges nodes, as GTXL may have. Such a system can be run, explored and
    /// verified, but has no critical pairs and cannot be written.
    ///
    /// # Errors
    ///
    /// With the place of the first such rule.
    pub fn require_no_merger(&self) -> Result<(), Error> {
        let Some(rule) = self.rules.iter().find(|rule| !rule.merges.is_empty()) else {
            return Ok(());
        };
        let message = format!(
            "only `run`, `explore` and `verify` support rules that merge nodes, as `{}` does",
            rule.name
        );
        Err(Error::unsupported(message).at(rule.place.clone()))
    }

    /// Refuses what has no critical pairs here: a rule that merges nodes, a control program, and attributes under `edges simple`.
    ///
    /// # Errors
    ///
    /// With the place of the first rule that has one.
    pub fn require_pairs(&self) -> Result<(), Error> {
        self.require_no_merger().and(self.require_no_control())?;
        let count = limits::CHECKED_ATTRIBUTES.check(self.alphabet.attributes.len());
        count.map_err(|error| {
            Error::new(error.kind(), format!("{}: {}", self.name, error.message()))
        })?;
        self.domains()?;
        match self.attributed().filter(|_| self.semantics.is_simple) {
            Some(place) => {
                Err(Error::unsupported(format!("{ONLY_RUNS} attributes under `edges simple`"))
                    .at(place.clone()))
            }
            None => Ok(()),
        }
    }

    fn require_no_control(&self) -> Result<(), Error> {
        let refusal =
            || Error::unsupported(format!("{}: {ONLY_RUNS} a control program", self.name));
        self.control.as_ref().map_or(Ok(()), |_| Err(refusal()))
    }

    /// Refuses all that a proof of safety does not take into account: priorities, attributes, a control program, and what
    /// else AGG adds to plain rules.
    ///
    /// # Errors
    ///
    /// With the place of the first that it has.
    pub fn require_plain_rules(&self) -> Result<(), Error> {
        self.require_no_control()?;
        let Some((feature, place)) = self.extension() else { return Ok(()) };
        Err(Error::unsupported(format!("`verify` and `prefix` do not support {feature}"))
            .at(place.clone()))
    }

    /// Refuses a rule among these that takes a value from the user.
    pub(crate) fn require_no_input(&self, rules: impl Iterator<Item = usize>) -> Result<(), Error> {
        let mut inputs = rules
            .map(|own| &self.rules[own])
            .filter_map(|own| Some((own, *own.data.inputs.first()?)));
        let Some((rule, input)) = inputs.next() else { return Ok(()) };
        let message = format!(
            "only `conflicts` and `draw` support an input parameter with no value, as `{}` of `{}` is; give it one, or disable the rule",
            self.alphabet.attributes[input as usize], rule.name
        );
        Err(Error::unsupported(message).at(rule.place.clone()))
    }

    /// What it has beyond plain rules, and where.
    pub(crate) fn extension(&self) -> Option<(&str, &Place)> {
        let ranked = self
            .rules
            .iter()
            .find(|rule| rule.priority > 0)
            .map(|rule| ("priorities", &rule.place));
        ranked.or(self.attributed().map(|place| ("attributes", place))).or(self.agg_extension())
    }

    /// The same for what only an AGG grammar can have.
    pub(crate) fn agg_extension(&self) -> Option<(&str, &Place)> {
        let Schema { hierarchy, carriers, bounds, constraints, .. } = &self.schema;
        let carrying = self.rules.first().filter(|_| !carriers.is_empty()).map(|own| &own.place);
        let all = [
            ("AGG's attributes", self.attributed().filter(|_| self.is_from_agg).or(carrying)),
            ("inheritance", hierarchy.as_ref().map(|own| &own.place)),
            ("multiplicities", bounds.first().map(|own| &own.place)),
            ("graph constraints", constraints.first().map(|own| &own.place)),
            ("layers", self.layers.as_ref().map(|own| &own.place)),
            (
                "positive conditions",
                self.rules.iter().find(|own| !own.required.is_empty()).map(|own| &own.place),
            ),
        ];
        all.into_iter().find_map(|(feature, place)| Some((feature, place?)))
    }

    /// With just these rules, and no start graph.
    fn with_rules(&self, chosen: &[usize]) -> Self {
        Self {
            rules: chosen.iter().map(|&rule| self.rules[rule].clone()).collect(),
            starts: Vec::new(),
            ..self.clone()
        }
    }

    /// The place of the first rule or start graph with an attribute.
    pub(crate) fn attributed(&self) -> Option<&Place> {
        let rules = self.rules.iter().filter(|rule| rule.has_attributes()).map(|rule| &rule.place);
        let starts =
            self.starts.iter().filter(|own| !own.attributes.is_empty()).map(|own| &own.place);
        rules.chain(starts).next()
    }

    /// Those of the `chosen` rules, or of all.
    pub(crate) fn positions(&self, chosen: Option<&[String]>) -> Result<Vec<usize>, Error> {
        let all = || Ok((0..self.rules.len()).collect());
        chosen.map_or_else(all, |chosen| positions(&self.name, self.rule_names(), chosen))
    }

    pub(crate) fn shown_rules(&self) -> Vec<ShownRule> {
        let graph = |whole: &Named| self.alphabet.show(&whole.host(), &whole.names);
        let show = |rule: &Rule| ShownRule {
            name: rule.name.clone(),
            place: rule.place.clone(),
            text: match (&self.layers, rule.priority) {
                (Some(all), _) => {
                    format!("layer {}: {}", all.numbers[rule.layer as usize], self.rule_text(rule))
                }
                (None, 0) => self.rule_text(rule),
                (None, priority) => format!("priority {priority}: {}", self.rule_text(rule)),
            },
            picture: Marked {
                graph: graph(&rule.whole),
                marks: [rule.created().collect(), rule.deleted.clone()],
            },
            forbidden: rule.forbidden.iter().map(|forbidden| graph(&forbidden.whole)).collect(),
        };
        self.rules.iter().map(show).collect()
    }
}
