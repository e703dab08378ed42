//! What one step of a rule does to attributes, and to its own match.

use itertools::Itertools;

use super::records::{Layout, State, constant};
use super::step::Call;
use super::terms::is_true;
use crate::base::{Budget, Spent};
use crate::kernel::graph::{Color, Host, Morphism};
use crate::kernel::smt::{Oracle, Poly};
use crate::rules::plain::Domain;
use crate::rules::symbolic::{Facts, Halt, Piece, Prover, Shift, Step, each_case, length};

impl Layout<'_> {
    /// Runs `look` on the graphs before and after a step, for each graph that a match can cover and each case.
    fn each_step<T>(
        &self,
        rule: usize,
        oracle: &Oracle,
        budget: &mut Budget,
        look: impl Fn(&mut Prover, [&mut State; 2], &Morphism) -> Result<T, Halt>,
    ) -> Result<Vec<(Facts, T)>, Spent> {
        let (own, semantics, mut outcomes) =
            (&self.system.rules[rule], self.system.semantics, Vec::new());
        semantics.quotients(
            own,
            budget,
            |host: &mut Host, at: &Morphism, budget: &mut Budget| {
                let (mut graph, mut facts) =
                    (State { host: host.clone(), records: Vec::new() }, Facts::new());
                self.fill(&mut graph, &mut facts);
                let cases = each_case(facts, oracle, budget, |prover| {
                    let mut before = graph.resolved(prover.facts);
                    let after = self.step(prover, &mut before, rule, at)?;
                    after.map(|mut after| look(prover, [&mut before, &mut after], at)).transpose()
                })?;
                outcomes.extend(
                    cases.into_iter().filter_map(|(facts, outcome)| Some((facts, outcome??))),
                );
                Ok(())
            },
        )?;
        Ok(outcomes)
    }

    /// Whether the rule never applies twice in a row at one match.
    pub fn disables_itself(
        &self,
        rule: usize,
        oracle: &Oracle,
        budget: &mut Budget,
    ) -> Result<bool, Spent> {
        let own = &self.system.rules[rule];
        let applies_again = |prover: &mut Prover, [_, after]: [&mut State; 2], at: &Morphism| {
            let first_new = after.host.bounds().nodes;
            Ok(self.system.semantics.applies(own, &mut after.host, at, prover.budget)?
                && self.records_after(prover, after, Call::new(own, at), first_new)?.is_some())
        };
        Ok(!own.deleted.is_empty()
            || self.each_step(rule, oracle, budget, applies_again)?.iter().all(|own| !own.1))
    }

    /// The cases of a step, with what each does to the [slots](Self::slot).
    pub fn counting_steps(
        &self,
        rule: usize,
        oracle: &Oracle,
        budget: &mut Budget,
    ) -> Result<Vec<Step>, Spent> {
        let shifts = |prover: &mut Prover, [before, after]: [&mut State; 2], _: &Morphism| {
            let mut shifts = Vec::new();
            for (node, record) in (0..).zip(&after.records) {
                let color = after.host.color(node);
                for (name, at) in self.fields(color) {
                    let old = before.records.get(node as usize).map(|own| &own[at..at + 2]);
                    let new = after.host.has_node(node).then(|| &record[at..at + 2]);
                    if (old == new || new.is_none()) && old.is_some_and(|own| own[0] != constant(1))
                    {
                        continue;
                    }
                    let [old, new] = [old, new].map(|field| self.size(prover, name, field));
                    shifts.push(Shift { slot: self.slot(color, name), old: old?, new: new? });
                }
            }
            Ok(shifts)
        };
        Ok(self
            .each_step(rule, oracle, budget, shifts)?
            .into_iter()
            .map(|(facts, shifts)| Step { facts, shifts })
            .collect_vec())
    }

    /// A number, or the length of a string, if it is set.
    fn size(
        &self,
        prover: &mut Prover,
        name: u32,
        field: Option<&[Piece]>,
    ) -> Result<Option<Poly>, Halt> {
        let Some([is_set, value]) = field else { return Ok(None) };
        if !is_true(prover, is_set)? {
            return Ok(None);
        }
        Ok(Some(match self.exact(prover, name, value)? {
            Piece::Int(number) => number,
            Piece::Text(letters) => length(&letters),
            _ => unreachable!("an attribute is no list"),
        }))
    }

    /// One attribute of the nodes of one type or, where there are subtypes, of any.
    fn slot(&self, color: Color, name: u32) -> usize {
        let color = if self.system.schema.hierarchy.is_some() { 0 } else { color as usize };
        color * self.domains.len() + name as usize
    }

    pub fn slot_name(&self, slot: usize) -> String {
        let (alphabet, name) = (&self.system.alphabet, slot % self.domains.len());
        let what = if self.domains[name] == Domain::Text { "the length of " } else { "" };
        let is_typed = self.system.schema.hierarchy.is_none() && alphabet.types.len() > 1;
        let owner =
            is_typed.then(|| format!(" of {} nodes", alphabet.types[slot / self.domains.len()]));
        format!("{what}the attribute {}{}", alphabet.attributes[name], owner.unwrap_or_default())
    }
}
