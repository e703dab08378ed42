//! Sets up an analysis, and gathers what it finds of each property.

use itertools::Itertools;

use super::decide::Analysis;
use super::invariants::{invariants, lines};
use super::machine::Precision;
use super::search::Watch;
use super::shapes::Prepared;
use super::task::Task;
use super::{AnalyzeOptions, Findings, JavaProgram};
use crate::Error;
use crate::base::Budget;
use crate::kernel::search::{Aim, Plan, Safety, Standing};

impl JavaProgram {
    /// Checks that no `NullPointerException` or `AssertionError` leaves a method, and then each formula.
    ///
    /// ```
    /// use grafold::java::{AnalyzeOptions, JavaProgram, Safety};
    ///
    /// let grammar = grafold::Grammar::open("examples/list-right.hrg")?;
    /// let program = JavaProgram::open("examples/java/Queue.class")?;
    /// let findings = program.analyze(&AnalyzeOptions::new().grammar(&grammar))?;
    /// assert_eq!(findings.verdict(), Safety::Safe);
    /// # Ok::<(), grafold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the options, the grammar, a start heap or a formula names what the program lacks, or a start heap is missing
    /// or stands for no heap.
    pub fn analyze(&self, options: &AnalyzeOptions) -> Result<Findings, Error> {
        let budget = Budget::with_timeout(options.timeout);
        options.grammar.iter().try_for_each(|grammar| grammar.require_no_slip())?;
        let prepared = options
            .grammar
            .as_ref()
            .map(|grammar| {
                Prepared::new(grammar, options.repairs, options.shipped.as_ref(), &budget)
            })
            .transpose()?;
        let task = Task::new(self, options, prepared.as_ref())?;
        let formulas = [None].into_iter().chain(options.formulas.iter().map(Some));
        let watches: Vec<_> = formulas.map(|ltl| Watch::new(&task, ltl)).try_collect()?;
        let plan = Plan {
            aim: Aim::Standing(Standing::Error),
            max_states: options.max_states.min(Plan::MOST_STATES),
            max_memory: options.max_memory,
            keeps_transitions: true,
            progress: options.progress.clone(),
            ..Plan::default()
        };
        let analysis = Analysis {
            task: &task,
            options,
            plan,
            budget,
            concrete: Precision::concrete(&self.code),
        };
        analysis.require_start_heaps(&watches[0])?;

        let entry = &task.scope.entry;
        let mut findings = Findings {
            program: self.clone(),
            method: format!("{}.{}", self.code.class(entry.class).full_name(), entry.name),
            judgements: Vec::new(),
            grammar: task.shapes.grammar.clone(),
            repairs: prepared.map(|prepared| prepared.steps).unwrap_or_default(),
            tracked: Vec::new(),
            invariants: Vec::new(),
            lines: Vec::new(),
        };
        let mut precision = Precision::least(&self.code);
        for watch in &watches {
            let mut own = precision.clone();
            own.tracked.union_with(&watch.fields);
            own.asks_only_at_end = watch.may_ask_only_at_end(&analysis.budget);
            let (judgement, proof) = analysis.decide(watch, &mut own);
            if let (Safety::Safe, Some((name, place))) =
                (judgement.verdict, watch.strangers.first())
            {
                return Err(watch.no_variable(name).at(place.clone()));
            } else if let (None, Some(proof)) = (watch.ltl, proof) {
                let search = analysis.search(watch, &own);
                findings.invariants = invariants(&search, &proof);
                findings.lines =
                    if options.for_report { lines(&search, &proof) } else { Vec::new() };
                let fields = own
                    .tracked
                    .ones()
                    .map(|field| field as u32)
                    .filter(|&field| !self.code.field(field).is_internal);
                findings.tracked =
                    fields.map(|field| self.code.field_name(field)).unique().collect();
                precision = own;
            }
            findings.judgements.push(judgement);
        }
        Ok(findings)
    }
}
