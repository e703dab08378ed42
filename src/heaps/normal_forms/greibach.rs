//! The local Greibach normal form.
//!
//! Where a tentacle lacks rules that write out its selectors, they are added to those that the
//! nonterminal has. But then only the prover can tell that they suffice. Where it cannot, the
//! nonterminal gets rules that each write out the selectors of all its tentacles.

use indexmap::IndexSet;

use super::bounds::{self, Effort};
use super::builder::{Builder, Piece};
use super::expose::Exposer;
use super::identify::Identifier;
use super::local::Locality;
use super::set::HeapSet;
use super::signature::Signatures;
use super::symbols::Symbols;
use super::work::Work;
use crate::base::Budget;
use crate::{Error, ErrorKind, Grammar};

pub(super) fn is_done(signatures: &Signatures, budget: &Budget) -> bool {
    Locality::all(signatures, Effort::FULL, budget).iter().all(|at| at.gap.is_none())
}

/// What becomes of the rules of a nonterminal.
#[derive(Clone, PartialEq)]
enum Plan {
    /// They stay, and are joined by local rules for these tentacles.
    Extend(Vec<usize>),
    Replace,
}

/// How often the prover is asked about a result, before one is made that needs no proof.
const ROUNDS: usize = 3;

/// `None` if the grammar is locally concretizable. If it is not, it must have the other properties.
pub(super) fn normal_form(given: &Signatures, work: &mut Work) -> Result<Option<Grammar>, Error> {
    let mut localities = Locality::all(given, Effort::FULL, &work.budget);
    work.budget.check_time().map_err(bounds::spent)?;
    if localities.iter().all(|at| at.gap.is_none()) {
        return Ok(None);
    }
    let mut cleaned = work.unmix(given)?;
    if let Some(unmixed) = &mut cleaned {
        // A node that has become a constant no longer makes its rule increasing.
        work.make_increasing(unmixed)?;
    }
    if let Some(dirty) = Some(cleaned.as_ref().unwrap_or(given)).filter(|s| s.has_dead_parts()) {
        cleaned = Some(Signatures::all(&dirty.live_part()?, &work.budget)?);
    }
    if let Some(cleaned) = &cleaned {
        localities = Locality::all(cleaned, Effort::FULL, &work.budget);
    }
    let given = cleaned.as_ref().unwrap_or(given);
    let mut construction = Construction::new(given, &localities, work)?;
    let most_rules = given.of_rule.len() + bounds::PROVABLE_RULES;
    for _ in 0..ROUNDS {
        let Some(found) = construction.grammar(most_rules, work)? else { break };
        let mut gaps = Locality::all(&found, Effort::QUICK, &work.budget);
        work.budget.check_time().map_err(bounds::spent)?;
        gaps.retain(|at| at.gap.is_some());
        if gaps.is_empty() {
            return Ok(Some(found.grammar));
        }
        let names = gaps.iter().map(|at| &found.grammar.nonterminals()[at.nonterminal].name);
        for x in names.filter_map(|name| given.grammar.nonterminal(name)) {
            construction.plans[x] = Plan::Replace;
        }
    }
    for at in localities.iter().filter(|at| !at.others.is_empty()) {
        construction.plans[at.nonterminal] = Plan::Replace;
    }
    let found = construction.grammar(usize::MAX, work)?;
    let found = found.filter(|found| Locality::unproved(found).iter().all(|at| at.gap.is_none()));
    let bug = || Error::new(ErrorKind::Internal, "the normal form is not locally concretizable");
    Ok(Some(found.ok_or_else(bug)?.grammar))
}

struct Construction<'a> {
    given: &'a Grammar,
    rules_by_head: Vec<Vec<usize>>,
    plans: Vec<Plan>,
    exposer: Exposer,
    identifier: Identifier,
}

