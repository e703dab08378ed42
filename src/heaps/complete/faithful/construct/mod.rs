//! Constructs a completion from classes of fragments, where a search would need dozens of moves.
//!
//! A *fragment* is a connected part of a heap. [`cuts`] chooses which fragments fold, [`scheme`] makes that
//! confluent, and [`learn`] gives each fragment the class of what it can be part of. As that does not depend
//! on the order in which the fragment was folded, the rules still join. Each nonterminal of the input becomes
//! a few `unfold` rules over the classes.

mod classes;
mod cuts;
mod learn;
mod minimize;
mod names;
mod scheme;
mod shapes;

use self::cuts::Cut;
use self::shapes::Detail;
use super::plan::Plan;
use super::survey::steps_of;
use crate::base::{Budget, Spent};
use crate::{CheckOptions, Error, Grammar, Heap, Verdict};

/// Why one way to cut gives no completion.
#[derive(Debug)]
pub(super) enum Obstacle {
    Limit,
    /// Some heaps of the input keep growing, however far they are folded.
    Uncut,
    /// Two folds overlap on NULL, and the shapes have no tentacle for it.
    Null,
    /// Two folds overlap in this heap, which no edge can stand for.
    Overlap(Heap),
    /// These fragments are the first of ever more that contexts tell apart.
    Endless(Vec<Heap>),
}

impl From<Spent> for Obstacle {
    fn from(_: Spent) -> Self {
        Self::Limit
    }
}

impl From<Error> for Obstacle {
    fn from(_: Error) -> Self {
        Self::Limit
    }
}

pub(super) fn construct<T>(
    input: &Grammar,
    check: &CheckOptions,
    budget: &mut Budget,
    accepted: &mut dyn FnMut(&Plan) -> Option<T>,
) -> Result<T, Obstacle> {
    let t = std::time::Instant::now();
    for cut in Cut::all() {
        if std::env::var("CUT").is_ok_and(|c| !format!("{cut:?}").contains(&c)) { continue; }
        for detail in [Detail::Pointed, Detail::Counted, Detail::Labelled] {
            let shapes = scheme::shapes(input, check.merge, (cut, detail), budget);
            let shapes = match shapes {
                Ok(shapes) => shapes,
                Err(Obstacle::Overlap(h)) => { eprintln!("{:?} {cut:?} {detail:?} overlap {h}", t.elapsed()); continue }
                Err(e) => { eprintln!("{:?} {cut:?} {detail:?} {e:?}", t.elapsed()); break }
            };
            let (has_null, shapes) = (shapes.has_null, shapes.classes);
            eprintln!("{:?} {cut:?} {detail:?} shapes {} rules {} forms {}", t.elapsed(), shapes.ends.len(), shapes.rules.len(), shapes.forms.len());
            let classes = match learn::classes(input, &shapes, budget) {
                Ok((c, _)) => c,
                Err(Obstacle::Endless(h)) => { eprintln!("{:?} endless {}", t.elapsed(), h[0]); break }
                Err(e) => { eprintln!("{:?} {e:?}", t.elapsed()); break }
            };
            eprintln!("{:?} classes {} rules {} forms {}", t.elapsed(), classes.ends.len(), classes.rules.len(), classes.forms.len());
            for wraps in [true, false] {
                let small = classes.minimized(wraps, has_null);
                let Some(plan) = small.plan(input) else { continue };
                let result = plan.grammar()?.check_within(check, budget)?;
                eprintln!("{:?} min {} rules {} forms {} {:?}", t.elapsed(), small.ends.len(), small.rules.len(), small.forms.len(), result.verdict());
                if let Some(w) = result.witness() { eprintln!("0s   witness {}", w.heap()); }
                if result.verdict() == Verdict::Confluent {
                    if std::env::var("ALL").is_ok() { break; }
                    if let Some(found) = accepted(&plan) { return Ok(found); }
                    break;
                }
            }
        }
    }
    Err(Obstacle::Limit)
}
