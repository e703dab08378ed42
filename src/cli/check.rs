//! `grafold check`

use std::path::PathBuf;

use grafold::{CheckOptions, Confluence, Format, Grammar, Heaps, Medium, ReportOptions, Verdict};

use crate::arguments::{Common, MergeMode};
use crate::rule_file::RuleFile;
use crate::{Result, Status, analyze, analyze_text, check_json, check_text, files, progress};

#[derive(clap::Args)]
pub struct Arguments {
    /// A heap grammar (.hrg, .json, .sid, .smt2), a system (.gts, .ggx), a program (.gp2), or -
    file: PathBuf,
    #[command(flatten)]
    question: Question,
    /// List every critical pair
    #[arg(long)]
    pairs: bool,
    /// Show the time of each phase, and the overlaps pruned at each level
    #[arg(long)]
    stats: bool,
    /// Also write a report with pictures: .html, .tex or .dot. May be repeated
    #[arg(long, value_name = "OUT")]
    report: Vec<PathBuf>,
    #[command(flatten)]
    analysis: analyze::Question,
}

/// What a check is asked.
#[derive(Clone, Copy, Default, PartialEq, clap::Args)]
pub struct Question {
    /// Which external nodes of a rule may match the same node
    #[arg(long, value_enum, value_name = "WHICH", default_value_t)]
    pub merge: MergeMode,
    /// Which heaps must have a single normal form
    #[arg(long, value_enum, value_name = "WHICH", default_value_t)]
    pub heaps: HeapClass,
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

impl Question {
    pub fn options(self, common: &Common) -> CheckOptions {
        let heaps = match self.heaps {
            HeapClass::All => Heaps::All,
            HeapClass::Consistent => Heaps::Consistent,
        };
        let options = CheckOptions::new().merge(self.merge.into()).heaps(heaps);
        common.timeout.into_iter().fold(options, CheckOptions::timeout)
    }
}

/// All that the output is made from.
pub struct Checked {
    /// What the output calls the grammar.
    pub name: String,
    /// The file that has all of it, and its format if the extension does not tell.
    pub origin: (Option<PathBuf>, Option<Format>),
    pub question: Question,
    pub pairs: bool,
    pub result: Confluence,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Status> {
    let Arguments { file, question, pairs, stats, report, analysis } = arguments;
    let media = media(report)?;
    if is_for_rules(files::format(file, common.from, "--from")?, *question, analysis)? {
        return run_on_rules(arguments, media, common);
    }
    let grammar = files::grammar(file, common.from)?;
    let flaw = flaw(&grammar);
    crate::warn(flaw.as_slice());
    let options = question.options(common).stats(*stats).strong_pairs(*pairs);
    let result = check(&grammar, options.for_report(!report.is_empty()))?;
    let name = files::name(file);
    for (path, medium) in report.iter().zip(media) {
        let options = ReportOptions::new().title(&name).all_pairs(*pairs);
        files::save(path, &result.report(medium, &options)?)?;
    }
    let origin = ((!files::is_standard(file)).then(|| file.clone()), common.from);
    let checked = Checked { name, origin, question: *question, pairs: *pairs, result };
    if common.json {
        crate::print_json(&check_json::report(&checked, flaw))?;
    } else {
        crate::print(|out| check_text::write(out, &checked))?;
    }
    let status = checked.result.verdict().into();
    // The process is about to end, and freeing a large grammar piece by piece takes a while.
    std::mem::forget(checked);
    Ok(status)
}

/// Whether the file is a system or a program. Refuses the options that are for the other kind.
pub fn is_for_rules(
    format: Format,
    question: Question,
    analysis: &analyze::Question,
) -> Result<bool> {
    match RuleFile::has_format(format) {
        true if question != Question::default() => Err("--merge and --heaps are for heap grammars".into()),
        false if *analysis != analyze::Question::default() => {
            Err("--rules, --assume-terminating, --exclude, --solver and --reflect-roots are for .gts, .ggx and .gp2".into())
        }
        is_for_rules => Ok(is_for_rules),
    }
}

fn run_on_rules(arguments: &Arguments, media: Vec<Medium>, common: &Common) -> Result<Status> {
    let Arguments { file, pairs, stats, report, analysis: question, .. } = arguments;
    if *stats {
        return Err("--stats is for heap grammars".into());
    }
    let (name, rules) =
        (files::name(file), RuleFile::open(file, common.from, &question.selection)?);
    let bar = progress::open_ended("critical pairs");
    let analysis = question
        .options(common)
        .and_then(|options| Ok(rules.check(&options.strong_pairs(*pairs))?));
    bar.inspect(|bar| bar.finish_and_clear());
    let analysis = analysis?;
    for (path, medium) in report.iter().zip(media) {
        files::save(path, &analysis.report(medium, &ReportOptions::new().all_pairs(*pairs))?)?;
    }
    if common.json {
        crate::print_json(&analyze::json(&analysis, rules.warnings(), *pairs))?;
    } else {
        let mut run = vec!["grafold", "run", if files::is_standard(file) { "FILE" } else { &name }];
        run.extend(common.from.into_iter().flat_map(|format| ["--from", format.extension()]));
        run.extend(question.selection.reflect_roots.then_some("--reflect-roots"));
        crate::print(|out| analyze_text::write(out, &name, &run, &analysis, *pairs))?;
    }
    Ok(analysis.verdict().into())
}

/// The medium of each report.
pub fn media(reports: &[PathBuf]) -> Result<Vec<Medium>> {
    let medium = |path: &PathBuf| match Medium::from_path(path) {
        Some(medium @ (Medium::Html | Medium::Tex | Medium::Dot)) => Ok(medium),
        _ => Err(format!("the report `{}` must end in .html, .tex or .dot", path.display()).into()),
    };
    reports.iter().map(medium).collect()
}

/// The warning that `grammar` is no data structure grammar.
pub fn flaw(grammar: &Grammar) -> Option<String> {
    let flaw = grammar.data_structure_flaw()?;
    Some(format!("{}: this is no data structure grammar, as {}", flaw.place(), flaw.message()))
}

/// Checks with a progress bar.
pub fn check(grammar: &Grammar, mut options: CheckOptions) -> Result<Confluence> {
    let bar = progress::on_terminal("critical pairs");
    if let Some(bar) = bar.clone() {
        options = options.progress(move |done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        });
    }
    let result = grammar.check(&options);
    bar.inspect(|bar| bar.finish_and_clear());
    Ok(result?)
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Confluent => Self::Yes,
            Verdict::NotConfluent => Self::No,
            _ => Self::Unknown,
        }
    }
}
