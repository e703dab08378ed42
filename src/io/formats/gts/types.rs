//! Gives the untyped nodes of a system their types.
//!
//! A *tentacle* is a label and a position among the nodes of its edges. An untyped node of a rule
//! joins the tentacles that it is on into one class. The class has the type that is written for a
//! node on one of them, or else `Node`. In a start graph, an untyped node is a `Node`.

use hashbrown::HashMap;
use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use crate::base::{DEFAULT_TYPE, Name, Spellings, not_the_same};
use crate::kernel::graph::{Color, Graph, Label, Node};
use crate::rules::plain::{Alphabet, Fact, Rule};
use crate::{Error, System};

/// The type of a node for as long as it is not known. No name in a file is empty.
pub(super) const UNTYPED: &str = "";

/// A node of a rule: the rule, 0 or the number of the condition that adds the node, and the node.
type Variable = (usize, usize, Node);

/// The whole rule, and then each of its conditions. All start with the nodes of its left side.
fn graphs(rule: &Rule) -> impl Iterator<Item = &Graph> + Clone {
    [&rule.whole].into_iter().chain(rule.forbidden.iter().map(|f| &f.whole)).map(|own| &own.graph)
}

fn tentacles(graph: &Graph) -> impl Iterator<Item = ((Label, usize), Node)> {
    graph
        .edges()
        .flat_map(|(label, ends)| (0..).zip(ends).map(move |(at, &end)| ((label, at), end)))
}

fn variable(system: &System, (rule, graph, node): Variable) -> Variable {
    (rule, if (node as usize) < system.rules[rule].left.node_count() { 0 } else { graph }, node)
}

pub(super) fn infer(system: &mut System) -> Result<(), Error> {
    note_lookalikes(system);
    let Some(untyped) = system.alphabet.types.get_index_of(UNTYPED).map(|at| at as Color) else {
        return Ok(());
    };
    let found = match system.alphabet.types.len() {
        1 => HashMap::new(),
        _ => Classes::new(system, untyped)?.types(system)?,
    };
    let old = std::mem::take(&mut system.alphabet.types);
    let left = system.rules.iter().map(|rule| rule.left.node_count()).collect_vec();
    let System { alphabet, rules, starts, .. } = system;
    let mut recolor = |graph: &mut Graph, inferred: &dyn Fn(Node) -> Option<Color>| {
        (0..).zip(graph.colors_mut()).try_for_each(|(node, color)| {
            let name =
                &old[if *color == untyped { inferred(node).unwrap_or(untyped) } else { *color }
                    as usize];
            *color =
                alphabet.color(if name == UNTYPED { DEFAULT_TYPE.into() } else { name.clone() })?;
            Ok::<_, Error>(())
        })
    };
    starts.iter_mut().try_for_each(|start| recolor(&mut start.graph.graph, &|_| None))?;
    for (number, rule) in rules.iter_mut().enumerate() {
        let conditions = (1..).zip(&mut rule.forbidden).map(|(at, own)| (at, &mut own.whole.graph));
        for (at, graph) in
            [(0, &mut rule.left), (0, &mut rule.whole.graph)].into_iter().chain(conditions)
        {
            let own = |node: Node| if (node as usize) < left[number] { 0 } else { at };
            recolor(graph, &|node| found.get(&(number, own(node), node)).copied())?;
        }
    }
    Ok(())
}

fn note_lookalikes(system: &mut System) {
    let types = &system.alphabet.types;
    let Some(pair) = Spellings::find(types) else { return };
    let color = types.get_index_of(&pair[0]).expect("it is one of them") as Color;
    let has_it = |graph: &Graph| graph.colors().contains(&color);
    let in_start = system.starts.iter().find(|own| has_it(&own.graph.graph)).map(|own| &own.place);
    let in_rule =
        || system.rules.iter().find(|rule| graphs(rule).any(has_it)).map(|own| &own.place);
    let place = in_start.or_else(in_rule).expect("each type was written somewhere").clone();
    system.note(Some(not_the_same("type", &pair)), &place);
}

