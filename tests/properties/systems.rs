//! Random plain systems, under each kind of matching. `GRAFOLD_SYSTEMS` sets how many.

mod model;

use fastrand::Rng;
use grafold::analysis::RunOptions;
use grafold::conflicts::ConflictOptions;
use grafold::{Format, System};

use self::model::{Model, text};
use crate::orders::{PATIENCE, Reference, sweep};
use crate::{Tally, solvers};

#[test]
fn no_verdict_on_a_system_is_refuted_by_running_all_orders() {
    let (count, tally) = sweep("GRAFOLD_SYSTEMS", 120, try_system);
    for kind in ["confluent with pairs", "not confluent", "with weak pairs", "graphs with a choice"]
    {
        assert!(count < 120 || tally[kind] > 0, "too few cases of: {kind}");
    }
}

fn try_system(seed: u64) -> Tally {
    let mut rng = Rng::with_seed(seed);
    let model = Model::random(&mut rng);
    if std::env::var_os("GRAFOLD_SEED").is_some() {
        eprintln!("# {seed}\n{model}");
    }
    let system = System::parse(model.to_string(), Format::Gts, "random.gts").unwrap();
    let analysis = system.check(&solvers::options().timeout(PATIENCE)).unwrap();
    let mut tally = model.replay(&analysis);
    for _ in 0..12 {
        let graph = model.random_graph(&mut rng);
        let run = || {
            system
                .run(text(&graph), "graph", &RunOptions::new().all(true))
                .unwrap()
                .results()
                .to_vec()
        };
        model.try_graph(&graph, &analysis, run, &mut tally);
    }

    assert_dependencies_are_all(&model, &system, &mut rng);

    let counts = |system: &System| {
        let conflicts = system.conflicts(&ConflictOptions::new().injective(false));
        Vec::from_iter(
            conflicts.cells().iter().map(|cell| (cell.kind(), cell.rules(), cell.count())),
        )
    };
    let rewritten =
        |format| Some(System::parse(system.write(format).ok()?.text(), format, "again").unwrap());
    assert_eq!(counts(&rewritten(Format::Gts).unwrap()), counts(&system));
    if model.fits_agg() {
        assert_eq!(counts(&rewritten(Format::Ggx).unwrap()), counts(&system));
    }
    tally
}

/// A rule that applies only after a step of another depends on that one.
fn assert_dependencies_are_all(model: &Model, system: &System, rng: &mut Rng) {
    let conflicts = system.conflicts(&ConflictOptions::new());
    for graph in (0..12).map(|_| model.random_graph(rng)) {
        let steps = model.successors(&graph).unwrap();
        for (first, next) in steps.iter().filter(|(_, next)| next.nodes.len() <= 5).take(4) {
            for (second, _) in model.successors(next).unwrap() {
                let mut cells = conflicts.cells().iter().filter(|cell| cell.kind().is_dependency());
                let is_explained = steps.iter().any(|(rule, _)| *rule == second)
                    || cells.any(|cell| cell.names() == [first, &second]);
                assert!(is_explained, "{second} after {first} on {}", text(&graph));
            }
        }
    }
}
