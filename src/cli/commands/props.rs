//! `grafold props`

use std::io::{self, Write};
use std::path::PathBuf;

use grafold::Grammar;
use grafold::normal::{
    Expansion, Finding, Profile, Properties, Property, PropertyOptions, TentacleType,
};
use serde_json::{Value, json};

use crate::common::Common;
use crate::console::{Result, Status, print, print_json};
use crate::input;
use crate::notation::{rule_json, rule_with_place};

#[derive(clap::Args)]
pub struct Arguments {
    /// A grammar: .hrg, .json, .sid or .smt2, or - for standard input
    file: PathBuf,
}

pub fn run(Arguments { file }: &Arguments, common: &Common) -> Result<Status> {
    let grammar = input::grammar(file, common)?;
    let options = common.timed(PropertyOptions::new(), PropertyOptions::timeout);
    let found = grammar.properties(&options);
    match common.json {
        true => print_json(&report(&grammar, &found))?,
        false => print(|out| write_text(out, &grammar, &found))?,
    }
    let is_any = |answer| Property::ALL.iter().any(|&property| found.holds(property) == answer);
    Ok(match (is_any(Some(false)), is_any(None)) {
        (true, _) => Status::No,
        (false, true) => Status::Unknown,
        (false, false) => Status::Yes,
    })
}

fn report(grammar: &Grammar, found: &Properties) -> Value {
    let (mut report, mut findings) = (json!({}), json!({}));
    for &property in Property::ALL {
        let key = property.to_string().replace(' ', "_");
        report[&key] = found.holds(property).into();
        findings[&key] =
            found.findings(property).iter().map(|f| finding_json(grammar, f)).collect();
    }
    report["findings"] = findings;
    report["nonterminals"] = found.nonterminals().iter().map(profile_json).collect();
    report["unreachable_rules"] =
        found.unreachable_rules().iter().map(|&rule| rule_json(grammar, rule)).collect();

    report
}

fn finding_json(grammar: &Grammar, finding: &Finding) -> Value {
    let derivation = |derivation: &Expansion| {
        let step = |(rule, heap)| {
            let text = grammar.write_heap(heap);
            json!({"rule": rule_json(grammar, rule), "result": heap, "result_text": text})
        };
        json!({
            "start_text": grammar.write_heap(derivation.start()),
            "steps": derivation.steps().map(step).collect::<Value>(),
        })
    };
    json!({
        "message": finding.message(),
        "rule": finding.rule().map(|rule| rule_json(grammar, rule)),
        "derivations": finding.derivations().iter().map(derivation).collect::<Value>(),
    })
}

fn profile_json(profile: &Profile) -> Value {
    let tentacle = |tentacle: &TentacleType| {
        json!({
            "node_types": tentacle.node_types().collect::<Value>(),
            "selectors": tentacle.selectors().collect::<Value>(),
            "fixed": tentacle.is_fixed(),
        })
    };
    let tentacles: Value = profile.tentacles().iter().map(tentacle).collect();
    json!({"name": profile.name(), "alias": profile.is_alias(), "tentacles": tentacles})
}

const MOST_FINDINGS: usize = 3;

fn write_text(out: &mut dyn Write, grammar: &Grammar, found: &Properties) -> io::Result<()> {
    for &property in Property::ALL {
        let answer =
            found.holds(property).map_or("unknown", |holds| if holds { "yes" } else { "no" });
        writeln!(out, "{property:23}{answer}")?;
        let findings = found.findings(property);
        findings.iter().take(MOST_FINDINGS).try_for_each(|f| write_finding(out, grammar, f))?;
        if findings.len() > MOST_FINDINGS {
            writeln!(out, "  and more, which --json lists")?;
        }
    }
    if !found.nonterminals().is_empty() {
        writeln!(out, "\nTentacle types:")?;
    }
    for profile in found.nonterminals() {
        let tentacles: Vec<_> = profile.tentacles().iter().map(tentacle_text).collect();
        let note = if profile.is_alias() { ", an alias" } else { "" };
        writeln!(out, "  {}({}){note}", profile.name(), tentacles.join(", "))?;
    }
    if !found.unreachable_rules().is_empty() {
        writeln!(out, "\nUnreachable rules, which no derivation of a heap takes:")?;
    }
    let mut rules = found.unreachable_rules().iter();
    rules.try_for_each(|&rule| writeln!(out, "  {}", rule_with_place(grammar, rule)))
}

fn write_finding(out: &mut dyn Write, grammar: &Grammar, finding: &Finding) -> io::Result<()> {
    let place = finding.place();
    writeln!(out, "  {}:{}: {}", place.file(), place.line(), finding.message())?;
    for derivation in finding.derivations() {
        writeln!(out, "      {}", grammar.write_heap(derivation.start()))?;
        for (rule, heap) in derivation.steps() {
            writeln!(
                out,
                "        {} gives  {}",
                grammar.rules()[rule].name(),
                grammar.write_heap(heap)
            )?;
        }
    }
    Ok(())
}

/// `Node {next}`, or `Tree|NULL some of {left, right}`
fn tentacle_text(tentacle: &TentacleType) -> String {
    let (types, selectors) =
        (Vec::from_iter(tentacle.node_types()), Vec::from_iter(tentacle.selectors()));
    let some = if tentacle.is_fixed() { "" } else { "some of " };
    format!("{} {some}{{{}}}", types.join("|"), selectors.join(", ")).trim_start().to_owned()
}
