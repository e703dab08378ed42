//! Gives predicates that derive each heap in many ways a *core* that derives it in few.
//!
//! Take `L(a,b) := a.next=b | L(a,x) * L(x,b)`. The second case is *leading*: it starts with a recursive call
//! at the root `a`. The core `L'` has the other cases, and the leading one with such a case for that call:
//! `a.next=x * L'(x,b)`. An induction that only folds shows `L'(a,x) * L'(x,b) |- L'(a,b)`, and from that the
//! two are equivalent. The search then works on the cores, where it has fewer cases and parses.

use std::collections::BTreeSet;

use smol_str::format_smolstr;

use super::branch::{Branch, general_call};
use super::folding::Folder;
use super::formula::{Aliases, substitution};
use super::proof::{Argument, End, Proof, Sequent, Step, Use};
use super::{Atom, CONSTANTS, Case, Formula, Predicate, Symbol, Term, Terms, Theory};
use crate::base::{Budget, Spent};

/// With fewer leading cases the search does as well on the predicates themselves.
const FEWEST_LEADING: usize = 2;

/// A predicate, one of its cases, and the atom of that which leads.
pub(super) type Lead = (usize, usize, usize);

pub(super) struct Cores<'a> {
    theory: &'a Theory,
    /// The number of each predicate's core, which is its own if it needs none.
    numbers: Vec<usize>,
    /// The predicates, and then the cores.
    predicates: Vec<Predicate>,
    leads: Vec<Lead>,
    /// One for each lead.
    lemmas: Vec<(Sequent, Argument)>,
    /// Has the cases of the cores, and those lemmas.
    folder: Folder,
}

impl<'a> Cores<'a> {
    /// The leading cases that `claim` and `hints` reach, if they are enough for cores to help.
    pub fn leads(
        theory: &Theory,
        claim: &Sequent,
        hints: &[[usize; 2]],
        budget: &mut Budget,
    ) -> Result<Option<Vec<Lead>>, Spent> {
        let cases = theory.system.predicates.iter().flat_map(|p| &p.cases).map(|c| &c.formula);
        if cases.chain([&claim.left, &claim.right]).any(|formula| !formula.unequal.is_empty()) {
            return Ok(None);
        }
        let from = claim.left.calls().chain(claim.right.calls()).chain(hints.concat());
        Ok(Some(leads(theory, from, budget)?).filter(|leads| leads.len() >= FEWEST_LEADING))
    }

    /// `None` if too few of the `leads` can be left out.
    pub fn new(
        theory: &'a Theory,
        mut leads: Vec<Lead>,
        budget: &mut Budget,
    ) -> Result<Option<Self>, Spent> {
        while leads.len() >= FEWEST_LEADING {
            let mut cores = Self::without(theory, leads.clone());
            let needed = cores.prove_leads(budget)?;
            if needed.is_empty() {
                return Ok(Some(cores));
            }
            leads.retain(|lead| !needed.contains(lead));
        }
        Ok(None)
    }

    /// The cores that have all cases but these.
    fn without(theory: &'a Theory, leads: Vec<Lead>) -> Self {
        let system = &theory.system;
        let is_changed = |&p: &usize| {
            let reached = system.reachable([p]);
            leads.iter().any(|lead| reached[lead.0])
        };
        let changed = Vec::from_iter((0..system.predicates.len()).filter(is_changed));
        let mut numbers = Vec::from_iter(0..system.predicates.len());
        (numbers.len()..).zip(&changed).for_each(|(core, &p)| numbers[p] = core);
        let (predicates, lemmas, folder) =
            (system.predicates.clone(), Vec::new(), Folder::default());
        let mut cores = Self { theory, numbers, predicates, leads, lemmas, folder };
        for p in changed {
            let Predicate { name, rank, cases } = &system.predicates[p];
            let is_kept =
                |case: &usize| cores.leads.iter().all(|lead| (lead.0, lead.1) != (p, *case));
            let cases = (0..cases.len()).filter(is_kept).map(|case| Case {
                formula: cores.on_cores(&cases[case].formula),
                names: cases[case].names.clone(),
            });
            let (name, cases) = (format_smolstr!("{name}'"), cases.collect());
            cores.predicates.push(Predicate { name, rank: *rank, cases });
        }
        cores
    }

    fn on_cores(&self, formula: &Formula) -> Formula {
        let mut formula = formula.clone();
        for atom in &mut formula.atoms {
            if let Some(p) = atom.predicate() {
                atom.symbol = Symbol::Predicate(self.numbers[p] as u32);
            }
        }
        formula
    }

