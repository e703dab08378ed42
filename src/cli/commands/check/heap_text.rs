//! The output of `grafold check` for people. Without `--pairs` and `--stats` it fits a screen.

use std::io::{self, Write};

use grafold::{Joinability, Stats, Verdict, Witness};

use super::checked::Checked;
use super::deadline::write_unlisted;
use crate::common::MergeMode;
use crate::notation::{counted, rule_with_place, shell_line, step_line};

const MOST_CAUSES: usize = 8;
const MOST_STEPS: usize = 4;

pub fn write(out: &mut dyn Write, checked: &Checked) -> io::Result<()> {
    let result = &checked.result;
    summary(out, checked)?;
    if let Some(found) = result.witness() {
        witness(out, checked, found)?;
    }
    causes(out, checked)?;
    if checked.pairs {
        pairs(out, checked)?;
    }
    result.stats().map_or(Ok(()), |figures| stats(out, figures))
}

fn summary(out: &mut dyn Write, Checked { name, result, .. }: &Checked) -> io::Result<()> {
    writeln!(out, "{name}: {}", result.verdict())?;
    if let Some(reason) = result.reason() {
        let lead = if result.verdict() == Verdict::Unknown {
            "because"
        } else {
            "the counts are incomplete:"
        };
        writeln!(out, "  {lead} {reason}")?;
    }
    result
        .assumptions()
        .iter()
        .try_for_each(|assumption| writeln!(out, "  assuming that {assumption}"))?;
    let (rules, counts) = (counted(result.grammar().rules().len(), "rule"), result.counts());
    let (instances, pairs) =
        (counted(result.instances(), "instance"), counted(counts.total(), "critical pair"));
    let colon = if counts.total() == 0 { "" } else { ": " };
    writeln!(out, "  {rules}, {instances}, {pairs}{colon}{counts}")?;
    if result.fails_only_on_inconsistent_heaps() {
        writeln!(
            out,
            "  Only inconsistent heaps fail: a node gets one selector twice, so they stand for no"
        )?;
        writeln!(out, "  concrete heap. With --heaps consistent the grammar is confluent.")?;
    }
    Ok(())
}

fn witness(out: &mut dyn Write, checked: &Checked, witness: &Witness) -> io::Result<()> {
    let (result, grammar) = (&checked.result, checked.result.grammar());
    let heap = grammar.write_heap(witness.heap());
    let smallest =
        if result.is_complete() { "Smallest witness" } else { "Smallest witness so far" };
    writeln!(out, "\n{smallest}, with two normal forms (variables pin the nodes that must stay):")?;
    writeln!(out, "  heap           {heap}")?;
    for (number, derivation) in (1..).zip(witness.derivations()) {
        writeln!(out, "  normal form {number}  {}", grammar.write_heap(derivation.normal_form()))?;
        let steps = derivation.steps();
        let shown = if steps.len() > MOST_STEPS { MOST_STEPS - 1 } else { steps.len() };
        steps[..shown]
            .iter()
            .try_for_each(|step| writeln!(out, "      {}", step_line(grammar, step)))?;
        if shown < steps.len() {
            writeln!(out, "      and {} more steps", steps.len() - shown)?;
        }
    }
    writeln!(out, "  check it with  {}", fold_command(checked, &heap))?;
    if checked.origin.0.is_none() {
        writeln!(
            out,
            "  where FILE holds the whole grammar, as convert and --export-grammar write it"
        )?;
    }
    if result.witness_pair().is_some_and(|pair| !pair.is_consistent())
        && result.pairs().any(is_bad_and_consistent)
    {
        writeln!(
            out,
            "  This heap stands for no concrete one; --heaps consistent shows a larger witness."
        )?;
    }
    Ok(())
}

fn is_bad_and_consistent(pair: grafold::CriticalPair) -> bool {
    pair.is_consistent()
        && matches!(pair.joinability(), Joinability::Weak | Joinability::NotJoinable)
}