/// The classes of tentacles, and what is written for each.
struct Classes {
    untyped: Color,
    /// The nodes that only a condition gives a type.
    written: HashMap<Variable, Color>,
    /// The class of each other untyped node that is on an edge.
    of: HashMap<Variable, usize>,
    /// For each class, up to two of the types on it, which is enough to name a clash.
    types: HashMap<usize, Vec<Color>>,
    /// For each class, an untyped node of a start graph that is on it.
    started: HashMap<usize, (usize, Node)>,
}

impl Classes {
    fn new(system: &System, untyped: Color) -> Result<Self, Error> {
        let rules = system.rules.iter().enumerate();
        let all = rules.flat_map(|(at, rule)| graphs(rule).enumerate().map(move |own| (at, own)));
        let mut written = HashMap::new();
        for (rule, (number, graph)) in all.clone().filter(|(_, (number, _))| *number > 0) {
            let left = system.rules[rule].left.colors().iter().zip(graph.colors());
            for (node, (_, &color)) in (0..).zip(left).filter(|(_, (own, new))| own != new) {
                let other = *written.entry(variable(system, (rule, number, node))).or_insert(color);
                if other != color {
                    return Err(clash(system, (rule, 0, node), [other, color]));
                }
            }
        }

        let (mut numbers, mut classes) = (HashMap::new(), UnionFind::<usize>::new_empty());
        let mut number = |tentacle, classes: &mut UnionFind<usize>| {
            *numbers.entry(tentacle).or_insert_with(|| classes.new_set())
        };
        let (mut of, mut typed, mut started) = (HashMap::new(), Vec::new(), Vec::new());
        for (rule, (at, graph)) in all {
            for (tentacle, node) in tentacles(graph) {
                let (own, tentacle) =
                    (variable(system, (rule, at, node)), number(tentacle, &mut classes));
                match *written.get(&own).unwrap_or(&graph.colors()[node as usize]) {
                    color if color == untyped => {
                        _ = classes.union(tentacle, *of.entry(own).or_insert(tentacle))
                    }
                    color => typed.push((tentacle, color)),
                }
            }
        }
        for (start, graph) in system.starts.iter().map(|own| &own.graph.graph).enumerate() {
            for (tentacle, node) in tentacles(graph) {
                match (number(tentacle, &mut classes), graph.colors()[node as usize]) {
                    (tentacle, color) if color == untyped => {
                        started.push((tentacle, (start, node)))
                    }
                    found => typed.push(found),
                }
            }
        }
        of.values_mut().for_each(|class| *class = classes.find_mut(*class));
        let mut types = HashMap::<_, Vec<_>>::new();
        for (tentacle, color) in typed {
            let known = types.entry(classes.find_mut(tentacle)).or_default();
            known.extend((known.len() < 2 && !known.contains(&color)).then_some(color));
        }
        let started =
            started.into_iter().rev().map(|(t, node)| (classes.find_mut(t), node)).collect();
        Ok(Self { untyped, written, of, types, started })
    }

    /// The type of each untyped node of a rule that is no `Node`.
    fn types(mut self, system: &mut System) -> Result<HashMap<Variable, Color>, Error> {
        self.note_untyped_starts(system);
        for (&own, class) in self.of.iter().sorted() {
            match self.types.get(class).map(Vec::as_slice) {
                _ if self.started.contains_key(class) => {}
                Some(&[only]) => _ = self.written.insert(own, only),
                Some(&[a, b]) => return Err(clash(system, own, [a, b])),
                _ => {}
            }
        }
        self.note_idle_rule(system);
        Ok(self.written)
    }

    /// Such a node may be meant to have the type of its neighbours, or to be a `Node`.
    fn note_untyped_starts(&self, system: &mut System) {
        let names = &system.alphabet.types;
        let mixed = self.started.iter().filter_map(|(class, &node)| {
            let mut types = self.types.get(class)?.iter().map(|&color| &names[color as usize]);
            Some((node, types.find(|&ty| ty != DEFAULT_TYPE)?))
        });
        if let Some(((start, node), ty)) = mixed.min() {
            let (name, place) = (
                &system.starts[start].graph.names[node as usize],
                system.starts[start].place.clone(),
            );
            let message = format!(
                "`{name}` has no type, but is where other nodes are `{ty}`; write `{name}:{ty}` or `{name}:{DEFAULT_TYPE}`"
            );
            system.note_slip(message, place);
        }
    }