    /// Adds to the cores what they lack to derive the leading cases. Returns those that they cannot.
    fn prove_leads(&mut self, budget: &mut Budget) -> Result<BTreeSet<Lead>, Spent> {
        self.folder = Folder::new(&self.predicates, self.numbers.iter().copied());
        let mut statements = Vec::new();
        for &(p, case, _) in &self.leads {
            let Case { formula, names } = &self.predicates[p].cases[case];
            let aliases = Aliases::of(&formula.equal).unwrap_or_default();
            let find = |term| aliases.find(term);
            let statement = Branch {
                atoms: self.on_cores(formula).map(find).atoms,
                target: general_call(self.numbers[p], self.predicates[p].rank).map(find),
                next: CONSTANTS + names.len() as Term,
            };
            self.folder.add_lemma(statements.len(), &statement.sequent(), false);
            statements.push(statement);
        }
        // The shortest come first, since they may make longer ones unnecessary.
        let mut firsts = Vec::new();
        for (statement, &lead) in statements.iter().zip(&self.leads) {
            let branches = statement.cases(&self.predicates, lead.2).into_iter().flatten();
            firsts.extend(branches.map(|branch| (lead, branch)));
        }
        firsts.sort_by_key(|(_, branch)| branch.atoms.len());
        for ((p, case, _), branch) in firsts {
            if self.folder.fold(&branch, budget)?.is_none() {
                let Branch { atoms, target, next } = branch;
                let mut names = self.predicates[p].cases[case].names.clone();
                names.resize((next - CONSTANTS) as usize, "x".into());
                let equal = (CONSTANTS..).zip(target.terms).map(|(own, term)| [own, term]);
                let equal = equal.filter(|[own, term]| own != term).collect();
                let core = &mut self.predicates[self.numbers[p]];
                core.cases.push(Case { formula: Formula { atoms, equal, unequal: vec![] }, names });
                self.folder.add_case((self.numbers[p], core), core.cases.len() - 1);
            }
        }
        let mut needed = BTreeSet::new();
        for (statement, &lead) in statements.iter().zip(&self.leads) {
            let fold = |branch| Ok(self.folder.fold(&branch, budget)?.map(done));
            match statement.by_cases(&self.predicates, lead.2, fold)? {
                Some(argument) => self.lemmas.push((statement.sequent(), argument)),
                None => _ = needed.insert(lead),
            }
        }
        Ok(needed)
    }

    /// That each leading case holds in the cores. They use each other by their numbers here.
    pub fn lemmas(&self) -> &[(Sequent, Argument)] {
        &self.lemmas
    }

    pub fn core(&self, predicate: usize) -> usize {
        self.numbers[predicate]
    }

    /// The theory with the cores, and `claim` about those.
    pub fn restated(
        &self,
        claim: &Sequent,
        budget: &mut Budget,
    ) -> Result<(Theory, Sequent), Spent> {
        let [left, right] = [&claim.left, &claim.right].map(|side| self.on_cores(side));
        Ok((self.theory.with(self.helpers(), budget)?, Sequent { left, right, ..claim.clone() }))
    }

    fn helpers(&self) -> &[Predicate] {
        &self.predicates[self.numbers.len()..]
    }

