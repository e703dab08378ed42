//! The report on confluence for Graphviz.

use super::content::{Content, Pair, Rule};
use crate::io::draw::dot::Dot;

pub(super) fn report(content: &Content) -> String {
    let Content { title, verdict, summary, omitted, .. } = content;
    let heading = format!("{title}: {verdict}");
    let before = content.changes.iter().map(|changes| &changes.omitted);
    let lines =
        [&heading].into_iter().chain(summary).chain(before).chain([&omitted.rules, &omitted.pairs]);
    let lines: Vec<_> = lines.map(String::as_str).filter(|line| !line.is_empty()).collect();
    let mut dot = Dot::new(&lines.join("\n"));
    content.witness.iter().for_each(|witness| pair(&mut dot, "Witness", content.step(), witness));
    if let Some(changes) = &content.changes {
        changes.lists.iter().for_each(|(heading, lines)| dot.add_text(heading, &lines.join("\n")));
        grammar(&mut dot, "before: ", &changes.before);
    }
    grammar(&mut dot, if content.changes.is_some() { "after: " } else { "" }, &content.rules);
    for group in &content.groups {
        for shown in &group.pairs {
            pair(
                &mut dot,
                &format!("Pair {} ({}, {})", shown.number, group.title, shown.label),
                content.step(),
                shown,
            );
        }
    }
    dot.finish()
}

fn grammar(dot: &mut Dot, prefix: &str, rules: &[Rule]) {
    for rule in rules {
        let caption = format!("{prefix}{}", rule.caption);
        match &rule.figure {
            Some(figure) => dot.add(&caption, &figure.scene, 0),
            None => dot.add_text(&caption, &rule.text),
        }
    }
}

fn pair(dot: &mut Dot, title: &str, step: &str, pair: &Pair) {
    let mut add = |caption: &str, text: &str, frame| match &pair.figure {
        Some(figure) => dot.add(caption, &figure.scene, frame),
        None => dot.add_text(caption, text),
    };
    add(&format!("{title}\nmatch A is thick, match B is dashed"), &pair.heap, 0);
    for (side, path) in ["A", "B"].into_iter().zip(&pair.paths) {
        for (number, fold) in (1..).zip(&path.folds) {
            let end = if path.ends_at(number) { ", a normal form" } else { "" };
            let caption = format!("{title}\npath {side}, {step} {number}: by {}{end}", fold.rule);
            add(&caption, &fold.result, fold.frame);
        }
    }
}
