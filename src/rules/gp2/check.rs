//! Confluence of a program, and of each of its loops.

use itertools::Itertools;

use super::apply::Concrete;
use super::symbolic::{self, Pair, Symbolic};
use super::whole::Whole;
use super::{Labelled, Program, Tag};
use crate::base::{Budget, Spent};
use crate::kernel::rewrite::{Cases, diverge};
use crate::kernel::smt::{Oracle, Solver};
use crate::rules::confluence::{Analysis, AnalysisOptions, Judged, RuleSet, Theory, Witness};
use crate::rules::derivation::{Fork, Show};
use crate::{Error, Joinability};

/// For one host graph that may have two results.
const STEPS_TO_DIVERGE: u64 = 300_000;

impl Program {
    /// Says whether the program has at most one result on every host graph, and whether each of its
    /// loops over a rule set has. Integers are unbounded.
    ///
    /// ```
    /// use grafold::analysis::AnalysisOptions;
    /// use grafold::{Program, Verdict};
    ///
    /// let text = "Main = {sum, mus}!
    ///     sum(m, n: int) [(a, m:n)|] => [(a, m+n)|] interface = {a}
    ///     mus(m, n: int) [(a, m:n)|] => [(a, n+m)|] interface = {a}";
    /// let analysis = Program::parse(text, "sum.gp2")?.check(&AnalysisOptions::new())?;
    /// assert_eq!(analysis.verdict(), Verdict::Confluent);
    /// # Ok::<(), grafold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the options name a rule or a pair that there is not, or there is no `Main` and they name
    /// no rules.
    pub fn check(&self, options: &AnalysisOptions) -> Result<Analysis, Error> {
        let mut analysis = Analysis::new(&self.name, self.shown_rules(), &self.warnings);
        let budget = options.budget();
        let survey = |analysis: &mut Analysis, declarations: Vec<usize>| {
            let title = format!("{}!", self.set_text(&declarations));
            let theory = Loop {
                program: self,
                variants: self.variants(&declarations),
                declarations,
                solver: options.chosen_solver(),
            };
            analysis.survey(&theory, Some(title), options, &budget)
        };
        if let Some(names) = &options.rules {
            survey(&mut analysis, self.positions(names)?);
            analysis.notes.push(
                "The verdict is about a loop over these rules, not about the program.".into(),
            );
        } else {
            let main = self.main()?;
            let choices = self.choices(&main);
            let witnesses =
                choices.loops.into_iter().filter_map(|set| survey(&mut analysis, set)).collect();
            analysis.other_choices = choices.others.iter().cloned().collect();
            if options.loops_only {
                analysis.notes.push("The verdict is about the loops over rule sets, each on every host graph, not about the whole program.".into());
                let others = analysis
                    .listed_choices()
                    .map(|all| format!("The program makes other choices: {all}."));
                analysis.notes.extend(others);
            } else if self.as_loop(&main).is_none() {
                let whole =
                    Whole { program: self, main, called: choices.called.into_iter().collect() };
                analysis.whole =
                    Some(whole.judge(&analysis, witnesses, options.chosen_solver(), &budget));
            }
        }
        let has_root = |fork: &Fork| fork.graph.nodes.iter().any(|node| node.is_root);
        let ignores_roots =
            self.rules.iter().flat_map(|rule| &rule.left.nodes).all(|label| label.root.is_none());
        if ignores_roots && analysis.refuted().and_then(RuleSet::witness).is_some_and(has_root) {
            analysis.notes.push("The witness has a root, which no rule asks for. With --reflect-roots no rule matches it.".into());
        }
        analysis.finish(options)
    }
}

struct Loop<'a> {
    program: &'a Program,
    declarations: Vec<usize>,
    variants: Vec<usize>,
    solver: &'a dyn Solver,
}

impl Loop<'_> {
    /// Runs the interpreter on each graph.
    fn witness(
        &self,
        graphs: impl IntoIterator<Item = Labelled<Tag>>,
        budget: &mut Budget,
    ) -> Option<Witness<Labelled<Tag>>> {
        graphs.into_iter().find_map(|mut graph| {
            let mut rules = Concrete {
                program: self.program,
                rules: &self.variants,
                known: Default::default(),
            };
            let found =
                budget.lend(STEPS_TO_DIVERGE, |budget| diverge(&mut rules, &mut graph, budget))?;
            let fork = rules.fork(&graph, &found.paths);
            Some(Witness { fork, are_normal: found.are_normal, graph })
        })
    }
}

