//! Transition systems as GXL, Aldebaran and DOT.

use std::fmt::Write;

use super::gps::write::Gxl;
use crate::draw::dot;
use crate::state::Standing;
use crate::words::printable;
use crate::{Error, StateSpace, Written};

/// A file format for a transition system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LtsFormat {
    /// GXL as GROOVE saves a state space, with the flags `start`, `final`, `error` and `open`.
    Gxl,
    /// Aldebaran, for CADP and mCRL2.
    Aut,
    /// Graphviz.
    Dot,
}

impl LtsFormat {
    /// The format with this file extension, in any case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "gxl" => Some(Self::Gxl),
            "aut" => Some(Self::Aut),
            "dot" | "gv" => Some(Self::Dot),
            _ => None,
        }
    }
}

impl StateSpace {
    /// The transition system, with the name of its rule on each transition.
    ///
    /// # Errors
    ///
    /// If the transitions are many and were not [kept](crate::ExploreOptions::keep_transitions).
    pub fn write(&self, format: LtsFormat) -> Result<Written, Error> {
        let transitions = self
            .transitions
            .as_ref()
            .ok_or_else(|| Error::invalid("the transitions were not kept"))?;
        let rules: Vec<_> = self.model.rule_names().collect();
        let quoted = |name: &&str| match format {
            LtsFormat::Dot => dot::quoted(&printable(name)),
            _ => format!("\"{}\"", printable(name).replace('\\', "\\\\").replace('"', "\\\"")),
        };
        let quoted: Vec<String> = rules.iter().map(quoted).collect();
        let flags = (0u32..).zip(&self.standings).filter_map(|(state, standing)| match standing {
            None => Some((state, "open", "style=dashed")),
            Some(Standing::Live) => None,
            Some(Standing::Final) => Some((state, "final", "peripheries=2")),
            Some(Standing::Error) => Some((state, "error", "color=red")),
        });
        let mut text = String::new();
        match format {
            LtsFormat::Gxl => {
                let mut gxl = Gxl::new("lts", "lts", 's', self.states());
                gxl.edge(0, "flag:start", 0);
                flags.for_each(|(state, flag, _)| gxl.edge(state, &format!("flag:{flag}"), state));
                transitions
                    .iter()
                    .for_each(|&[from, rule, to]| gxl.edge(from, rules[rule as usize], to));
                text = gxl.finish();
            }
            LtsFormat::Aut => {
                let _ = writeln!(text, "des (0, {}, {})", transitions.len(), self.states());
                for &[from, rule, to] in transitions {
                    let _ = writeln!(text, "({from}, {}, {to})", quoted[rule as usize]);
                }
            }
            LtsFormat::Dot => {
                text += "digraph states {\n  s0 [penwidth=2];\n";
                flags.for_each(|(state, _, style)| _ = writeln!(text, "  s{state} [{style}];"));
                for &[from, rule, to] in transitions {
                    let _ = writeln!(text, "  s{from} -> s{to} [label={}];", quoted[rule as usize]);
                }
                text += "}\n";
            }
        }
        let warning =
            self.halt().map(|halt| format!("the transition system is not complete: {halt}"));
        Ok(Written { text, warnings: warning.into_iter().collect() })
    }
}
