//! Decides each property: a proof with as little precision as will do, or else a concrete run.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::code::{Origin, known};
use super::machine::{ENTRY, Frame, Machine, Obstacle, Precision, Use, World};
use super::search::{Depth, Kind, Runner, Search, Searched, Stored, Survey, Watch};
use super::shapes::Prepared;
use super::task::Task;
use super::{AnalyzeOptions, Findings, Invariant, JavaProgram, Judgement, Line, Ltl, Snapshot};
use crate::base::{Budget, Spent};
use crate::heaps::java::property::{Proposition, RETURN, Term};
use crate::kernel::search::{Aim, Halt, Plan, Safety, Standing};
use crate::{Error, ErrorKind};

const BUILT_IN: &str = "no NullPointerException or AssertionError";
const MOST_ATTEMPTS: usize = 24;
/// How far numbers are counted, at each level of precision.
const COUNTS: [i64; 3] = [1, 16, 130];
/// The heaps that are kept for the head of a loop, and for any line.
const MOST_HEAPS: [usize; 2] = [200, 12];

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

struct Analysis<'a> {
    task: &'a Task<'a>,
    options: &'a AnalyzeOptions,
    plan: Plan,
    budget: Budget,
    concrete: Precision,
}

/// A search on abstract heaps.
struct Attempt {
    survey: Option<Survey>,
    /// Why it is no proof.
    doubt: Option<String>,
    /// Whether it was cut short, and a heap that shows why.
    halt: Option<Option<Snapshot>>,
    is_vacuous: bool,
}

