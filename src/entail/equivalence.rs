//! Whether two grammars give the nonterminals that they share the same languages.

use super::encode::Source;
use super::{Entailment, Inclusion, ProveOptions, Prover, Validity};
use crate::budget::Budget;
use crate::heap::{HeapNode, is_constant};
use crate::names::{DEFAULT_TYPE, Name};
use crate::{Error, Grammar, Heap, limits};

/// Every inclusion gets few steps before any gets many, so that a hard one hides no difference.
const FIRST_STEPS: [u64; 2] = [1_000_000, 50_000_000];

/// The answer to whether two grammars describe the same heaps.
#[derive(Clone, Debug)]
pub struct Equivalence {
    comparisons: Vec<Comparison>,
    uncompared: [Vec<String>; 2],
}

/// The two inclusions between the languages of a nonterminal in two grammars, A and B.
#[derive(Clone, Debug)]
pub struct Comparison {
    nonterminal: Name,
    inclusions: [Entailment; 2],
}

impl Equivalence {
    /// Whether the grammars are equivalent. It is unknown if they share no nonterminal.
    pub fn verdict(&self) -> Validity {
        let all = || self.comparisons.iter().flat_map(|c| &c.inclusions).map(Entailment::verdict);
        let worst = [Validity::Invalid, Validity::Unknown, Validity::Valid];
        worst.into_iter().find(|&v| all().any(|own| own == v)).unwrap_or(Validity::Unknown)
    }

    /// One for each nonterminal that both grammars have, in the order of the first.
    pub fn comparisons(&self) -> &[Comparison] {
        &self.comparisons
    }

    /// The nonterminals that only A has, and those that only B has. The verdict ignores them.
    pub fn uncompared(&self) -> [&[String]; 2] {
        self.uncompared.each_ref().map(Vec::as_slice)
    }
}

impl Comparison {
    /// The nonterminal's name.
    pub fn nonterminal(&self) -> &str {
        &self.nonterminal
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
    /// If a grammar was read from `.smt2` and lacks models that its predicates have, such as the
    /// empty heap. Predicates that differ could then pass for equivalent.
    pub fn equivalence(&self, other: &Self, options: &ProveOptions) -> Result<Equivalence, Error> {
        match self.losses().first().or(other.losses().first()) {
            Some(loss) => Err(loss.clone()),
            None => Ok(self.equivalence_within(other, options.budget())),
        }
    }

    pub(crate) fn equivalence_within(&self, other: &Self, mut whole: Budget) -> Equivalence {
        let names = self.nonterminals().iter().map(|nonterminal| &nonterminal.name);
        let open = Entailment::from(Inclusion::Unknown(String::new()));
        let comparison = |name: &Name| Comparison {
            nonterminal: name.clone(),
            inclusions: [open.clone(), open.clone()],
        };
        let shared = names.filter(|name| other.nonterminal(name).is_some());
        let uncompared = [(self, other), (other, self)].map(|(own, other)| {
            let names = own.nonterminals().iter().map(|nonterminal| nonterminal.name.to_string());
            names.filter(|name| other.nonterminal(name).is_none()).collect()
        });
        let mut result = Equivalence { comparisons: shared.map(comparison).collect(), uncompared };
        let (a, b) = ((self, "A."), (other, "B."));
        let prover =
            |sides: [_; 2]| Prover { sources: sides.map(|(g, p)| Source::new(g, p)).into() };
        let provers = [prover([a, b]), prover([b, a])];
        for steps in FIRST_STEPS.map(Some).into_iter().chain([None]) {
            for Comparison { nonterminal, inclusions } in &mut result.comparisons {
                let all = inclusions.iter_mut().zip(&provers);
                for (known, prover) in all.filter(|(known, _)| known.verdict() == Validity::Unknown)
                {
                    let mut own = steps.map(|steps| whole.with_steps(steps));
                    let found = compare(prover, nonterminal, own.as_mut().unwrap_or(&mut whole));
                    *known =
                        found.unwrap_or_else(|error| Inclusion::Unknown(error.to_string())).into();
                }
            }
            if result.verdict() != Validity::Unknown {
                break;
            }
        }
        result
    }
}

/// Asks once for each way to give the tentacles types that the left grammar has there.
fn compare(prover: &Prover, name: &Name, budget: &mut Budget) -> Result<Inclusion, Error> {
    let [left, right] = [0, 1].map(|side| {
        let grammar = prover.sources[side].tentacles.grammar;
        &grammar.typing().tentacles[grammar.nonterminal(name).expect("it is shared")]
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
        let handle = Heap::handle(name, nodes);
        prover.decide(&handle, (left.len() == right.len()).then_some(&handle), budget)
    }))
}