impl Theory for Loop<'_> {
    type Pair = Pair;
    type Graph = Labelled<Tag>;

    fn rules(&self) -> &[usize] {
        &self.declarations
    }

    fn pairs(
        &self,
        [a, b]: [usize; 2],
        budget: &mut Budget,
        pairs: &mut Vec<Pair>,
    ) -> Result<(), Spent> {
        let oracle = Oracle::new(self.solver);
        let variants =
            self.program.variants(&[a]).into_iter().cartesian_product(self.program.variants(&[b]));
        for (first, second) in variants.filter(|(first, second)| a != b || first <= second) {
            symbolic::critical_pairs(self.program, [first, second], &oracle, budget, pairs)?;
        }
        Ok(())
    }

    fn judge(&self, pair: &Pair, budget: &mut Budget) -> Judged<Labelled<Tag>> {
        let (oracle, fresh) = (Oracle::new(self.solver), budget.clone());
        let whole = Symbolic::new(self.program, &self.variants, &oracle, pair.clone());
        let cases = Cases::of(whole.clone(), budget);
        let shown =
            |case: &Symbolic, paths: &_| (case.fork(&case.overlap(), paths), case.condition());
        let failure =
            cases.failures.iter().find(|failure| !failure.is_endless).or(cases.failures.first());
        let (fork, condition) = match (failure, &cases.example) {
            (Some(failure), _) => {
                shown(&failure.case, &failure.sides.clone().map(|side| vec![side]))
            }
            (None, Some((case, paths))) => shown(case, paths),
            (None, None) => shown(&whole, &whole.any_sides()),
        };
        let judged = |joinability, explanation: &str, witness, fork: Fork| Judged {
            joinability,
            fork,
            condition: condition.clone(),
            explanation: explanation.into(),
            witness,
            is_hopeless: oracle.has_failed(),
        };
        if cases.are_joined() {
            let explanation = match cases.joined {
                ..2 => "The paths meet, for all values of the variables and in any graph around the overlap.".into(),
                count => format!("The paths meet in each of {count} cases; this is the first."),
            };
            return judged(Joinability::Strong, &explanation, None, fork);
        }

        let (failures, budget) =
            (cases.failures.iter().map(|failure| &failure.case), &mut fresh.clone());
        let mut instances = |surrounded| {
            failures.clone().flat_map(|case| case.instances(surrounded, budget)).collect_vec()
        };
        let (bare, surrounded) = (instances(false), instances(true));
        let is_settled =
            cases.cut_off.is_none() && failure.is_some_and(|failure| !failure.is_endless);
        let is_weak = is_settled && Cases::of(whole.alone(), &mut fresh.clone()).are_joined();
        let witness = self.witness(bare, budget);
        let (joinability, explanation) = match &witness {
            _ if is_weak => (
                Joinability::Weak,
                "The paths meet if the overlap is the whole graph, but more edges at its nodes may block a step or tell the ends apart.",
            ),
            Some(_) => (
                Joinability::NotJoinable,
                "For some values of the variables the overlap has two results.",
            ),
            None if oracle.has_failed() => (
                Joinability::Undecided,
                "The solver gave no answer to a question on the labels. Another one, such as z3, may.",
            ),
            None if is_settled => (
                Joinability::Undecided,
                "The sides do not meet in this case, but no small host graph with 32-bit integers was found that has two results.",
            ),
            None => (
                Joinability::Undecided,
                "The sides were still being rewritten when the search ended, and may go on for ever.",
            ),
        };
        let witness =
            witness.or_else(|| self.witness(surrounded.into_iter().filter(|_| is_settled), budget));
        judged(joinability, explanation, witness, fork)
    }

    fn refute(&self, pair: &Pair, budget: &mut Budget) -> Option<Witness<Labelled<Tag>>> {
        let oracle = Oracle::new(self.solver);
        let (case, _) =
            Cases::of(Symbolic::new(self.program, &self.variants, &oracle, pair.clone()), budget)
                .example?;
        self.witness(case.instances(false, budget), budget)
    }

    fn termination(&self, budget: &mut Budget) -> Result<String, Vec<usize>> {
        symbolic::termination(self.program, &self.variants, &Oracle::new(self.solver), budget)
            .map_err(|open| {
                open.into_iter().map(|rule| self.program.rules[rule].declaration).dedup().collect()
            })
    }

    fn obstacles(&self, budget: &mut Budget) -> Vec<String> {
        let oracle = Oracle::new(self.solver);
        let obstacle = |&rule: &usize| {
            let name = self.program.name_and_place(rule).0;
            match symbolic::divides_by_zero(&self.program.rules[rule], &oracle, budget) {
                Ok(divides) => divides.then(|| format!("{name} may divide by zero")),
                Err(Spent::Steps) => {
                    Some(format!("it is not known whether {name} may divide by zero"))
                }
                Err(Spent::Time) => Some("the time ran out".into()),
            }
        };
        self.variants.iter().filter_map(obstacle).unique().collect()
    }
}
