//! Whether two grammars give the nonterminals that they share the same languages.

use hashbrown::HashSet;
use itertools::Itertools;

use super::encode::Source;
use super::{Entailment, Inclusion, ProveOptions, Prover, Validity};
use crate::base::{Budget, DEFAULT_TYPE, Name, limits};
use crate::heaps::grammar::{HeapNode, is_constant};
use crate::{Error, Grammar, Heap};

/// Every inclusion gets few steps before any gets many, so that a hard one hides no difference.
const FIRST_STEPS: [u64; 2] = [1_000_000, 50_000_000];

/// The answer to whether two grammars describe the same heaps.
#[derive(Clone, Debug)]
pub struct Equivalence {
    comparisons: Vec<Comparison>,
    uncompared: [Vec<String>; 2],
    /// Why the comparisons do not cover the question.
    gap: Option<String>,
}

/// The two inclusions between the languages of a nonterminal in two grammars, A and B.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// Its names in A and in B.
    names: [Name; 2],
    inclusions: [Entailment; 2],
}

impl Equivalence {
    /// Whether the grammars are equivalent. It is unknown if nothing is compared. Unless the
    /// nonterminals were named, it is also unknown if each grammar has one that is neither compared
    /// nor called by one that is: those two may be meant to be the same.
    pub fn verdict(&self) -> Validity {
        match self.worst() {
            Validity::Valid if self.gap.is_some() => Validity::Unknown,
            worst => worst,
        }
    }

    /// Why the verdict is unknown, if it is.
    pub fn reason(&self) -> Option<&str> {
        let open = self.inclusions().find_map(Entailment::reason).or(self.gap.as_deref());
        open.filter(|_| self.verdict() == Validity::Unknown)
    }

    /// One for each nonterminal that is compared.
    pub fn comparisons(&self) -> &[Comparison] {
        &self.comparisons
    }

    /// The other nonterminals of A, and those of B.
    pub fn uncompared(&self) -> [&[String]; 2] {
        self.uncompared.each_ref().map(Vec::as_slice)
    }

    fn inclusions(&self) -> impl Iterator<Item = &Entailment> {
        self.comparisons.iter().flat_map(|comparison| &comparison.inclusions)
    }

    fn worst(&self) -> Validity {
        let is_given = |&verdict: &Validity| self.inclusions().any(|own| own.verdict() == verdict);
        [Validity::Invalid, Validity::Unknown].into_iter().find(is_given).unwrap_or(Validity::Valid)
    }
}

impl Comparison {
    /// The nonterminal's name in A.
    pub fn nonterminal(&self) -> &str {
        &self.names[0]
    }

    /// Its name in B.
    pub fn counterpart(&self) -> &str {
        &self.names[1]
    }

    /// Whether each of its heaps in A is one in B.
    pub fn forward(&self) -> &Entailment {
        &self.inclusions[0]
    }

    /// Whether each of its heaps in B is one in A.
    pub fn backward(&self) -> &Entailment {
        &self.inclusions[1]
    }
}

impl Grammar {
    /// Compares this grammar, A, with `other`, B, on the nonterminals that both have. Rules that
    /// never fold count like any other.
    ///
    /// # Errors
    ///
    /// If a grammar was [read from `.smt2`](Self::parse_non_empty) and a nonterminal lacks heaps of
    /// its predicate. Predicates that differ could then pass for equivalent. Also in place of
    /// "equivalent", if a grammar has a name that is most likely misspelt.
    pub fn equivalence(&self, other: &Self, options: &ProveOptions) -> Result<Equivalence, Error> {
        require_no_loss([self, other])?;
        unless_by_slip(self.equivalence_within(other, options.budget()), [self, other])
    }

    /// As [`equivalence`](Self::equivalence), on just these pairs of a nonterminal of A and one of B.
    ///
    /// # Errors
    ///
    /// Also if a grammar has no such nonterminal.
    pub fn equivalence_on(
        &self,
        other: &Self,
        pairs: &[[&str; 2]],
        options: &ProveOptions,
    ) -> Result<Equivalence, Error> {
        require_no_loss([self, other])?;
        for pair in pairs {
            let mut sides = [(self, "first"), (other, "second")].into_iter().zip(pair);
            if let Some(((_, which), name)) =
                sides.find(|((own, _), n)| own.nonterminal(n).is_none())
            {
                return Err(Error::invalid(format!(
                    "the {which} grammar has no nonterminal `{name}`"
                )));
            }
        }
        let pairs = pairs.iter().unique().map(|pair| pair.map(Name::from)).collect();
        unless_by_slip(self.compare_all(other, pairs, options.budget()), [self, other])
    }

