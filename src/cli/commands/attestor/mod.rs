//! The command line of attestor-confluence, which applies when no command is given.

mod export;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use grafold::complete::{CompleteOptions, Completion};
use grafold::{Format, Grammar, Verdict};

use super::check::checked::{Checked, check};
use super::check::question::HeapQuestion;
use super::check::{heap_json, heap_text};
use super::complete::thesis::{ATTESTOR_NAMES, HeuristicName};
use super::complete::{self, thesis};
use crate::common::Common;
use crate::console::{Result, Status, note, print, print_json, warn, warn_quietly};
use crate::input;
use crate::notation::flaw;

/// What the output calls a completed grammar: the file that `--export-grammar` writes.
const COMPLETED: &str = "grammar.json";

#[derive(Default, PartialEq, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Options of Attestor's checker, in place of a command")]
pub struct Arguments {
    /// Add a grammar in JSON. May be repeated
    #[arg(short, long, value_name = "FILE")]
    grammar: Vec<PathBuf>,
    /// Add predicate definitions. May be repeated [short: -sid]
    #[arg(long, aliases = ["sid", "inductive-predicates"], value_name = "FILE")]
    inductive_predicate: Vec<PathBuf>,
    /// Add a built-in grammar. May be repeated [short: -pg]
    #[arg(long, alias = "pg", value_name = "NAME")]
    predefined_grammar: Vec<Predefined>,
    /// Put this before every other path [short: -rp]
    #[arg(long, alias = "rp", value_name = "DIR")]
    root_path: Option<OsString>,
    /// What the output calls the grammar
    #[arg(short, long, value_name = "TEXT")]
    name: Option<String>,
    /// Write the grammar as JSON into this folder
    #[arg(long, value_name = "DIR")]
    export_grammar: Option<PathBuf>,
    /// Write grammar.tex and criticalPairs.tex into this folder
    #[arg(long, value_name = "DIR")]
    export_latex: Option<PathBuf>,
    /// Print only the verdict
    #[arg(short, long, alias = "quit", conflicts_with_all = ["verbose", "debug"])]
    quiet: bool,
    /// Also name the files that are read and written
    #[arg(short, long)]
    verbose: bool,
    /// Also show the time of each phase, and the overlaps pruned at each level
    #[arg(long)]
    debug: bool,
    /// Complete the grammar with this algorithm [short: -ca]
    #[arg(long, alias = "ca", value_name = "NAME", value_parser = ATTESTOR_NAMES)]
    completion_algorithm: Option<String>,
    /// Or with these heuristics [short: -ch]
    #[arg(long, alias = "ch", value_enum, value_name = "A,B", value_delimiter = ',')]
    #[arg(conflicts_with = "completion_algorithm")]
    completion_heuristics: Vec<HeuristicName>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Predefined {
    #[value(name = "SLList")]
    Sll,
    #[value(name = "DLList")]
    Dll,
    #[value(name = "BT")]
    Tree,
}

impl Predefined {
    /// Its name in messages, and its rules.
    fn source(self) -> (&'static str, &'static str) {
        match self {
            Self::Sll => ("SLList", include_str!("../../../io/formats/java/SLList.hrg")),
            Self::Dll => ("DLList", include_str!("../../../io/formats/java/DLList.hrg")),
            Self::Tree => ("BT", include_str!("../../../io/formats/java/BT.hrg")),
        }
    }
}

/// Attestor takes any option with one dash. Gives the second to those that clap needs it for.
pub fn respell(mut words: Vec<OsString>) -> Vec<OsString> {
    const LONG: &str = "sid pg rp ca ch grammar inductive-predicate inductive-predicates \
        predefined-grammar root-path name export-grammar export-latex quiet quit verbose debug \
        completion-algorithm completion-heuristics";
    for word in words.iter_mut().skip(1) {
        let option = word.to_str().and_then(|word| word.strip_prefix('-')?.split('=').next());
        if LONG.split(' ').any(|long| Some(long) == option) {
            *word = OsString::from_iter(["-".as_ref(), word.as_os_str()]);
        }
    }
    words
}

impl Arguments {
    /// Attestor puts the root before a path even if that starts with a slash.
    fn resolve(&self, path: &Path) -> PathBuf {
        match &self.root_path {
            Some(root) if !root.is_empty() => {
                Path::new(root).join(path.strip_prefix("/").unwrap_or(path))
            }
            _ => path.to_owned(),
        }
    }

    fn log(&self, what: &str, path: &Path) {
        if self.verbose || self.debug {
            note(format_args!("{what} {}", path.display()));
        }
    }

    fn complete(&self, grammar: &Grammar, common: &Common) -> Result<Option<Completion>> {
        let named = self.completion_algorithm.as_deref().map(thesis::numbered);
        let algorithm = named.transpose()?.or(thesis::of_heuristics(&self.completion_heuristics));
        let options = CompleteOptions::new().output(Format::Json, COMPLETED);
        algorithm.map(|a| complete::complete(grammar, options.algorithm(a), common)).transpose()
    }

