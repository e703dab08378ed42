//! Confluence of a system.

use std::sync::OnceLock;

use itertools::Itertools;

use super::System;
use super::cases::{Cases as RuleCases, has_twins};
use super::open::Open;
use super::pairs::Pair;
use super::setting::World;
use super::strata::Stratum;
use super::symbolic::{Instance, Layout, Sampler};
use crate::base::{Budget, Spent, parallel};
use crate::kernel::graph::Host;
use crate::kernel::rewrite::{Cases, Failure};
use crate::kernel::smt::{Oracle, Solver};
use crate::rules::confluence::{Analysis, AnalysisOptions, Judged, Theory, Witness};
use crate::{Error, Joinability, Verdict};

/// For one graph that may have two results: that of a pair, and one around it.
const STEPS_TO_DIVERGE: [u64; 2] = [4_000_000, 400_000];
/// For one random graph, and the number of those.
const STEPS_TO_SAMPLE: u64 = 40_000;
const SAMPLES: usize = 2_000;
/// To join one pair where one side is short.
const STEPS_TO_CLOSE: u64 = 2_000_000;

impl System {
    /// Says whether every graph over the system's labels has at most one result, whatever the
    /// order of the steps.
    ///
    /// ```
    /// use grafold::analysis::AnalysisOptions;
    /// use grafold::{Format, System, Verdict};
    ///
    /// let rules = "rule left: A(x) => B(x) \n rule right: A(x) => C(x)";
    /// let analysis = System::parse(rules, Format::Gts, "choice.gts")?.check(&AnalysisOptions::new())?;
    /// assert_eq!(analysis.verdict(), Verdict::NotConfluent);
    /// let witness = analysis.refuted().unwrap().witness().unwrap();
    /// assert_eq!(witness.ends().map(|end| end.to_string()), ["B(a)", "C(a)"]);
    /// # Ok::<(), grafold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`require_pairs`](Self::require_pairs), or if a rule needs an input, or the options name a rule or a pair that
    /// there is not. Also in place of "confluent", if the file has what is most likely a mistake, such as one label with two ranks.
    pub fn check(&self, options: &AnalysisOptions) -> Result<Analysis, Error> {
        let rules = self.positions(options.rules.as_deref())?;
        self.require_pairs().and(self.require_no_input(rules.iter().copied()))?;
        let mut analysis = Analysis::new(&self.name, self.shown_rules(), &self.warnings);
        let title = options.rules.as_ref().map(|names| format!("{{{}}}", names.join(", ")));
        let (cases, budget) = (&self.cases(self.semantics, true)?, options.budget());
        let chosen = rules.iter().flat_map(|&rule| cases.of(rule)).collect_vec();
        let (loose, solver) = (cases.system.loosened(), options.chosen_solver());
        let layout = &Layout::new(&loose);
        let strata = layout.strata(&chosen, &Oracle::new(solver), &budget);
        let exact = cases.system.with_rules(&chosen);
        let theory = Plain {
            chosen: &rules,
            cases,
            layout,
            strata,
            exact,
            solver,
            endless: OnceLock::new(),
        };
        analysis.survey(&theory, title, options, &budget);
        match &self.slip {
            _ if analysis.verdict() != Verdict::Confluent => {}
            Some(slip) => return Err(slip.clone()),
            None => analysis.notes.extend(self.scope()),
        }
        analysis.finish(options)
    }

    /// A sentence on the graphs that "confluent" is about, unless those are all.
    fn scope(&self) -> Option<String> {
        let declared =
            self.schema.declared.as_ref().filter(|own| own.may_lack.len() < own.domains.len());
        let values = declared.map(|own| match own.may_lack.is_empty() {
            true => "have a value for each attribute",
            false => "lack no attribute that the file always sets",
        });
        let limits = (!self.schema.bounds.is_empty())
            .then_some("keep to the multiplicities")
            .into_iter()
            .chain(values)
            .join(" and ");
        (!limits.is_empty()).then(|| format!("The verdict is about the graphs that {limits}."))
    }
}

struct Plain<'a> {
    chosen: &'a [usize],
    cases: &'a RuleCases<'a>,
    /// That of all cases.
    layout: &'a Layout<'a>,
    /// The cases of the chosen rules.
    strata: Vec<Stratum>,
    /// Just those cases, as they run.
    exact: System,
    solver: &'a dyn Solver,
    /// The strata that may not terminate.
    endless: OnceLock<Vec<usize>>,
}

impl<'a> Plain<'a> {
    fn stratum(&self, case: usize) -> usize {
        self.strata
            .iter()
            .position(|own| own.rules.binary_search(&case).is_ok())
            .expect("it was chosen")
    }

