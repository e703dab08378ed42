//! What no run can have, by a look at the labels and types alone. A proof that rests on that has
//! most likely found a misspelt name, and not a property of the system.
//!
//! In `rule bad: Crit(p) crit(q) => Error()`, no start graph has a `crit` and no rule makes one. So
//! `bad` never applies, and if no other rule makes an `Error`, that is lacking too.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::{Alphabet, Rule, System};
use crate::base::resemble;
use crate::kernel::graph::{Bounds, Color, Graph, Item, Label};
use crate::{Error, Place};

/// So many names that are lacking are compared with all others.
const MOST_SUSPECTS: usize = 100;

/// Something that a graph has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
    Edge(Label),
    Node(Color),
    /// An edge whose node at this position has this type.
    End(Label, usize, Color),
}

impl Fact {
    /// Those of the items that are not in `known`, the plainest first.
    pub fn all(graph: &Graph, known: Bounds) -> impl Iterator<Item = Self> + Clone {
        let edges = move || graph.edges().skip(known.edges as usize);
        let ends = edges().flat_map(move |(label, ends)| {
            (0..)
                .zip(ends)
                .map(move |(at, &end)| Self::End(label, at, graph.colors()[end as usize]))
        });
        let nodes = graph.colors()[known.nodes as usize..].iter().copied().map(Self::Node);
        edges().map(|(label, _)| Self::Edge(label)).chain(nodes).chain(ends)
    }

    pub fn of(graph: &Graph) -> impl Iterator<Item = Self> + Clone {
        Self::all(graph, Bounds { nodes: 0, edges: 0 })
    }
}

pub(crate) struct Supply<'a> {
    system: &'a System,
    /// What a start graph has or any rule makes.
    present: HashSet<Fact>,
    /// What only rules make that never apply: for each, the rule and the fact at the root of that.
    lost: HashMap<Fact, (usize, Fact)>,
}

fn made(rule: &Rule) -> impl Iterator<Item = Fact> {
    Fact::all(&rule.whole.graph, rule.bounds()).unique()
}

/// Whether the names [`resemble`] each other, or one is short for the other, as `Crit` for `Critical`.
fn is_akin(a: &str, b: &str) -> bool {
    const SHORTEST_STEM: usize = 4;
    let extends = |long: &str, stem: &str| {
        let ending = long.strip_prefix(stem).filter(|_| stem.len() >= SHORTEST_STEM);
        ending.is_some_and(|ending| ending.chars().all(char::is_lowercase))
    };
    resemble(a, b) || extends(a, b) || extends(b, a)
}

impl<'a> Supply<'a> {
    pub fn new(system: &'a System) -> Self {
        let starts = system.starts.iter().chain(&system.other_starts);
        let started = HashSet::<_>::from_iter(starts.flat_map(|own| Fact::of(&own.graph.graph)));
        let mut makers = system.rules.iter().flat_map(made).counts();
        let present = HashSet::from_iter(started.iter().chain(makers.keys()).copied());
        let read =
            (0..).zip(&system.rules).flat_map(|(at, r)| Fact::of(&r.left).map(move |f| (f, at)));
        let roots = read.clone().filter(|(fact, _)| !present.contains(fact));
        let mut dying = Vec::from_iter(roots.map(|(fact, rule)| (rule, (rule, fact))));
        dying.reverse();
        let (readers, mut lost) = (read.into_group_map(), HashMap::new());
        let mut is_dead = vec![false; system.rules.len()];
        while let Some((rule, root)) = dying.pop() {
            if std::mem::replace(&mut is_dead[rule], true) {
                continue;
            }
            for fact in made(&system.rules[rule]).filter(|fact| !started.contains(fact)) {
                if *makers.entry(fact).and_modify(|count| *count -= 1).or_default() == 0 {
                    lost.insert(fact, root);
                    dying.extend(readers.get(&fact).into_iter().flatten().map(|&r| (r, root)));
                }
            }
        }
        Self { system, present, lost }
    }

