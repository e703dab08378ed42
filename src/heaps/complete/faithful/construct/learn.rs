//! Splits shapes into the classes that the languages tell apart, as in Angluin's learning of automata.
//!
//! A *context* is a heap of the input's nonterminal with a hole for a fragment. Two fragments of one shape
//! are in one class if each known context takes both or neither. Each class has one *member* that stands for
//! it, so the class of a right-hand side is that of its members put together.
//!
//! Take lists of even length. At first all lists are one class, whose member has two cells. Then
//! `a.next=x L(x,b)` is a rule of that class, but the context that is only a hole takes its member, and not
//! the three cells of that rule. So that context becomes known, and splits the class in two.
//!
//! The tests for a new context can miss one. The result is a guess, which the proof may reject.

use hashbrown::HashMap;
use indexmap::IndexMap;
use itertools::Itertools;

use super::Obstacle;
use super::classes::{Classes, class_of, relabelled};
use crate::base::Budget;
use crate::heaps::complete::faithful::survey::survey;
use crate::heaps::entail::Recognizer;
use crate::heaps::grammar::{HeapNode, Normalizer, is_constant};
use crate::heaps::normal_forms::HeapSet;
use crate::{CheckOptions, CriticalPair, Grammar, Heap, Heaps};

/// With more classes of one shape, they are taken to be endlessly many.
const MOST_CLASSES: usize = 32;
/// So they are with this many, if a limit ends the learning.
const MANY_CLASSES: usize = 8;
const MOST_RULES: usize = 6_000;
/// So many fragments show how an endless family grows.
const SHOWN_FRAGMENTS: usize = 3;
/// The contexts in which the rules of a class are tried, at first and before the guess is final.
const TRIED_CONTEXTS: [usize; 2] = [1, 12];
/// Most bad pairs of one guess have the same cause.
const TRIED_PAIRS: usize = 20;

/// A concrete heap, but for its one nonterminal edge, and the nonterminal that is to derive it.
#[derive(Clone)]
struct Context(usize, Heap);

/// A rule of shapes with a class for each call.
struct Step {
    shape: usize,
    body: Heap,
    member: Heap,
    /// Whether each known context of its shape takes the member.
    row: Vec<bool>,
    class: usize,
}

struct Learner<'a> {
    input: &'a Grammar,
    shapes: &'a Classes,
    recognizer: Recognizer<'a>,
    /// The known ones of each shape.
    contexts: Vec<Vec<Context>>,
    /// By their rule and the classes of its calls.
    steps: IndexMap<(usize, Vec<usize>), Step>,
    /// For each class, the step that has its member.
    firsts: Vec<usize>,
    /// The classes of each shape.
    by_shape: Vec<Vec<usize>>,
    /// Whether a form of shapes with these classes has its members in the language.
    forms: IndexMap<(usize, Vec<usize>), bool>,
    budget: &'a mut Budget,
}

/// The classes within `shapes`.
pub(super) fn classes(
    input: &Grammar,
    shapes: &Classes,
    budget: &mut Budget,
) -> Result<Classes, Obstacle> {
    let (steps, firsts, forms) = Default::default();
    let mut learner = Learner {
        input,
        shapes,
        recognizer: Recognizer::new(input),
        contexts: vec![Vec::new(); shapes.ends.len()],
        steps,
        firsts,
        by_shape: vec![Vec::new(); shapes.ends.len()],
        forms,
        budget,
    };
    match learner.run() {
        Err(Obstacle::Limit) if learner.by_shape.iter().any(|own| own.len() >= MANY_CLASSES) => {
            Err(learner.endless())
        }
        outcome => outcome,
    }
}

