//! The report on confluence for pdflatex, and the parts that other documents share with it.

use super::content::{Content, Pair, Rule, Subject};
use super::figure::Figure;
use crate::Written;
use crate::io::draw::tikz::Tikz;
use crate::io::latex::{self, code};

const COMMENT: &str =
    r"Written by grafold. Each tikzpicture stands alone, and needs only \usepackage{tikz}.";

const LEGEND: &str = "A double ring is a pinned node and a shaded one is external. A box is a \
    nonterminal edge, with numbered tentacles or, for rank two, on an arrow. What path A folds next \
    has a broad blue band, and what path B folds next is dashed and orange. A tinted box was made by \
    a fold.";

const RULES_LEGEND: &str = "What path A matches next has a broad blue band, and what path B matches \
    next is dashed and orange. In a rule they mark what is created and what is deleted, and red with \
    a ! what must not be there. What a path has made is tinted.";

/// In points. The width is that of the text in an article of the standard class.
const LARGEST: [f32; 2] = [345.0, 520.0];
const HALF_PAGE: f32 = 232.0;

pub(super) fn report(content: &Content) -> Written {
    let Content { title, verdict, counts, omitted, .. } = content;
    let mut parts = vec![format!(r"\section*{{{}: {verdict}}}", code(title))];
    parts.extend(content.summary.iter().map(|line| prose(line)));
    parts.extend((counts.total() > 0).then(|| format!("Pairs: {counts}.")));
    parts.extend(content.warnings.iter().map(|warning| format!("Warning: {}", prose(warning))));
    for (heading, lines) in content.changes.iter().flat_map(|changes| &changes.lists) {
        parts.push(format!(r"\subsection*{{{heading}}}"));
        parts.extend(lines.iter().map(|line| code(line)));
    }
    let (legend, heading) = match content.subject {
        Subject::Grammar => (LEGEND, "Smallest witness"),
        Subject::Rules => (RULES_LEGEND, "Witness"),
    };
    parts.push(format!(r"{{\small {legend}\par}}"));
    if let Some(witness) = &content.witness {
        parts.push(format!(r"\subsection*{{{heading}}}"));
        pair(&mut parts, witness);
    }
    if let Some(changes) = &content.changes {
        grammar(&mut parts, "Grammar before", &changes.omitted, &changes.before);
    }
    grammar(&mut parts, content.grammar_heading(), &omitted.rules, &content.rules);
    if counts.total() > 0 {
        parts.extend([r"\subsection*{Critical pairs}".into(), prose(&omitted.pairs)]);
    }
    for group in &content.groups {
        parts.push(format!(r"\subsubsection*{{{}: {}}}", code(&group.title), group.counts));
        for shown in &group.pairs {
            parts.push(format!(r"\textbf{{Pair {}: {}.}}\nopagebreak", shown.number, shown.label));
            pair(&mut parts, shown);
        }
    }
    document(&parts)
}

fn grammar(parts: &mut Vec<String>, heading: &str, omitted: &str, rules: &[Rule]) {
    parts.extend([format!(r"\subsection*{{{heading}}}"), prose(omitted)]);
    let rules = rules.iter().map(|rule| {
        let caption =
            format!("{} ({})\\\\ {}", code(&rule.name), code(&rule.place), code(&rule.text));
        block(&caption, rule.figure.as_ref(), 0)
    });
    parts.push(rules.collect());
}

fn pair(parts: &mut Vec<String>, pair: &Pair) {
    let figure = pair.figure.as_ref();
    let note = if pair.consistent { "" } else { " The heap is inconsistent." };
    parts.push(block(
        &format!("{}\\\\ {}{note}", code(&pair.heap), prose(&pair.explanation)),
        figure,
        0,
    ));
    let mut folds = String::new();
    for (side, path) in ["A", "B"].into_iter().zip(&pair.paths) {
        let blocks = (1..).zip(&path.folds).map(|(number, fold)| {
            let (rule, action) = match &fold.change {
                Some([matched, replacement]) => {
                    (code(&fold.rule), format!("folds {} to {}", code(matched), code(replacement)))
                }
                None => (code(&fold.rule), "applies".into()),
            };
            let end = if path.ends_at(number) { ", which leaves a normal form" } else { "" };
            let result = if figure.is_none() {
                format!("\\\\ {}", code(&fold.result))
            } else {
                String::new()
            };
            let caption = format!(r"\textbf{{{side}{number}.}} {rule} {action}{end}.{result}");
            block(&caption, figure, fold.frame)
        });
        folds.extend(blocks);
    }
    parts.push(folds);
}

/// A picture under its caption, which a page break does not split. Narrow ones go two to a line.
pub(super) fn block(caption: &str, figure: Option<&Figure>, frame: usize) -> String {
    let Some(picture) = figure.map(|figure| figure.picture(frame)) else {
        return format!("\\par {caption}\\par\n");
    };
    let (share, size) = match Tikz::fits(&picture, HALF_PAGE) {
        true => (".49", [HALF_PAGE, LARGEST[1]]),
        false => ("", LARGEST),
    };
    format!(
        "\\begin{{minipage}}[t]{{{share}\\linewidth}}\\raggedright\\small {caption}\\par\\smallskip\n\
         {}\n\\par\\bigskip\\end{{minipage}}\\hspace{{.015\\linewidth}}%\n",
        Tikz(&picture, size)
    )
}

/// A sentence, which may quote the user. Only plain words are left in the text's font.
pub(super) fn prose(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || ".,:;()'".contains(c);
    let word = |word: &str| if word.chars().all(is_plain) { word.to_owned() } else { code(word) };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

pub(super) fn document(parts: &[String]) -> Written {
    latex::document(COMMENT, r"\usepackage{tikz}", parts)
}
