//! `grafold check` on a rewriting system or a GP 2 program.

use std::sync::Arc;

use grafold::{
    Analysis, AnalysisOptions, AnalyzedPair, Application, ExternalSolver, Fork, Joinability,
    RuleSet,
};
use serde_json::{Value, json};

use crate::Result;
use crate::arguments::Common;
use crate::check_json::{joinability, verdict};
use crate::rule_file::{RuleFile, Selection};

/// What the check is asked.
#[derive(Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Options for .gts, .ggx and .gp2")]
#[group(id = "analysis")]
pub struct Question {
    #[command(flatten)]
    pub selection: Selection,
    /// Take termination as given where it cannot be proved
    #[arg(long)]
    assume_terminating: bool,
    /// Leave a pair out of the verdict, and say why it never arises. May be repeated
    #[arg(long, value_name = "PAIR=ASSUMPTION", value_parser = exclusion)]
    exclude: Vec<(usize, String)>,
    /// Who decides arithmetic; z3 and cvc5 are started as programs
    #[arg(long, value_enum, value_name = "WHICH", default_value_t)]
    solver: Solver,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Solver {
    #[default]
    Embedded,
    Z3,
    Cvc5,
}

fn exclusion(text: &str) -> std::result::Result<(usize, String), &'static str> {
    let parts = text.split_once('=').filter(|(_, assumption)| !assumption.trim().is_empty());
    let exclusion = parts
        .and_then(|(pair, assumption)| Some((pair.trim().parse().ok()?, assumption.trim().into())));
    exclusion.ok_or("expected the number of a pair and an assumption, such as '6=no cycle has a negative weight'")
}

impl Question {
    pub fn options(&self, common: &Common) -> Result<AnalysisOptions> {
        let mut options = AnalysisOptions::new().assume_terminating(self.assume_terminating);
        options = self.selection.rules.iter().fold(options, AnalysisOptions::rules);
        options =
            self.exclude.iter().fold(options, |options, (pair, why)| options.exclude(*pair, why));
        options = common.timeout.into_iter().fold(options, AnalysisOptions::timeout);
        Ok(match self.solver {
            Solver::Embedded => options,
            Solver::Z3 => options.solver(Arc::new(ExternalSolver::z3()?)),
            Solver::Cvc5 => options.solver(Arc::new(ExternalSolver::cvc5()?)),
        })
    }
}

impl RuleFile {
    pub fn check(
        &self,
        options: &AnalysisOptions,
    ) -> std::result::Result<Analysis, grafold::Error> {
        match self {
            Self::System(system) => system.check(options),
            Self::Program(program) => program.check(options),
        }
    }
}

/// Without `all_pairs`, it lists those that are not strongly joinable.
pub fn json(analysis: &Analysis, warnings: &[String], all_pairs: bool) -> Value {
    let pairs = analysis
        .pairs()
        .iter()
        .filter(|pair| all_pairs || pair.joinability() != Joinability::Strong);
    json!({
        "verdict": verdict(analysis.verdict()),
        "complete": analysis.is_complete(),
        "reason": analysis.reason(),
        "assumptions": analysis.assumptions(),
        "pairs": analysis.counts(),
        "witness": analysis.refuted().and_then(witness),
        "rule_sets": Value::from_iter(analysis.rule_sets().iter().map(rule_set)),
        "critical_pairs": Value::from_iter(pairs.map(pair)),
        "notes": analysis.notes(),
        "warnings": warnings,
    })
}

fn traces(fork: &Fork) -> Value {
    let step =
        |step: &Application| json!({"rule": step.rule(), "result_text": step.result().to_string()});
    fork.paths().iter().map(|path| Value::from_iter(path.iter().map(step))).collect()
}

fn witness(set: &RuleSet) -> Option<Value> {
    let fork = set.witness()?;
    Some(json!({
        "graph": fork.graph(),
        "normal_forms": fork.ends(),
        "graph_text": fork.graph().to_string(),
        "normal_forms_text": fork.ends().map(ToString::to_string),
        "are_normal": set.has_two_normal_forms(),
        "rules": Vec::from_iter(set.rules()),
        "traces": traces(fork),
    }))
}

fn rule_set(set: &RuleSet) -> Value {
    json!({
        "rules": Vec::from_iter(set.rules()),
        "verdict": verdict(set.verdict()),
        "reason": set.reason(),
        "termination": set.termination(),
        "pairs": set.counts(),
    })
}

fn pair(pair: &AnalyzedPair) -> Value {
    let fork = pair.fork();
    json!({
        "number": pair.number(),
        "joinability": joinability(pair.joinability()),
        "rules": fork.paths().map(|path| path[0].rule()),
        "graph": fork.graph(),
        "graph_text": fork.graph().to_string(),
        "condition": pair.condition(),
        "explanation": pair.explanation(),
        "excluded": pair.exclusion(),
        "traces": traces(fork),
    })
}
