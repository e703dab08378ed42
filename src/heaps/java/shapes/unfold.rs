//! Unfolding: replaces an edge by the right-hand sides of its rules.

use smallvec::SmallVec;

use super::{Selectors, Shapes, Template, Tentacle};
use crate::Error;
use crate::base::limits;
use crate::heaps::java::code::Value;
use crate::heaps::java::machine::{CONSTANT_ENDS, Edge, End, Lineage, Machine, Memory};

/// A tentacle that may give a field need not, and then the next one on the object is tried.
const MOST_TENTACLES: u32 = 3;

impl Shapes {
    /// An edge that may give the object this slot, and the position of that tentacle.
    #[inline]
    pub fn hider(&self, memory: &Memory, object: u32, slot: usize) -> Option<(usize, usize)> {
        self.giver(memory, object, self.selector(memory.class(object), slot))
    }

    #[inline]
    pub(super) fn giver(
        &self,
        memory: &Memory,
        object: u32,
        selector: Selectors,
    ) -> Option<(usize, usize)> {
        memory.edges.iter().enumerate().find_map(|(number, edge)| {
            let mut tentacles =
                edge.ends.iter().zip(&self.nonterminals[edge.nonterminal as usize].tentacles);
            Some((
                number,
                tentacles.position(|(&end, own)| {
                    end == End::of_object(object) && own.may & selector != 0
                })?,
            ))
        })
    }

    /// Adds the cases in which no edge hides the slot. Says whether those are all.
    pub fn expose(
        &self,
        machine: &Machine,
        object: u32,
        slot: usize,
        found: &mut Vec<Machine>,
    ) -> bool {
        self.expose_within(machine, (object, slot), found, MOST_TENTACLES)
    }

    fn expose_within(
        &self,
        machine: &Machine,
        (object, slot): (u32, usize),
        found: &mut Vec<Machine>,
        depth: u32,
    ) -> bool {
        let Some((edge, position)) = self.hider(&machine.memory, object, slot) else {
            return false;
        };
        let selector = self.selector(machine.memory.class(object), slot);
        let cases = self.cases((machine.memory.edges[edge].nonterminal, position), selector);
        let mut is_whole = !cases.has_gap;
        for memory in
            cases.templates.iter().filter_map(|case| self.replace(&machine.memory, edge, case))
        {
            let case = machine.with(memory);
            if case.memory.slots(object)[slot] != Value::Absent
                || self.hider(&case.memory, object, slot).is_none()
            {
                found.push(case);
            } else {
                is_whole &=
                    depth > 0 && self.expose_within(&case, (object, slot), found, depth - 1);
            }
        }
        is_whole
    }

    pub fn is_abbreviation(&self, nonterminal: u32) -> bool {
        self.nonterminals[nonterminal as usize].is_abbreviation
    }

    /// The heap with a rule in place of an edge, unless that derives no heap. The new objects and edges come last.
    pub fn replace(&self, memory: &Memory, edge: usize, rule: &Template) -> Option<Memory> {
        let (Edge { ends, lineage, .. }, Template { memory: body, pins }) =
            (&memory.edges[edge], rule);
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
        if let Lineage::Within(source, _) = *lineage {
            new.objects[memory.objects.len()..]
                .iter_mut()
                .for_each(|own| own.source = Some(source));
        }
        let place = |end: End| end.object().and_then(|own| image[own as usize]).unwrap_or(end);
        for (own, _) in body.present() {
            for (slot, &value) in
                body.slots(own).iter().enumerate().filter(|own| *own.1 != Value::Absent)
            {
                let value = End::of(value).map_or(value, |target| place(target).value());
                let slot = &mut new.slots_mut(place(End::of_object(own)).object()?)[slot];
                (std::mem::replace(slot, value) == Value::Absent).then_some(())?;
            }
        }
        for Edge { nonterminal, ends, .. } in &body.edges {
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
            new.edges.push(Edge { nonterminal: *nonterminal, ends, lineage: *lineage });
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
