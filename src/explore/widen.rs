//! The plain rules of a GROOVE grammar as a [`System`] that can do all that they can.
//!
//! The system keeps parallel edges apart, and has no embargoes, priorities, constraints or dangling
//! check. So each graph that the grammar reaches is a subgraph of one that the system reaches by
//! the same rules; but a run of the system need not be one of the grammar.

use itertools::Itertools;

use crate::graph::{Graph, Item};
use crate::groove::{self, Atom, Duty, Groove, Holds, Kind, Labels, Policy, Test};
use crate::heap::DEFAULT_TYPE;
use crate::system::{Alphabet, Identify, Named, Rule, Semantics, Start};
use crate::{Error, Place, System};

impl Groove {
    /// A type or a flag is an edge with one node, labelled with its prefix. `place` is the grammar's.
    #[cfg_attr(not(test), expect(dead_code))]
    pub(crate) fn widened(&self, place: Place) -> Result<System, Error> {
        let parts = &self.parts;
        if !parts.start.fields.is_empty() {
            return Err(
                Error::unsupported("the start graph is not plain: it has attributes").at(place)
            );
        }
        let mut system = System { name: place.file().to_owned(), ..System::default() };
        let color = system.alphabet.color(DEFAULT_TYPE.into())?;
        let mut start =
            Named { names: parts.start_names.iter().map(Into::into).collect(), ..Named::default() };
        parts.start.marks.iter().for_each(|_| _ = start.graph.add_node(color));
        for edge in &parts.start.edges {
            add_edge(
                &mut start.graph,
                [edge.from, edge.label, edge.to],
                &parts.labels,
                &mut system.alphabet,
            )?;
        }
        system.starts.push(Start { name: "start".into(), place, graph: start });

        let rules = parts
            .rules
            .iter()
            .filter(|rule| rule.duty == Duty::Transformer && rule.policy != Policy::Off);
        let injective = rules.clone().all(|rule| rule.injective);
        system.semantics = Semantics { injective, identify: Identify::All, deletes_dangling: true };
        system.rules =
            rules.map(|rule| widen(rule, &parts.labels, &mut system.alphabet)).try_collect()?;
        Ok(system)
    }
}

fn add_edge(
    graph: &mut Graph,
    [from, label, to]: [u32; 3],
    labels: &Labels,
    alphabet: &mut Alphabet,
) -> Result<(), Error> {
    let rank = if labels.get(label).0 == Kind::Plain { 2 } else { 1 };
    graph.add_edge(
        alphabet.label(labels.text(label).into(), rank)?,
        [from, to].into_iter().take(rank),
    );
    Ok(())
}

fn widen(rule: &groove::Rule, labels: &Labels, alphabet: &mut Alphabet) -> Result<Rule, Error> {
    let refuse = |feature: &str| {
        Error::unsupported(format!("the rule `{}` is not plain: it has {feature}", rule.name))
            .at(rule.place.clone())
    };
    let [groove::Level { pattern, effect, .. }] = &rule.levels[..] else {
        return Err(refuse("quantifiers"));
    };
    if rule.slots.iter().any(|(holds, _)| matches!(holds, Holds::Value(_))) {
        return Err(refuse("attributes"));
    } else if !effect.mergers.is_empty() {
        return Err(refuse("mergers"));
    }
    let nodes = [&pattern.own[..], &effect.created_nodes].concat();
    let node =
        |slot: usize| nodes.iter().position(|&own| own == slot).expect("it is a node") as u32;
    let mut matched = Vec::new();
    for atom in &pattern.atoms {
        match *atom {
            Atom::Edge { from, test: Test::One(label), to } => {
                matched.push([node(from), label, node(to)])
            }
            Atom::Edge { .. } => return Err(refuse("wildcards or a type with subtypes")),
            Atom::Path { .. } | Atom::Compute { .. } => return Err(refuse("regular paths")),
            Atom::Not(_) => {}
        }
    }
    let matched = matched.into_iter().unique().collect_vec();
    let edge = |&[from, label, to]: &[usize; 3]| {
        Ok([node(from), rule.slots[label].1.ok_or_else(|| refuse("wildcards"))?, node(to)])
    };
    let edges = |edges: &[[usize; 3]]| edges.iter().map(edge).collect::<Result<Vec<_>, Error>>();
    let (erased_edges, erased_nodes) = (
        edges(&effect.erased_edges)?,
        effect.erased_nodes.iter().map(|&slot| node(slot)).collect_vec(),
    );

    let mut graph = Graph::default();
    pattern.own.iter().for_each(|_| _ = graph.add_node(0));
    matched.iter().try_for_each(|&edge| add_edge(&mut graph, edge, labels, alphabet))?;
    let left = graph.clone();
    effect.created_nodes.iter().for_each(|_| _ = graph.add_node(0));
    edges(&effect.created_edges)?
        .into_iter()
        .try_for_each(|edge| add_edge(&mut graph, edge, labels, alphabet))?;
    let is_erased = |edge: &[u32; 3]| {
        erased_edges.contains(edge)
            || erased_nodes.contains(&edge[0])
            || erased_nodes.contains(&edge[2])
    };
    let deleted = matched.iter().positions(is_erased).map(|edge| Item::Edge(edge as u32));
    let deleted = deleted.chain(erased_nodes.iter().copied().map(Item::Node)).collect();
    let names = nodes.iter().map(|slot| format!("n{slot}").into()).collect();
    Rule::new(
        (rule.name.as_str().into(), rule.place.clone()),
        left,
        Named { graph, names },
        deleted,
    )
}

#[cfg(test)]
#[path = "../../tests/support/gps.rs"]
mod gps;

#[cfg(test)]
mod tests {
    use crate::{Error, ExploreOptions, Model, Place, System};

    fn widened(text: &str) -> Result<System, Error> {
        let model = Model::open_gps(super::gps::folder(text).path(), None)?;
        model.groove().unwrap().widened(Place { file: "test.gps".into(), line: 1, column: 1 })
    }

    #[test]
    fn embargoes_are_dropped_and_erased_nodes_take_their_edges() {
        let text = "start.gst: a flag:f; a -e-> b; b -e-> a
                    r.gpr: x del:; x flag:f; x -e-> y; y -not:e-> x; y new:done";
        let model = Model::from_system(widened(text).unwrap(), None).unwrap();
        let space = model.explore(&ExploreOptions::new()).unwrap();
        assert_eq!(
            (space.states(), space.trace(1).unwrap().graph().to_string()),
            (2, "done(b,b)".into())
        );
    }

    #[test]
    fn other_features_are_refused_by_name() {
        let error = widened("start.gst: a\nr.gpr: x -e*-> y; y new:f").unwrap_err();
        assert_eq!(error.message(), "the rule `r` is not plain: it has regular paths");
    }
}
