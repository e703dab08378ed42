//! The properties that make a grammar fit for abstraction.

use std::fmt;
use std::time::Duration;

use super::findings::Finding;
use super::judge::Gap;
use super::local::Locality;
use super::signature::Signatures;
use super::{Effort, bounds};
use crate::Grammar;
use crate::base::{Budget, Name};

/// A property of a grammar. `Display` writes its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property {
    /// Each nonterminal derives a heap.
    Productive,
    /// All heaps of a nonterminal have the same selectors at each tentacle.
    Typed,
    /// Each rule has a selector, or more nodes and edges than its head.
    Increasing,
    /// Each graph that a nonterminal derives is a heap.
    DataStructure,
    /// For each tentacle, the rules that write out all its selectors derive the whole language.
    LocallyConcretizable,
}

impl Property {
    /// All of them, in the order in which output lists them.
    pub const ALL: &[Self] = &[
        Self::Productive,
        Self::Typed,
        Self::Increasing,
        Self::DataStructure,
        Self::LocallyConcretizable,
    ];
}

impl fmt::Display for Property {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Productive => "productive",
            Self::Typed => "typed",
            Self::Increasing => "increasing",
            Self::DataStructure => "data structure",
            Self::LocallyConcretizable => "locally concretizable",
        })
    }
}

/// How [`Grammar::properties`] decides.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PropertyOptions {
    timeout: Option<Duration>,
}

impl PropertyOptions {
    /// No timeout.
    pub fn new() -> Self {
        Self::default()
    }

    /// When to leave the rest undecided.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout) }
    }
}

/// The result of [`Grammar::properties`].
#[derive(Clone, Debug)]
pub struct Properties {
    findings: [Vec<Finding>; 5],
    nonterminals: Vec<Profile>,
    unreachable: Vec<usize>,
}

/// What the heaps of one nonterminal have at its tentacles.
#[derive(Clone, Debug)]
pub struct Profile {
    name: Name,
    is_alias: bool,
    tentacles: Vec<TentacleType>,
}

/// What the heaps of a nonterminal have at one tentacle.
#[derive(Clone, Debug)]
pub struct TentacleType {
    node_types: Vec<Name>,
    selectors: Vec<Name>,
    is_fixed: bool,
}

impl Properties {
    /// Whether the grammar has the property, if that is decided.
    pub fn holds(&self, property: Property) -> Option<bool> {
        self.findings(property)
            .first()
            .map_or(Some(true), |first| first.is_certain.then_some(false))
    }

    /// The first hundred reasons why the grammar lacks the property, or why that is not decided.
    pub fn findings(&self, property: Property) -> &[Finding] {
        &self.findings[property as usize]
    }

    /// The tentacle types of each nonterminal, as far as they were found.
    pub fn nonterminals(&self) -> &[Profile] {
        &self.nonterminals
    }

    /// The rules that no derivation of a heap takes, as indices into [`Grammar::rules`].
    pub fn unreachable_rules(&self) -> &[usize] {
        &self.unreachable
    }
}

impl Profile {
    /// The name of the nonterminal.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether no rule calls it, and all its rules are unit rules that never fold. Such a
    /// nonterminal counts only for [`Property::DataStructure`].
    pub fn is_alias(&self) -> bool {
        self.is_alias
    }

    /// One for each tentacle.
    pub fn tentacles(&self) -> &[TentacleType] {
        &self.tentacles
    }
}

impl TentacleType {
    /// The types that the node has in some heap.
    pub fn node_types(&self) -> impl ExactSizeIterator<Item = &str> {
        self.node_types.iter().map(Name::as_str)
    }

    /// The selectors that the node has in some heap, in alphabetical order.
    pub fn selectors(&self) -> impl ExactSizeIterator<Item = &str> {
        self.selectors.iter().map(Name::as_str)
    }

    /// Whether it has all of them in each heap.
    pub fn is_fixed(&self) -> bool {
        self.is_fixed
    }
}

const MOST_FINDINGS: usize = 100;