/// The shell command that finds the normal forms of `heap`.
fn fold_command(Checked { origin: (file, format), question, .. }: &Checked, heap: &str) -> String {
    let file = file.as_ref().map_or("FILE".into(), |file| file.to_string_lossy());
    // A lone word could be the name of a file, and every heap has NULL.
    let heap = if heap.contains([' ', '=', '(']) { heap } else { &format!("{heap} null") };
    let mut words = vec!["grafold", "fold", &file, heap, "--all"];
    match question.merge {
        MergeMode::Attestor => {}
        MergeMode::All => words.extend(["--merge", "all"]),
        MergeMode::None => words.extend(["--merge", "none"]),
    }
    words.extend(question.plain.then_some("--plain"));
    words.extend(format.iter().flat_map(|format| ["--from", format.extension()]));
    shell_line(words)
}

fn causes(out: &mut dyn Write, Checked { pairs, result, .. }: &Checked) -> io::Result<()> {
    let causes = result.causes();
    if causes.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{}, by the rules that conflict:", counted(causes.len(), "cause"))?;
    let shown = &causes[..if *pairs { causes.len() } else { causes.len().min(MOST_CAUSES) }];
    let grammar = result.grammar();
    let is_one_file =
        grammar.rules().windows(2).all(|r| r[0].place().file() == r[1].place().file());
    let name = |index: usize| match &grammar.rules()[index] {
        rule if is_one_file => format!("{} (line {})", rule.name(), rule.place().line()),
        _ => rule_with_place(grammar, index),
    };
    let title = |[a, b]: [usize; 2]| {
        format!("{} with {}", name(a), if a == b { "itself".to_owned() } else { name(b) })
    };
    let titles: Vec<_> = shown.iter().map(|cause| title(cause.rules())).collect();
    let width = titles.iter().map(|title| title.chars().count()).max().unwrap_or(0);
    for (cause, title) in shown.iter().zip(titles) {
        let note = if cause.has_consistent_pair() { "" } else { " (inconsistent heaps)" };
        writeln!(out, "  {title:width$}  {}{note}", cause.counts())?;
    }
    if shown.len() < causes.len() {
        writeln!(out, "  and {} more; --pairs lists all", causes.len() - shown.len())?;
    }
    Ok(())
}

fn pairs(out: &mut dyn Write, checked: &Checked) -> io::Result<()> {
    let grammar = checked.result.grammar();
    let unlisted = checked.deadline.list((1..).zip(checked.result.pairs()), |(number, pair)| {
        let note = if pair.is_consistent() { "" } else { " (inconsistent heap)" };
        writeln!(out, "\nPair {number}: {}{note}", pair.joinability())?;
        writeln!(out, "  {}", grammar.write_heap(&pair.heap()))?;
        for step in pair.first_steps().map_err(io::Error::other)? {
            let (rule, heap) =
                (rule_with_place(grammar, step.rule()), grammar.write_heap(step.result()));
            writeln!(out, "  {rule} folds it to  {heap}")?;
        }
        io::Result::Ok(())
    })?;
    write_unlisted(out, unlisted)
}

fn stats(out: &mut dyn Write, stats: &Stats) -> io::Result<()> {
    writeln!(out, "\nTime by phase, the last three summed over threads:")?;
    for (phase, time) in [
        ("instances and indices", stats.preparation),
        ("edge overlaps", stats.edge_overlaps),
        ("node overlaps", stats.node_overlaps),
        ("joinability", stats.joinability),
    ] {
        writeln!(out, "  {phase:22}{:10.3} ms", time.as_secs_f64() * 1e3)?;
    }
    let (tried, all) = (stats.rule_pairs_tried, stats.rule_pairs);
    writeln!(
        out,
        "\nOverlaps by level, for the {tried} of {all} pairs of instances that the index left:"
    )?;
    writeln!(out, "  level  edges kept  edges pruned  nodes kept  nodes pruned")?;
    for level in 0..stats.edge_levels.len().max(stats.node_levels.len()) {
        let [edges, nodes] = [&stats.edge_levels, &stats.node_levels]
            .map(|l| l.get(level).copied().unwrap_or_default());
        writeln!(
            out,
            "  {level:5}{:12}{:14}{:12}{:14}",
            edges.kept, edges.pruned, nodes.kept, nodes.pruned
        )?;
    }
    Ok(())
}
