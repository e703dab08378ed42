//! Random loops of GP 2 rules. `GRAFOLD_PROGRAMS` sets how many.

mod control;
mod generate;
mod model;

use fastrand::Rng;
use grafold::Program;
use grafold::analysis::RunOptions;

use self::model::{Model, text};
use crate::orders::{PATIENCE, Reference, sweep};
use crate::{Tally, solvers};

#[test]
fn no_verdict_on_a_loop_is_refuted_by_running_all_orders() {
    let (count, tally) = sweep("GRAFOLD_PROGRAMS", 120, try_program);
    for kind in ["confluent with pairs", "not confluent", "graphs with a choice"] {
        assert!(count < 120 || tally[kind] > 0, "too few cases of: {kind}");
    }
}

fn try_program(seed: u64) -> Tally {
    let mut rng = Rng::with_seed(seed);
    let model = Model::random(&mut rng);
    if std::env::var_os("GRAFOLD_SEED").is_some() {
        eprintln!("// {seed}\n{model}");
    }
    let program = Program::parse(model.to_string(), "random.gp2").unwrap();
    let analysis = program.check(&solvers::options().timeout(PATIENCE)).unwrap();
    let mut tally = model.replay(&analysis);
    for _ in 0..16 {
        let graph = model.random_graph(&mut rng);
        let run = || {
            let run = |all| {
                program.run(text(&graph), "graph", &RunOptions::new().all(all).max_steps(20_000))
            };
            let (once, all) = (run(false).unwrap(), run(true).unwrap());
            let forms =
                Vec::from_iter(all.results().iter().map(|result| model.read(result).canonical()));
            assert!(
                once.results().iter().all(|result| forms.contains(&model.read(result).canonical()))
            );
            all.results().to_vec()
        };
        model.try_graph(&graph, &analysis, run, &mut tally);
    }
    tally
}
