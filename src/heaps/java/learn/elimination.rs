//! Which objects a learned grammar folds away.

use smallvec::SmallVec;

use crate::heaps::java::code::Value;
use crate::heaps::java::machine::{End, Memory};

/// With more tentacles than this, hubs included, an edge is not worth making.
const MOST_TENTACLES: usize = 6;

/// What a field is to the learner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Link {
    /// No rule has it, so it pins both its ends, as a variable does.
    Fixed,
    Plain,
    /// Many objects may point to one by it, which is then a *hub*.
    Shared,
}

/// How a neighbour is tied to what folds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Side {
    pub is_hub: bool,
    /// Whether nothing there points to it.
    pub is_source: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Elimination {
    /// For each class that a rule can name, its fields, and whether its objects fold away.
    pub(super) classes: Vec<Option<(Vec<Link>, bool)>>,
    /// For each nonterminal, what it is to the object on each tentacle.
    pub(super) tentacles: Vec<Vec<Side>>,
    /// Whether a *join* stays: an object that two others lead to, and that leads back to neither. Within an edge, it would
    /// keep one of them from becoming garbage.
    pub(super) keeps_joins: bool,
    /// The most neighbours of an object that folds away, without its hubs.
    pub(super) rank: usize,
}

impl Elimination {
    pub(super) fn link(&self, class: u32, slot: usize) -> Link {
        self.classes[class as usize].as_ref().map_or(Link::Fixed, |own| own.0[slot])
    }

    /// The objects that should fold away, each with the number of its neighbours.
    pub fn candidates<'a>(
        &'a self,
        memory: &'a Memory,
        pins: &'a [End],
    ) -> impl Iterator<Item = (u32, usize)> + 'a {
        let may_go = |&(object, class): &(u32, u32)| {
            !pins.contains(&End::of_object(object))
                && self.classes[class as usize].as_ref().is_some_and(|own| own.1)
        };
        memory
            .present()
            .filter(may_go)
            .filter_map(|(object, _)| Some((object, self.neighbours(memory, object)?)))
    }

    fn neighbours(&self, memory: &Memory, object: u32) -> Option<usize> {
        let mut found = SmallVec::<[(u32, Side); 8]>::new();
        let mut meet = |other: u32, side: Side| match found.iter_mut().find(|own| own.0 == other) {
            Some((_, own)) => {
                *own = Side {
                    is_hub: own.is_hub && side.is_hub,
                    is_source: own.is_source && side.is_source,
                }
            }
            None => found.extend((other != object).then_some((other, side))),
        };
        for (source, class) in memory.present() {
            for (slot, &value) in memory.slots(source).iter().enumerate() {
                if source != object && value != Value::Object(object)
                    || value == Value::Absent
                    || value.is_vague()
                {
                    continue;
                }
                let link = self.link(class, slot);
                if link == Link::Fixed
                    || value == Value::Withheld
                    || memory.objects[source as usize].is_kept
                {
                    return None;
                }
                meet(source, Side { is_hub: false, is_source: true });
                value.object().inspect(|&target| {
                    meet(target, Side { is_hub: link == Link::Shared, is_source: false })
                });
            }
        }
        for edge in memory.edges.iter().filter(|edge| edge.ends.contains(&End::of_object(object))) {
            for (position, end) in edge.ends.iter().enumerate() {
                let side = self.tentacles[edge.nonterminal as usize].get(position).copied();
                end.object().inspect(|&other| meet(other, side.unwrap_or_default()));
            }
        }
        let is_join = found.iter().filter(|own| own.1.is_source).count() > 1;
        let fits = !(self.keeps_joins && is_join)
            && found.iter().filter(|own| !own.1.is_hub).count() <= self.rank
            && (1..=MOST_TENTACLES).contains(&found.len());
        (fits && found.iter().all(|own| self.classes[memory.class(own.0) as usize].is_some()))
            .then_some(found.len())
    }
}