    /// Why no run has `fact`, if the labels and types show that. `what` names it, or what needs it.
    pub fn lack(&self, fact: Fact, what: &str) -> Option<Error> {
        if let Some(&(rule, root)) = self.lost.get(&fact) {
            let Rule { name, place, .. } = &self.system.rules[rule];
            let message = format!("{what} depends on `{name}`, which reads {}", self.absent(root));
            return Some(Error::invalid(message).at(place.clone()));
        }
        let file = &self.system.name;
        (!self.present.contains(&fact))
            .then(|| Error::invalid(format!("{file}: {what} needs {}", self.absent(fact))))
    }

    /// A name that a rule or its condition reads and nothing has or makes, and that is much like
    /// one that something does.
    pub fn typo(&self) -> Option<Error> {
        let read = self.system.rules.iter().flat_map(|rule| {
            let graphs =
                [&rule.left].into_iter().chain(rule.forbidden.iter().map(|f| &f.whole.graph));
            graphs.flat_map(Fact::of).map(move |fact| (fact, rule))
        });
        let lacking = read.filter(|(fact, _)| !self.present.contains(fact));
        let mut suspects = lacking.unique_by(|(fact, _)| *fact).take(MOST_SUSPECTS);
        let (fact, rule) = suspects.find(|&(fact, _)| self.meant(fact).is_some())?;
        let message = format!("`{}` reads {}", rule.name, self.absent(fact));
        Some(Error::invalid(message).at(rule.place.clone()))
    }

    /// Something present that `fact` may be a slip for.
    fn meant(&self, fact: Fact) -> Option<Fact> {
        let (types, labels) = (&self.system.alphabet.types, &self.system.alphabet.labels);
        // GROOVE's labels start with their kind, as in `flag:`, which is easily left out.
        let alike = |a: &str, b: &str| match (a.split_once(':'), b.split_once(':')) {
            (Some((kind, a)), Some((other, b))) => kind == other && is_akin(a, b),
            (Some((_, bare)), None) => bare == b,
            (None, Some((_, bare))) => bare == a,
            (None, None) => is_akin(a, b),
        };
        let others = match fact {
            Fact::Edge(label) => {
                let name = &labels[label as usize].0;
                let others = (0..).zip(labels).filter(|(_, (other, _))| alike(name, other));
                others.map(|(other, _)| Fact::Edge(other)).collect()
            }
            Fact::Node(color) => {
                let others = (0..).zip(types).filter(|(_, ty)| alike(&types[color as usize], ty));
                others.map(|(other, _)| Fact::Node(other)).collect()
            }
            Fact::End(label, _, color) => {
                (0..labels[label as usize].1).map(|at| Fact::End(label, at, color)).collect_vec()
            }
        };
        others.into_iter().find(|other| self.present.contains(other))
    }

    fn absent(&self, fact: Fact) -> String {
        let hint = self.meant(fact).map(|meant| format!("; is {} meant?", self.text(meant)));
        let way_out =
            "; if that is meant, add a start graph that has it and choose yours with --start";
        let (what, hint) = (self.text(fact), hint.unwrap_or_else(|| way_out.into()));
        format!("{what}, but no start graph has that and no rule makes it{hint}")
    }

    fn text(&self, fact: Fact) -> String {
        let (types, labels) = (&self.system.alphabet.types, &self.system.alphabet.labels);
        match fact {
            Fact::Edge(label) => {
                let (name, rank) = &labels[label as usize];
                format!("the label `{name}` with rank {rank}")
            }
            Fact::Node(color) => format!("a node of the type `{}`", types[color as usize]),
            Fact::End(label, at, color) => {
                let (name, ty) = (&labels[label as usize].0, &types[color as usize]);
                format!("a `{name}` whose node {} has the type `{ty}`", at + 1)
            }
        }
    }
}