    fn open<'b>(&'b self, pair: &'b Pair, oracle: &'b Oracle) -> Open<'b> {
        Open::new(
            World {
                layout: self.layout,
                rules: &self.strata[self.stratum(pair.rules[0])].rules,
                oracle,
            },
            pair,
        )
    }

    fn witness(&self, instance: Instance, steps: u64, budget: &mut Budget) -> Option<Witness> {
        let instance = self.layout.completed(instance)?;
        if self.exact.semantics.is_simple && has_twins(&instance.host) {
            return None;
        }
        budget.lend(steps, |budget| self.exact.witness(instance, budget))
    }

    /// Those of the first case in which both steps apply.
    fn instances(&self, pair: &Pair, budget: &mut Budget) -> Vec<Instance> {
        let oracle = Oracle::new(self.solver);
        let case = self.open(pair, &oracle).first_case(budget).ok().flatten();
        case.map_or(Vec::new(), |case| case.instances(budget))
    }
}

impl Theory for Plain<'_> {
    type Pair = Pair;
    type Graph = ();

    fn rules(&self) -> &[usize] {
        self.chosen
    }

    fn pairs(
        &self,
        rules: [usize; 2],
        budget: &mut Budget,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), Spent> {
        let (system, oracle) = (self.layout.system, Oracle::new(self.solver));
        let all = self.cases.of(rules[0]).cartesian_product(self.cases.of(rules[1]));
        let mut all = all.filter(|&(a, b)| {
            (rules[0] != rules[1] || a <= b) && self.stratum(a) == self.stratum(b)
        });
        all.try_for_each(|(a, b)| {
            let needs_more = [a, b].iter().any(|&own| !system.rules[own].required.is_empty());
            let is_plain =
                !needs_more && !self.layout.has_records && system.schema.bounds.is_empty();
            let is_possible = |pair: &Pair, budget: &mut Budget| {
                Ok(is_plain || self.open(pair, &oracle).first_case(budget)?.is_some())
            };
            system.critical_pairs([a, b], is_possible, budget, pairs)
        })
    }

    fn judge(&self, pair: &Pair, budget: &mut Budget) -> Judged {
        let (oracle, mut fresh) = (Oracle::new(self.solver), budget.clone());
        let whole = self.open(pair, &oracle);
        let cases = Cases::of(whole.clone(), budget);
        if let Some((case, paths)) = cases.example.as_ref().filter(|_| cases.are_joined()) {
            let what = if self.layout.has_records {
                "its values and what is around"
            } else {
                "what is around"
            };
            let explanation = match cases.joined {
                1 => "The paths meet, in any graph around the overlap.".into(),
                count => format!(
                    "The paths meet in each of {count} cases of {what} the overlap; this is the first."
                ),
            };
            let (fork, condition) = case.shown(Some(paths));
            return Judged { condition, ..Judged::new(Joinability::Strong, fork, explanation) };
        }

        // What a positive condition needs belongs to the overlap.
        let needs_more =
            pair.rules.iter().any(|&own| !self.layout.system.rules[own].required.is_empty());
        let bare = cases.failures.first().filter(|_| needs_more).map_or(&whole, |own| &own.case);
        let alone = Cases::of(bare.alone(), &mut fresh.clone());
        let is_settled =
            cases.cut_off.is_none() && cases.failures.iter().any(|own| !own.is_endless);
        let apart = alone.failures.iter().find(|own| !own.is_endless && !oracle.has_failed());
        let shown = |failure: Option<&Failure<Open>>| match failure {
            Some(own) => own.case.shown(Some(&own.sides.clone().map(|side| vec![side]))),
            None => whole.shown(None),
        };
        let (joinability, explanation, (fork, condition)) = match (apart, &alone.example) {
            (Some(_), _) => (
                Joinability::NotJoinable,
                "No order of steps makes the two sides meet.",
                shown(apart),
            ),
            (None, Some((case, paths))) if is_settled && alone.are_joined() => (
                Joinability::Weak,
                "The paths meet if the overlap is the whole graph, but more edges at its nodes may block a step or tell the ends apart.",
                case.shown(Some(paths)),
            ),
            _ if oracle.has_failed() => (
                Joinability::Undecided,
                "The solver gave no answer to a question on the attributes. Another one, such as z3, may.",
                whole.shown(None),
            ),
            _ => (
                Joinability::Undecided,
                "The sides have more successors than were searched, and may rewrite for ever.",
                shown(alone.failures.first()),
            ),
        };
        let tried = alone.failures.iter().chain(&cases.failures).map(|own| &own.case);
        let mut instances = self.instances(pair, &mut fresh);
        instances.extend(tried.flat_map(|case| case.instances(&mut fresh)).collect_vec());
        let mut instances = instances.into_iter().unique_by(Instance::key);
        let witness = instances.find_map(|own| self.witness(own, STEPS_TO_DIVERGE[0], &mut fresh));
        Judged {
            witness,
            condition,
            is_hopeless: oracle.has_failed(),
            ..Judged::new(joinability, fork, explanation)
        }
    }

    fn refute(&self, pair: &Pair, budget: &mut Budget) -> Option<Witness> {
        self.instances(pair, budget)
            .into_iter()
            .find_map(|own| self.witness(own, STEPS_TO_DIVERGE[1], budget))
    }

    fn refute_around(&self, pair: &Pair, budget: &mut Budget) -> Option<Witness> {
        let Instance { host, attributes } = self.instances(pair, budget).pop()?;
        let find = |host: &Host, budget: &mut Budget| {
            self.witness(
                Instance { host: host.clone(), attributes: attributes.clone() },
                STEPS_TO_DIVERGE[1],
                budget,
            )
        };
        self.exact.search_around(&host, budget, find)
    }

    fn refute_by_chance(&self, budget: &mut Budget) -> Option<Witness> {
        let (mut sampler, mut best) = (Sampler::new(self.layout, &self.exact), None);
        let mut most = usize::MAX;
        for _ in (0..SAMPLES).filter(|_| !self.exact.rules.is_empty()) {
            let instance = sampler.sample();
            let weight = instance.host.weight();
            if budget.check_time().and_then(|()| budget.charge(100 * weight)).is_err() {
                break;
            } else if weight < most
                && let Some(found) = self.witness(instance, STEPS_TO_SAMPLE, budget)
            {
                (best, most) = (Some(found), weight);
            }
        }
        best
    }

    fn termination(&self, budget: &mut Budget) -> Result<String, Vec<usize>> {
        let (layout, oracle) = (self.layout, Oracle::new(self.solver));
        let mut found = self
            .strata
            .iter()
            .map(|own| layout.termination(&own.rules, &oracle, budget))
            .collect_vec();
        self.endless.get_or_init(|| found.iter().positions(Result::is_err).collect());
        if self.strata.len() != 1
            && (found.is_empty() || layout.system.layers.as_ref().is_some_and(|own| own.repeat))
        {
            let all = self.strata.iter().flat_map(|own| &own.rules).copied().collect_vec();
            found = vec![layout.termination(&all, &oracle, budget)];
        }
        let (reasons, open): (Vec<_>, Vec<_>) = found.into_iter().partition_result();
        match &reasons[..] {
            _ if !open.is_empty() => Err(open
                .concat()
                .into_iter()
                .map(|case| self.cases.origins[case])
                .dedup()
                .collect()),
            [only] => Ok(only.clone()),
            _ => Ok(self
                .strata
                .iter()
                .zip(reasons)
                .map(|(own, why)| format!("{}, {why}", layout.stratum_name(own)))
                .join("; ")),
        }
    }

    /// By Huet's lemma on strong confluence, for the strata that may not terminate.
    fn confluence_anyway(&self, pairs: &[&Pair], budget: &Budget) -> Option<String> {
        let endless = self.endless.get()?;
        if endless.iter().any(|&own| self.strata[own].is_mixed) {
            return None;
        }
        let pairs = pairs
            .iter()
            .filter(|pair| endless.contains(&self.stratum(pair.rules[0])))
            .collect_vec();
        let is_closed = |pair: &&&Pair| {
            let oracle = Oracle::new(self.solver);
            let joins = |side| {
                Cases::with_short_side(
                    self.open(pair, &oracle),
                    Some(side),
                    &mut budget.with_steps(STEPS_TO_CLOSE),
                )
                .are_joined()
            };
            budget.check_time().is_ok() && joins(0) && joins(1)
        };
        let why = match endless.is_empty() {
            true => "each layer does, and has one result",
            false => {
                "wherever two steps part, either side can meet the other in at most one step of its own"
            }
        };
        let are_closed = pairs
            .chunks(16)
            .all(|some| parallel::map_each(some, is_closed).into_iter().all(|own| own));
        are_closed.then(|| format!("It may not terminate, but {why}."))
    }

    fn obstacles(&self, _: &mut Budget) -> Vec<String> {
        let System { schema, semantics, rules, .. } = &self.exact;
        let constraint = schema.constraints.first().map(|own| {
            format!(
                "the graph constraint {} may block steps, which critical pairs do not show",
                own.name
            )
        });
        let has_least = semantics.deletes_dangling
            && schema.bounds.iter().any(|own| own.least > 0 && own.edges.is_some());
        let dropping = rules.iter().find(|rule| has_least && rule.deletes_nodes());
        let dropping = dropping.map(|rule| {
            format!(
                "{} deletes edges with a node, which a lower multiplicity elsewhere may forbid",
                rule.name
            )
        });
        constraint.into_iter().chain(dropping).collect()
    }
}
