//! Text and documents for pdflatex.

use std::fmt::{self, Display, Formatter};

use crate::Written;

const CLASS: &str = r"\documentclass[a4paper]{article}
\usepackage[margin=2cm]{geometry}
\IfFileExists{lmodern.sty}{\usepackage[T1]{fontenc}\usepackage{lmodern}}{}";

const LAYOUT: &str = r"\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\raggedright
\raggedbottom
\begin{document}
";

/// A document with one paragraph for each part. `setup` is a line of its preamble.
pub(crate) fn document(comment: &str, setup: &str, parts: &[String]) -> Written {
    let body = parts.join("\n\n");
    let text = format!("% {comment}\n{CLASS}\n{setup}\n{LAYOUT}\n{body}\n\n\\end{{document}}\n");
    let warning =
        "pdflatex lacks some characters of the names, so they are shown as U+ and their code";
    Written { warnings: Vec::from_iter(text.contains(MISSING).then(|| warning.into())), text }
}

pub(crate) fn code(text: &str) -> String {
    format!(r"\texttt{{{}}}", Typewriter(text))
}

/// Text that prints as itself in a typewriter font, in the OT1 or the T1 encoding.
pub(crate) struct Typewriter<'a>(pub &'a str);

/// What stands for a character that pdflatex does not have.
const MISSING: &str = r"\textrm{\tiny U+";

impl Display for Typewriter<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        const ONLY_IN_T1: &str = "ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";
        let mut previous = ' ';
        for c in self.0.chars() {
            // An empty group keeps two signs from forming a ligature.
            if previous.is_ascii_punctuation() && "-,<>`'".contains(c) {
                f.write_str("{}")?;
            }
            match c {
                '\\' | '{' | '}' | '$' | '&' | '#' | '^' | '_' | '%' | '~' | '"' => {
                    write!(f, r"\symbol{{{}}}", u32::from(c))
                }
                ' ' if previous == ' ' => f.write_str(r"\ "),
                ' '..='~' => write!(f, "{c}"),
                'À'..='ſ' if c.is_alphabetic() && !ONLY_IN_T1.contains(c) => write!(f, "{c}"),
                _ => match greek(c) {
                    Some(name) => write!(f, r"\ensuremath{{{name}}}"),
                    None => write!(f, "{MISSING}{:04X}}}", u32::from(c)),
                },
            }?;
            previous = c;
        }
        Ok(())
    }
}

fn greek(c: char) -> Option<&'static str> {
    const SMALL: &str = r"\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi o \pi \rho \varsigma \sigma \tau \upsilon \varphi \chi \psi \omega";
    const CAPITAL: &str = r"A B \Gamma \Delta E Z H \Theta I K \Lambda M N \Xi O \Pi P \Sigma \Sigma T \Upsilon \Phi X \Psi \Omega";
    let (names, first) = if c < 'α' { (CAPITAL, 'Α') } else { (SMALL, 'α') };
    names.split(' ').nth(u32::from(c).checked_sub(first.into())? as usize)
}
