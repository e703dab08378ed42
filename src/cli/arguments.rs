//! The command line, and the options that all commands share.

use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use grafold::{Format, Merge};

use crate::{
    attestor, check, complete, conflicts, convert, draw, entails, equiv, explore, fold, normalize,
    props, rules, run, serve, unfold,
};

const AFTER_HELP: &str = "Examples:
  grafold check examples/list-right.hrg --report report.html
  grafold -pg DLList --export-latex out

Exit status: 0 yes, 1 no, 2 bad input or usage, 3 unknown.";

/// Decides backward confluence of heap grammars, with a witness that you can check.
#[derive(Parser)]
#[command(name = "grafold", version, after_help = AFTER_HELP, arg_required_else_help = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub attestor: attestor::Arguments,
}

#[derive(Subcommand)]
pub enum Command {
    /// Say whether a heap grammar, a rewriting system or the loops of a GP 2 program are confluent
    #[command(after_help = "Example: grafold check examples/list-right.hrg --report report.html")]
    Check(check::Arguments),
    /// Write a confluent grammar that describes the same heaps [default timeout: 60 seconds]
    #[command(after_help = "Example: grafold complete examples/list-right.hrg -o confluent.hrg")]
    Complete(complete::Arguments),
    /// Show the report of `check`, or a simulator, in a browser, and follow the file as it is saved
    #[command(after_help = "Example: grafold serve examples/list-right.hrg --port 8080")]
    Serve(serve::Arguments),
    /// Count the conflicts and dependencies between the rules of a system, as AGG does
    #[command(
        after_help = "Example: grafold conflicts examples/systems/mutex.gts --report mutex.html"
    )]
    Conflicts(conflicts::Arguments),
    /// Run a GP 2 program, or the rules of a system, on a graph
    #[command(after_help = "Example: grafold run examples/gp2/gcd.gp2 '[ (0, 12:18) | ]'")]
    Run(run::Arguments),
    /// Fold a heap until no rule applies
    #[command(
        after_help = "Example: grafold fold examples/list.hrg '@head=a a.next=b b.next=null'"
    )]
    Fold(fold::Arguments),
    /// Replace nonterminal edges of a heap by the right-hand sides of their rules
    #[command(after_help = "Example: grafold unfold examples/list.hrg '@head=a L(a,null)' --at a")]
    Unfold(unfold::Arguments),
    /// Say whether a grammar is productive, typed, increasing and locally concretizable
    #[command(after_help = "Example: grafold props examples/dll.hrg")]
    Props(props::Arguments),
    /// Write an equivalent grammar that has those four properties
    #[command(after_help = "Example: grafold normalize examples/dll-peeled.hrg -o normal.hrg")]
    Normalize(normalize::Arguments),
    /// Prove that one heap entails another, or solve a problem of SL-COMP
    #[command(
        after_help = "Example: grafold entails examples/list-right.hrg 'L(a,b) L(b,c)' 'L(a,c)' --proof"
    )]
    Entails(entails::Arguments),
    /// Prove that two grammars describe the same heaps
    #[command(after_help = "Example: grafold equiv examples/list.hrg examples/list-right.hrg")]
    Equiv(equiv::Arguments),
    /// Prove that a rewriting system never reaches a bad graph, or show how it does
    #[command(after_help = "Example: grafold verify examples/safety/servers.gts --never Error")]
    Verify(crate::verify::Arguments),
    /// Unfold a finite-state system to a net that represents all of its graphs
    #[command(
        after_help = "Example: grafold prefix examples/safety/philosophers.gts -o prefix.dot"
    )]
    Prefix(crate::prefix::Arguments),
    /// Find all graphs that the rules can reach, or the shortest way to a deadlock
    #[command(after_help = "Example: grafold explore examples/philosophers.gps --find-deadlock")]
    Explore(explore::Arguments),
    /// Print a grammar's abstraction and unrolling rules in separation logic
    #[command(after_help = "Example: grafold rules examples/list.hrg")]
    Rules(rules::Arguments),
    /// Draw a heap, or the rules of a grammar, a system or a program
    #[command(after_help = "Example: grafold draw examples/tree.hrg -o tree.svg")]
    Draw(draw::Arguments),
    /// Write a grammar or a rewriting system in another format
    #[command(after_help = "Example: grafold convert examples/list.hrg -o list.json")]
    Convert(convert::Arguments),
    /// Print a script that makes a shell complete grafold's commands and options
    #[command(after_help = "Example: grafold completions bash > grafold.bash")]
    Completions {
        /// The shell that is to load it
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Common {
    /// Print one JSON object and nothing else
    #[arg(long, global = true)]
    pub json: bool,
    /// The format of FILE (hrg, gts, gp2 and so on), if its extension does not tell
    #[arg(long, global = true, value_name = "EXTENSION", value_parser = format)]
    pub from: Option<Format>,
    /// Use so many threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Stop searching after so long, with the best result so far
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
}

pub fn format(extension: &str) -> Result<Format, &'static str> {
    Format::from_extension(extension)
        .ok_or("the formats are hrg, json, sid, smt2, gts, ggx and gp2, and for writing sl and tex")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds, such as 10 or 0.5")
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MergeMode {
    /// Those of one type, at most one of them not on a reduction tentacle
    #[default]
    Attestor,
    /// Any of them
    All,
    /// No two
    None,
}

impl From<MergeMode> for Merge {
    fn from(mode: MergeMode) -> Self {
        match mode {
            MergeMode::Attestor => Self::Attestor,
            MergeMode::All => Self::All,
            MergeMode::None => Self::None,
        }
    }
}