impl Learner<'_> {
    fn run(&mut self) -> Result<Classes, Obstacle> {
        loop {
            while self.classify()? {}
            let guess = self.guess()?;
            if !self.refute(&guess)? {
                return Ok(guess);
            }
        }
    }

    fn first(&self, class: usize) -> &Step {
        &self.steps[self.firsts[class]]
    }

    /// `heap` with members for its edges, but for the one that is to be a `hole`.
    fn expanded(&self, heap: &Heap, hole: Option<usize>) -> Option<Heap> {
        let mut calls = heap.hyperedges.iter().enumerate().rev().filter(|c| Some(c.0) != hole);
        calls.try_fold(heap.clone(), |heap, (call, edge)| {
            heap.replace(call, &self.first(class_of(edge)).member)
        })
    }

    /// Whether the nonterminal `x` derives `heap` with members for its edges.
    fn derives(&mut self, x: usize, heap: Option<Heap>) -> Result<bool, Obstacle> {
        match heap.and_then(|heap| self.expanded(&heap, None)) {
            Some(heap) => self.recognizer.derives(x, &heap, self.budget).ok_or(Obstacle::Limit),
            None => Ok(false),
        }
    }

    fn takes(&mut self, Context(x, context): &Context, heap: &Heap) -> Result<bool, Obstacle> {
        self.derives(*x, context.replace(0, heap))
    }

    /// The context of one edge of `heap`, which itself lies in `outer`.
    fn around(&self, Context(x, outer): &Context, heap: &Heap, call: usize) -> Option<Context> {
        Some(Context(*x, self.expanded(&outer.replace(0, heap)?, Some(call))?))
    }

    /// The context in which a heap of `x` is all there is.
    fn whole(&self, x: usize, heap: &Heap) -> Context {
        Context(x, Heap::handle(&self.input.nonterminals()[x].name, heap.external_nodes()))
    }

    /// Each way to choose classes for the edges of a heap of shapes.
    fn choices(&mut self, heap: &Heap) -> Result<Vec<Vec<usize>>, Obstacle> {
        let each = heap.hyperedges.iter().map(|edge| self.by_shape[class_of(edge)].iter().copied());
        let all = Vec::from_iter(each.multi_cartesian_product().take(MOST_RULES + 1));
        self.budget.charge(8 * all.len())?;
        if all.len() > MOST_RULES { Err(Obstacle::Limit) } else { Ok(all) }
    }

    /// Makes the steps of the classes so far, and gives each its class. Says whether one is new.
    fn classify(&mut self) -> Result<bool, Obstacle> {
        for (rule, (shape, body)) in self.shapes.rules.iter().enumerate() {
            for classes in self.choices(body)? {
                let key = (rule, classes);
                if !self.steps.contains_key(&key) {
                    let body = relabelled(body, |call, _| key.1[call]);
                    let member = self.expanded(&body, None).ok_or(Obstacle::Limit)?;
                    self.budget.charge(40 * member.size())?;
                    let step = Step { shape: *shape, body, member, row: Vec::new(), class: 0 };
                    self.steps.insert(key, step);
                }
            }
            if self.steps.len() > MOST_RULES {
                return Err(self.endless());
            }
        }
        for step in 0..self.steps.len() {
            let Step { shape, ref row, .. } = self.steps[step];
            for at in row.len()..self.contexts[shape].len() {
                let Context(x, context) = &self.contexts[shape][at];
                let is_taken = self.derives(*x, context.replace(0, &self.steps[step].member))?;
                self.steps[step].row.push(is_taken);
            }
        }
        let count = self.firsts.len();
        let key = |step: &Step| (step.shape, step.row.clone());
        let mut rows = HashMap::<_, _>::from_iter((0..count).map(|c| (key(self.first(c)), c)));
        for step in (0..self.steps.len()).sorted_by_key(|&step| self.steps[step].member.size()) {
            let shape = self.steps[step].shape;
            self.steps[step].class = *rows.entry(key(&self.steps[step])).or_insert_with(|| {
                self.by_shape[shape].push(self.firsts.len());
                self.firsts.push(step);
                self.firsts.len() - 1
            });
            if self.by_shape[shape].len() > MOST_CLASSES {
                return Err(self.endless());
            }
        }
        Ok(self.firsts.len() > count)
    }

    fn endless(&self) -> Obstacle {
        let most = self.by_shape.iter().max_by_key(|classes| classes.len()).into_iter().flatten();
        let members = most.map(|&class| &self.first(class).member).sorted_by_key(|own| own.size());
        Obstacle::Endless(members.take(SHOWN_FRAGMENTS).cloned().collect())
    }

    fn guess(&mut self) -> Result<Classes, Obstacle> {
        let mut forms = Vec::new();
        for (form, (x, heap)) in self.shapes.forms.iter().enumerate() {
            for classes in self.choices(heap)? {
                let (heap, key) = (relabelled(heap, |call, _| classes[call]), (form, classes));
                let is_form = match self.forms.get(&key) {
                    Some(&is_form) => is_form,
                    None => self.derives(*x, Some(heap.clone()))?,
                };
                self.forms.insert(key, is_form);
                forms.extend(is_form.then_some((*x, heap)));
            }
        }
        let ends = (0..self.firsts.len()).map(|c| self.shapes.ends[self.first(c).shape].clone());
        let rules = self.steps.values().map(|step| (step.class, step.body.clone()));
        Ok(Classes { ends: ends.collect(), rules: rules.collect(), forms })
    }

    /// Looks for contexts that show `guess` to be wrong, the cheapest tests first.
    fn refute(&mut self, guess: &Classes) -> Result<bool, Obstacle> {
        let count = |this: &Self| this.contexts.iter().map(Vec::len).sum::<usize>();
        let before = count(self);
        self.try_rules(guess, TRIED_CONTEXTS[0])?;
        if count(self) > before {
            return Ok(true);
        }
        let grammar = guess.grammar(&self.input.nonterminals()[0].place)?;
        let check = CheckOptions::new().heaps(Heaps::Consistent);
        let mut normalizer = Normalizer::new(&grammar, check.merge)?;
        self.budget.charge(1_000 * guess.rules.len())?;
        self.try_input(guess, &mut normalizer)?;
        if count(self) == before {
            self.try_rules(guess, TRIED_CONTEXTS[1])?;
        }
        if count(self) == before {
            let result = survey(&grammar, &check, self.budget)?;
            for pair in result.open_pairs().take(TRIED_PAIRS) {
                if count(self) == before {
                    self.try_pair(pair, &mut normalizer)?;
                }
            }
        }
        Ok(count(self) > before)
    }

    fn learn(&mut self, class: usize, context: Context) {
        let shape = self.first(class).shape;
        self.contexts[shape].push(context);
    }

    /// Whether a context of this class's shape has been learnt since the guess.
    fn is_in_doubt(&self, class: usize) -> bool {
        self.first(class).row.len() < self.contexts[self.first(class).shape].len()
    }

    /// Tests that the guess derives no more than the input: from its forms down, each rule of a class
    /// must fit wherever its member does. Tries `most` contexts of each class.
    fn try_rules(&mut self, guess: &Classes, most: usize) -> Result<(), Obstacle> {
        let (mut queue, mut counts) =
            (std::collections::VecDeque::new(), vec![0; guess.ends.len()]);
        let mut known = HeapSet::default();
        let mut descend = |this: &Self, outer: &Context, heap: &Heap| {
            let calls = heap.hyperedges.iter().map(class_of).enumerate();
            let found = calls.filter_map(|(call, class)| {
                let context = (counts[class] < most).then(|| this.around(outer, heap, call))??;
                known.insert(context.0, &context.1).1.then(|| counts[class] += 1)?;
                Some((class, context))
            });
            Vec::from_iter(found)
        };
        for (x, form) in &guess.forms {
            queue.extend(descend(self, &self.whole(*x, form), form));
        }
        while let Some((class, context)) = queue.pop_front() {
            for (_, body) in guess.rules.iter().filter(|rule| rule.0 == class) {
                if self.is_in_doubt(class) {
                    break;
                } else if self.takes(&context, body)? {
                    queue.extend(descend(self, &context, body));
                } else {
                    self.learn(class, context.clone());
                }
            }
        }
        Ok(())
    }

    /// Tests that the guess derives all that the input does: one heap for each normal form goes into
    /// each rule of the input, and must fold to a form of the guess.
    fn try_input(&mut self, guess: &Classes, normalizer: &mut Normalizer) -> Result<(), Obstacle> {
        let (input, mut forms) = (self.input, HeapSet::default());
        let accepted = guess.forms.iter().filter(|(x, form)| forms.insert(*x, form).1).count();
        let (mut heaps, mut met) =
            (vec![Vec::new(); input.nonterminals().len()], vec![false; accepted]);
        let mut tried = hashbrown::HashSet::new();
        loop {
            let (before, mut is_refuted) = (tried.len(), false);
            for (number, rule) in input.rules().iter().enumerate() {
                let callees = Vec::from_iter(rule.body.hyperedges.iter().map(|e| input.callee(e)));
                let each = Vec::from_iter(callees.iter().map(|&y| 0..heaps[y].len()));
                for choice in each.into_iter().multi_cartesian_product() {
                    self.budget.charge(20)?;
                    if !tried.insert((number, choice.clone())) {
                        continue;
                    }
                    let filled = (0..choice.len()).rev().try_fold(rule.body.clone(), |heap, at| {
                        heap.replace(at, &heaps[callees[at]][choice[at]])
                    });
                    let Some(heap) = filled else { continue };
                    self.budget.charge(40 * heap.size())?;
                    let form = normalizer.normal_form(&heap, self.budget)?;
                    match met.get_mut(forms.insert(rule.head, &form).0) {
                        Some(true) => {}
                        Some(is_met) => {
                            *is_met = true;
                            heaps[rule.head].push(heap);
                        }
                        None => {
                            is_refuted = true;
                            let first = normalizer.fold_once(&heap, self.budget)?;
                            self.trace(&self.whole(rule.head, &heap), &heap, first, normalizer)?;
                            break;
                        }
                    }
                }
            }
            if is_refuted || tried.len() == before {
                return Ok(());
            }
        }
    }

    /// The sides of a bad pair fold to two classes, and a known context tells those apart.
    fn try_pair(
        &mut self,
        pair: CriticalPair,
        normalizer: &mut Normalizer,
    ) -> Result<(), Obstacle> {
        for side in pair.sides() {
            let form = normalizer.normal_form(&side, self.budget)?;
            let [edge] = &form.hyperedges[..] else { continue };
            let fragment = |mut heap: Heap| {
                heap.add_constants();
                let is_it = |node: usize, own: &HeapNode| match is_constant(&own.ty) {
                    true => own.ty == form.nodes[node].ty,
                    false => *own == form.nodes[node],
                };
                let ends =
                    edge.nodes.iter().map(|&n| heap.nodes.iter().position(|own| is_it(n, own)));
                (heap.externals, heap.variables) = (ends.collect::<Option<_>>()?, Vec::new());
                Some(heap.tidy(|_| true))
            };
            let Some((joint, side)) = fragment(pair.heap()).zip(fragment(side)) else { continue };
            for context in self.contexts[self.first(class_of(edge)).shape].clone() {
                self.trace(&context, &joint, Some(side.clone()), normalizer)?;
            }
        }
        Ok(())
    }

    /// Folds `heap` step by step, `first` being the first result. If `outer` takes it before a step and not
    /// after, or the other way round, the context of that step tells its fragment from the member of its class.
    fn trace(
        &mut self,
        outer: &Context,
        heap: &Heap,
        first: Option<Heap>,
        normalizer: &mut Normalizer,
    ) -> Result<(), Obstacle> {
        let (is_taken, mut next) = (self.takes(outer, heap)?, first);
        while let Some(heap) = next {
            if self.takes(outer, &heap)? != is_taken {
                let call = heap.hyperedges.len() - 1;
                let class = class_of(&heap.hyperedges[call]);
                if let Some(context) = self.around(outer, &heap, call)
                    && !self.is_in_doubt(class)
                {
                    self.learn(class, context);
                }
                break;
            }
            next = normalizer.fold_once(&heap, self.budget)?;
        }
        Ok(())
    }
}
