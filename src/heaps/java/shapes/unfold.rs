//! Unfolding: replaces an edge by the right-hand sides of its rules.

use smallvec::SmallVec;

use super::{Shapes, Template, Tentacle};
use crate::Error;
use crate::base::limits;
use crate::heaps::java::code::Value;
use crate::heaps::java::machine::{CONSTANT_ENDS, Edge, End, Machine, Memory};

/// The most replacements to bring one field to light. A grammar that is not locally concretizable can need any number.
const MOST_REPLACEMENTS: usize = 2000;
const DEEPEST: u32 = 16;

impl Shapes {
    /// An edge that may give the object this slot, and rules by which to look.
    #[inline]
    pub fn hider(&self, memory: &Memory, object: u32, slot: usize) -> Option<(usize, &[usize])> {
        let selector = self.selector(memory.class(object), slot);
        let mut tentacles = self.tentacles_on(memory, End::of_object(object));
        tentacles.find(|(_, own)| own.may & selector != 0).map(|(edge, own)| (edge, &own.cases[..]))
    }

    /// Adds the cases in which no edge hides the slot. Says whether those are all.
    pub fn expose(
        &self,
        machine: &Machine,
        object: u32,
        slot: usize,
        cases: &mut Vec<Machine>,
    ) -> bool {
        self.expose_within(machine, (object, slot), cases, DEEPEST, &mut MOST_REPLACEMENTS.clone())
    }

    fn expose_within(
        &self,
        machine: &Machine,
        (object, slot): (u32, usize),
        cases: &mut Vec<Machine>,
        depth: u32,
        left: &mut usize,
    ) -> bool {
        let Some((edge, rules)) = self.hider(&machine.memory, object, slot) else { return false };
        let mut is_whole = true;
        for &rule in rules {
            if *left == 0 {
                return false;
            }
            *left -= 1;
            let Some(memory) = self.replace(&machine.memory, edge, rule) else { continue };
            let case = machine.with(memory);
            if case.memory.slots(object)[slot] != Value::Absent
                || self.hider(&case.memory, object, slot).is_none()
            {
                cases.push(case);
            } else {
                is_whole &=
                    depth > 0 && self.expose_within(&case, (object, slot), cases, depth - 1, left);
            }
        }
        is_whole
    }

    /// Rules that derive all heaps of a nonterminal, and as few of them twice as is known.
    pub fn cover(&self, nonterminal: u32) -> Vec<usize> {
        let shape = &self.nonterminals[nonterminal as usize];
        let giving = shape.tentacles.iter().find(|tentacle| tentacle.may != 0);
        giving.map_or_else(|| (0..shape.rules.len()).collect(), |tentacle| tentacle.cases.clone())
    }

    pub fn is_abbreviation(&self, nonterminal: u32) -> bool {
        self.nonterminals[nonterminal as usize].is_abbreviation
    }

    /// The heap with a rule in place of an edge, unless that derives no heap. The new objects and edges come last.
    pub fn replace(&self, memory: &Memory, edge: usize, rule: usize) -> Option<Memory> {
        let Edge { nonterminal, ends } = &memory.edges[edge];
        let Template { memory: body, pins } = &self.nonterminals[*nonterminal as usize].rules[rule];
        let mut image: SmallVec<[Option<End>; 8]> = SmallVec::from_elem(None, body.objects.len());
        for (&pin, &end) in pins.iter().zip(ends) {
            match (pin.object(), end.object()) {
                (Some(own), Some(object)) if body.class(own) == memory.class(object) => {
                    image[own as usize] = Some(end)
                }
                (Some(own), None) if end == End::NULL => image[own as usize] = Some(end),
                (None, _) if pin == end => {}
                _ => return None,
            }
        }
        let mut new = memory.with_room_for(body);
        new.edges.swap_remove(edge);
        for (own, class) in body.present() {
            image[own as usize]
                .get_or_insert_with(|| End::of_object(new.add(class, body.slots(own).len())));
        }
        let place = |end: End| end.object().and_then(|own| image[own as usize]).unwrap_or(end);
        for (own, _) in body.present() {
            for (slot, value) in body.slots(own).iter().enumerate() {
                let Some(target) = End::of(*value) else { continue };
                let slot = &mut new.slots_mut(place(End::of_object(own)).object()?)[slot];
                (std::mem::replace(slot, place(target).value()) == Value::Absent).then_some(())?;
            }
        }
        for Edge { nonterminal, ends } in &body.edges {
            let ends: SmallVec<_> = ends.iter().map(|&end| place(end)).collect();
            let clashes = |(end, tentacle): (&End, &Tentacle)| {
                tentacle.must != 0
                    && end
                        .object()
                        .is_none_or(|object| self.written(&new, object) & tentacle.must != 0)
            };
            if ends.iter().zip(&self.nonterminals[*nonterminal as usize].tentacles).any(clashes) {
                return None;
            }
            new.edges.push(Edge { nonterminal: *nonterminal, ends });
        }
        Some(new)
    }

    /// A rule makes the node on a tentacle a constant if it has one there. So a new node that is on such a tentacle
    /// is an object or that constant, and the machine must know which before it tests the node.
    pub fn variants(&self, template: Template, outer: &[End]) -> Result<Vec<Template>, Error> {
        let mut variants = vec![template.clone()];
        for (object, _) in template.memory.present() {
            let end = End::of_object(object);
            let constants =
                self.tentacles_on(&template.memory, end).fold(0, |all, own| all | own.1.constants);
            if outer.contains(&end)
                || template.memory.slots(object).iter().any(|&value| value != Value::Absent)
            {
                continue;
            }
            let before = variants.len();
            for constant in
                (0..CONSTANT_ENDS.len() as u32).filter(|own| constants >> own & 1 == 1).map(End)
            {
                limits::VARIANTS.check(variants.len() + before)?;
                for at in 0..before {
                    let Template { mut memory, mut pins } = variants[at].clone();
                    let ends =
                        memory.edges.iter_mut().flat_map(|edge| &mut edge.ends).chain(&mut pins);
                    ends.filter(|own| **own == end).for_each(|own| *own = constant);
                    memory
                        .slots
                        .iter_mut()
                        .filter(|own| **own == end.value())
                        .for_each(|own| *own = constant.value());
                    memory.remove(object);
                    variants.push(Template { memory, pins });
                }
            }
        }
        Ok(variants)
    }
}
