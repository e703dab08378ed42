//! The abstraction and unrolling rules of symbolic execution, as in the paper's section IV.

use std::collections::BTreeSet;
use std::time::Duration;

use super::instances::merged;
use super::{Definition, definitions};
use crate::base::limits;
use crate::heaps::grammar::{MergePattern, is_constant};
use crate::heaps::normal_forms::{Profile, Property, PropertyOptions};
use crate::{Error, Grammar, Heap, Merge};

/// Settings for [`Grammar::symbolic_rules`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SymbolicOptions {
    merge: Merge,
    properties: PropertyOptions,
}

impl SymbolicOptions {
    /// Attestor's merges, and no timeout.
    pub fn new() -> Self {
        Self::default()
    }

    /// Which parameters of an abstraction may be equal.
    pub fn merge(self, merge: Merge) -> Self {
        Self { merge, ..self }
    }

    /// When to stop proving that calls can be unrolled at their parameters.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { properties: self.properties.timeout(timeout), ..self }
    }
}

/// The rules by which symbolic execution folds formulas into predicate calls, and opens them again.
///
/// ```
/// use grafold::symbolic::SymbolicOptions;
/// use grafold::{Format, Grammar, Merge};
///
/// let rules = "L(a,b) -> a.next=b \n L(a,b) -> a.next=x L(x,b)";
/// let grammar = Grammar::parse(rules, Format::Hrg, "list.hrg")?;
/// let rules = grammar.symbolic_rules(&SymbolicOptions::new().merge(Merge::None))?;
/// assert_eq!(rules.abstractions()[1].premise(), "exists x. a.next |-> x * L(x, b)");
/// assert_eq!(rules.abstractions()[1].conclusions(), ["L(a, b)"]);
/// assert_eq!(rules.unrollings()[0].conclusions().len(), 2);
/// # Ok::<(), grafold::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SymbolicRules {
    abstractions: Vec<SymbolicRule>,
    unrollings: Vec<SymbolicRule>,
    warnings: Vec<String>,
}

/// A formula that may be replaced by a disjunction, inside any separating conjunction.
#[derive(Clone, Debug)]
pub struct SymbolicRule {
    /// The call, and the disjuncts that it replaces or is replaced by. Merged parameters repeat.
    pub(crate) definition: Definition,
    pub(crate) is_abstraction: bool,
    /// Whether the grammar has several types, so that formulas must show them.
    pub(crate) has_types: bool,
    /// The names of the grammar's rules, such as `L#2`.
    pub(crate) origins: Vec<String>,
    merge: MergePattern,
    at: Option<usize>,
}

impl SymbolicRules {
    /// One for each merged instance that may fold.
    pub fn abstractions(&self) -> &[SymbolicRule] {
        &self.abstractions
    }

    /// One for each nonterminal, and one more for each merge that an abstraction gives it. If the
    /// grammar is locally concretizable, there is also one [at](SymbolicRule::at) each parameter
    /// whose selectors only some disjuncts expose.
    pub fn unrollings(&self) -> &[SymbolicRule] {
        &self.unrollings
    }

    /// Why there are no unrollings at parameters, if some are lacking.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl SymbolicRule {
    /// The predicate that is folded or unrolled.
    pub fn nonterminal(&self) -> &str {
        &self.definition.name
    }

    /// The rules that it comes from, as indices into [`Grammar::rules`]: one for an abstraction, and
    /// one for each conclusion of an unrolling.
    pub fn rules(&self) -> &[usize] {
        &self.definition.rules
    }

    /// Numbers the parameters by first occurrence: `[0, 1, 0]` merges the first with the third.
    pub fn merge(&self) -> &[u8] {
        &self.merge.0
    }

    /// The parameter whose selectors each conclusion exposes, if the rule is made for one.
    pub fn at(&self) -> Option<&str> {
        self.at.map(|position| self.definition.parameters[position].name.as_str())
    }
}

