//! Transition systems as GXL, Aldebaran and DOT.

use std::fmt::Write;

use super::gps::write::Gxl;
use crate::base::printable;
use crate::io::draw::dot;
use crate::rules::explore::StateSpace;
use crate::{Error, Format, Written};

impl StateSpace {
    /// The transition system, with the name of its rule on each transition: as `.aut`, `.dot`, or
    /// `.gxl` with GROOVE's flags `start`, `final`, `error` and `open`.
    ///
    /// # Errors
    ///
    /// If the format is another, there is no state, `.aut` would need several starts, or the transitions are many and were not
    /// [kept](crate::explore::ExploreOptions::keep_transitions).
    pub fn write(&self, format: Format) -> Result<Written, Error> {
        let transitions = self
            .graph
            .transitions
            .as_ref()
            .ok_or_else(|| Error::invalid("the transitions were not kept"))?;
        if self.states() == 0 {
            return Err(Error::invalid("there is no transition system, as its start is removed"));
        }
        let rules: Vec<_> = self.model.rule_names().collect();
        let quoted = |name: &&str| match format {
            Format::Dot => dot::quoted(&printable(name)),
            _ => format!("\"{}\"", printable(name).replace('\\', "\\\\").replace('"', "\\\"")),
        };
        let quoted: Vec<String> = rules.iter().map(quoted).collect();
        let flags = (0..self.states() as u32).filter_map(|at| Some((at, self.graph.flag(at)?)));
        let style = |flag| match flag {
            "open" => "style=dashed",
            "final" => "peripheries=2",
            _ => "color=red",
        };
        let (mut text, starts) = (String::new(), 0..self.starts().len() as u32);
        match format {
            Format::Gxl => {
                let mut gxl = Gxl::new("lts", "lts", 's', self.states());
                starts.for_each(|state| gxl.edge(state, "flag:start", state));
                flags.for_each(|(state, flag)| gxl.edge(state, &format!("flag:{flag}"), state));
                transitions
                    .iter()
                    .for_each(|&[from, rule, to]| gxl.edge(from, rules[rule as usize], to));
                text = gxl.finish();
            }
            Format::Aut if starts.len() > 1 => {
                return Err(Error::unsupported(".aut has one start state; choose it with --start"));
            }
            Format::Aut => {
                let _ = writeln!(text, "des (0, {}, {})", transitions.len(), self.states());
                for &[from, rule, to] in transitions {
                    let _ = writeln!(text, "({from}, {}, {to})", quoted[rule as usize]);
                }
            }
            Format::Dot => {
                text += "digraph states {\n";
                starts.for_each(|state| _ = writeln!(text, "  s{state} [penwidth=2];"));
                flags.for_each(|(at, flag)| _ = writeln!(text, "  s{at} [{}];", style(flag)));
                for &[from, rule, to] in transitions {
                    let _ = writeln!(text, "  s{from} -> s{to} [label={}];", quoted[rule as usize]);
                }
                text += "}\n";
            }
            _ => return Err(format.refused("a transition system is written as .gxl, .aut or .dot")),
        }
        let warning =
            self.halt().map(|halt| format!("the transition system is not complete: {halt}"));
        Ok(Written { text, warnings: warning.into_iter().collect() })
    }
}