    pub(crate) fn equivalence_within(&self, other: &Self, budget: Budget) -> Equivalence {
        let names = self.nonterminals().iter().map(|nonterminal| &nonterminal.name);
        let shared = names.filter(|name| other.nonterminal(name).is_some()).collect_vec();
        let [a, b] = [self, other].map(|grammar| {
            let covered = grammar.reachable(shared.iter().filter_map(|x| grammar.nonterminal(x)));
            let mut all = grammar.nonterminals().iter().enumerate();
            all.find(|(x, _)| covered.binary_search(x).is_err()).map(|(_, own)| &own.name)
        });
        let pairs = shared.iter().map(|&name| [name.clone(), name.clone()]).collect();
        let mut result = self.compare_all(other, pairs, budget);
        result.gap = result.gap.or(a.zip(b).map(|(a, b)| {
            format!("`{a}` of the first grammar and `{b}` of the second play no part in what is compared")
        }));
        result
    }

    fn compare_all(&self, other: &Self, pairs: Vec<[Name; 2]>, mut whole: Budget) -> Equivalence {
        let uncompared = [(0, self), (1, other)].map(|(side, grammar)| {
            let compared = HashSet::<_>::from_iter(pairs.iter().map(|pair| &pair[side]));
            let names = grammar.nonterminals().iter().map(|nonterminal| &nonterminal.name);
            names.filter(|name| !compared.contains(name)).map(Name::to_string).collect()
        });
        let gap = pairs.is_empty().then(|| "the two grammars have no nonterminal in common".into());
        let open = Entailment::from(Inclusion::Unknown(String::new()));
        let comparison = |names| Comparison { names, inclusions: [open.clone(), open.clone()] };
        let comparisons = pairs.into_iter().map(comparison).collect();
        let mut result = Equivalence { comparisons, uncompared, gap };
        let (a, b) = ((self, "A."), (other, "B."));
        let prover =
            |sides: [_; 2]| Prover { sources: sides.map(|(g, p)| Source::new(g, p)).into() };
        let provers = [prover([a, b]), prover([b, a])];
        for steps in FIRST_STEPS.into_iter().chain([u64::MAX]) {
            for Comparison { names: [a, b], inclusions } in &mut result.comparisons {
                let all = inclusions.iter_mut().zip(provers.iter().zip([[&*a, b], [b, a]]));
                for (known, (prover, names)) in
                    all.filter(|(known, _)| known.verdict() == Validity::Unknown)
                {
                    let found = whole.lend(steps, |budget| compare(prover, names, budget));
                    *known =
                        found.unwrap_or_else(|error| Inclusion::Unknown(error.to_string())).into();
                }
            }
            if result.worst() != Validity::Unknown {
                break;
            }
        }
        result
    }
}

fn unless_by_slip(found: Equivalence, grammars: [&Grammar; 2]) -> Result<Equivalence, Error> {
    if found.verdict() == Validity::Valid {
        grammars.into_iter().try_for_each(Grammar::require_no_slip)?;
    }
    Ok(found)
}

fn require_no_loss(grammars: [&Grammar; 2]) -> Result<(), Error> {
    grammars.iter().find_map(|grammar| grammar.losses().first()).cloned().map_or(Ok(()), Err)
}

/// Asks once for each way to give the tentacles types that the left grammar has there.
fn compare(prover: &Prover, names: [&Name; 2], budget: &mut Budget) -> Result<Inclusion, Error> {
    let [left, right] = [0, 1].map(|side| {
        let grammar = prover.sources[side].tentacles.grammar;
        &grammar.typing().tentacles[grammar.nonterminal(names[side]).expect("it is there")]
    });
    let mut typings = vec![Vec::new()];
    for types in left {
        let mut types = Vec::from_iter(types.iter().filter(|ty| !is_constant(ty)).cloned());
        types.extend(types.is_empty().then_some(DEFAULT_TYPE.into()));
        limits::MAKINGS.check(typings.len() * types.len())?;
        let nodes = types.into_iter().map(|ty| [HeapNode { name: Name::default(), ty }]);
        typings = nodes
            .flat_map(|node| Vec::from_iter(typings.iter().map(|t| [t, &node[..]].concat())))
            .collect();
    }
    Inclusion::all(typings.into_iter().map(|nodes| {
        let [ours, theirs] = names.map(|name| Heap::handle(name, nodes.clone()));
        prover.decide(&ours, (left.len() == right.len()).then_some(&theirs), budget)
    }))
}
