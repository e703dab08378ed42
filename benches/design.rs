//! Gives the same work to the parts that exist twice, checks that they agree, and prints how much
//! longer the general one takes. `docs/performance.md` explains the method.

#[path = "../tests/support/gps.rs"]
mod gps;

use grafold::analysis::{AnalysisOptions, RunOptions};
use grafold::explore::ExploreOptions;
use grafold::{CheckOptions, FoldOptions, Format, Grammar, Model, System};
use itertools::{Itertools, iproduct};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const TURNS: usize = 7;
const CELLS: usize = 2_000;
const PHILOSOPHERS: usize = 13;

/// Runs both in turns, and prints the least CPU time of each. They say what they have found.
fn compare(part: &str, work: &str, jobs: [&dyn Fn() -> Result<String>; 2]) -> Result<()> {
    let used = || {
        let usage = getrusage(UsageWho::RUSAGE_SELF);
        usage.map(|usage| (usage.user_time() + usage.system_time()).num_microseconds())
    };
    let (mut times, mut answers) = ([i64::MAX; 2], [String::new(), String::new()]);
    for (_, side) in iproduct!(0..TURNS, 0..2) {
        let before = used()?;
        answers[side] = jobs[side]()?;
        times[side] = times[side].min(used()? - before);
    }
    if answers[0] != answers[1] {
        return Err(format!("{part} disagree on {work}: {answers:?}").into());
    }
    let ([special, general], answer) = (times.map(|time| time as f64 / 1e3), &answers[0]);
    let ratio = general / special;
    println!("| {part} | {work} | {answer} | {special:.1} ms | {general:.1} ms | {ratio:.1} |");
    Ok(())
}

/// Rules that fold a list from its end, by one cell or by two, over twice so many selectors.
fn lists(selectors: usize) -> Result<(Grammar, System)> {
    let mut rules = vec![("r.end=r".to_owned(), "end(r,r) => T(r)".to_owned())];
    for (kind, n) in iproduct!(["f", "g"], 0..selectors) {
        let general = format!("{kind}{n}(r,x) T(x) => T(r) drop x");
        rules.push((format!("r.{kind}{n}=x T(x)"), general));
    }
    for (f, g) in iproduct!(0..selectors, 0..selectors) {
        let general = format!("f{f}(r,x) g{g}(x,y) T(y) => T(r) drop x y");
        rules.push((format!("r.f{f}=x x.g{g}=y T(y)"), general));
    }
    let grammar = rules.iter().map(|rule| format!("T(r) -> {}", rule.0)).join("\n");
    let system =
        rules.iter().enumerate().map(|(n, rule)| format!("rule r{n}: {}", rule.1)).join("\n");
    let grammar = Grammar::parse(grammar, Format::Hrg, "lists.hrg")?;
    Ok((grammar, System::parse(system, Format::Gts, "lists.gts")?))
}

fn folds(selectors: usize) -> Result<()> {
    let ((grammar, system), mut rng) = (lists(selectors)?, fastrand::Rng::with_seed(1));
    let label = |cell: usize| format!("{}{}", ["f", "g"][cell % 2], rng.usize(..selectors));
    let cells = (0..CELLS).map(label).chain(["end".into()]).enumerate();
    let cells = cells.map(|(from, label)| (from, label, CELLS.min(from + 1))).collect_vec();
    let heap = cells.iter().map(|(from, label, to)| format!("n{from}.{label}=n{to}")).join(" ");
    let graph = cells.iter().map(|(from, label, to)| format!("{label}(n{from},n{to})")).join(" ");
    let fold = || {
        let folded =
            grammar.fold(&grammar.parse_heap(&heap, Format::Hrg, "heap")?, &FoldOptions::new())?;
        Ok(folded.normal_forms().join(" "))
    };
    let run = || Ok(system.run(&graph, "graph", &RunOptions::new())?.results().iter().join(" "));
    compare(
        "Matchers",
        &format!("fold {CELLS} cells by {} rules", grammar.rules().len()),
        [&fold, &run],
    )
}

fn overlaps(selectors: usize) -> Result<()> {
    let (grammar, system) = lists(selectors)?;
    let as_grammar = || {
        let found = grammar.check(&CheckOptions::new())?;
        Ok(format!("{}, {}", found.verdict(), found.counts()))
    };
    let as_system = || {
        let found = system.check(&AnalysisOptions::new())?;
        Ok(format!("{}, {}", found.verdict(), found.counts()))
    };
    compare(
        "Overlap searches",
        &format!("check {} rules", grammar.rules().len()),
        [&as_grammar, &as_system],
    )
}

/// The dining philosophers, as `.gts` and as GROOVE's files.
fn table() -> [String; 2] {
    let seats = || (0..PHILOSOPHERS).map(|n| (n, (n + 1) % PHILOSOPHERS));
    let gts = seats()
        .map(|(n, next)| format!("thinks(p{n}) free(f{n}) left(p{n},f{n}) right(p{n},f{next})"));
    let gts = format!(
        "start {}
         rule one: thinks(p) left(p,f) free(f) => waits(p) left(p,f)
         rule two: waits(p) right(p,f) free(f) => eats(p) right(p,f)
         rule put: eats(p) left(p,f) right(p,g) => thinks(p) left(p,f) right(p,g) free(f) free(g)",
        gts.format(" ")
    );
    let gps = seats().map(|(n, next)| {
        format!("p{n} thinks; f{n} free; p{n} -left-> f{n}; p{n} -right-> f{next}")
    });
    let gps = format!(
        "start.gst: {}
         one.gpr: p del:thinks; p -left-> f; f del:free; p new:waits
         two.gpr: p del:waits; p -right-> f; f del:free; p new:eats
         put.gpr: p del:eats; p -left-> f; p -right-> g; p new:thinks; f new:free; g new:free",
        gps.format("; ")
    );
    [gts, gps]
}

fn states() -> Result<()> {
    let ([gts, gps], work) = (table(), format!("{PHILOSOPHERS} philosophers"));
    let plain = Model::parse(&gts, Format::Gts, "table.gts", None)?;
    let groove = Model::open(gps::folder(&gps).path(), None)?;
    let size = |model: &Model| {
        let space = model.explore(&ExploreOptions::new())?;
        Ok(format!("{} states", space.states()))
    };
    compare("Matchers", &format!("explore {work}"), [&|| size(&groove), &|| size(&plain)])
}

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    println!("| Parts | Work | Both find | Special | General | Ratio |\n|---|---|---|---|---|---|");
    [1, 12].into_iter().try_for_each(folds)?;
    [4, 12].into_iter().try_for_each(overlaps)?;
    states()
}
