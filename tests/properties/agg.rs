//! Random AGG grammars with attributes, subtypes, multiplicities, conditions, layers and priorities. `GRAFOLD_AGG` sets how many.

mod generate;
mod model;

use std::collections::BTreeSet;

use fastrand::Rng;
use grafold::Verdict;
use grafold::analysis::{Analysis, RunOptions};
use grafold::conflicts::{ConflictOptions, Conflicts};

use self::model::{Graph, Model, Order, Turn};
use crate::orders::{PATIENCE, Reference, is_acyclic, sweep};
use crate::{Tally, ggx, solvers};

#[test]
fn no_verdict_on_an_agg_grammar_is_refuted_by_running_all_orders() {
    let (count, tally) = sweep("GRAFOLD_AGG", 150, try_grammar);
    for kind in [
        "confluent with pairs",
        "not confluent",
        "terminating",
        "graphs with a choice",
        "disabled steps",
    ] {
        assert!(count < 150 || tally[kind] > 0, "too few cases of: {kind}");
    }
}

/// Nothing if there are too many graphs on the way.
fn results(model: &Model, start: &Graph, analysis: &Analysis) -> Option<BTreeSet<Graph>> {
    let mut graphs = BTreeSet::from([start.canonical()]);
    for layer in if model.order == Order::Layers { 0..2 } else { 0..1 } {
        for graph in std::mem::take(&mut graphs) {
            let reach = Turn { model, layer }.reach(&graph)?;
            assert!(
                analysis.rule_sets()[0].termination().is_none() || is_acyclic(&reach),
                "{graph:?} rewrites for ever"
            );
            graphs.extend(reach.into_iter().filter(|own| own.1.is_empty()).map(|own| own.0));
        }
    }
    Some(graphs)
}

fn try_grammar(seed: u64) -> Tally {
    let mut rng = Rng::with_seed(seed);
    let model = Model::random(&mut rng);
    if std::env::var_os("GRAFOLD_SEED").is_some() {
        eprintln!("# {seed}\n{model}");
    }
    let (system, turn) =
        (ggx::parse(&model.to_string()).unwrap(), Turn { model: &model, layer: 0 });
    let analysis = system.check(&solvers::options().timeout(3 * PATIENCE)).unwrap();
    let kind = match analysis.verdict() {
        Verdict::Confluent if analysis.counts().total() > 0 => "confluent with pairs",
        Verdict::Confluent => "confluent",
        Verdict::NotConfluent => "not confluent",
        _ => "unknown",
    };
    let mut tally = Tally::from([
        (kind, 1),
        ("terminating", analysis.rule_sets()[0].termination().is_some().into()),
    ]);
    if let Some(set) = analysis.refuted() {
        let fork = set.witness().unwrap();
        let (start, [a, b]) = (turn.read(fork.graph()), fork.ends().map(|end| turn.read(end)));
        assert!(model.admits(&start), "{start:?}");
        if let Some(results) =
            (start.nodes.len() <= 5).then(|| results(&model, &start, &analysis)).flatten()
        {
            let ends = BTreeSet::from([a.canonical(), b.canonical()]);
            assert!(
                !set.has_two_normal_forms() || ends.len() == 2 && ends.is_subset(&results),
                "{fork:?}"
            );
            tally.insert("witnesses replayed", 1);
        }
    }
    let conflicts = system.conflicts(&ConflictOptions::new().injective(model.is_injective));
    for graph in
        (0..30).map(|_| model.random_graph(&mut rng)).filter(|own| model.admits(own)).take(12)
    {
        *tally.entry("disabled steps").or_default() +=
            assert_conflicts_are_all(&model, &graph, &conflicts);
        let Some(expected) = results(&model, &graph, &analysis) else { continue };
        let run = system.run(model.text(&graph), "graph", &RunOptions::new().all(true)).unwrap();
        assert_eq!(
            BTreeSet::from_iter(run.results().iter().map(|own| turn.read(own).canonical())),
            expected,
            "the results of {graph:?}"
        );
        assert!(
            expected.len() < 2 || analysis.verdict() != Verdict::Confluent,
            "{graph:?} has the results {expected:?}"
        );
        *tally.entry("graphs with a choice").or_default() +=
            u64::from(turn.successors(&graph).unwrap().len() > 1);
        if expected.len() > 1 && analysis.verdict() == Verdict::Unknown {
            tally.insert("unknown, but refuted by a random graph", 1);
        }
    }
    tally
}

/// A rule that applies only before a step of another is in conflict with that one, and one that applies only after it depends on it.
fn assert_conflicts_are_all(model: &Model, graph: &Graph, conflicts: &Conflicts) -> u64 {
    let (count, mut disabled) = (model.rules.len(), 0);
    let applies = |rule: usize, graph: &Graph| !model.steps(rule, graph).is_empty();
    for (first, second) in itertools::iproduct!(0..count, 0..count)
        .filter(|_| model.order == Order::Any && model.bounds.is_empty())
    {
        for next in model
            .steps(first, graph)
            .iter()
            .filter(|next| applies(second, next) != applies(second, graph))
        {
            let mut cells = conflicts
                .cells()
                .iter()
                .filter(|own| own.kind().is_dependency() == applies(second, next));
            assert!(
                cells.any(|own| own.rules() == [first, second]),
                "r{first} and r{second} on {graph:?}"
            );
            disabled += 1;
        }
    }
    disabled
}