    /// A proof of `claim`, from one of what it is [`restated`](Self::restated) as.
    pub fn proof(
        mut self,
        claim: &Sequent,
        restated: Proof,
        budget: &mut Budget,
    ) -> Result<Option<Proof>, Spent> {
        let original = Folder::new(&self.predicates, 0..self.numbers.len());
        self.folder.forget_lemmas();
        for (lemma, (sequent, argument)) in (1..).zip(&mut self.lemmas) {
            argument.renumber(&mut |own| own + 1);
            self.folder.add_lemma(lemma, sequent, true);
        }
        // For each predicate on the left the lemma that it entails its core, and the reverse on the right.
        let system = &self.theory.system;
        let reached = [&claim.left, &claim.right].map(|side| system.reachable(side.calls()));
        let changed = self.numbers.iter().copied().enumerate().filter(|(p, core)| p != core);
        let forth = changed.clone().filter(|&(p, _)| reached[0][p]);
        let back = changed.filter(|&(p, _)| reached[1][p]).map(|(p, core)| (core, p));
        let (swaps, first) = (Vec::from_iter(forth.chain(back)), 1 + self.lemmas.len());
        let swapped = |atoms: &mut [Atom]| {
            let uses = atoms.iter_mut().filter_map(|atom| {
                let at = swaps.iter().position(|swap| Some(swap.0) == atom.predicate())?;
                atom.symbol = Symbol::Predicate(swaps[at].1 as u32);
                Some(Use { lemma: first + at, terms: atom.terms.clone() })
            });
            Step::Apply(uses.collect())
        };
        for &(from, to) in &swaps {
            let (rank, folder) =
                (self.predicates[from].rank, if from < to { &self.folder } else { &original });
            let (atoms, next) = (vec![general_call(from, rank)], CONSTANTS + rank as Term);
            let statement = Branch { atoms, target: general_call(to, rank), next };
            let argument = statement.by_cases(&self.predicates, 0, |mut branch| {
                let hypotheses = swapped(&mut branch.atoms);
                Ok(folder
                    .fold(&branch, budget)?
                    .map(|folds| done([vec![hypotheses], folds].concat())))
            })?;
            let Some(argument) = argument else { return Ok(None) };
            self.lemmas.push((statement.sequent(), argument));
        }
        let Sequent { left, right, existentials, .. } = claim;
        let given = Terms::from_iter(CONSTANTS..existentials.start);
        let witnesses = Terms::from_iter((existentials.end..).take(existentials.len()));
        let terms = [&given[..], &witnesses].concat();
        let steps = vec![
            swapped(&mut left.atoms.clone()),
            Step::Apply(vec![Use { lemma: 1 + self.lemmas.len(), terms: given }]),
            swapped(&mut self.on_cores(right).map(substitution(&terms)).atoms),
        ];
        let helpers = self.helpers().to_vec();
        self.lemmas.insert(0, (claim.clone(), Argument { steps, end: End::Done(witnesses) }));
        let mut proof = Proof { lemmas: self.lemmas, helpers };
        proof.append(restated);
        Ok(Some(proof))
    }
}

fn done(steps: Vec<Step>) -> Argument {
    Argument { steps, end: End::Done(Terms::new()) }
}

/// The leading cases that some predicates reach. The root of a predicate is the parameter with a cell that is
/// nearest to the root of its first caller.
fn leads(
    theory: &Theory,
    from: impl Iterator<Item = usize>,
    budget: &mut Budget,
) -> Result<Vec<Lead>, Spent> {
    let (system, mut roots, mut leads) = (&theory.system, indexmap::IndexMap::new(), Vec::new());
    let root = |call: &Atom, order: &[Term]| {
        let held = |&at: &usize| theory.holdings(call).any(|h| h.location == call.terms[at]);
        let distance = |&at: &usize| order.iter().take_while(|&&own| own != call.terms[at]).count();
        (0..call.terms.len()).filter(held).min_by_key(distance).unwrap_or(0)
    };
    roots.extend(from.map(|p| (p, root(&general_call(p, system.predicates[p].rank), &[]))));
    budget.charge(system.predicates.len().pow(2))?;
    let is_recursive = |(p, predicate): (usize, &Predicate)| {
        system.reachable(predicate.cases.iter().flat_map(|case| case.formula.calls()))[p]
    };
    let is_recursive = Vec::from_iter(system.predicates.iter().enumerate().map(is_recursive));
    for done in 0.. {
        let Some((&p, &own)) = roots.get_index(done) else { break };
        let first_inner = CONSTANTS + system.predicates[p].rank as Term;
        for (case, Case { formula, .. }) in system.predicates[p].cases.iter().enumerate() {
            budget.charge(formula.atoms.len().pow(2))?;
            let order = breadth_first(formula, CONSTANTS + own as Term);
            let mut lead = None;
            for (at, call) in formula.atoms.iter().enumerate() {
                let Some(callee) = call.predicate() else { continue };
                let start =
                    call.terms.get(*roots.entry(callee).or_insert_with(|| root(call, &order)));
                if is_recursive[callee]
                    && start == order.first()
                    && call.terms.iter().any(|&t| t >= first_inner)
                {
                    lead = lead.or(Some((p, case, at)));
                }
            }
            leads.extend(lead.filter(|_| Aliases::of(&formula.equal).is_some()));
        }
    }
    Ok(leads)
}

/// The variables that atoms connect to `root`, the nearest first.
fn breadth_first(formula: &Formula, root: Term) -> Vec<Term> {
    let mut order = indexmap::IndexSet::from([root]);
    for done in 0.. {
        let Some(&term) = order.get_index(done) else { break };
        let near = formula.atoms.iter().filter(|atom| atom.terms.contains(&term));
        order.extend(near.flat_map(|atom| &atom.terms).filter(|&&term| term >= CONSTANTS));
    }
    order.into_iter().collect()
}