impl<'a> Construction<'a> {
    fn new(given: &'a Signatures, localities: &[Locality], work: &Work) -> Result<Self, Error> {
        // Rules that are proved to be redundant would only make the contexts larger.
        let mut rules = given.grammar.rules_by_head();
        let mut lacking = vec![Vec::new(); rules.len()];
        for Locality { nonterminal: x, tentacle, local, gap, .. } in localities {
            match gap {
                Some(_) => lacking[*x].push(*tentacle),
                None if local.len() < rules[*x].len() => rules[*x].clone_from(local),
                None => {}
            }
        }
        let aliases = given.grammar.aliases();
        let symbols = Symbols::new(given, &rules, work.names.clone());
        Ok(Self {
            given: &given.grammar,
            rules_by_head: given.grammar.rules_by_head(),
            plans: lacking.into_iter().map(Plan::Extend).collect(),
            exposer: Exposer::new(symbols, work.budget.clone())?,
            identifier: Identifier::new((0..rules.len()).filter(|&x| !aliases[x]).collect()),
        })
    }

    /// Carries out the plans, unless that takes more than `most` new rules. The result is a
    /// productive, typed and increasing data structure grammar.
    fn grammar(&mut self, most: usize, work: &mut Work) -> Result<Option<Signatures>, Error> {
        let (given, count) = (self.given, self.plans.len());
        let keeps = |rule: usize| self.plans[given.rules()[rule].head] != Plan::Replace;
        let mut builder = Builder::with(given, 0..count, keeps);
        let (mut needed, mut next) = (IndexSet::<usize>::from_iter(0..count), 0);
        while let Some(&symbol) = needed.get_index(next) {
            next += 1;
            builder.declare(&self.exposer.symbols[symbol].head);
            let choices = match self.plans.get(symbol) {
                Some(Plan::Extend(tentacles)) => tentacles.iter().copied().map(Some).collect(),
                _ => vec![None],
            };
            for choice in choices {
                let pieces = self.exposer.rules(symbol, |i| choice.is_none_or(|only| i == only))?;
                for piece in self.simplify(pieces)? {
                    needed.extend(
                        piece.body.hyperedges.iter().map(|e| self.exposer.symbols.callee(e)),
                    );
                    builder.add(&self.exposer.symbols[symbol].head, piece)?;
                }
            }
            if builder.added() > most {
                return Ok(None);
            }
        }
        let mut found = Signatures::all(&builder.finish()?, &work.budget)?;
        if found.has_dead_parts() {
            found = Signatures::all(&found.live_part()?, &work.budget)?;
        }
        work.names.clone_from(&self.exposer.symbols.names);
        for step in [Work::make_productive, Work::make_typed, Work::make_increasing] {
            step(work, &mut found)?;
        }
        Ok(Some(found))
    }

    /// Does without new nonterminals where it can, and without rules that only spell out others.
    fn simplify(&mut self, pieces: Vec<Piece>) -> Result<Vec<Piece>, Error> {
        let pieces = pieces.into_iter().filter_map(|piece| self.substitute(piece).transpose());
        let mut pieces = pieces.collect::<Result<Vec<_>, _>>()?;
        if pieces.len() > bounds::PROVABLE_RULES {
            return Ok(pieces);
        }
        let (rules, mut special) = (&self.rules_by_head, HeapSet::default());
        let mut count = 0;
        // Only rules with a selector are dropped, since no loop of rules goes through those.
        for Piece { body, .. } in pieces.iter().filter(|piece| !piece.body.selectors.is_empty()) {
            for (call, edge) in body.hyperedges.iter().enumerate() {
                for &rule in self.given.nonterminal(&edge.label).map_or(&[][..], |x| &rules[x]) {
                    bounds::charge_heap(&mut self.exposer.budget, body.size())?;
                    let unfolded = body.replace(call, &self.given.rules()[rule].body);
                    count += usize::from(unfolded.is_some_and(|heap| special.insert(0, &heap).1));
                }
            }
        }
        pieces.retain(|piece| special.insert(0, &piece.body).0 >= count);
        Ok(pieces)
    }

    fn substitute(&mut self, mut piece: Piece) -> Result<Option<Piece>, Error> {
        let mut call = 0;
        while let Some(edge) = piece.body.hyperedges.get(call) {
            let symbol = self.exposer.symbols.callee(edge);
            if symbol >= self.plans.len()
                && let Some(inner) = self.identifier.substitute(&mut self.exposer, symbol)?
            {
                let Some(replaced) = piece.replace(call, inner) else { return Ok(None) };
                piece = replaced;
            } else {
                call += 1;
            }
        }
        Ok(Some(piece))
    }
}
