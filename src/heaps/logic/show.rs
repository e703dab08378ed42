//! A proof as text. A lemma that is used once, or only folds, is written where it is used.

use indexmap::IndexMap;

use super::formula::substitution;
use super::proof::{Argument, End, Proof, Sequent, Step, Use};
use super::{Atom, CONSTANTS, Claim, Formula, Symbol, System, Term};
use crate::base::printable;

/// How cells and constants are written.
pub(crate) struct Notation {
    pub constants: [&'static str; CONSTANTS as usize],
    /// Takes the name of the kind of cell, and those of its location and fields.
    pub cell: fn(&str, &[&str]) -> String,
}

/// The name of each term.
type Names = Vec<String>;

struct Printer<'a> {
    system: &'a System,
    proof: &'a Proof,
    notation: &'a Notation,
    uses: Vec<usize>,
    /// The lemmas that get a paragraph, with the names from their first use.
    listed: IndexMap<usize, Names>,
    /// The names in this paragraph.
    taken: hashbrown::HashSet<String>,
    text: String,
    first_unfolded: Option<String>,
}

/// A proof as text, and in a few words.
#[derive(Clone, Debug)]
pub(crate) struct Shown {
    pub text: String,
    /// Such as `induction on L(a,x)`.
    pub method: String,
}

impl Proof {
    pub(crate) fn show(&self, system: &System, claim: &Claim, notation: &Notation) -> Shown {
        let mut system = system.clone();
        system.predicates.extend_from_slice(&self.helpers);
        let system = &system;
        let mut uses = vec![0; self.lemmas.len()];
        for step in self.lemmas.iter().flat_map(|(_, argument)| argument.all_steps()) {
            if let Step::Apply(applied) = step {
                applied.iter().for_each(|used| uses[used.lemma] += 1);
            }
        }
        let listed = [(0, claim.names.iter().map(ToString::to_string).collect())].into();
        let (taken, text, first_unfolded) = Default::default();
        let mut printer =
            Printer { system, proof: self, notation, uses, listed, taken, text, first_unfolded };
        for number in 0.. {
            let Some((&lemma, wanted)) = printer.listed.get_index(number) else { break };
            let (wanted, (sequent, argument)) = (wanted.clone(), &self.lemmas[lemma]);
            let mut names = Names::from(notation.constants.map(str::to_owned));
            printer.taken = names.iter().cloned().collect();
            names.extend(wanted.iter().map(|name| printer.fresh(name)));
            let title = if number == 0 { "claim".to_owned() } else { format!("lemma {number}") };
            printer.text.extend((number > 0).then_some('\n'));
            printer.line(0, format!("{title}: {}", printer.sequent(sequent, &names)));
            printer.argument(argument, names, 1);
        }
        let method = match printer.first_unfolded {
            Some(call) if printer.listed.len() > 1 => format!("induction on {call}"),
            Some(call) => format!("the cases of {call}"),
            None => "folding".to_owned(),
        };
        Shown { text: printer.text, method }
    }
}

