//! The cases into which an edge is unfolded to bring a field to light. They make any grammar locally concretizable
//! whose folds are strong enough.
//!
//! Take `L(a,b) -> a.next=b` and `L(a,b) -> L(a,x) L(x,b)`, and the field `a.next`. The first rule is a case. The second
//! hides the field in `L(a,x)`, so each case is put in there: that gives `a.next=x L(x,b)`, and from this
//! `a.next=y L(y,x) L(x,b)`, which folds to the one before. Once nothing new comes, each heap of `L` is one of a case,
//! by induction on its derivation.

use std::collections::VecDeque;
use std::sync::OnceLock;

use indexmap::{IndexMap, IndexSet};

use super::{Folder, Selectors, Shapes, Template};
use crate::base::Budget;
use crate::heaps::java::code::Value;
use crate::heaps::java::machine::{End, Walk};

/// For one field, and for the objects and edges by which a case may outgrow the largest rule.
const STEPS: u64 = 100_000_000;
const MOST_CASES: usize = 20_000;
const GROWTH: usize = 12;

/// A nonterminal, and the position of a tentacle.
type Key = (u32, usize);

#[derive(Clone, Debug, Default)]
pub(super) struct Cases {
    pub templates: IndexSet<Template>,
    /// Whether they may leave out a heap.
    pub has_gap: bool,
}

/// A right-hand side in which an edge hides the field: whose cases it gives, and that edge.
type User = (Key, Template, usize);

impl Shapes {
    /// `selector` is one bit, which the tentacle may give.
    #[inline]
    pub(super) fn cases(&self, key: Key, selector: Selectors) -> &Cases {
        let cell = self.cell(key, selector);
        cell.get().unwrap_or_else(|| {
            self.find_cases(key, selector);
            cell.wait()
        })
    }

    #[inline]
    fn cell(&self, (nonterminal, position): Key, selector: Selectors) -> &OnceLock<Cases> {
        let tentacle = &self.nonterminals[nonterminal as usize].tentacles[position];
        &tentacle.cases[(tentacle.may & (selector - 1)).count_ones() as usize]
    }

    /// Whether a field that was asked for took cases that are no rules.
    pub fn has_derived_cases(&self) -> bool {
        self.nonterminals.iter().filter(|shape| !shape.is_abbreviation).any(|shape| {
            let all = shape.tentacles.iter().flat_map(|own| &own.cases).filter_map(OnceLock::get);
            all.filter(|own| !own.has_gap)
                .flat_map(|own| &own.templates)
                .any(|case| !shape.rules.contains(case))
        })
    }

    /// Rules that derive all heaps of a nonterminal, and as few of them twice as is known.
    pub fn cover(&self, nonterminal: u32) -> Vec<&Template> {
        let shape = &self.nonterminals[nonterminal as usize];
        let giving =
            shape.tentacles.iter().enumerate().find(|own| own.1.must != 0 && !self.is_learning());
        let cases = giving.map(|(position, own)| {
            self.cases((nonterminal, position), 1 << own.must.trailing_zeros())
        });
        match cases.filter(|own| {
            !own.has_gap && own.templates.iter().all(|case| shape.rules.contains(case))
        }) {
            Some(cases) => cases.templates.iter().collect(),
            None => shape.rules.iter().collect(),
        }
    }

    /// Fills the cell of a tentacle, and those that it depends on.
    #[cold]
    fn find_cases(&self, first: Key, selector: Selectors) {
        let (mut all, mut pending) = (IndexMap::<Key, (Cases, Vec<User>)>::new(), VecDeque::new());
        let begin = |key: Key, pending: &mut VecDeque<_>| {
            let known = self.cell(key, selector).get().cloned();
            let rules = self.nonterminals[key.0 as usize].rules.iter().filter(|_| known.is_none());
            pending.extend(rules.map(|rule| (key, rule.clone(), false)));
            (known.unwrap_or_default(), Vec::new())
        };
        all.insert(first, begin(first, &mut pending));
        let size = |own: &Template| own.memory.present().count() + own.memory.edges.len();
        let largest = GROWTH
            + self.nonterminals.iter().flat_map(|own| &own.rules).map(size).max().unwrap_or(0);
        let deadline = self.deadline.clone().unwrap_or(Budget::with_timeout(None));
        let (mut folder, mut budget) = (Folder::default(), deadline.with_steps(STEPS));
        let (mut gaps, mut count) = (Vec::new(), 0);
        let fill = |(key, outer, edge): &User, case: &Template| {
            let memory = self.replace(&outer.memory, *edge, case)?;
            Some((*key, Template { memory, pins: outer.pins.clone() }, true))
        };
        while let Some((key, mut own, is_derived)) = pending.pop_front() {
            let object = own.pins[key.1].object();
            let hidden = object.filter(|&object| self.written(&own.memory, object) & selector == 0);
            if budget.charge(20 * size(&own)).is_err() {
                gaps.push(key);
                continue;
            } else if let Some((edge, position)) =
                hidden.and_then(|object| self.giver(&own.memory, object, selector))
            {
                let inner = (own.memory.edges[edge].nonterminal, position);
                let ((cases, users), user) = (
                    all.entry(inner).or_insert_with(|| begin(inner, &mut pending)),
                    (key, own, edge),
                );
                pending.extend(cases.templates.iter().filter_map(|case| fill(&user, case)));
                gaps.extend(cases.has_gap.then_some(key));
                users.push(user);
                continue;
            } else if is_derived {
                object.inspect(|&object| own.memory.objects[object as usize].is_kept = true);
                let pins = own.pins.iter().map(|end| end.value());
                if folder.fold(self, &mut own.memory, pins, false, &mut budget) != Ok(true)
                    || size(&own) > largest
                    || count > MOST_CASES
                {
                    gaps.push(key);
                    continue;
                }
                own = self.tidy(&own);
            }
            let (Cases { templates, .. }, users) = &mut all[&key];
            if let (at, true) = templates.insert_full(own) {
                count += 1;
                pending.extend(users.iter().filter_map(|user| fill(user, &templates[at])));
            }
        }
        while let Some(key) = gaps.pop() {
            all[&key].0.has_gap = true;
            gaps.extend(all[&key].1.drain(..).map(|user| user.0));
        }
        for (key, (mut cases, _)) in all {
            // Which tentacle was asked for first depends on the threads, and must not show.
            cases.templates.sort_unstable();
            self.cell(key, selector).get_or_init(|| cases);
        }
    }

    /// The same with its objects in the order of a walk, so that most which differ only in numbers become equal.
    pub(super) fn tidy(&self, Template { memory, pins }: &Template) -> Template {
        let mut walk = Walk::default();
        walk.start(memory, self);
        walk.go_from(memory, pins.iter().map(|end| end.value()));
        walk.add_garbage(memory, self);
        walk.go_from(memory, memory.present().map(|own| Value::Object(own.0)));
        let place = |end: &End| {
            end.object().map_or(*end, |object| End::of_object(walk.numbers[object as usize]))
        };
        Template { memory: walk.copy(memory), pins: pins.iter().map(place).collect() }
    }
}