impl Analysis<'_> {
    fn search<'a>(&'a self, watch: &'a Watch<'a>, precision: &'a Precision) -> Search<'a> {
        let Task { code, scope, shapes, .. } = self.task;
        let keeps_garbage = self.options.keeps_garbage && watch.asks_language();
        let world =
            World { code, scope, shapes, precision, entry_flow: &watch.flow, keeps_garbage };
        Search { task: self.task, world, watch, plan: &self.plan, budget: &self.budget }
    }

    /// Every property holds of no heap, so a slip in a start heap could turn into a yes.
    fn require_start_heaps(&self, watch: &Watch) -> Result<(), Error> {
        let budget = crate::base::Budget::with_timeout(None);
        let search = Search { budget: &budget, ..self.search(watch, &self.concrete) };
        for heap in self.task.starts.chunk_by(|a, b| a.number == b.number) {
            let found = heap.iter().map(|start| search.smallest_heaps(start, 1)).collect_vec();
            if found.iter().all(|own| own.0.is_empty()) {
                let heap = &self.options.starts[heap[0].number];
                return Err(match found.iter().all(|own| own.1) {
                    true => Error::invalid(format!("the start heap `{heap}` stands for no heap")),
                    false => Error::new(
                        ErrorKind::Limit,
                        format!("no heap was found that the start heap `{heap}` stands for"),
                    ),
                });
            }
        }
        Ok(())
    }

    /// Leaves in `precision` what the last attempt had, and returns its states if they are a proof.
    fn decide(&self, watch: &Watch, precision: &mut Precision) -> (Judgement, Option<Survey>) {
        let property = watch.ltl.map_or(BUILT_IN.to_owned(), Ltl::to_string);
        let (states, reason, heap, counterexample, is_vacuous, notes) = Default::default();
        let mut found = Judgement {
            property,
            verdict: Safety::Safe,
            states,
            reason,
            heap,
            counterexample,
            is_vacuous,
            notes,
        };
        let concrete = self.search(watch, &self.concrete);
        let mut attempt = self.attempt(watch, precision);
        let (mut tried, mut searched) =
            (vec![precision.clone()], Ok((Searched::Open([true; 2]), 0)));
        if attempt.doubt.is_some() {
            searched = concrete.refute(Depth::QUICK);
        }
        while attempt.doubt.is_some()
            && matches!(searched, Ok((Searched::Open(_) | Searched::Exhausted(_), _)))
            && tried.len() < MOST_ATTEMPTS
        {
            let Some((is_needed, finer)) =
                self.refinements(precision, &attempt).find(|own| !tried.contains(&own.1))
            else {
                break;
            };
            let next = self.attempt(watch, &finer);
            tried.push(finer.clone());
            if is_needed || next.halt.is_none() {
                (attempt, *precision) = (next, finer);
            }
            if self.budget.check_time().is_err()
                || attempt.halt.is_some() && matches!(searched, Ok((Searched::Exhausted(_), _)))
            {
                break;
            }
        }
        found.states = attempt.survey.as_ref().map_or(0, Survey::count);
        let Some(doubt) = attempt.doubt else {
            found.is_vacuous = attempt.is_vacuous;
            found.notes.extend(attempt.is_vacuous.then(|| "it holds only because a premise is false where it counts, so what follows that `->` is not checked".to_owned()));
            let never_ends = attempt
                .survey
                .iter()
                .flat_map(Survey::states)
                .all(|state| state.kind() != Kind::End);
            found.notes.extend(
                (never_ends && watch.ltl.is_none()).then(|| "no run comes to an end".to_owned()),
            );
            return (found, attempt.survey);
        };
        if matches!(searched, Ok((Searched::Open(_), _))) {
            searched = concrete.refute(Depth::THOROUGH);
        }
        if let (Ok((own @ Searched::Open([true, _] | [_, true]), _)), None) =
            (&mut searched, watch.ltl)
            && let Some(run) = concrete.refute_at_random()
        {
            *own = Searched::Broken(run.into());
        }
        match searched {
            Ok((Searched::Broken(run), states)) => {
                (found.verdict, found.states, found.counterexample) =
                    (Safety::Unsafe, states, Some(*run));
                found.notes.extend(watch.ltl.and_then(|_| absence(watch)));
            }
            Ok((Searched::Exhausted(states), _)) => {
                found.states = states;
                found.notes.push(
                    "the program has so few states that all its runs were followed".to_owned(),
                );
            }
            _ => {
                (found.verdict, found.reason, found.heap) =
                    (Safety::Unknown, Some(doubt), attempt.halt.flatten())
            }
        }
        (found, None)
    }

    /// Precisions that keep more of what the attempt has missed, the likeliest first. Each says whether no proof can do without.
    fn refinements(
        &self,
        precision: &Precision,
        attempt: &Attempt,
    ) -> impl Iterator<Item = (bool, Precision)> {
        let wants = attempt.survey.iter().flat_map(Survey::wants).sorted().collect_vec();
        let fields = |purpose: Use, of_references: bool| {
            let fields =
                wants.iter().filter(|want| want.0 == purpose).filter_map(|want| want.1.field());
            fields
                .filter(|&field| self.task.code.field(field).ty.is_reference() == of_references)
                .collect_vec()
        };
        let tracking = |fields: &[u32]| {
            let mut finer = precision.clone();
            finer.tracked.extend(fields.iter().map(|&field| field as usize));
            finer
        };
        let tested = [fields(Use::Tested, true), fields(Use::Tested, false)];
        let mut finer = Vec::new();
        if attempt.halt.is_none() && self.task.shapes.grammar.is_some() {
            finer.push(Precision { keeps_neighbours: true, ..precision.clone() });
        }
        finer.extend(tested.iter().map(|fields| tracking(fields)));
        if wants.iter().any(|want| want.1 == Origin::WIDENED) {
            let next = COUNTS.into_iter().find(|&most| most > precision.counts_to);
            finer.extend(next.map(|counts_to| Precision { counts_to, ..precision.clone() }));
        }
        finer.extend(
            tested
                .iter()
                .flatten()
                .filter(|_| attempt.halt.is_none())
                .map(|&field| tracking(&[field])),
        );
        [(true, tracking(&fields(Use::Followed, true)))]
            .into_iter()
            .chain(finer.into_iter().map(|finer| (false, finer)))
    }

    fn attempt(&self, watch: &Watch, precision: &Precision) -> Attempt {
        let search = self.search(watch, precision);
        let survey = match search.abstract_survey() {
            Ok(survey) => survey,
            Err(spent) => {
                let doubt = spent.reason(
                    "the grammar cannot fold a start heap that has a mark on one of its objects",
                );
                return Attempt {
                    survey: None,
                    doubt: Some(doubt.to_owned()),
                    halt: Some(None),
                    is_vacuous: false,
                };
            }
        };
        let (mut doubt, mut halt, mut is_vacuous) = (None, None, false);
        if survey.graph.halt.is_some() || survey.graph.found.is_some() {
            let (why, heap) = growth(&search, &survey);
            (doubt, halt) = (Some(why), Some(heap));
        } else if let Some((obstacle, site)) =
            survey.obstacles().min_by_key(|own| matches!(own.0, Obstacle::Failure(_)))
        {
            doubt =
                Some(format!("{}: {}", search.world.line(site), explain(&search.world, obstacle)));
        } else if let Some(Ltl { formula, .. }) = watch.ltl {
            let (kripke, mut budget) = (survey.kripke(), self.budget.clone());
            doubt = match kripke.refute(formula, &mut budget) {
                Ok(None) => None,
                Ok(Some(lasso)) => {
                    let cycle =
                        lasso.cycle.iter().filter(|&&state| (state as usize) < survey.graph.len());
                    let frames =
                        cycle.filter_map(|&state| Stored(survey.graph.code(state)).only_frame());
                    Some(match frames.map(|frame| search.world.line(frame)).min() {
                        Some(line) => format!(
                            "{line}: an abstract run that stays in this loop for ever breaks the formula, but no real one was found"
                        ),
                        None => "an abstract run breaks the formula, but no real one was found"
                            .to_owned(),
                    })
                }
                Err(spent) => Some(spent.reason("the formula's automaton is too large").to_owned()),
            };
            is_vacuous = doubt.is_none()
                && formula
                    .without_conclusions()
                    .iter()
                    .any(|weaker| kripke.refute(weaker, &mut budget) == Ok::<_, Spent>(None));
        }
        Attempt { survey: Some(survey), doubt, halt, is_vacuous }
    }
}

