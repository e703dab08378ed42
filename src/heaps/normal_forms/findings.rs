//! Where and why a grammar lacks each property.

use super::expansion::Expansion;
use super::judge::Gap;
use super::local::Locality;
use super::signature::{Origin, Signatures};
use crate::base::{Budget, Name};
use crate::{Heap, Place};

/// A reason why a grammar lacks a property, or why that is not decided.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(super) is_certain: bool,
    rule: Option<usize>,
    place: Place,
    message: String,
    derivations: Vec<Expansion>,
}

impl Finding {
    /// The rule at fault, as an index into [`Grammar::rules`](crate::Grammar::rules), if one is.
    pub fn rule(&self) -> Option<usize> {
        self.rule
    }

    /// Where that rule is, or else the nonterminal.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// One sentence. It counts tentacles from 1.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The derivations that show it, unless they are long.
    pub fn derivations(&self) -> &[Expansion] {
        &self.derivations
    }
}

fn set(selectors: &[Name]) -> String {
    format!("{{{}}}", selectors.join(", "))
}

/// The methods take a nonterminal or a rule, and say what is wrong with it.
impl Signatures {
    fn at_rule(&self, rule: usize, message: String) -> Finding {
        let place = self.grammar.rules()[rule].place().clone();
        Finding { is_certain: true, rule: Some(rule), place, message, derivations: Vec::new() }
    }

    fn rule_name(&self, rule: usize) -> String {
        self.grammar.rules()[rule].name()
    }

    fn tentacle_name(&self, x: usize, tentacle: usize) -> String {
        format!("tentacle {} of `{}`", tentacle + 1, self.grammar.nonterminals()[x].name)
    }

    pub(super) fn unproductive(&self, x: usize, rules: &[usize]) -> Finding {
        let head = &self.grammar.nonterminals()[x];
        let Some(&rule) = rules.first() else {
            let (place, message) = (head.place.clone(), format!("`{}` has no rules", head.name));
            return Finding {
                is_certain: true,
                rule: None,
                place,
                message,
                derivations: Vec::new(),
            };
        };
        let mut calls = self.grammar.rules()[rule].body.hyperedges.iter();
        let why = match calls.find(|edge| self.of[self.grammar.callee(edge)].is_empty()) {
            Some(edge) if edge.label == head.name => format!("needs `{}` again", edge.label),
            Some(edge) => format!("needs `{}`, which derives none either", edge.label),
            None => "has calls whose heaps do not fit into it".to_owned(),
        };
        self.at_rule(
            rule,
            format!("`{}` derives no heap: {} {why}", head.name, self.rule_name(rule)),
        )
    }

    pub(super) fn untyped(&self, x: usize) -> Option<Finding> {
        let mut tentacles = 0..self.grammar.nonterminals()[x].rank;
        let (tentacle, mut pair) = tentacles.find_map(|i| Some((i, self.difference(x, i)?)))?;
        pair.sort_unstable();
        let pair = pair.map(|number| self.of[x].get_index(number).expect("it is in range"));
        let [first, second] = pair.map(|(signature, origin)| {
            format!("{} by {}", set(&signature[tentacle].selectors), self.rule_name(origin.rule))
        });
        let message = format!("{} gets {first}, but {second}", self.tentacle_name(x, tentacle));
        let derivations = pair.iter().filter_map(|(_, origin)| Expansion::of_origin(self, origin));
        Some(Finding {
            derivations: derivations.collect(),
            ..self.at_rule(pair[1].1.rule, message)
        })
    }

    pub(super) fn stagnant(&self, rule: usize) -> Finding {
        let why = match self.grammar.rules()[rule].body.edge_count() {
            0 => "has no edge, and at most one new node",
            _ => "only trades one edge for another",
        };
        self.at_rule(rule, format!("{} {why}", self.rule_name(rule)))
    }

    pub(super) fn flawed(&self, origin: &Origin) -> Finding {
        let (rule, derivation) = (origin.rule, Expansion::of_origin(self, origin));
        let flaw = derivation.as_ref().and_then(|found| found.end().check_selectors().err());
        let why = flaw.map_or(String::new(), |flaw| format!(": {}", flaw.error.message()));
        let message = format!("{} derives a graph that is no heap{why}", self.rule_name(rule));
        Finding { derivations: Vec::from_iter(derivation), ..self.at_rule(rule, message) }
    }

    pub(super) fn remote(&self, at: &Locality, budget: &Budget) -> Option<Finding> {
        let (x, gap) = (at.nonterminal, at.gap.as_ref()?);
        let selectors = set(&self.selectors(x, at.tentacle));
        let local =
            format!("the rules that write {selectors} at {}", self.tentacle_name(x, at.tentacle));
        let (rule, derivation, heap) = match gap {
            Gap::Signature(origin) => (origin.rule, Expansion::of_origin(self, origin), None),
            Gap::Heap(rule, heap) => {
                (*rule, Expansion::of_heap(&self.grammar, *rule, heap, budget), Some(heap))
            }
            Gap::Open(rule, reason) => {
                let name = self.rule_name(*rule);
                let message = format!("it is open whether {local} cover {name}: {reason}");
                return Some(Finding { is_certain: false, ..self.at_rule(*rule, message) });
            }
        };
        let shown =
            |heap: &Heap| format!(": {}", self.grammar.write_heap(&heap.clone().presentable()));
        let heap = heap.filter(|_| derivation.is_none()).map_or(String::new(), shown);
        let message = format!("{} derives a heap that {local} do not{heap}", self.rule_name(rule));
        Some(Finding { derivations: Vec::from_iter(derivation), ..self.at_rule(rule, message) })
    }

    /// Why there may be more signatures, if there may.
    pub(super) fn unfinished(&self) -> Option<Finding> {
        let error = self.require_all().err()?;
        let place = error.place().unwrap_or(&self.grammar.nonterminals().first()?.place).clone();
        let message = error.message().to_owned();
        Some(Finding { is_certain: false, rule: None, place, message, derivations: Vec::new() })
    }
}
