//! Plain rewriting systems: a few lines of `.gts`, and the answer.

mod agg;
mod agg_features;
mod check;
mod formats;

use grafold::analysis::RunOptions;
use grafold::{Format, System};

/// Statements are separated by line breaks or semicolons.
pub fn gts(text: &str) -> System {
    System::parse(text.replace(';', "\n"), Format::Gts, "test.gts").unwrap()
}

/// Every result, as sorted text.
fn results(system: &System, graph: &str) -> Vec<String> {
    let run = system.run(graph, "graph", &RunOptions::new().all(true)).unwrap();
    assert_eq!(run.incomplete(), None);
    let mut results = Vec::from_iter(run.results().iter().map(ToString::to_string));
    results.sort();
    results
}