impl Grammar {
    /// Decides each [`Property`]. Only local concretizability may be beyond the method; the others
    /// are left open only at a limit, or if an ill-typed rule has heaps only for NULL.
    ///
    /// ```
    /// use grafold::normal::{Property, PropertyOptions};
    /// use grafold::{Format, Grammar};
    ///
    /// let rules = "L(a,b) -> a.next=b \n L(a,b) -> L(a,x) x.next=b";
    /// let found = Grammar::parse(rules, Format::Hrg, "list.hrg")?.properties(&PropertyOptions::new());
    /// assert_eq!(found.holds(Property::Typed), Some(true));
    /// assert_eq!(found.holds(Property::LocallyConcretizable), Some(false));
    /// assert_eq!(found.findings(Property::LocallyConcretizable)[0].rule(), Some(1));
    /// # Ok::<(), grafold::Error>(())
    /// ```
    pub fn properties(&self, options: &PropertyOptions) -> Properties {
        let budget = Budget::with_timeout(options.timeout);
        let signatures = Signatures::new(self, &budget);
        let (aliases, rules) = (self.aliases(), self.rules_by_head());
        let proper = || (0..aliases.len()).filter(|&x| !aliases[x]);
        let unfinished = signatures.unfinished();
        let first =
            |found: &mut dyn Iterator<Item = Finding>| Vec::from_iter(found.take(MOST_FINDINGS));

        let mut barren = proper().filter(|&x| signatures.of[x].is_empty());
        let productive = match &unfinished {
            None => first(&mut barren.map(|x| signatures.unproductive(x, &rules[x]))),
            Some(reason) => Vec::from_iter(barren.next().map(|_| reason.clone())),
        };
        let or_unfinished = |found: Vec<_>| {
            if found.is_empty() { Vec::from_iter(unfinished.clone()) } else { found }
        };
        let typed = or_unfinished(first(&mut proper().filter_map(|x| signatures.untyped(x))));
        let increasing =
            first(&mut self.stagnant_rules().into_iter().map(|r| signatures.stagnant(r)));
        let mut flaws = signatures.flaws().map(|(found, origin)| found.flawed(origin));
        let data_structure = match self.keeps_selectors_apart() {
            true => Vec::new(),
            false if signatures.complete.is_ok() => first(&mut flaws),
            false => or_unfinished(first(&mut flaws)),
        };
        let mut localities = match &unfinished {
            None => Locality::all(&signatures, Effort::FULL, &budget),
            Some(_) => Locality::unproved(&signatures)
                .into_iter()
                .filter_map(|at| {
                    let [lesser, _] = signatures.difference(at.nonterminal, at.tentacle)?;
                    let origin = signatures.of[at.nonterminal][lesser].clone();
                    Some(Locality { gap: Some(Gap::Signature(origin)), ..at })
                })
                .collect(),
        };
        localities.sort_by_key(Locality::is_open);
        let local = or_unfinished(first(
            &mut localities.iter().filter_map(|at| signatures.remote(at, &budget)),
        ));

        let is_unreachable = |&rule: &usize| unfinished.is_none() && !signatures.is_live(rule);
        Properties {
            findings: [productive, typed, increasing, data_structure, local],
            nonterminals: (0..aliases.len()).map(|x| profile(&signatures, x, aliases[x])).collect(),
            unreachable: (0..self.rules().len()).filter(is_unreachable).collect(),
        }
    }

    /// Whether the grammar has one property, if that is decided. Since it gives no reasons, it may
    /// take less time than [`properties`](Self::properties).
    pub fn has(&self, property: Property, options: &PropertyOptions) -> Option<bool> {
        self.has_within(property, &Budget::with_timeout(options.timeout))
    }

    pub(crate) fn has_within(&self, property: Property, budget: &Budget) -> Option<bool> {
        let options = &PropertyOptions::new().timeout(budget.time_left(Duration::MAX));
        match property {
            Property::Increasing => Some(self.stagnant_rules().is_empty()),
            Property::DataStructure => self.is_data_structure_grammar(budget),
            Property::LocallyConcretizable => self.is_locally_concretizable(Effort::FULL, budget),
            Property::Productive | Property::Typed => self.properties(options).holds(property),
        }
    }

    /// Why this is no data structure grammar, if a quick search finds that it is none.
    pub fn data_structure_flaw(&self) -> Option<Finding> {
        let signatures =
            self.search_flaws(bounds::QUICK_SIGNATURE_STEPS, &Budget::with_timeout(None))?;
        signatures.flaws().next().map(|(found, origin)| found.flawed(origin))
    }

    /// Whether this is a data structure grammar, if that is decided within the usual limit. Takes
    /// only the deadline of `budget`.
    pub(crate) fn is_data_structure_grammar(&self, budget: &Budget) -> Option<bool> {
        let Some(found) = self.search_flaws(bounds::SIGNATURE_STEPS, budget) else {
            return Some(true);
        };
        if found.has_flaws() { Some(false) } else { found.complete.ok().map(|()| true) }
    }

    /// `None` if it is plain that there are none.
    fn search_flaws(&self, steps: u64, budget: &Budget) -> Option<Signatures> {
        let search = || Signatures::of_rules(self, |_| true, &mut budget.with_steps(steps));
        (!self.keeps_selectors_apart()).then(search)
    }
}

fn profile(signatures: &Signatures, x: usize, is_alias: bool) -> Profile {
    let head = &signatures.grammar.nonterminals()[x];
    let tentacle = |i| TentacleType {
        node_types: signatures.node_types(x, i),
        selectors: signatures.selectors(x, i),
        is_fixed: signatures.difference(x, i).is_none(),
    };
    Profile { name: head.name.clone(), is_alias, tentacles: (0..head.rank).map(tentacle).collect() }
}
