//! What a check is asked, by `check` and by `serve`.

use std::sync::Arc;

use grafold::analysis::AnalysisOptions;
use grafold::smt::ExternalSolver;
use grafold::{CheckOptions, Format, Grammar, Heaps};

use crate::common::{Common, MergeMode};
use crate::console::Result;
use crate::input;
use crate::rule_file::Selection;

#[derive(Default, PartialEq, clap::Args)]
pub struct Question {
    #[command(flatten)]
    pub heaps: HeapQuestion,
    #[command(flatten)]
    pub rules: RuleQuestion,
}

impl Question {
    /// Whether the file is a system or a program. Refuses the options that are for the other kind.
    pub fn is_for_rules(&self, format: Format) -> Result<bool> {
        let HeapQuestion { merge, heaps, plain } = self.heaps;
        let RuleQuestion { selection, loops, assume_terminating, exclude, solver } = &self.rules;
        if *loops && format != Format::Gp2 {
            return Err("--loops is for GP 2 programs".into());
        }
        let is_for_rules = !input::GRAMMARS.contains(&format);
        let flags = [
            (false, "--merge", merge != MergeMode::default()),
            (false, "--heaps", heaps != HeapClass::default()),
            (false, "--plain", plain),
            (true, "--rules", selection.rules.is_some()),
            (true, "--reflect-roots", selection.reflect_roots),
            (true, "--assume-terminating", *assume_terminating),
            (true, "--exclude", !exclude.is_empty()),
            (true, "--solver", *solver != Solver::default()),
        ];
        match flags.iter().find(|(kind, _, is_given)| *is_given && *kind != is_for_rules) {
            Some((true, flag, _)) => Err(format!("{flag} is for .gts, .ggx and .gp2").into()),
            Some((false, flag, _)) => Err(format!("{flag} is for heap grammars").into()),
            None => Ok(is_for_rules),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Options for heap grammars")]
pub struct HeapQuestion {
    /// Which external nodes of a rule may match the same node
    #[arg(long, value_enum, value_name = "WHICH", default_value_t)]
    pub merge: MergeMode,
    /// Which heaps must have a single normal form
    #[arg(long, value_enum, value_name = "WHICH", default_value_t)]
    pub heaps: HeapClass,
    /// Ask about the plain grammar: without its limits on folding and its blocked heaps
    #[arg(long)]
    pub plain: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum HeapClass {
    /// Every heap
    #[default]
    All,
    /// Those in which no node is certain to get one selector twice
    Consistent,
}

impl HeapQuestion {
    /// The grammar to check.
    pub fn subject(self, grammar: Grammar) -> Grammar {
        if self.plain { grammar.to_plain() } else { grammar }
    }

    pub fn options(self, common: &Common) -> CheckOptions {
        let heaps = match self.heaps {
            HeapClass::All => Heaps::All,
            HeapClass::Consistent => Heaps::Consistent,
        };
        let options = CheckOptions::new().merge(self.merge.into()).heaps(heaps);
        common.timed(options, CheckOptions::timeout)
    }
}

#[derive(Clone, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Options for .gts, .ggx and .gp2")]
pub struct RuleQuestion {
    #[command(flatten)]
    pub selection: Selection,
    /// GP 2: ask only about each loop over a rule set, and not about the whole program
    #[arg(long, conflicts_with = "rules")]
    loops: bool,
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

impl RuleQuestion {
    pub fn options(&self, common: &Common) -> Result<AnalysisOptions> {
        let mut options = AnalysisOptions::new()
            .loops_only(self.loops)
            .assume_terminating(self.assume_terminating);
        options = self.selection.rules.iter().fold(options, AnalysisOptions::rules);
        options =
            self.exclude.iter().fold(options, |options, (pair, why)| options.exclude(*pair, why));
        options = common.timed(options, AnalysisOptions::timeout);
        Ok(match self.solver {
            Solver::Embedded => options,
            Solver::Z3 => options.solver(Arc::new(ExternalSolver::z3()?)),
            Solver::Cvc5 => options.solver(Arc::new(ExternalSolver::cvc5()?)),
        })
    }
}
