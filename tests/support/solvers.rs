//! With `GRAFOLD_SECOND_SOLVER` set to `z3` or `cvc5`, every query goes to that program too.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use grafold::analysis::AnalysisOptions;
use grafold::smt::{Answer, EmbeddedSolver, ExternalSolver, Query, Solver};

#[derive(Debug)]
struct Both(EmbeddedSolver, ExternalSolver);

impl Solver for Both {
    fn solve(&self, query: &Query, limit: Duration) -> Answer {
        let answers = [self.0.solve(query, limit), self.1.solve(query, Duration::from_secs(5))];
        let is_satisfiable = answers.iter().any(|answer| matches!(answer, Answer::Satisfiable(_)));
        assert!(
            !(is_satisfiable && answers.contains(&Answer::Unsatisfiable)),
            "{answers:?}\n{query}"
        );
        assert!(
            answers[1] != Answer::Unknown || !query.is_linear(),
            "no second opinion on\n{query}"
        );
        answers[0].clone()
    }
}

pub fn options() -> AnalysisOptions {
    static BOTH: LazyLock<Option<Arc<dyn Solver>>> = LazyLock::new(|| {
        let second = match &*std::env::var("GRAFOLD_SECOND_SOLVER").ok()? {
            "z3" => ExternalSolver::z3(),
            "cvc5" => ExternalSolver::cvc5(),
            other => panic!("there is no solver {other}"),
        };
        Some(Arc::new(Both(EmbeddedSolver::default(), second.unwrap())))
    });
    BOTH.iter().cloned().fold(AnalysisOptions::new(), AnalysisOptions::solver)
}
