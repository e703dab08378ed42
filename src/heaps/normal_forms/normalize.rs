//! The steps from any grammar to a productive, typed, increasing and locally concretizable one.

use std::fmt;
use std::time::Duration;

use super::builder::Names;
use super::signature::Signatures;
use super::work::Work;
use super::{bounds, greibach, increasing};
use crate::base::Budget;
use crate::{Error, Grammar};

/// A step of [`Grammar::normalize`]. `Display` writes its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum NormalForm {
    /// Removes the nonterminals that derive no heap.
    Productive,
    /// Splits nonterminals by the selectors at their tentacles, and drops the derivations that give
    /// no heap.
    Typed,
    /// Replaces unit rules.
    Increasing,
    /// Makes the grammar locally concretizable: the local Greibach normal form. A grammar that is
    /// not takes the other steps first.
    Greibach,
}

impl NormalForm {
    const ALL: [Self; 4] = [Self::Productive, Self::Typed, Self::Increasing, Self::Greibach];
}

impl fmt::Display for NormalForm {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Productive => "productive",
            Self::Typed => "typed",
            Self::Increasing => "increasing",
            Self::Greibach => "greibach",
        })
    }
}

/// What [`Grammar::normalize`] does.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct NormalizeOptions {
    steps: Vec<NormalForm>,
    timeout: Option<Duration>,
}

impl NormalizeOptions {
    /// All steps, and no timeout.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes this step, and only those named in the same way. Their order is fixed.
    pub fn step(mut self, step: NormalForm) -> Self {
        self.steps.push(step);
        self
    }

    /// When to give up.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }
}

/// The result of [`Grammar::normalize`].
#[derive(Clone, Debug)]
pub struct Normalized {
    grammar: Grammar,
    steps: Vec<NormalStep>,
}

impl Normalized {
    /// The new grammar. Each nonterminal of the old one that derives a heap has the same language.
    pub fn grammar(&self) -> &Grammar {
        &self.grammar
    }

    /// The steps that were taken, in order.
    pub fn steps(&self) -> &[NormalStep] {
        &self.steps
    }
}

/// What one step of [`Grammar::normalize`] did.
#[derive(Clone, Debug)]
pub struct NormalStep {
    form: NormalForm,
    before: Grammar,
    after: Option<Grammar>,
}

impl NormalStep {
    /// Which step it is.
    pub fn form(&self) -> NormalForm {
        self.form
    }

    /// Whether it changed the grammar, which it does only if that lacks the step's property.
    pub fn changed(&self) -> bool {
        self.after.is_some()
    }

    /// The grammar after it.
    pub fn grammar(&self) -> &Grammar {
        self.after.as_ref().unwrap_or(&self.before)
    }

    /// The nonterminals that it added.
    pub fn added(&self) -> Vec<&str> {
        missing(self.grammar(), &self.before)
    }

    /// The nonterminals that it removed.
    pub fn removed(&self) -> Vec<&str> {
        missing(&self.before, self.grammar())
    }
}

fn missing<'a>(of: &'a Grammar, from: &Grammar) -> Vec<&'a str> {
    let names = of.nonterminals().iter().map(|x| x.name.as_str());
    names.filter(|name| from.nonterminal(name).is_none()).collect()
}

impl Grammar {
    /// An equivalent grammar that is productive, typed, increasing and locally concretizable.
    ///
    /// ```
    /// use grafold::normal::NormalizeOptions;
    /// use grafold::{Format, Grammar};
    ///
    /// let rules = "L(a,b) -> a.next=b \n L(a,b) -> L(a,x) L(x,b)";
    /// let grammar = Grammar::parse(rules, Format::Hrg, "list.hrg")?;
    /// let normal = grammar.normalize(&NormalizeOptions::new())?;
    /// assert_eq!(normal.grammar().rules()[2].to_string(), "L(a,b) -> a.next=x L(x,b)");
    /// # Ok::<(), grafold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Of kind [`Unsupported`](crate::ErrorKind::Unsupported) if the grammar blocks heaps, a
    /// language has an edgeless heap, or an ill-typed rule has heaps only for NULL, and of kind
    /// [`Limit`](crate::ErrorKind::Limit) if the result
    /// grows past a bound or the time runs out.
    pub fn normalize(&self, options: &NormalizeOptions) -> Result<Normalized, Error> {
        let budget = Budget::with_timeout(options.timeout);
        self.normalize_within(&options.steps, Names::new(self), &budget)
    }

    /// An equivalent grammar that is locally concretizable.
    pub(crate) fn local_form(&self, budget: &Budget) -> Result<Self, Error> {
        Ok(self.normalize_within(&[NormalForm::Greibach], Names::new(self), budget)?.grammar)
    }

    /// No steps stands for all. New nonterminals have none of the `names`.
    pub(super) fn normalize_within(
        &self,
        steps: &[NormalForm],
        names: Names,
        budget: &Budget,
    ) -> Result<Normalized, Error> {
        if !self.blocked().is_empty() {
            let error = Error::unsupported("a normal form with `blocked` heaps is not supported");
            return Err(error.at(self.nonterminals()[0].place.clone()));
        }
        let mut work = Work { names, budget: budget.with_steps(bounds::NORMAL_STEPS) };
        let mut signatures = Signatures::all(self, budget)?;
        let takes_all = steps.is_empty()
            || steps.contains(&NormalForm::Greibach) && !greibach::is_done(&signatures, budget);
        if takes_all || steps.contains(&NormalForm::Increasing) && !self.stagnant_rules().is_empty()
        {
            increasing::require_edges(self, &mut work.budget)?;
        }
        let mut taken = Vec::new();
        for form in NormalForm::ALL.into_iter().filter(|form| takes_all || steps.contains(form)) {
            let before = signatures.grammar.clone();
            let changed = match form {
                NormalForm::Productive => work.make_productive(&mut signatures)?,
                NormalForm::Typed => work.make_typed(&mut signatures)?,
                NormalForm::Increasing => work.make_increasing(&mut signatures)?,
                NormalForm::Greibach => {
                    let next = greibach::normal_form(&signatures, &mut work)?;
                    work.replace(&mut signatures, next)?
                }
            };
            taken.push(NormalStep {
                form,
                before,
                after: changed.then(|| signatures.grammar.clone()),
            });
        }
        Ok(Normalized { grammar: signatures.grammar, steps: taken })
    }
}