    /// Each once. The option says what format a file has if its extension does not.
    fn files(&self, from: Option<Format>) -> Vec<(PathBuf, Format)> {
        let mut files = Vec::new();
        for (paths, usual) in
            [(&self.grammar, Format::Json), (&self.inductive_predicate, Format::Sid)]
        {
            for path in paths {
                let file = (self.resolve(path), from.or(Format::from_path(path)).unwrap_or(usual));
                files.extend((!files.contains(&file)).then_some(file));
            }
        }
        files
    }
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Status> {
    let paths = arguments.files(common.from);
    let mut inputs = Vec::new();
    for (path, format) in &paths {
        arguments.log("reading", path);
        let (text, name) = (input::read(path)?, input::name(path));
        if *format == Format::Json && input::is_object(&text) {
            return Err(format!(
                "{name}: Attestor loads only a list of nonterminals; `grafold check` also reads a \
                 grammar with limits on folding"
            )
            .into());
        }
        inputs.push((text, *format, name));
    }
    for (name, rules) in arguments.predefined_grammar.iter().map(|grammar| grammar.source()) {
        let input = (rules.into(), Format::Hrg, name.to_owned());
        inputs.extend((!inputs.contains(&input)).then_some(input));
    }
    // Attestor reads predicates last, so they replace what the other files define.
    inputs.sort_by_key(|&(_, format, _)| format == Format::Sid);
    if inputs.is_empty() {
        return Err("give a command, or a grammar with -g, -sid or -pg; --help lists them".into());
    }
    let texts: Vec<_> =
        inputs.iter().map(|(text, format, name)| (&text[..], *format, &**name)).collect();
    let grammar = Grammar::parse_all(&texts)?;
    let question = HeapQuestion { plain: !grammar.is_plain(), ..HeapQuestion::default() };
    let grammar = question.subject(grammar);
    let show = if arguments.quiet { warn_quietly } else { warn };
    show(&[grammar.warnings(), flaw(&grammar).as_slice()].concat());

    let options = question.options(common).stats(arguments.debug);
    let result = check(&grammar, options.for_report(arguments.export_latex.is_some()))?;
    let names = || texts.iter().map(|(.., name)| *name).collect::<Vec<_>>().join(" + ");
    let origin = match &paths[..] {
        [(path, format)] if inputs.len() == 1 => {
            (Some(path.clone()), Some(*format).filter(|_| Format::from_path(path) != Some(*format)))
        }
        _ => (None, None),
    };
    let name = arguments.name.clone().unwrap_or_else(names);
    let checked =
        Checked { name, origin, question, pairs: false, deadline: Default::default(), result };
    let completion = arguments.complete(&grammar, common)?;
    let last = completion.as_ref().map_or(&checked.result, Completion::confluence);
    let is_finished = completion.as_ref().is_none_or(Completion::is_finished);
    export::run(arguments, &checked.name, last, is_finished)?;
    match (&completion, common.json) {
        (None, true) => print_json(&heap_json::report(&checked))?,
        (Some(found), true) => print_json(&complete::output::to_json(found))?,
        (_, false) => print(|out| summary(out, arguments, &checked, completion.as_ref()))?,
    }
    Ok(last.verdict().into())
}

fn verdict_line(grammar: &str, verdict: Verdict) -> String {
    match verdict {
        Verdict::Confluent => format!("[Summary]  The {grammar} is backwards confluent."),
        Verdict::NotConfluent => format!("[Summary]  The {grammar} is NOT backwards confluent."),
        _ => format!("[Summary]  Confluence of the {grammar} was not decided."),
    }
}

/// Starts with the lines that scripts look for in the output of Attestor's checker.
fn summary(
    out: &mut dyn Write,
    arguments: &Arguments,
    checked: &Checked,
    completion: Option<&Completion>,
) -> io::Result<()> {
    if let Some(name) = arguments.name.as_ref().filter(|_| !arguments.quiet) {
        writeln!(out, "           Analyzed grammar: {name}")?;
    }
    writeln!(out, "{}", verdict_line("grammar", checked.result.verdict()))?;
    let after = completion.map(|found| verdict_line("grammar after completion", found.verdict()));
    if arguments.quiet {
        return after.map_or(Ok(()), |line| writeln!(out, "{line}"));
    }
    let (counts, rule) =
        (checked.result.counts(), "+-------------------------+------------------+");
    writeln!(out, "           {rule}")?;
    for (label, count) in [
        ("Strongly Joinable Pair", counts.strong),
        ("Weakly Joinable Pair", counts.weak),
        ("Not Joinable Pair", counts.not_joinable),
    ] {
        writeln!(out, "           | {label:23} | {count:16} |")?;
    }
    writeln!(out, "           {rule}")?;
    after.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    writeln!(out)?;
    match completion {
        Some(found) => complete::output::write(out, COMPLETED, found),
        None => heap_text::write(out, checked),
    }
}