fn explain(world: &World, obstacle: Obstacle) -> String {
    let code = world.code;
    match obstacle {
        Obstacle::Unsupported(text) => format!("{} is not modelled", code.texts[text as usize]),
        Obstacle::BlindWrite(field) => format!("this writes {} through a reference of which nothing is known", code.field_name(field)),
        Obstacle::Hidden(field) => format!("unfolding does not bring {} to light, as the grammar is not locally concretizable", code.field_name(field)),
        Obstacle::Failure(known::THROWABLE) => "an exception of an unknown class may leave the method".to_owned(),
        Obstacle::Failure(class) => format!("{} is not ruled out here, but no run was found that throws it", code.class(class).short_name()),
        _ => "a value here has a class that does not fit the code; is a class file missing or out of date?".to_owned(),
    }
}

/// Why a search was cut short, and where the heaps are largest.
fn growth(search: &Search, survey: &Survey) -> (String, Option<Snapshot>) {
    let world = &search.world;
    let machines = survey.states().filter(|state| state.only_frame().is_some());
    let largest = machines.max_by_key(|state| state.0.len()).map(|state| state.machine(world));
    let site = survey
        .obstacles()
        .find(|own| own.0 == Obstacle::Growth)
        .map(|own| own.1)
        .or(largest.as_ref().map(Machine::frame));
    let help = match world.shapes.grammar {
        Some(_) => "the grammar does not fold them",
        None => "give a grammar that folds them, with --grammar",
    };
    let why = match survey.graph.halt {
        Some(halt @ (Halt::Time | Halt::Memory | Halt::States)) => {
            format!("{halt}, with the largest heaps here; if they keep growing, {help}")
        }
        _ => format!("the heaps here keep growing; {help}"),
    };
    // One of medium size shows what repeats, and can still be read.
    let is_here = |state: &Stored| {
        state.only_frame().zip(site).is_some_and(|(a, b)| (a.method, a.at) == (b.method, b.at))
    };
    let mut shown = survey.states().filter(is_here).map(|state| state.machine(world));
    let shown = shown.find(|machine| machine.memory.objects.len() >= 8).or(largest);
    let heap = shown.map(|machine| snapshot(search, &machine));
    (site.map_or(why.clone(), |site| format!("{}: {why}", world.line(site))), heap)
}

