//! Karp and Miller's coverability graph.

use super::{Coverability, Coverage, Invariant};
use crate::rules::petri::{Effort, Exhausted, Marking, Net, Transition};

/// Runs the net forwards, and marks a place as unbounded once a loop adds to it.
#[derive(Clone, Copy, Debug, Default)]
pub struct CoverabilityGraph;

const UNBOUNDED: u32 = Marking::UNBOUNDED;

struct Vertex {
    marking: Marking,
    /// A bit for each place that has tokens, which rules out most comparisons.
    mask: u128,
    parent: Option<usize>,
    is_maximal: bool,
}

impl Vertex {
    fn new(marking: Marking, parent: Option<usize>) -> Self {
        let mask = marking.iter().fold(0, |mask, (place, _)| mask | 1 << (place % 128));
        Self { marking, mask, parent, is_maximal: true }
    }

    fn covers(&self, other: &Self) -> bool {
        other.mask & !self.mask == 0 && self.marking.covers(&other.marking)
    }
}

impl Coverability for CoverabilityGraph {
    fn cover(
        &self,
        net: &Net,
        targets: &[Marking],
        effort: &mut Effort,
    ) -> Result<Coverage, Exhausted> {
        let mut vertices = vec![Vertex::new(net.initial.clone(), None)];
        let (mut maximal, mut waiting) = (vec![0], vec![0]);
        while let Some(from) = waiting.pop() {
            for transition in &net.transitions {
                effort.charge(4)?;
                // What a covered vertex leads to, the one that covers it leads to as well.
                let Vertex { marking, is_maximal, .. } = &vertices[from];
                if !is_maximal || !marking.covers(&transition.takes) {
                    continue;
                }
                let mut next = Vertex::new(fire(marking, transition), Some(from));
                effort.charge(2 * maximal.len() + 16 * next.marking.len())?;
                if maximal.iter().rev().any(|&known| vertices[known].covers(&next)) {
                    continue;
                }
                for earlier in std::iter::successors(Some(from), |&at| vertices[at].parent) {
                    effort.charge(next.marking.len())?;
                    if next.covers(&vertices[earlier]) {
                        next.marking = accelerate(&vertices[earlier].marking, &next.marking);
                    }
                }
                // This charge bounds the memory.
                effort.charge(400 + 40 * next.marking.len())?;
                maximal.retain(|&known| {
                    vertices[known].is_maximal = !next.covers(&vertices[known]);
                    vertices[known].is_maximal
                });
                maximal.push(vertices.len());
                waiting.push(vertices.len());
                vertices.push(next);
            }
        }
        let mut coverable = Vec::new();
        for target in targets {
            effort.charge(2 * maximal.len())?;
            let target = Vertex::new(target.clone(), None);
            coverable.push(maximal.iter().any(|&known| vertices[known].covers(&target)));
        }
        let markings = maximal.iter().map(|&at| std::mem::take(&mut vertices[at].marking));
        Ok(Coverage::new(coverable, Invariant::Below(markings.collect())))
    }
}

fn fire(marking: &Marking, transition: &Transition) -> Marking {
    let left = marking.iter().map(|(place, tokens)| match tokens {
        UNBOUNDED => (place, tokens),
        _ => (place, tokens - transition.takes.tokens(place)),
    });
    left.chain(transition.gives.iter()).collect()
}

fn accelerate(earlier: &Marking, later: &Marking) -> Marking {
    let limit = |(place, n)| (place, if n > earlier.tokens(place) { UNBOUNDED } else { n });
    later.iter().map(limit).collect()
}
