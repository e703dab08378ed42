//! Folds a user's heap.

use std::ops::ControlFlow;
use std::time::Duration;

use super::blocking::Blocking;
use super::check::CheckOptions;
use super::compile::Instances;
use super::normalizer::{Normalizer, Origin};
use super::replay::{self, Move};
use super::{Derivation, Grammar, Heap, Merge};
use crate::Error;
use crate::base::{Budget, Spent, limits};
use crate::kernel::graph::GraphSet;
use crate::kernel::rewrite::{Fold, State, Verdict};

/// How [`Grammar::fold`] folds.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct FoldOptions {
    merge: Merge,
    all: bool,
    trace: bool,
    timeout: Option<Duration>,
}

impl FoldOptions {
    /// One normal form, with Attestor's merges, no trace and no timeout.
    pub fn new() -> Self {
        Self::default()
    }

    /// Which externals of a rule may match the same node.
    pub fn merge(self, merge: Merge) -> Self {
        Self { merge, ..self }
    }

    /// Whether to find every normal form, up to isomorphism.
    pub fn all(self, all: bool) -> Self {
        Self { all, ..self }
    }

    /// Whether to record the steps to each normal form.
    pub fn trace(self, trace: bool) -> Self {
        Self { trace, ..self }
    }

    /// When to stop with the normal forms found so far.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }
}

/// The result of [`Grammar::fold`].
#[derive(Clone, Debug)]
pub struct Folded {
    derivations: Vec<Derivation>,
    stopped: Option<Spent>,
    is_blocked: bool,
    warnings: Vec<String>,
}

impl Folded {
    /// One derivation for each normal form found.
    pub fn derivations(&self) -> &[Derivation] {
        &self.derivations
    }

    /// The normal forms found.
    pub fn normal_forms(&self) -> impl ExactSizeIterator<Item = &Heap> {
        self.derivations.iter().map(Derivation::normal_form)
    }

    /// Whether the heap was left as it is, because it contains one that the grammar blocks.
    pub fn is_blocked(&self) -> bool {
        self.is_blocked
    }

    /// What the heap has that no rule can match, in case it is a slip.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Why the search stopped before it had all that was asked for, if it did.
    pub fn incomplete(&self) -> Option<&str> {
        self.stopped.map(|spent| spent.reason("the heap folds in more ways than the limits allow"))
    }
}

/// A search for all normal forms that takes more steps than this first asks whether the grammar
/// allows more than one.
const QUICK_SEARCH: u64 = 5_000_000;
const MOST_NORMAL_FORMS: usize = 10_000;

