//! GP 2: a short program, and its results or its verdict.

mod check;
mod read;
mod run;

use grafold::Program;
use grafold::analysis::RunOptions;

fn program(text: &str) -> Program {
    Program::parse(text, "test.gp2").unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// Every result as sorted text, and `fail` if a run fails. One run must give one of them.
fn results(program: &Program, host: &str) -> Vec<String> {
    let outcomes = |all| {
        let run = program.run(host, "host", &RunOptions::new().all(all)).unwrap();
        assert_eq!(run.incomplete(), None);
        Vec::from_iter(
            run.results().iter().map(ToString::to_string).chain(run.fails().then(|| "fail".into())),
        )
    };
    let (once, mut all) = (outcomes(false), outcomes(true));
    let sorted = |text: &String| {
        itertools::Itertools::sorted(text.chars().filter(|c| !c.is_ascii_digit()))
            .collect::<String>()
    };
    assert!(
        all.iter().any(|result| sorted(result) == sorted(&once[0])),
        "{once:?} is not in {all:?}"
    );
    all.sort();
    if all.len() == 1 { once } else { all }
}