impl Grammar {
    /// The abstraction and unrolling rules of the grammar's predicates. As in folding, `unfold`
    /// and `only` limit the abstractions.
    ///
    /// # Errors
    ///
    /// If the grammar has blocked heaps, or its merged instances are past a limit.
    pub fn symbolic_rules(&self, options: &SymbolicOptions) -> Result<SymbolicRules, Error> {
        if !self.blocked().is_empty() {
            let error = Error::unsupported("abstraction rules cannot hold `blocked` heaps");
            return Err(error.at(self.nonterminals()[0].place.clone()));
        }
        let (has_types, mut count, mut size) = (self.has_several_types(), 0, 0);
        let mut rule = |definition: Definition, merge: &MergePattern, is_abstraction| {
            let weight = |heap: &Heap| 1 + heap.size();
            size += definition.disjuncts.iter().map(weight).sum::<usize>();
            count += usize::from(is_abstraction);
            let rules = definition.rules.iter().map(|&index| &self.rules()[index]);
            if let Some(first) = rules.clone().next() {
                let within = limits::INSTANCES.check(count).and(limits::FILE_EDGES.check(size));
                within.map_err(|error| error.at(first.place().clone()))?;
            }
            let (origins, merge) = (rules.map(crate::Rule::name).collect(), merge.clone());
            let at = None;
            Ok::<_, Error>(SymbolicRule {
                definition,
                is_abstraction,
                has_types,
                origins,
                merge,
                at,
            })
        };
        let (mut abstractions, mut unrollings) = (Vec::new(), Vec::new());
        let (profiles, warnings) = self.local_profiles(&options.properties);
        for (number, definition) in definitions(self).into_iter().enumerate() {
            let distinct = MergePattern((0..).take(definition.parameters.len()).collect());
            let mut patterns = BTreeSet::from([distinct.clone()]);
            for (body, &index) in definition.disjuncts.iter().zip(&definition.rules) {
                let place = || self.rules()[index].place().clone();
                for pattern in self.merges_under(index, options.merge).map_err(|e| e.at(place()))? {
                    let Some(body) = merged(body, &pattern) else { continue };
                    let parameters =
                        body.externals.iter().map(|&n| body.nodes[n].clone()).collect();
                    let (name, disjuncts) = (definition.name.clone(), vec![body]);
                    let instance = Definition { name, parameters, disjuncts, rules: vec![index] };
                    abstractions.push(rule(instance, &pattern, true)?);
                    patterns.insert(pattern);
                }
            }
            for pattern in patterns.iter().rev() {
                unrollings.push(rule(definition.merged(pattern), pattern, false)?);
            }
            let profile = profiles.get(number).filter(|profile| !profile.is_alias());
            for (position, tentacle) in profile.iter().flat_map(|p| p.tentacles()).enumerate() {
                let local = definition.exposing(position, &Vec::from_iter(tentacle.selectors()));
                if local.rules != definition.rules {
                    let at = Some(position);
                    unrollings.push(SymbolicRule { at, ..rule(local, &distinct, false)? });
                }
            }
        }
        Ok(SymbolicRules { abstractions, unrollings, warnings })
    }

    /// The tentacle types if the grammar is locally concretizable, and otherwise a warning.
    fn local_profiles(&self, options: &PropertyOptions) -> (Vec<Profile>, Vec<String>) {
        let properties = self.properties(options);
        let state = match properties.holds(Property::LocallyConcretizable) {
            Some(true) => return (properties.nonterminals().to_vec(), Vec::new()),
            Some(false) => "is not",
            None => "was not proved to be",
        };
        let warning = format!(
            "the grammar {state} locally concretizable, so unrolling may never expose a parameter's \
             selectors; `normalize` repairs that"
        );
        (Vec::new(), vec![warning])
    }

    pub(crate) fn has_several_types(&self) -> bool {
        self.alphabet().types().filter(|ty| !is_constant(ty)).count() > 1
    }
}
