//! Sets up an analysis, and gathers what it finds of each property.

use std::cell::OnceCell;

use itertools::Itertools;

use super::decide::Analysis;
use super::machine::Precision;
use super::search::Watch;
use super::shapes::Prepared;
use super::task::Task;
use super::{AnalyzeOptions, Findings, JavaProgram};
use crate::Error;
use crate::base::{Budget, counted, listed};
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
        let task = Task::new(self, options, prepared.as_ref(), &budget)?;
        let formulas = [None].into_iter().chain(options.formulas.iter().map(Some));
        let watches: Vec<_> =
            formulas.map(|ltl| Watch::new(&task, &task.shapes, ltl)).try_collect()?;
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
            samples: OnceCell::new(),
        };
        analysis.require_start_heaps(&watches[0])?;

        let mut findings = Findings {
            program: self.clone(),
            method: subject(&task),
            judgements: Vec::new(),
            grammar: task.shapes.grammar.clone(),
            repairs: Vec::from_iter(prepared.and_then(|prepared| prepared.step)),
            learned: None,
            tracked: Vec::new(),
            invariants: Vec::new(),
            lines: Vec::new(),
        };
        let mut precision = Precision::least(&self.code);
        for watch in &watches {
            let mut own = precision.clone();
            own.tracked.union_with(&watch.fields);
            own.asks_only_at_end = watch.may_ask_only_at_end(&analysis.budget);
            let (mut judgement, attempt) = analysis.decide(watch, &mut own);
            if let (Safety::Safe, Some((name, place))) =
                (judgement.verdict, watch.strangers.first())
            {
                return Err(watch.no_variable(name).at(place.clone()));
            }
            let learned = attempt
                .learned
                .filter(|_| attempt.doubt.is_none() || judgement.verdict == Safety::Unknown);
            if watch.ltl.is_none() {
                judgement.notes.extend(callers(&task));
                findings.grammar = learned.as_ref().map(|own| own.0.clone()).or(findings.grammar);
            }
            findings.learned = learned
                .filter(|_| attempt.doubt.is_none() || findings.learned.is_none())
                .or(findings.learned);
            if watch.ltl.is_none() && attempt.doubt.is_none() {
                [findings.invariants, findings.lines] = attempt.invariants;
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
        if options.repairs && task.shapes.has_derived_cases() {
            findings.repairs.push("made locally concretizable".to_owned());
        }
        findings.repairs.extend(findings.learned.as_ref().map(|own| match options.grammar {
            Some(_) => format!(
                "too weak, so it was extended by {} from the program",
                counted(own.1, "rule")
            ),
            None => format!("learned from the program, and has {}", counted(own.1, "rule")),
        }));
        Ok(findings)
    }
}

/// What the verdict is about.
fn subject(Task { code, scope, driver, .. }: &Task) -> String {
    let method = scope.focus.map_or(&scope.entry, |focus| scope.method(focus));
    let class = code.class(method.class).full_name();
    if driver.is_some() && scope.focus.is_none() {
        class
    } else {
        format!("{class}.{}", method.name)
    }
}

/// Which calls were made, if that is not one call of the subject.
fn callers(Task { code, scope, driver, .. }: &Task) -> Option<String> {
    let Some(driver) = driver else {
        let class = code.class(scope.entry.class).short_name();
        return scope
            .focus
            .map(|_| format!("this is about the calls that a run of `{class}.main` makes"));
    };
    let names =
        Vec::from_iter(driver.methods.iter().map(|&method| &scope.method(method).name).unique());
    Some(format!(
        "this is about any sequence of calls on a new object, of {}",
        listed(names.iter())
    ))
}