impl System {
    /// Notes a label or a type that is not `known`, but much like one that is.
    pub(crate) fn note_strangers(&mut self, known: &Alphabet, place: &Place) {
        let labels = self.alphabet.labels.iter().skip(known.labels.len()).map(|own| &own.0);
        let labels =
            labels.take(MOST_SUSPECTS).cartesian_product(known.labels.iter().map(|own| &own.0));
        let types = self.alphabet.types.iter().skip(known.types.len());
        let mut pairs = labels.chain(types.take(MOST_SUSPECTS).cartesian_product(&known.types));
        let slip = pairs.find(|(new, old)| is_akin(new, old)).map(|(new, old)| {
            Error::invalid(format!("`{new}` occurs nowhere in {}; is `{old}` meant?", self.name))
        });
        self.note(slip, place);
    }

    /// A rule that deletes an edge and makes one on the same nodes, whose label lacks an inner letter and occurs nowhere else.
    fn stray_label(&self) -> Option<Error> {
        let graphs = self.rules.iter().flat_map(|rule| {
            let conditions =
                rule.forbidden.iter().map(|own| (&own.whole.graph, rule.left.edge_count()));
            conditions.chain([(&rule.whole.graph, 0)])
        });
        let starts = self.starts.iter().chain(&self.other_starts).map(|own| (&own.graph.graph, 0));
        let uses = graphs
            .chain(starts)
            .flat_map(|(graph, known)| graph.edges().skip(known))
            .counts_by(|own| own.0);
        let name = |label: Label| &self.alphabet.labels[label as usize].0;
        self.rules.iter().find_map(|rule| {
            let made = rule
                .whole
                .graph
                .edges()
                .skip(rule.left.edge_count())
                .filter(|own| uses[&own.0] == 1);
            let deleted =
                (0..).zip(rule.left.edges()).filter(|own| rule.deletes(Item::Edge(own.0)));
            let pairs = deleted.flat_map(|(_, old)| {
                made.clone()
                    .filter(move |new| new.1 == old.1)
                    .map(move |new| [new.0, old.0].map(name))
            });
            let mut pairs = pairs.filter(|[new, old]| new.len() < old.len() && resemble(new, old));
            let [new, old] =
                pairs.find(|[new, old]| !old.starts_with(&***new) && !old.ends_with(&***new))?;
            let message = format!(
                "`{}` makes `{new}`, which occurs nowhere else; is `{old}` meant?",
                rule.name
            );
            Some(Error::invalid(message).at(rule.place.clone()))
        })
    }

    /// An attribute of a start graph that no rule has, and that is much like one that a rule reads.
    fn stray_attribute(&self) -> Option<Error> {
        let read = HashSet::<_>::from_iter(
            self.rules.iter().flat_map(Rule::clauses).flat_map(|own| own.names()),
        );
        let set = self.rules.iter().flat_map(|rule| &rule.data.updates).map(|own| own.0.name);
        let (set, names) = (HashSet::<_>::from_iter(set), &self.alphabet.attributes);
        self.starts.iter().find_map(|start| {
            let given = HashSet::<_>::from_iter(start.attributes.iter().map(|own| own.0.name));
            let strays = given.iter().filter(|own| !read.contains(*own) && !set.contains(*own));
            let pairs = strays
                .sorted()
                .take(MOST_SUSPECTS)
                .cartesian_product(read.difference(&given).sorted());
            let mut pairs =
                pairs.map(|(&stray, &meant)| (&names[stray as usize], &names[meant as usize]));
            let (stray, meant) = pairs.find(|(stray, meant)| is_akin(stray, meant))?;
            let message = format!("no rule has the attribute `{stray}`; is `{meant}` meant?");
            Some(Error::invalid(message).at(start.place.clone()))
        })
    }

    /// Before it is said that no run has something: that must not rest on a mistake in the file.
    pub(crate) fn require_no_slip(&self) -> Result<(), Error> {
        // Where types and attributes are declared, none can be misspelt.
        if self.schema.declared.is_some() || self.schema.hierarchy.is_some() {
            return self.slip.clone().map_or(Ok(()), Err);
        }
        let typo = || Supply::new(self).typo().or_else(|| self.unset_attribute());
        self.slip
            .clone()
            .or_else(typo)
            .or_else(|| self.stray_label())
            .or_else(|| self.stray_attribute())
            .map_or(Ok(()), Err)
    }
}
