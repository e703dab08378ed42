//! Decides backward confluence by critical pairs.
//!
//! A terminating grammar is confluent exactly if all its critical pairs are strongly joinable.
//! Where one is not, its joint graph with the persistent nodes pinned has two normal forms.

mod options;
mod pair;
mod paths;
mod result;
mod survey;

use std::time::Instant;

pub(crate) use options::Progress;
pub use options::{CheckOptions, Heaps};
pub use pair::{Cause, CriticalPair};
pub use result::Confluence;

use super::Grammar;
use super::blocking::Blocking;
use super::compile::Instances;
use crate::base::Budget;
use crate::kernel::rewrite::{OverlapIndex, System};
use crate::{Error, Verdict};

/// A grammar as the kernel has it.
#[derive(Debug)]
struct Subject {
    grammar: Grammar,
    options: CheckOptions,
    instances: Instances,
    system: System,
    blocking: Option<Blocking>,
}

impl Grammar {
    /// Decides whether every heap has just one normal form.
    ///
    /// ```
    /// use grafold::{CheckOptions, Format, Grammar, Merge, Verdict};
    ///
    /// let rules = "L(a,b) -> a.next=b \n L(a,b) -> a.next=x L(x,b)";
    /// let grammar = Grammar::parse(rules, Format::Hrg, "list.hrg")?;
    /// let result = grammar.check(&CheckOptions::new().merge(Merge::None))?;
    /// assert_eq!(result.verdict(), Verdict::NotConfluent);
    ///
    /// let [left, right] = result.witness().unwrap().derivations();
    /// assert_eq!(left.normal_form().to_string(), "@v1=a @v2=c L(b,c) L(a,b)");
    /// assert_eq!(right.normal_form().to_string(), "@v1=a @v2=c L(a,c)");
    /// # Ok::<(), grafold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If folding need not terminate, or there are too many merged instances. Also in place of
    /// "confluent", if two types differ only in their letter case.
    pub fn check(&self, options: &CheckOptions) -> Result<Confluence, Error> {
        let budget = Budget::with_timeout(options.timeout).until(options.interrupt.clone());
        let result = self.check_within(options, &budget)?;
        if result.verdict() == Verdict::Confluent {
            self.require_no_slip()?;
        }
        Ok(result)
    }

    pub(crate) fn check_within(
        &self,
        options: &CheckOptions,
        budget: &Budget,
    ) -> Result<Confluence, Error> {
        self.survey(options, budget)?.conclude()
    }

    /// Finds and labels the pairs, but looks for no witness. So the result has no verdict.
    pub(crate) fn survey(
        &self,
        options: &CheckOptions,
        budget: &Budget,
    ) -> Result<Confluence, Error> {
        let start = Instant::now();
        let instances = Instances::for_pairs(self, options.merge)?;
        let (signature, rules) = (instances.signature, instances.kernel_rules(self));
        let (system, index) =
            System::with(signature, rules, |rules| OverlapIndex::new(rules, signature));
        let blocking = Blocking::new(self, &instances)?;
        let subject = Subject {
            grammar: self.clone(),
            options: options.clone(),
            instances,
            system,
            blocking,
        };
        let preparation = start.elapsed();
        let mut survey = survey::run(&subject, &index, budget);
        if let Some(stats) = &mut survey.stats {
            let rules = subject.system.rules.len() as u64;
            (stats.preparation, stats.rule_pairs) = (preparation, rules * (rules + 1) / 2);
        }
        Ok(Confluence::new(subject, survey))
    }
}