    /// An untyped node on no edge matches no typed one, which is easily taken for "any".
    fn note_idle_rule(&self, system: &mut System) {
        let is_node = |color: Color| {
            [UNTYPED, DEFAULT_TYPE].contains(&&*system.alphabet.types[color as usize])
        };
        let color = |rule: usize, node: Node| {
            *self
                .written
                .get(&(rule, 0, node))
                .unwrap_or(&system.rules[rule].whole.graph.colors()[node as usize])
        };
        let rules = system.rules.iter().enumerate();
        let nodes = rules.flat_map(|(at, rule)| {
            (0..rule.whole.graph.node_count() as Node).map(move |n| (at, n))
        });
        let (read, made): (Vec<_>, Vec<_>) =
            nodes.partition(|&(at, node)| node < system.rules[at].bounds().nodes);
        let mut started = system.starts.iter().flat_map(|own| own.graph.graph.colors()).peekable();
        if started.peek().is_none()
            || started.any(|&c| is_node(c))
            || made.iter().any(|&(at, n)| is_node(color(at, n)))
        {
            return;
        }
        if let Some(&(at, node)) = read.iter().find(|&&(at, node)| color(at, node) == self.untyped)
        {
            let Rule { name, place, whole, .. } = &system.rules[at];
            let message = format!(
                "`{}` has no type, and no edge gives it one, so `{name}` matches nothing that a start graph leads to",
                whole.names[node as usize]
            );
            system.note_slip(message, place.clone());
        }
    }
}

fn clash(system: &System, (rule, graph, node): Variable, colors: [Color; 2]) -> Error {
    let rule = &system.rules[rule];
    let names =
        graph.checked_sub(1).map_or(&rule.whole.names, |at| &rule.forbidden[at].whole.names);
    let (name, [a, b]) =
        (&names[node as usize], colors.map(|c| &system.alphabet.types[c as usize]));
    let message = format!(
        "type clash: the edges that `{name}` is on make it both `{a}` and `{b}`; write its type, as in `{name}:{a}`"
    );
    Error::invalid(message).at(rule.place.clone())
}

/// For a graph that is given to a system: an untyped node takes the one type that the system has
/// on its tentacles, and is else a `Node`.
pub(super) fn infer_graph(system: &mut System, graph: &mut Graph) -> Result<(), Error> {
    let Alphabet { types, .. } = &system.alphabet;
    let Some(untyped) = types.get_index_of(UNTYPED).map(|at| at as Color) else { return Ok(()) };
    let starts = system.starts.iter().map(|own| &own.graph.graph);
    let facts = system.rules.iter().flat_map(graphs).chain(starts).flat_map(Fact::of).unique();
    let known = facts.filter_map(|fact| match fact {
        Fact::End(label, at, color) => Some(((label, at), color)),
        _ => None,
    });
    let known = known.into_group_map();
    let mut given = vec![Vec::new(); graph.node_count()];
    for (tentacle, node) in tentacles(graph) {
        let (own, new) = (&mut given[node as usize], known.get(&tentacle).into_iter().flatten());
        *own = own.iter().chain(new).copied().unique().take(2).collect();
    }
    let names = graph.colors().iter().zip(given).map(|(&color, given)| match given[..] {
        _ if color != untyped => types[color as usize].clone(),
        [only] => types[only as usize].clone(),
        _ => DEFAULT_TYPE.into(),
    });
    let names: Vec<Name> = names.collect();
    // The placeholder is newer than all types of the system, so they keep their colours.
    system.alphabet.types.truncate(untyped as usize);
    for (color, name) in graph.colors_mut().iter_mut().zip(names) {
        *color = system.alphabet.color(name)?;
    }
    Ok(())
}
