//! The cases into which an edge is unfolded to bring a field to light. They make any grammar locally concretizable
//! whose folds are strong enough.
//!
//! Take `L(a,b) -> a.next=b` and `L(a,b) -> L(a,x) L(x,b)`, and the field `a.next`. The first rule is a case. The second
//! hides the field in `L(a,x)`, so each case is put in there: that gives `a.next=x L(x,b)`, and from this
//! `a.next=y L(y,x) L(x,b)`, which folds to the one before. Once nothing new comes, each heap of `L` is one of a case,
//! by induction on its derivation.

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};

use super::{Folder, Selectors, Shapes, Template};
use crate::base::Budget;
use crate::heaps::java::code::Value;
use crate::heaps::java::machine::{End, Walk};

/// For one selector, and for the objects and edges by which a case may outgrow the largest rule.
const STEPS: u64 = 100_000_000;
const MOST_CASES: usize = 20_000;
const GROWTH: usize = 12;

/// A nonterminal, and the position of a tentacle.
type Key = (u32, usize);

#[derive(Debug, Default)]
pub(super) struct Cases {
    pub templates: IndexSet<Template>,
    /// Whether they may leave out a heap.
    pub has_gap: bool,
    /// Right-hand sides in which this tentacle hides the field: whose cases they give, and the edge.
    users: Vec<(Key, Template, usize)>,
}

pub(super) type Exposure = IndexMap<Key, Cases>;

impl Shapes {
    /// `selector` is one bit, which the tentacle may give.
    pub(super) fn cases(&self, key: Key, selector: Selectors) -> &Cases {
        &self.exposures[selector.trailing_zeros() as usize].get_or_init(|| self.exposure(selector))[&key]
    }

    /// Whether a field that was asked for took cases that are no rules.
    pub fn has_derived_cases(&self) -> bool {
        let is_derived = |(key, cases): (&Key, &Cases)| {
            let shape = &self.nonterminals[key.0 as usize];
            !shape.is_abbreviation && !cases.has_gap && cases.templates.iter().any(|case| !shape.rules.contains(case))
        };
        self.exposures.iter().filter_map(|own| own.get()).flatten().any(is_derived)
    }

    /// Rules that derive all heaps of a nonterminal, and as few of them twice as is known.
    pub fn cover(&self, nonterminal: u32) -> Vec<&Template> {
        let shape = &self.nonterminals[nonterminal as usize];
        let giving = shape.tentacles.iter().enumerate().find(|own| own.1.must != 0 && !self.is_learning());
        let cases = giving.map(|(position, own)| self.cases((nonterminal, position), 1 << own.must.trailing_zeros()));
        match cases.filter(|own| !own.has_gap && own.templates.iter().all(|case| shape.rules.contains(case))) {
            Some(cases) => cases.templates.iter().collect(),
            None => shape.rules.iter().collect(),
        }
    }

    fn exposure(&self, selector: Selectors) -> Exposure {
        let (mut all, mut pending) = (Exposure::new(), VecDeque::new());
        for (shape, nonterminal) in self.nonterminals.iter().zip(0..) {
            for position in (0..shape.tentacles.len()).filter(|&at| shape.tentacles[at].may & selector != 0) {
                all.insert((nonterminal, position), Cases::default());
                pending.extend(shape.rules.iter().map(|rule| ((nonterminal, position), rule.clone(), false)));
            }
        }
        let size = |own: &Template| own.memory.present().count() + own.memory.edges.len();
        let largest = GROWTH + pending.iter().map(|own| size(&own.1)).max().unwrap_or(0);
        let (mut folder, mut budget) = (Folder::default(), Budget::with_timeout(None).with_steps(STEPS));
        let (mut gaps, mut count) = (Vec::new(), 0);
        let fill = |(key, outer, edge): &(Key, Template, usize), case: &Template| {
            let memory = self.replace(&outer.memory, *edge, case)?;
            Some((*key, Template { memory, pins: outer.pins.clone() }, true))
        };
        while let Some((key, mut own, is_derived)) = pending.pop_front() {
            let object = own.pins[key.1].object();
            let hidden = object.filter(|&object| self.written(&own.memory, object) & selector == 0);
            if budget.charge(20 * size(&own)).is_err() {
                gaps.push(key);
                continue;
            } else if let Some((edge, position)) = hidden.and_then(|object| self.giver(&own.memory, object, selector)) {
                let inner = &mut all[&(own.memory.edges[edge].nonterminal, position)];
                let user = (key, own, edge);
                pending.extend(inner.templates.iter().filter_map(|case| fill(&user, case)));
                inner.users.push(user);
                continue;
            } else if is_derived {
                object.inspect(|&object| own.memory.objects[object as usize].is_kept = true);
                let pins = own.pins.iter().map(|end| end.value());
                if folder.fold(self, &mut own.memory, pins, false, &mut budget) != Ok(true) || size(&own) > largest || count > MOST_CASES {
                    gaps.push(key);
                    continue;
                }
                own = self.tidy(&own);
            }
            let Cases { templates, users, .. } = &mut all[&key];
            if let (at, true) = templates.insert_full(own) {
                count += 1;
                pending.extend(users.iter().filter_map(|user| fill(user, &templates[at])));
            }
        }
        while let Some(key) = gaps.pop() {
            all[&key].has_gap = true;
            gaps.extend(all[&key].users.drain(..).map(|user| user.0));
        }
        all.values_mut().for_each(|cases| cases.users = Vec::new());
        all
    }

    /// The same with its objects in the order of a walk, so that most which differ only in numbers become equal.
    pub(super) fn tidy(&self, Template { memory, pins }: &Template) -> Template {
        let mut walk = Walk::default();
        walk.start(memory, self);
        walk.go_from(memory, pins.iter().map(|end| end.value()));
        walk.add_garbage(memory, self);
        walk.go_from(memory, memory.present().map(|own| Value::Object(own.0)));
        let place = |end: &End| end.object().map_or(*end, |object| End::of_object(walk.numbers[object as usize]));
        Template { memory: walk.copy(memory), pins: pins.iter().map(place).collect() }
    }
}
