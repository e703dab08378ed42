//! One module for each command: its arguments, its call into the library and its output.

mod analyze;
pub mod attestor;
mod check;
mod complete;
mod conflicts;
mod convert;
mod draw;
mod entails;
mod equiv;
mod example;
mod explore;
mod fold;
mod normalize;
mod prefix;
mod props;
mod rules;
mod run;
mod serve;
mod unfold;
mod verify;

use clap::Subcommand;

use crate::common::Common;
use crate::console::{Result, Status, print, print_json};

#[derive(Subcommand)]
pub enum Command {
    /// Say whether a heap grammar, a rewriting system or a GP 2 program is confluent
    #[command(after_help = "Example: grafold check examples/list-right.hrg --report report.html")]
    Check(check::Arguments),
    /// Write a confluent grammar that describes the same heaps [default timeout: 60 seconds]
    #[command(after_help = "Example: grafold complete examples/list-right.hrg -o confluent.hrg")]
    Complete(complete::Arguments),
    /// Prove that a Java method throws no NullPointerException and fails no assert, or show how it does [default timeout: 60 seconds]
    #[command(
        after_help = "Example: grafold analyze examples/java/Queue.class --grammar examples/list-right.hrg"
    )]
    Analyze(analyze::Arguments),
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
    /// Say whether a grammar is fit for abstraction: productive, typed, increasing and so on
    #[command(after_help = "Example: grafold props examples/dll.hrg")]
    Props(props::Arguments),
    /// Write an equivalent grammar that is productive, typed, increasing and locally concretizable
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
    /// Prove that a rewriting system never reaches a bad graph, or show how it does [default timeout: 60 seconds]
    #[command(after_help = "Example: grafold verify examples/safety/servers.gts --never Error")]
    Verify(verify::Arguments),
    /// Unfold a finite-state system to a net that represents all of its graphs
    #[command(
        after_help = "Example: grafold prefix examples/safety/philosophers.gts -o prefix.dot"
    )]
    Prefix(prefix::Arguments),
    /// Find all graphs that the rules can reach, or the shortest way to a deadlock
    #[command(after_help = "Example: grafold explore examples/philosophers.gps --find-deadlock")]
    Explore(explore::Arguments),
    /// Print a grammar's abstraction and unrolling rules in separation logic
    #[command(after_help = "Example: grafold rules examples/list.hrg")]
    Rules(rules::Arguments),
    /// Draw rules, a heap or a graph, as .svg, .tex or .dot
    #[command(after_help = "Example: grafold draw examples/tree.hrg -o tree.svg")]
    Draw(draw::Arguments),
    /// Write a grammar as .hrg, .json, .sid, .ggx, .smt2, .sl or .tex, or a system as .gts or .ggx
    #[command(after_help = "Example: grafold convert examples/list.hrg -o list.json")]
    Convert(convert::Arguments),
    /// List the built-in examples, print one, or write them all into a folder
    #[command(after_help = "Example: grafold example list-right > list.hrg")]
    Example(example::Arguments),
    /// Print a script that makes a shell complete grafold's commands and options
    #[command(after_help = "Example: grafold completions bash > grafold.bash")]
    Completions {
        /// The shell that is to load it
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// `whole` describes the command line, for completions.
    pub fn run(&self, common: &Common, whole: fn() -> clap::Command) -> Result<Status> {
        match self {
            Self::Check(arguments) => check::run(arguments, common),
            Self::Complete(arguments) => complete::run(arguments, common),
            Self::Analyze(arguments) => analyze::run(arguments, common),
            Self::Serve(arguments) => serve::run(arguments, common),
            Self::Conflicts(arguments) => conflicts::run(arguments, common),
            Self::Run(arguments) => run::run(arguments, common),
            Self::Fold(arguments) => fold::run(arguments, common),
            Self::Unfold(arguments) => unfold::run(arguments, common),
            Self::Props(arguments) => props::run(arguments, common),
            Self::Normalize(arguments) => normalize::run(arguments, common),
            Self::Entails(arguments) => entails::run(arguments, common),
            Self::Equiv(arguments) => equiv::run(arguments, common),
            Self::Verify(arguments) => verify::run(arguments, common),
            Self::Prefix(arguments) => prefix::run(arguments, common),
            Self::Explore(arguments) => explore::run(arguments, common),
            Self::Rules(arguments) => rules::run(arguments, common),
            Self::Draw(arguments) => draw::run(arguments, common),
            Self::Convert(arguments) => convert::run(arguments, common),
            Self::Example(arguments) => example::run(arguments, common),
            Self::Completions { shell } => completions(*shell, whole(), common.json),
        }
    }
}

fn completions(
    shell: clap_complete::Shell,
    mut whole: clap::Command,
    json: bool,
) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut whole, "grafold", &mut script);
    match json {
        true => print_json(&serde_json::json!({"text": String::from_utf8(script)?}))?,
        false => print(|out| out.write_all(&script))?,
    }
    Ok(Status::Yes)
}
