//! A choice of moves, requirements, loss and strategy, and the eleven of the thesis's Table 5.1.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Candidate, Greedy, Heuristic, Loss, Move, Requirement, Search, Strategy};
use crate::base::Budget;
use crate::heaps::normal_forms::Property;
use crate::{CheckOptions, Error, Grammar};

/// A way to complete a grammar that may change its language.
///
/// ```
/// use grafold::complete::{Algorithm, BestFirst, CompleteOptions, Heuristic};
/// use grafold::normal::Property;
/// use grafold::{Format, Grammar, Verdict};
///
/// let rules = "L(a,b) -> a.next=b b.prev=a \n L(a,b) -> a.next=x x.prev=a L(x,b)";
/// let grammar = Grammar::parse(rules, Format::Hrg, "dll.hrg")?;
/// let algorithm = Algorithm::new()
///     .heuristic(Heuristic::SingleNonterminal)
///     .require(Property::DataStructure)
///     .strategy(BestFirst::new());
/// let completion = grammar.complete(&CompleteOptions::new().algorithm(algorithm))?;
/// assert_eq!(completion.steps(), ["added L(a,b) -> L(c,b) L(a,c)"]);
/// assert_eq!(completion.verdict(), Verdict::Confluent);
/// # Ok::<(), grafold::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Algorithm {
    pub(super) moves: Vec<Arc<dyn Move>>,
    pub(super) requirements: Vec<Arc<dyn Requirement>>,
    pub(super) loss: Arc<dyn Loss>,
    strategy: Arc<dyn Strategy>,
    pub(super) settings: Settings,
}

/// Those of the thesis's section 5.2.4.
#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub reactivate_rules: bool,
    pub restrict_original_rules: bool,
    pub ranks: Option<RangeInclusive<usize>>,
}

impl Default for Algorithm {
    fn default() -> Self {
        Self {
            moves: Vec::new(),
            requirements: Vec::new(),
            loss: Arc::new(|candidate: &Candidate| candidate.remaining().count() as u64),
            strategy: Arc::new(Greedy),
            settings: Settings {
                reactivate_rules: false,
                restrict_original_rules: false,
                ranks: None,
            },
        }
    }
}

impl fmt::Debug for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Algorithm").field("settings", &self.settings).finish_non_exhaustive()
    }
}

impl Algorithm {
    /// [`Greedy`], with no moves and no requirements. The loss is the number of remaining pairs.
    pub fn new() -> Self {
        Self::default()
    }

    /// A1 to A11 of the thesis, by number.
    pub fn of_thesis(number: usize) -> Option<Self> {
        use Heuristic::{
            AbstractionBlocking as Block, JoinNonterminals as Join, NewNonterminal as New,
            RuleRestriction as Restrict, SingleNonterminal as Single,
        };
        let heuristics: &[Heuristic] = match number {
            1 => &[Restrict],
            2 => &[Block],
            3 => &[New],
            4 => &[New, Join],
            5 => &[New, Single],
            6 | 7 => &[New, Join, Single],
            8 | 9 => &[Block, New, Join, Single, Restrict],
            10 | 11 => &[Block, Restrict, New, Join, Single],
            _ => return None,
        };
        let this = heuristics.iter().copied().fold(Self::new(), Self::heuristic);
        let local = matches!(number, 6 | 8 | 10).then_some(Property::LocallyConcretizable);
        Some([Property::DataStructure].into_iter().chain(local).fold(this, Self::require))
    }

    /// Adds a [`Heuristic`] or another move. Earlier ones are preferred.
    pub fn heuristic(mut self, heuristic: impl Move + 'static) -> Self {
        self.moves.push(Arc::new(heuristic));
        self
    }

    /// Adds a check that each changed grammar must pass, such as a [`Property`].
    pub fn require(mut self, requirement: impl Requirement + 'static) -> Self {
        self.requirements.push(Arc::new(requirement));
        self
    }

    /// What the search lowers.
    pub fn loss(self, loss: impl Loss + 'static) -> Self {
        Self { loss: Arc::new(loss), ..self }
    }

    /// In which order moves are tried.
    pub fn strategy(self, strategy: impl Strategy + 'static) -> Self {
        Self { strategy: Arc::new(strategy), ..self }
    }

    /// Whether [`Heuristic::RuleRestriction`] may let an instance fold again that it has stopped.
    pub fn reactivate_rules(mut self, reactivate: bool) -> Self {
        self.settings.reactivate_rules = reactivate;
        self
    }

    /// Whether [`Heuristic::RuleRestriction`] may also stop the instance that merges nothing.
    pub fn restrict_original_rules(mut self, restrict: bool) -> Self {
        self.settings.restrict_original_rules = restrict;
        self
    }

    /// The ranks that [`Heuristic::NewNonterminal`] tries, lowest first. By default it tries only
    /// the lowest that can join a pair: one tentacle for each persistent node, and at least one.
    pub fn ranks(mut self, ranks: RangeInclusive<usize>) -> Self {
        self.settings.ranks = Some(ranks);
        self
    }

    pub(crate) fn run(
        &self,
        input: &Grammar,
        check: &CheckOptions,
        budget: &Budget,
        progress: &dyn Fn(usize, u64),
    ) -> Result<Candidate, Error> {
        let start = Candidate::first(input, check, budget, &self.settings)?;
        if start.remaining().next().is_none() {
            return Ok(start);
        }
        Ok(self.strategy.run(&Search::new(self, &start, progress), start))
    }
}
