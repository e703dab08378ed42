//! A grammar compiled for one program: its nodes are objects, and its selectors are their fields.

mod bind;
mod cases;
mod fold;
mod member;
mod paths;
mod prepare;
mod unfold;

use std::sync::{Mutex, OnceLock};

use smallvec::SmallVec;

pub(super) use self::bind::Binder;
use self::cases::Cases;
pub(super) use self::fold::Folder;
pub(super) use self::member::Membership;
pub(super) use self::paths::Paths;
pub(crate) use self::prepare::Prepared;
use super::code::{Code, Value};
use super::learn::Elimination;
use super::machine::{End, Memory};
use crate::base::{Budget, limits};
use crate::heaps::grammar::Normalizer;
use crate::kernel::graph::{Color, Label, NONE};
use crate::kernel::rewrite::System;
use crate::{Error, Grammar, Merge};

/// A right-hand side or a start heap.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Template {
    pub memory: Memory,
    /// The externals, or the targets of the variables.
    pub pins: SmallVec<[End; 4]>,
}

/// A set of selectors, one bit each.
type Selectors = u128;

#[derive(Clone, Debug, Default)]
struct Tentacle {
    /// The selectors that some derivation gives the node here, and those that each does.
    may: Selectors,
    must: Selectors,
    /// The constants that some rule demands here, one bit each.
    constants: u8,
    /// For each selector that it may give, once that is asked for.
    cases: Vec<OnceLock<Cases>>,
}

#[derive(Debug, Default)]
struct Shape {
    rules: Vec<Template>,
    tentacles: Vec<Tentacle>,
    /// Whether no fold makes it and its rules do not lead back to it, so that it is best unfolded at once.
    is_abbreviation: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Shapes {
    pub grammar: Option<Grammar>,
    system: Option<System>,
    nonterminals: Vec<Shape>,
    /// For each class of the grammar its colour, and the label of each slot or `NONE`.
    classes: Vec<Option<(Color, Vec<Label>)>>,
    /// Whether a rule is taken in several ways, because a new node in it may be a constant.
    has_variants: bool,
    /// The colour of each value that a rule has as a node of its own.
    leaves: Vec<(Value, Color)>,
    /// When to give up the search for cases.
    deadline: Option<Budget>,
    /// While a grammar is learned: what should fold, and the heaps in which that has not.
    elimination: Option<Elimination>,
    loose: Mutex<Vec<Template>>,
}

impl Shapes {
    pub fn new(
        grammar: &Grammar,
        binder: &Binder,
        code: &Code,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let alphabet = grammar.alphabet();
        limits::SELECTORS.check(alphabet.selectors().count())?;
        let system = Some(Normalizer::new(grammar, Merge::Attestor)?.into_system());
        let mut this = Self { grammar: Some(grammar.clone()), system, ..Self::default() };
        this.classes.resize(code.classes.len(), None);
        this.deadline = Some(budget.clone());
        for (ty, color) in alphabet.types().zip(0..) {
            this.leaves.extend(binder.value(ty).map(|value| (value, color)));
            let Some(class) = binder.class(ty) else { continue };
            let mut labels = vec![NONE; code.class(class).layout.len()];
            for (selector, label) in alphabet.selectors().zip(alphabet.first_selector()..) {
                let slot =
                    code.field_called(class, selector).and_then(|field| code.field(field).slot);
                slot.inspect(|&slot| labels[slot as usize] = label);
            }
            this.classes[class as usize] = Some((color, labels));
        }
        let mut templates = Vec::new();
        for rule in grammar.rules() {
            let template =
                binder.template(&rule.body, rule.body.externals.iter().copied(), Some(grammar));
            templates.push(template.map_err(|error| error.at(rule.place().clone()))?);
        }
        let tentacle = Tentacle { must: Selectors::MAX, ..Tentacle::default() };
        let shape = |rank| Shape { tentacles: vec![tentacle.clone(); rank], ..Shape::default() };
        this.nonterminals.extend(grammar.nonterminals().iter().map(|own| shape(own.rank)));
        grammar.fixpoint(|rule| this.learn(grammar.rules()[rule].head, &templates[rule]));

        for own in this.nonterminals.iter_mut().flat_map(|shape| &mut shape.tentacles) {
            own.cases.resize_with(own.may.count_ones() as usize, OnceLock::new);
        }
        for (rule, template) in grammar.rules().iter().zip(templates) {
            let pins = template.pins.clone();
            let variants =
                this.variants(template, &pins).map_err(|error| error.at(rule.place().clone()))?;
            this.has_variants |= variants.len() > 1;
            let tidy = Vec::from_iter(variants.iter().map(|own| this.tidy(own)));
            this.nonterminals[rule.head].rules.extend(tidy);
        }
        grammar
            .abbreviations()
            .into_iter()
            .for_each(|own| this.nonterminals[own].is_abbreviation = true);
        Ok(this)
    }

