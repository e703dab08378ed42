//! Joins the two sides of a critical pair in every graph that contains it, case by case.
//!
//! A case is what is known of the labels and the surroundings of the pair. It makes only the moves
//! that are certain. Where a move is in doubt and the sides have not met, the case is split on that
//! doubt, and each part starts again.
//!
//! Say the sides are `Packed(a)` and `Wrapped(a)`, and `Wrapped(x) => Packed(x)` applies unless `Fragile(x)`.
//! The pair does not say whether `a` is fragile, so that move is in doubt. In the case without `Fragile(a)` the
//! sides meet. In the case with it they do not, and `Item(a) Fragile(a)` is tried as a witness.

use super::tree::{Arrival, Move, Path, Rules, Tree};
use crate::base::{Budget, Spent};

pub(crate) trait Case: Rules + Sized {
    /// Of both sides together, in one case.
    const MOST_STATES: usize;

    /// The two first moves. `None` if they are impossible, or in doubt.
    fn sides(&mut self, budget: &mut Budget) -> Result<Option<[Move<Self::State>; 2]>, Spent>;

    /// Whether two states are certain to be the same, although their keys differ.
    fn are_alike(&mut self, _: [&Self::State; 2], _: &mut Budget) -> Result<bool, Spent> {
        Ok(false)
    }

    /// Notes a doubt if two normal forms may or may not be the same.
    fn compare(&mut self, _: [&Self::State; 2], _: &mut Budget) -> Result<(), Spent> {
        Ok(())
    }

    /// The parts of this case by its first doubt, if it has one.
    fn split(&mut self, budget: &mut Budget) -> Result<Option<Vec<Self>>, Spent>;
}

enum Meeting<S> {
    Met([Path<S>; 2]),
    /// Everything that either side can reach has been seen.
    Apart,
    /// There are more states than may be looked at.
    Endless,
}

/// The `short` side takes at most one more step.
fn meet<C: Case>(
    case: &mut C,
    [first, second]: [Move<C::State>; 2],
    short: Option<usize>,
    budget: &mut Budget,
) -> Result<Meeting<C::State>, Spent> {
    let mut tree = Tree::new();
    tree.add(case, None, first, budget)?;
    let (mut parent, mut moves) = (None, vec![second]);
    loop {
        for by in moves {
            let side = parent.map_or(1, |parent| tree.root(parent));
            let (own, other) = match tree.add(case, parent, by, budget)? {
                Arrival::Known(number, by) if tree.root(number) != side => {
                    let before = parent.into_iter().flat_map(|parent| tree.path(parent));
                    (before.chain([by]).collect(), number)
                }
                Arrival::Known(..) => continue,
                Arrival::New(number) => match alike(case, &tree, number, budget)? {
                    Some(other) => (tree.path(number), other),
                    None if short == Some(side) && parent.is_some() => {
                        tree.leave(number);
                        continue;
                    }
                    None => continue,
                },
            };
            let mut paths = [own, tree.path(other)];
            paths.swap(0, side);
            return Ok(Meeting::Met(paths));
        }
        if tree.len() > C::MOST_STATES {
            return Ok(Meeting::Endless);
        }
        let Some((number, next)) = tree.take(case, budget)? else { break };
        (parent, moves) = (Some(number), next);
    }
    let tree = &tree;
    let normal = |side| (0..tree.len()).filter(move |&n| tree.is_normal(n) && tree.root(n) == side);
    for (a, b) in normal(0).flat_map(|a| normal(1).map(move |b| (a, b))) {
        case.compare([tree.state(a), tree.state(b)], budget)?;
    }
    Ok(if tree.is_complete() { Meeting::Apart } else { Meeting::Endless })
}

/// A state of the other side that is the same as the newest one.
fn alike<C: Case>(
    case: &mut C,
    tree: &Tree<C::State>,
    newest: usize,
    budget: &mut Budget,
) -> Result<Option<usize>, Spent> {
    for other in (0..newest).filter(|&other| tree.root(other) != tree.root(newest)) {
        if case.are_alike([tree.state(newest), tree.state(other)], budget)? {
            return Ok(Some(other));
        }
    }
    Ok(None)
}

const MOST_SPLITS: usize = 24;
const MOST_CASES: usize = 2_000;
const MOST_FAILURES: usize = 4;

/// What became of all the cases of a pair. It is strongly joinable if none failed or was cut off.
pub(crate) struct Cases<C: Case> {
    pub joined: usize,
    /// The first case that was joined, and how.
    pub example: Option<(C, [Path<C::State>; 2])>,
    pub failures: Vec<Failure<C>>,
    pub cut_off: Option<Spent>,
}

pub(crate) struct Failure<C: Case> {
    pub case: C,
    pub sides: [Move<C::State>; 2],
    pub is_endless: bool,
}

impl<C: Case> Cases<C> {
    pub fn of(whole: C, budget: &mut Budget) -> Self {
        Self::with_short_side(whole, None, budget)
    }

    /// As for [`meet`].
    pub fn with_short_side(whole: C, short: Option<usize>, budget: &mut Budget) -> Self {
        let mut this = Self { joined: 0, example: None, failures: Vec::new(), cut_off: None };
        this.cut_off = this.work_through(whole, short, budget).err();
        this
    }

    pub fn are_joined(&self) -> bool {
        self.failures.is_empty() && self.cut_off.is_none()
    }

    fn work_through(
        &mut self,
        whole: C,
        short: Option<usize>,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let mut waiting = vec![(whole, 0)];
        for _ in 0..MOST_CASES {
            let Some((mut case, splits)) = waiting.pop() else { return Ok(()) };
            let Some(sides) = case.sides(budget)? else {
                let parts = case.split(budget)?.into_iter().flatten();
                waiting.extend(parts.rev().map(|part| (part, splits)));
                continue;
            };
            let is_endless = match meet(&mut case, sides.clone(), short, budget) {
                Ok(Meeting::Met(paths)) => {
                    self.joined += 1;
                    self.example.get_or_insert((case, paths));
                    continue;
                }
                Ok(meeting) => matches!(meeting, Meeting::Endless),
                Err(spent) => {
                    self.failures.push(Failure { case, sides, is_endless: true });
                    return Err(spent);
                }
            };
            match case.split(budget)? {
                Some(parts) if splits < MOST_SPLITS => {
                    waiting.extend(parts.into_iter().rev().map(|part| (part, splits + 1)));
                    continue;
                }
                Some(_) => self.failures.push(Failure { case, sides, is_endless: true }),
                None => self.failures.push(Failure { case, sides, is_endless }),
            }
            if self.failures.len() == MOST_FAILURES || short.is_some() {
                return Ok(());
            }
        }
        Err(Spent::Steps)
    }
}
