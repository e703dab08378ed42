//! What tells one learned nonterminal from another. It follows from the parts of a rule alone, so a piece of heap has the
//! same signature in whatever order it is folded.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::census::{RANKS, kind};
use super::elimination::{Link, Side};
use super::{Detail, Learner};
use crate::heaps::java::code::Value;
use crate::heaps::java::machine::{Edge, Memory};

/// How the inside of an edge is tied to an object that it joins.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Tie {
    /// It holds this field of the object.
    Gives(u32),
    /// It points to the object: by this field, or by some.
    Points(Option<u32>),
    /// It does so by this shared field.
    Shares(u32),
    /// The object within that this field joins it to, by class and flags.
    Meets(u32, u32, Vec<(u32, Value)>),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Signature {
    /// With the class of its object.
    pub tentacles: Vec<(BTreeSet<Tie>, u32)>,
    /// The sets of [`features`](super::Census::features) that have all its patterns.
    within: u64,
    /// The number of its objects. Past 4 it is taken down by twos.
    length: usize,
}

impl Signature {
    pub fn sides(&self) -> Vec<Side> {
        let side = |(ties, _): &(BTreeSet<Tie>, u32)| Side {
            is_hub: ties.iter().all(|tie| matches!(tie, Tie::Shares(_))),
            is_source: !ties.iter().any(|tie| matches!(tie, Tie::Shares(_) | Tie::Points(_))),
        };
        self.tentacles.iter().map(side).collect()
    }
}

impl Tie {
    pub fn given(&self) -> Option<u32> {
        if let Self::Gives(field) = self { Some(*field) } else { None }
    }
}

impl Learner<'_> {
    /// That of the edge which replaces an object and what touches it, and the objects on its tentacles.
    pub(super) fn signature(
        &self,
        memory: &Memory,
        object: u32,
        selectors: &[(u32, u32, Value)],
        edges: &[&Edge],
    ) -> (Signature, Vec<u32>) {
        let (code, shows_ends) = (self.task.code, self.style.detail >= Detail::Ends);
        let (mut ties, mut within, mut length) =
            (BTreeMap::<u32, BTreeSet<Tie>>::new(), u64::MAX, 1);
        let flags = selectors
            .iter()
            .filter(|own| own.0 == object && !matches!(own.2, Value::Object(_) | Value::Null));
        let meets = |field| {
            shows_ends.then(|| {
                Tie::Meets(
                    field,
                    memory.class(object),
                    flags.clone().map(|own| (own.1, own.2)).collect(),
                )
            })
        };
        for &(source, field, value) in selectors {
            let class = memory.class(source);
            within &= self
                .features
                .get(&(class, field, kind(code, value, |own| memory.class(own))))
                .unwrap_or(&u64::MAX);
            ties.entry(source)
                .or_default()
                .extend([Tie::Gives(field)].into_iter().chain(meets(field)));
            let Some(target) = value.object() else { continue };
            let own = ties.entry(target).or_default();
            match self.elimination.link(class, code.field(field).slot.unwrap_or_default() as usize)
            {
                Link::Shared => _ = own.insert(Tie::Shares(field)),
                _ => {
                    let needs_field = shows_ends || self.elimination.rank > *RANKS.start();
                    own.extend(
                        [Tie::Points(needs_field.then_some(field))].into_iter().chain(meets(field)),
                    );
                }
            }
        }
        for edge in edges {
            let learned =
                edge.nonterminal.checked_sub(self.given).map(|at| &self.signatures[at as usize]);
            learned.inspect(|own| (within, length) = (within & own.within, length + own.length));
            for (position, end) in edge.ends.iter().enumerate() {
                let Some(other) = end.object() else { continue };
                let (own, class) = (ties.entry(other).or_default(), memory.class(other));
                if let Some(signature) = learned {
                    own.extend(signature.tentacles[position].0.iter().cloned());
                    continue;
                }
                let fields = code.class(class).layout.iter().enumerate();
                let given = fields
                    .filter(|own| self.task.shapes.gives(edge.nonterminal, position, class, own.0));
                let given = Vec::from_iter(given.map(|own| Tie::Gives(*own.1)));
                own.extend(if given.is_empty() { vec![Tie::Points(None)] } else { given });
            }
        }
        ties.remove(&object);
        let (tentacles, objects) =
            ties.into_iter().map(|(own, ties)| ((ties, memory.class(own)), own)).sorted().unzip();
        let length = match length {
            _ if self.style.detail < Detail::Length => 0,
            0..=4 => length,
            _ => 4 - length % 2,
        };
        (Signature { tentacles, within, length }, objects)
    }
}