    /// The same, but that it notes each heap in which more should fold.
    pub fn learning(self, elimination: Elimination) -> Self {
        Self { elimination: Some(elimination), ..self }
    }

    pub fn is_learning(&self) -> bool {
        self.elimination.is_some()
    }

    /// The heaps that were noted, the smallest first.
    pub fn take_loose(&self) -> Vec<Template> {
        let mut loose =
            std::mem::take(&mut *self.loose.lock().expect("nothing panics with the lock"));
        loose.sort_unstable_by(|a, b| (a.memory.slots.len(), a).cmp(&(b.memory.slots.len(), b)));
        loose.dedup();
        loose
    }

    /// Adds what one rule says of the tentacles of its nonterminal. Says whether that is news.
    fn learn(&mut self, head: usize, Template { memory, pins }: &Template) -> bool {
        let mut changed = false;
        for (position, &end) in pins.iter().enumerate() {
            let written = end.object().map_or(0, |object| self.written(memory, object));
            let (mut may, mut must) = (written, written);
            let mut constants = if end.object().is_none() { 1 << end.0 } else { 0 };
            for (_, tentacle) in self.tentacles_on(memory, end).filter(|_| end.object().is_some()) {
                (may, must, constants) =
                    (may | tentacle.may, must | tentacle.must, constants | tentacle.constants);
            }
            let own = &mut self.nonterminals[head].tentacles[position];
            let new = (own.may | may, own.must & must, own.constants | constants);
            changed |= new != (own.may, own.must, own.constants);
            (own.may, own.must, own.constants) = new;
        }
        changed
    }

    /// Each tentacle on a node, with the number of its edge.
    #[inline]
    fn tentacles_on<'a>(
        &'a self,
        memory: &Memory,
        end: End,
    ) -> impl Iterator<Item = (usize, &'a Tentacle)> {
        memory.edges.iter().enumerate().flat_map(move |(number, edge)| {
            let tentacles =
                edge.ends.iter().zip(&self.nonterminals[edge.nonterminal as usize].tentacles);
            tentacles.filter(move |own| *own.0 == end).map(move |own| (number, own.1))
        })
    }

    #[inline]
    fn class(&self, class: u32) -> Option<&(Color, Vec<Label>)> {
        self.classes.get(class as usize)?.as_ref()
    }

    /// The selector that a slot is, or none.
    #[inline]
    fn selector(&self, class: u32, slot: usize) -> Selectors {
        let label = self.class(class).map(|own| own.1[slot]).filter(|&label| label != NONE);
        label.map_or(0, |label| 1 << (label as usize - self.nonterminals.len()))
    }

    /// The selectors that an object has in its own slots.
    fn written(&self, memory: &Memory, object: u32) -> Selectors {
        let slots = memory.slots(object).iter().enumerate().filter(|own| *own.1 != Value::Absent);
        slots.fold(0, |all, (slot, _)| all | self.selector(memory.class(object), slot))
    }

    #[inline]
    pub fn is_selector(&self, class: u32, slot: usize) -> bool {
        self.selector(class, slot) != 0
    }

    /// Whether a tentacle may give this slot to an object of the class.
    pub fn gives(&self, nonterminal: u32, position: usize, class: u32, slot: usize) -> bool {
        self.nonterminals[nonterminal as usize].tentacles[position].may & self.selector(class, slot)
            != 0
    }

    pub fn has_hidden_field(&self, memory: &Memory, object: u32) -> bool {
        self.tentacles_on(memory, End::of_object(object)).any(|own| own.1.may != 0)
    }

    pub fn describes(&self, class: u32) -> bool {
        self.class(class).is_some()
    }

    /// Whether this is no reduction tentacle. It is computed from the rules, whatever a file declares.
    #[inline]
    pub fn can_give(&self, nonterminal: u32, position: usize) -> bool {
        self.nonterminals[nonterminal as usize].tentacles[position].may != 0
    }

    pub fn rank(&self, nonterminal: u32) -> usize {
        self.nonterminals[nonterminal as usize].tentacles.len()
    }
}