impl Grammar {
    /// Folds `heap` until no rule applies. A heap that contains one of the grammar's blocked heaps
    /// stays as it is.
    ///
    /// ```
    /// use grafold::{FoldOptions, Format, Grammar};
    ///
    /// let rules = "L(a,b) -> a.next=b \n L(a,b) -> L(a,x) L(x,b)";
    /// let grammar = Grammar::parse(rules, Format::Hrg, "list.hrg")?;
    /// let heap = grammar.parse_heap("@head=p p.next=q q.next=null", Format::Hrg, "heap")?;
    /// let folded = grammar.fold(&heap, &FoldOptions::new())?;
    /// assert_eq!(folded.derivations()[0].normal_form().to_string(), "@head=p L(p,null)");
    /// # Ok::<(), grafold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If folding need not terminate, `heap` has an edge that is not of this grammar, a blocked
    /// heap has a nonterminal edge, or a limit is passed.
    pub fn fold(&self, heap: &Heap, options: &FoldOptions) -> Result<Folded, Error> {
        if !self.blocked().iter().all(Heap::is_concrete) {
            let error =
                Error::unsupported("a `blocked` heap with a nonterminal edge is not supported");
            return Err(error.at(self.nonterminals()[0].place.clone()));
        }
        let heap = &heap.named();
        if options.trace {
            limits::TRACE_SIZE.check(heap.node_count() + heap.edge_count())?;
        }
        let mut budget = Budget::with_timeout(options.timeout);
        let mut folder = Folder::new(self, heap, options)?;
        let mut ends = Vec::new();
        let Normalizer { instances, host, reducer, .. } = &mut folder.normalizer;
        let blocking = Blocking::new(self, instances)?;
        let blocked =
            blocking.map_or(Ok(false), |b| b.blocks(host, &mut reducer.matcher, &mut budget));
        let mut outcome = match blocked {
            Ok(false) if options.all => folder.all(&mut budget.with_steps(QUICK_SEARCH), &mut ends),
            Ok(false) => folder.one(&mut budget, &mut ends),
            _ => blocked
                .map(|_| ends.push((folder.origin.to_heap(self.alphabet(), host), Vec::new()))),
        };
        if outcome == Err(Spent::Steps) {
            let check = CheckOptions::new().merge(options.merge);
            outcome = match self.check_within(&check, &budget)?.verdict() {
                Verdict::Confluent if ends.is_empty() => folder.one(&mut budget, &mut ends),
                Verdict::Confluent => Ok(()),
                _ => folder.all(&mut budget, &mut ends),
            };
        }
        let derive = |(normal_form, moves): End| {
            let steps = replay::steps(self, options.merge, &folder.origin.heap, &moves)?;
            Ok(Derivation { steps, normal_form })
        };
        let derivations = ends.into_iter().map(derive).collect::<Result<_, Error>>()?;
        Ok(Folded {
            derivations,
            stopped: outcome.err(),
            is_blocked: blocked == Ok(true),
            warnings: self.strangers(heap),
        })
    }
}

/// A normal form, and the folds that lead to it if they are wanted.
type End = (Heap, Vec<Move>);

struct Folder<'a> {
    grammar: &'a Grammar,
    normalizer: Normalizer,
    origin: Origin,
    trace: bool,
}

impl<'a> Folder<'a> {
    fn new(grammar: &'a Grammar, heap: &Heap, options: &FoldOptions) -> Result<Self, Error> {
        let mut normalizer = Normalizer::new(grammar, options.merge)?;
        grammar.admit(heap).map_err(|flaw| flaw.error)?;
        let origin = normalizer.load(heap);
        Ok(Self { grammar, normalizer, origin, trace: options.trace })
    }

    fn one(&mut self, budget: &mut Budget, ends: &mut Vec<End>) -> Result<(), Spent> {
        let Self { grammar, normalizer, origin, trace } = self;
        let Normalizer { instances, system, host, reducer, .. } = normalizer;
        let mut moves = Vec::new();
        let record =
            |fold: Fold| moves.extend(trace.then(|| origin.to_move(grammar, instances, fold)));
        reducer.normalize(system, host, budget, record)?;
        ends.push((origin.to_heap(grammar.alphabet(), host), moves));
        Ok(())
    }

    /// The search always takes the same course, so it adds to `ends` what a shorter one left out.
    fn all(&mut self, budget: &mut Budget, ends: &mut Vec<End>) -> Result<(), Spent> {
        let Self { grammar, normalizer, origin, trace } = self;
        let Normalizer { instances, system, host, reducer, .. } = normalizer;
        let mut found = 0;
        let visit = |state: State| {
            if let State::Normal(host, path) = state {
                found += 1;
                if found > ends.len() {
                    let folds = path.folds().take_while(|_| *trace);
                    let moves = folds.map(|fold| origin.to_move(grammar, instances, fold));
                    ends.push((origin.to_heap(grammar.alphabet(), host), moves.collect()));
                }
            }
            if found < MOST_NORMAL_FORMS {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let full = reducer.explore(system, host, &mut GraphSet::default(), budget, visit)?;
        if full { Err(Spent::Steps) } else { Ok(()) }
    }
}

impl Origin {
    fn to_move(&self, grammar: &Grammar, instances: &Instances, fold: Fold) -> Move {
        let mut found = instances.to_move(grammar, fold.rule, fold.nodes);
        found.image.iter_mut().for_each(|node| *node = self.nodes[*node]);
        found
    }
}