impl Printer<'_> {
    fn line(&mut self, depth: usize, line: String) {
        self.text.extend([&"  ".repeat(depth), &*printable(&line), "\n"]);
    }

    fn fresh(&mut self, wanted: &str) -> String {
        let stem = wanted.trim_end_matches(|c: char| c.is_ascii_digit());
        let names = [wanted.to_owned()].into_iter().chain((1..).map(|n| format!("{stem}{n}")));
        { names }.find(|name| self.taken.insert(name.clone())).expect("they never end")
    }

    fn atom(&self, atom: &Atom, names: &Names) -> String {
        let terms = Vec::from_iter(atom.terms.iter().map(|&term| names[term as usize].as_str()));
        match atom.symbol {
            Symbol::Cell(cell) => {
                (self.notation.cell)(&self.system.cells[cell as usize].name, &terms)
            }
            Symbol::Predicate(p) => {
                format!("{}({})", self.system.predicates[p as usize].name, terms.join(","))
            }
        }
    }

    fn formula(&self, formula: &Formula, names: &Names) -> String {
        let atoms = Vec::from_iter(formula.atoms.iter().map(|atom| self.atom(atom, names)));
        if formula.unequal.iter().any(|[a, b]| a == b) {
            return "false".to_owned();
        }
        let mut text = if atoms.is_empty() { "emp".to_owned() } else { atoms.join(" * ") };
        for (pairs, sign) in [(&formula.equal, "="), (&formula.unequal, "!=")] {
            for [a, b] in pairs.iter().map(|pair| pair.map(|term| &names[term as usize])) {
                text += &format!(" & {a} {sign} {b}");
            }
        }
        text
    }

    fn sequent(&self, sequent: &Sequent, names: &Names) -> String {
        let Sequent { left, outside, right, existentials } = sequent;
        let outside = outside.iter().map(|&(at, _)| format!(" & outside({})", names[at as usize]));
        let bound = &names[existentials.start as usize..existentials.end as usize];
        let exists =
            if bound.is_empty() { String::new() } else { format!("exists {}. ", bound.join(",")) };
        let [left, right] = [left, right].map(|side| self.formula(side, names));
        format!("{left}{}  |-  {exists}{right}", String::from_iter(outside))
    }

    /// Gives the names of the witnesses, if the argument has no branches.
    fn argument(&mut self, argument: &Argument, mut names: Names, depth: usize) -> Names {
        let length = self.text.len();
        for step in &argument.steps {
            match step {
                Step::Apply(uses) => {
                    let is_all = matches!((&argument.steps[..], &uses[..]), ([_], [_]));
                    for used in uses {
                        let witnesses = self.apply(used, &names, depth, is_all);
                        names.extend(witnesses);
                    }
                }
                Step::Fold { predicate, case, terms } => {
                    let definition = &self.system.predicates[*predicate];
                    let mut body = definition.cases[*case].formula.map(substitution(terms));
                    body.equal.clear();
                    let symbol = Symbol::Predicate(*predicate as u32);
                    let call = Atom { symbol, terms: terms[..definition.rank].into() };
                    let (body, call) = (self.formula(&body, &names), self.atom(&call, &names));
                    self.line(depth, format!("fold  {body}  to  {call}"));
                }
                Step::Pick => {
                    names.push(self.fresh("z"));
                    self.line(
                        depth,
                        format!("let {} differ from all others", names[names.len() - 1]),
                    );
                }
            }
        }
        match &argument.end {
            End::Absurd => self.line(depth, "the left side has no model".to_owned()),
            End::Done(witnesses) => {
                if length == self.text.len() {
                    self.line(depth, "the two sides match".to_owned());
                }
                return witnesses.iter().map(|&term| names[term as usize].clone()).collect();
            }
            End::Unfold(call, branches) => {
                let shown = self.atom(call, &names);
                self.line(depth, format!("unfold {shown}"));
                self.first_unfolded.get_or_insert(shown);
                let cases = call.predicate().map_or(&[][..], |p| &self.system.predicates[p].cases);
                for (case, branch) in cases.iter().zip(branches) {
                    let (taken, mut names) = (self.taken.clone(), names.clone());
                    let terms = case.terms(&call.terms, names.len() as Term);
                    names
                        .extend(case.names[call.terms.len()..].iter().map(|name| self.fresh(name)));
                    let formula = self.formula(&case.formula.map(substitution(&terms)), &names);
                    self.line(depth, format!("case {formula}:"));
                    self.argument(branch, names, depth + 1);
                    self.taken = taken;
                }
            }
            End::Compare([a, b], branches) => {
                for (sign, branch) in ["=", "!="].into_iter().zip(branches) {
                    self.line(
                        depth,
                        format!("case {} {sign} {}:", names[*a as usize], names[*b as usize]),
                    );
                    self.argument(branch, names.clone(), depth + 1);
                }
            }
        }
        Names::new()
    }

    /// Gives the names of the lemma's existentials. `is_all`: the argument has no other step.
    fn apply(&mut self, used: &Use, outer: &Names, depth: usize, is_all: bool) -> Names {
        let (sequent, argument) = &self.proof.lemmas[used.lemma];
        let terms = (0..CONSTANTS).chain(used.terms.iter().copied());
        let mut names = Names::from_iter(terms.map(|term| outer[term as usize].clone()));
        let is_straight = matches!(argument.end, End::Done(_));
        let only_folds = is_straight && !argument.steps.iter().any(|s| matches!(s, Step::Apply(_)));
        let count = sequent.existentials.len();
        if only_folds || self.uses[used.lemma] == 1 && (is_straight || is_all) {
            names.resize(names.len() + count, String::new());
            let mut witnesses = self.argument(argument, names, depth);
            witnesses.resize(count, String::new());
            return witnesses;
        }
        let witnesses = Names::from_iter((0..count).map(|_| self.fresh("z")));
        names.extend_from_slice(&witnesses);
        let entry = self.listed.entry(used.lemma);
        let number = entry.index();
        entry.or_insert_with(|| names[CONSTANTS as usize..].to_vec());
        self.line(depth, format!("by lemma {number}:  {}", self.sequent(sequent, &names)));
        witnesses
    }
}
