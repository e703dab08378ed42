//! `grafold analyze`

mod output;
mod test;

use std::path::{Path, PathBuf};
use std::time::Duration;

use grafold::java::{AnalyzeOptions, JavaProgram, Ltl, Safety, Settings};
use grafold::{Format, Grammar, Heap, ReportOptions};

use crate::common::Common;
use crate::console::{Result, Status, print, print_json, warn};
use crate::input::Graph;
use crate::output::{Outputs, Reports, save_each};
use crate::{input, progress};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Arguments {
    /// A .java, a .class, a .jar, a folder of classes or sources, or Attestor's settings (.attestor)
    target: PathBuf,
    /// The class of the method [default: that of the file, or the only one with the method]
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// The method to run [default: main, or else any sequence of the public methods]
    #[arg(long, value_name = "NAME")]
    method: Option<String>,
    /// A grammar for the program's data structures; may be repeated [default: one is learned]
    #[arg(long, value_name = "FILE")]
    grammar: Vec<PathBuf>,
    /// A start heap such as '@head=a L(a,null)', or a file with one; may be repeated
    #[arg(long, value_name = "HEAP")]
    initial: Vec<PathBuf>,
    /// Also check a formula such as 'G ({terminated} -> {return != null})'; may be repeated
    #[arg(long, value_name = "FORMULA")]
    ltl: Vec<String>,
    /// Take the grammar as it is: do not complete it, and learn no rules
    #[arg(long)]
    no_repair: bool,
    /// Let the proposition L(X) count the objects that no variable leads to
    #[arg(long)]
    keep_garbage: bool,
    /// Put this before each path in a .attestor file
    #[arg(long, alias = "rp", value_name = "DIR")]
    root_path: Option<PathBuf>,
    /// Where the source files are, to show their lines [default: beside the classes]
    #[arg(long, value_name = "DIR")]
    sources: Option<PathBuf>,
    /// Write the grammar of the proof, with the rules that were learned (.hrg or .json)
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Write Java that takes the failing run on a JVM into this folder
    #[arg(long, value_name = "DIR")]
    test: Option<PathBuf>,
    /// Keep no more than N states in one search [default: 200000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_states: Option<u32>,
    /// Stop a search when its states take so many megabytes
    #[arg(long, value_name = "MB", default_value_t = 4000, value_parser = clap::value_parser!(u32).range(1..))]
    max_memory: u32,
    #[command(flatten)]
    report: Reports,
}

impl Arguments {
    fn settings(&self) -> Result<Option<Settings>> {
        if !self.target.extension().is_some_and(|own| own.eq_ignore_ascii_case("attestor")) {
            return self
                .root_path
                .as_ref()
                .map_or(Ok(None), |_| Err("--root-path is for a .attestor file".into()));
        }
        // Attestor looks for the file itself below the root, too.
        let below = self
            .root_path
            .as_ref()
            .map(|root| root.join(&self.target))
            .filter(|_| !self.target.exists());
        Ok(Some(Settings::open(
            below.as_ref().unwrap_or(&self.target),
            self.root_path.as_deref(),
            &self.grammar,
        )?))
    }

    fn grammar(&self, common: &Common) -> Result<Option<Grammar>> {
        let read = |path: &PathBuf| {
            Ok((
                input::read(path)?,
                input::format(path, common.from, input::GRAMMARS)?,
                input::name(path),
            ))
        };
        Ok(match &self.grammar[..] {
            [] => None,
            [only] => Some(input::grammar(only, common)?),
            several => {
                let files = several.iter().map(read).collect::<Result<Vec<_>>>()?;
                Some(Grammar::parse_all(&Vec::from_iter(
                    files.iter().map(|(text, format, name)| (&text[..], *format, &**name)),
                ))?)
            }
        })
    }

    fn options(&self, settings: Option<&Settings>, common: &Common) -> Result<AnalyzeOptions> {
        let mut options = match settings {
            Some(settings) => settings.options().clone(),
            None => {
                self.grammar(common)?.iter().fold(AnalyzeOptions::new(), AnalyzeOptions::grammar)
            }
        };
        for argument in &self.initial {
            let given = Graph::new(argument, "<heap>")?;
            let heap = match options.given_grammar() {
                Some(grammar) => given.heap_over(grammar)?,
                None => Heap::parse(&given.text, given.heap_format(), &given.name)?,
            };
            options = options.initial(&heap);
        }
        options = self.ltl.iter().try_fold(options, |options, text| {
            Ltl::parse(text, "<formula>").map(|own| options.ltl(own))
        })?;
        options = self.class.iter().fold(options, |options, name| options.class(name));
        options = self.method.iter().fold(options, |options, name| options.method(name));
        options = self
            .max_states
            .iter()
            .fold(options, |options, &most| options.max_states(most as usize));
        options = if self.no_repair { options.no_repair() } else { options };
        options = if self.keep_garbage { options.keep_garbage(true) } else { options };
        let bytes = (self.max_memory as usize).saturating_mul(1_000_000);
        Ok(options.max_memory(bytes).timeout(common.timeout.unwrap_or(DEFAULT_TIMEOUT)))
    }
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Status> {
    let given =
        Vec::from_iter(arguments.grammar.iter().chain(&arguments.initial).map(|path| &**path));
    input::require_one_standard(&given)?;
    let settings = arguments.settings()?;
    let mut outputs = Outputs::sparing(given)
        .spare([&arguments.target])
        .spare(settings.iter().flat_map(Settings::inputs));
    let reports = outputs.reports(&arguments.report)?;
    let grammars = outputs.files(arguments.output.as_slice(), &[Format::Hrg, Format::Json])?;
    arguments.test.as_deref().map_or(Ok(()), test::require_room)?;
    let options = arguments.options(settings.as_ref(), common)?.for_report(!reports.is_empty());
    options.given_grammar().inspect(|grammar| warn(grammar.warnings()));

    let target: &Path = settings.as_ref().map_or(&arguments.target, Settings::class_path);
    let (program, findings) = progress::open_ended("analysing", |bar| -> Result<_> {
        let program = JavaProgram::open_for(target, options.given_class())?;
        let program = arguments.sources.iter().fold(program, JavaProgram::with_sources);
        let shown = bar.into_iter().fold(options, |options, bar| {
            options.progress(move |now| bar.set_message(format!("{} states", now.states)))
        });
        Ok((program.clone(), program.analyze(&shown)?))
    })?;
    save_each(&reports, |format| findings.report(format, &ReportOptions::new()))?;
    // A grammar that has proved nothing replaces no file.
    let is_kept = |path: &PathBuf| {
        findings.verdict() == Safety::Safe || findings.last_grammar().is_some() && !path.exists()
    };
    let written = arguments.output.as_ref().filter(|path| is_kept(path));
    let empty = Grammar::parse("empty", Format::Hrg, "<none>")?;
    save_each(&grammars[..usize::from(written.is_some())], |format| {
        findings.last_grammar().unwrap_or(&empty).write(format)
    })?;
    if let (Some(path), None) = (&arguments.output, written) {
        warn(&[format!("{} was not written, as there is no proof", path.display())]);
    }
    let run = findings.properties().iter().find_map(|judgement| judgement.counterexample());
    let command = arguments
        .test
        .as_ref()
        .zip(run)
        .map(|(folder, run)| test::write(folder, run, &program))
        .transpose()?;
    match common.json {
        true => print_json(&output::json(&findings, command, written))?,
        false => print(|out| output::text(out, &program, &findings, command.as_deref()))?,
    }
    Ok(findings.verdict().into())
}