/// A reminder for the author of a formula that is broken.
fn absence(watch: &Watch) -> Option<String> {
    if let Some((name, _)) = watch.strangers.first() {
        return Some(format!("`{name}` is no variable of this method, so it never has a value"));
    }
    let all = watch.ltl?.propositions.iter().map(|own| &own.0);
    let has_variable = all
        .clone()
        .flat_map(Proposition::terms)
        .any(|term| matches!(term, Term::Path(name, _) if name != RETURN));
    has_variable.then(|| "a proposition is false where one of its variables is out of scope, as all but `return` are once {terminated} holds".to_owned())
}

fn snapshot(search: &Search, machine: &Machine) -> Snapshot {
    let pins = if machine.frames[0].method == ENTRY { search.watch.pins() } else { Vec::new() };
    search.world.snapshot(machine, &pins)
}

#[derive(Default)]
struct Collection(BTreeMap<Line, Invariant>);

impl Collection {
    fn add(&mut self, line: Line, most: usize, heap: impl FnOnce() -> Snapshot) {
        let own =
            self.0.entry(line.clone()).or_insert(Invariant { line, heaps: Vec::new(), omitted: 0 });
        if own.heaps.len() == most {
            own.omitted += 1;
        } else {
            own.heaps.extend(Some(heap()).filter(|heap| !own.heaps.contains(heap)));
        }
    }
}

fn is_given(world: &World, frame: Frame) -> bool {
    world.scope.method(frame.method).is_given
}

fn invariants(search: &Search, survey: &Survey) -> Vec<Invariant> {
    let (world, mut found) = (&search.world, Collection::default());
    for state in survey.states() {
        if let Some(frame) = state.only_frame().filter(|&frame| {
            is_given(world, frame) && world.flow(frame.method).heads.contains(frame.at as usize)
        }) {
            found.add(world.line(frame), MOST_HEAPS[0], || snapshot(search, &state.machine(world)));
        }
    }
    found.0.into_values().collect()
}

/// Runs on from each state once more, and notes the heap before the first statement of each line.
fn lines(search: &Search, survey: &Survey) -> Vec<Invariant> {
    let (world, mut found, mut budget) =
        (&search.world, Collection::default(), search.budget.clone());
    let mut observer = |machine: &Machine| {
        let (frame, code) = (machine.frame(), &world.scope.method(machine.frame().method).code);
        let (own, before) = (&code[frame.at as usize], &code[..frame.at as usize]);
        if own.starts_step
            && is_given(world, frame)
            && before
                .iter()
                .rfind(|other| other.starts_step)
                .is_none_or(|other| other.line != own.line)
        {
            let mut machine = machine.clone();
            machine.forget_dead(world, false);
            found.add(world.line(frame), MOST_HEAPS[1], || snapshot(search, &machine));
        }
    };
    let mut runner = Runner::new(search);
    runner.observer = Some(&mut observer);
    for mut machine in survey.states().filter_map(|state| state.running(world)) {
        if !machine.has_arrived && !machine.is_throwing {
            runner.observer.iter_mut().for_each(|observer| observer(&machine));
        }
        machine.forks = 0;
        if runner.run(machine, &mut Vec::new(), &mut budget).is_err() {
            break;
        }
    }
    found.0.into_values().collect()
}
