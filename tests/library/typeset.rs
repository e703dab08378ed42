//! What pdflatex and Graphviz make of our output.

use std::process::Command;

use grafold::complete::CompleteOptions;
use grafold::{Format, Grammar, ReportOptions};

use crate::public_data::data;
use crate::report::{report, texts};
use crate::{AWKWARD, named};

/// Runs `commands` in a folder that has `file`, and returns what the last one prints.
fn process(file: &str, text: &str, commands: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(file), text).unwrap();
    let mut printed = String::new();
    for line in commands {
        let (program, words) = line.split_once(' ').unwrap();
        let run = Command::new(program).args(words.split(' ')).current_dir(&folder).output();
        let run = run.expect(program);
        printed = String::from_utf8_lossy(&run.stdout).into_owned();
        assert!(run.status.success() && run.stderr.is_empty(), "{line}: {printed}");
    }
    printed
}

pub fn render_dot(dot: &str) -> String {
    process("a.dot", dot, &["dot -Tsvg a.dot"])
}

pub fn typeset(tex: &str) -> String {
    let commands = ["pdflatex -halt-on-error -interaction=nonstopmode a.tex", "pdftotext a.pdf -"];
    process("a.tex", tex, &commands)
}

#[test]
#[ignore = "needs the public data, pdflatex and Graphviz"]
fn the_reports_of_attestors_grammars_compile() {
    for file in ["SimpleDLL.sid", "DLList.json", "LinkedTree2.sid", "BT.json"] {
        let grammar = Grammar::open(data(file)).unwrap();
        assert!(typeset(&report(&grammar, Format::Tex)).contains("confluent"), "{file}");
        let svg = render_dot(&report(&grammar, Format::Dot));
        assert!(svg.contains("confluent"), "{file}");
    }
}

#[test]
#[ignore = "needs pdflatex"]
fn a_figure_can_be_pasted_into_a_paper_and_its_names_stay_text() {
    use unicode_normalization::UnicodeNormalization;
    for name in AWKWARD {
        let tex = report(&named(name), Format::Tex);
        assert!(String::from_iter(typeset(&tex).nfc()).contains(&format!("{name}#2")), "{name}");
        let figure = tex.split("{tikzpicture}").nth(1).unwrap();
        let paper = format!(
            r"\documentclass{{article}}\usepackage{{tikz}}\begin{{document}}
            \begin{{tikzpicture}}{figure}{{tikzpicture}}\end{{document}}"
        );
        assert!(String::from_iter(typeset(&paper).nfc()).contains(name), "{name}");
    }
}

#[test]
#[ignore = "needs pdflatex and Graphviz"]
fn the_report_of_a_completion_compiles() {
    for name in AWKWARD {
        let completion = named(name).complete(&CompleteOptions::new()).unwrap();
        let report = |medium| completion.report(medium, &ReportOptions::new()).unwrap();
        let page = typeset(report(Format::Tex).text());
        assert!(["Steps", "Grammar before", "Grammar after"].iter().all(|h| page.contains(h)));
        let svg = render_dot(report(Format::Dot).text());
        assert!(texts(&svg).iter().any(|(text, _)| text == "Grammar before"), "{name}");
    }
}

#[test]
#[ignore = "needs Graphviz"]
fn names_stay_text_in_dot() {
    for name in AWKWARD {
        let svg = render_dot(&report(&named(name), Format::Dot));
        assert!(texts(&svg).iter().any(|(text, _)| text == name), "{name}");
    }
}
