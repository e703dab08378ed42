//! The output of `grafold check` on a system or a program, for people.

use std::io::{self, Write};

use grafold::analysis::{Analysis, AnalyzedPair, Application, Fork, RuleSet};
use grafold::{Joinability, Verdict};

use super::deadline::{Deadline, write_unlisted};
use crate::notation::{counted, graph_text, shell_line};

const MOST_PAIRS: usize = 3;
const MOST_STEPS: usize = 8;

/// `run` is the start of a command that runs the rules: up to the file and its options.
/// `all_pairs` says until when all pairs are listed, if they are.
pub fn write(
    out: &mut dyn Write,
    name: &str,
    run: &[&str],
    analysis: &Analysis,
    all_pairs: Option<Deadline>,
) -> io::Result<()> {
    let is_partial =
        analysis.verdict() == Verdict::Confluent && !analysis.other_choices().is_empty();
    let scope = if is_partial { " in its loops, but it makes other choices too" } else { "" };
    writeln!(out, "{name}: {}{scope}", analysis.verdict())?;
    let lead = if analysis.refuted().is_some() { "the counts are incomplete:" } else { "because" };
    analysis.reason().iter().try_for_each(|reason| writeln!(out, "  {lead} {reason}"))?;
    analysis.assumptions().iter().try_for_each(|text| writeln!(out, "  assuming that {text}"))?;
    for set in analysis.rule_sets() {
        let lead = match set.title() {
            Some(title) if analysis.rule_sets().len() > 1 || analysis.is_about_program() => {
                format!("{title} is {}", set.verdict())
            }
            Some(title) => title.to_owned(),
            None => counted(set.rules().len(), "rule"),
        };
        let counts = set.counts();
        let colon = if counts.total() == 0 { "" } else { ": " };
        writeln!(out, "  {lead}, {}{colon}{counts}", counted(counts.total(), "critical pair"))?;
        set.termination().iter().try_for_each(|why| writeln!(out, "    It terminates: {why}."))?;
    }
    analysis.notes().iter().try_for_each(|note| writeln!(out, "  {note}"))?;

    let refuted = analysis.refuted().and_then(|set| Some((set, set.witness()?)));
    refuted
        .iter()
        .try_for_each(|(set, fork)| witness(out, run, set, fork, analysis.is_about_program()))?;
    if let Some(deadline) = all_pairs {
        let unlisted = deadline.list(analysis.pairs().iter(), |found| pair(out, found))?;
        return write_unlisted(out, unlisted);
    }
    let is_open =
        |pair: &&AnalyzedPair| refuted.is_none() && pair.joinability() != Joinability::Strong;
    let pairs = Vec::from_iter(analysis.pairs().iter().filter(is_open));
    let shown = pairs.len().min(MOST_PAIRS);
    pairs[..shown].iter().try_for_each(|found| pair(out, found))?;
    if shown < pairs.len() {
        writeln!(out, "\nAnd {} more; --pairs lists all.", pairs.len() - shown)?;
    }
    Ok(())
}

fn rules(path: &[Application]) -> String {
    let names = Vec::from_iter(path.iter().take(MOST_STEPS).map(Application::rule)).join(", ");
    match path.len().saturating_sub(MOST_STEPS) {
        0 if path.is_empty() => "no rule".to_owned(),
        0 => names,
        more => format!("{names} and {}", counted(more, "more step")),
    }
}

fn witness(
    out: &mut dyn Write,
    run: &[&str],
    set: &RuleSet,
    fork: &Fork,
    is_program: bool,
) -> io::Result<()> {
    let what = match set.has_two_normal_forms() {
        true if is_program => "two results of Main",
        true => "two normal forms",
        false => "two results that can be rewritten for ever, but never to the same graph",
    };
    let pair = set.witness_pair().map_or(String::new(), |pair| format!(" from pair {pair}"));
    writeln!(out, "\nWitness{pair}, with {what}:")?;
    writeln!(out, "  graph     {}", graph_text(fork.graph()))?;
    for (number, (end, path)) in (1..).zip(fork.ends().into_iter().zip(fork.paths())) {
        writeln!(out, "  result {number}  {}", graph_text(end))?;
        writeln!(out, "      by {}", rules(path))?;
    }
    if !set.has_two_normal_forms() {
        return Ok(());
    }
    // A lone word could be the name of a file.
    let (graph, names) = (graph_text(fork.graph()), Vec::from_iter(set.rules()).join(","));
    let graph = if graph.contains([' ', '(']) { graph } else { format!("{graph} {graph}") };
    let mut words = [run, &[&graph, "--all"]].concat();
    words.extend(set.title().into_iter().flat_map(|_| ["--rules", &names]));

    writeln!(out, "  check it with  {}", shell_line(words))
}

fn pair(out: &mut dyn Write, pair: &AnalyzedPair) -> io::Result<()> {
    let (fork, excluded) =
        (pair.fork(), if pair.exclusion().is_some() { ", and excluded" } else { "" });
    writeln!(out, "\nPair {}: {}{excluded}", pair.number(), pair.joinability())?;
    writeln!(out, "  {}", graph_text(fork.graph()))?;
    pair.condition().iter().try_for_each(|condition| writeln!(out, "  where {condition}"))?;
    for (end, path) in fork.ends().into_iter().zip(fork.paths()) {
        writeln!(out, "  by {} to  {}", rules(path), graph_text(end))?;
    }
    writeln!(out, "  {}", pair.explanation())
}
