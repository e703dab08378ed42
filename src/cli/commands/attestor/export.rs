//! `--export-grammar` and `--export-latex`, under the file names of Attestor's checker.

use std::path::{Component, Path, PathBuf};

use grafold::{Confluence, Format, Grammar, ReportOptions};
use serde_json::{Value, json};

use super::Arguments;
use crate::console::{Result, warn};
use crate::output;
use crate::output::Outputs;

/// Makes all files before it writes any. A grammar that is not finished replaces none.
pub fn run(
    arguments: &Arguments,
    name: &str,
    result: &Confluence,
    is_finished: bool,
) -> Result<()> {
    let mut outputs = Vec::new();
    if let Some(folder) = arguments.export_grammar.as_deref().map(|path| arguments.resolve(path)) {
        outputs.extend(grammar_files(result.grammar(), &folder)?);
    }
    if let Some(folder) = arguments.export_latex.as_deref().map(|path| arguments.resolve(path)) {
        let pairs =
            result.report(Format::Tex, &ReportOptions::new().title(name).all_pairs(true))?;
        let grammar = result.grammar().draw(Format::Tex)?;
        warn(pairs.warnings());
        outputs.push((folder.join("grammar.tex"), grammar.text().to_owned()));
        outputs.push((folder.join("criticalPairs.tex"), pairs.text().to_owned()));
    }
    if let Some((path, _)) = outputs.iter().find(|(path, _)| !is_finished && path.is_file()) {
        let why = "and the completion is not finished, so nothing is exported";
        warn(&[format!("{} is there, {why}", path.display())]);
        return Ok(());
    }
    let mut spared = Outputs::sparing(arguments.files(None).iter().map(|(path, _)| path));
    for (path, _) in &outputs {
        output::make_folder_of(path)?;
        spared.claim(path)?;
    }
    for (path, text) in outputs {
        arguments.log("writing", &path);
        output::write(&path, &text)?;
    }
    Ok(())
}

/// The grammar as `-g` reads it, and as Attestor's viewer does: an index, and a file for each rule.
fn grammar_files(grammar: &Grammar, folder: &Path) -> Result<Vec<(PathBuf, String)>> {
    let text = grammar.write(Format::Json)?.text().to_owned();
    let entries: Vec<Value> = serde_json::from_str(grammar.to_plain().write(Format::Json)?.text())?;
    let (mut files, data) = (vec![(folder.join("grammar.json"), text)], folder.join("grammarData"));
    let mut index = Vec::new();
    for entry in &entries {
        let (name, rules) =
            (entry["nonterminal"].as_str().unwrap_or_default(), list(entry, "rules"));
        for (number, rule) in (1..).zip(rules) {
            let file = format!("{name}Rule{number}.json");
            if name.contains('\0')
                || !Path::new(&file).components().eq([Component::Normal(file.as_ref())])
            {
                return Err(format!(
                    "--export-grammar cannot name a file after the nonterminal {name:?}"
                )
                .into());
            }
            files.push((data.join(file), cytoscape(rule).to_string()));
        }
        let names: Vec<_> = (1..=rules.len()).map(|number| format!("rule{number}")).collect();
        index.push(json!({"nonterminal": name, "numberRules": rules.len(), "rules": names}));
    }
    files.push((data.join("grammarExport.json"), Value::from(index).to_string()));
    Ok(files)
}

fn list<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    object[key].as_array().map_or(&[], Vec::as_slice)
}

/// A right-hand side as the elements of a Cytoscape graph.
fn cytoscape(rule: &Value) -> Value {
    let (mut nodes, mut edges) = (Vec::new(), Vec::new());
    for group in list(rule, "nodes") {
        for _ in 0..group["number"].as_u64().unwrap_or(1) {
            let id = nodes.len();
            let (kind, label) = match list(rule, "externals").iter().position(|node| *node == id) {
                Some(position) => ("externalNode", format!("{id}, ext {position}")),
                None => ("node", id.to_string()),
            };
            nodes.push(json!({"data": {"id": id, "type": kind, "label": label, "nodeType": group["type"]}}));
        }
    }
    let mut edge = |source: &Value, target: &Value, label: &Value, kind: &str| {
        edges.push(
            json!({"data": {"source": source, "target": target, "label": label, "type": kind}}),
        );
    };
    for selector in list(rule, "selectors") {
        edge(&selector["origin"], &selector["target"], &selector["label"], "selector");
    }
    for hyperedge in list(rule, "hyperedges") {
        let (id, label) = (Value::from(nodes.len()), &hyperedge["label"]);
        for (position, node) in list(hyperedge, "tentacles").iter().enumerate() {
            edge(&id, node, &position.to_string().into(), "tentacle");
        }
        nodes.push(
            json!({"data": {"id": id, "type": "hyperedge", "label": label, "annotation": label}}),
        );
    }
    json!({"elements": {"nodes": nodes, "edges": edges}})
}
