//! The searches through the states of a program: for a proof on abstract heaps, and for a run on concrete ones.
//!
//! Take `while (p != null) p = p.next` from `@p=a L(a,null)`. That heap is stored at the head of the loop. To read
//! `a.next` it is unfolded to `a.next=null`, and to `a.next=b L(b,null)`. Both run on to the head. Without the garbage
//! `a`, they are `@p=null` and `@p=b L(b,null)`, and the second is the stored heap. So two states cover lists of every length.

mod calls;
mod choices;
mod look;
mod refute;
mod replay;
mod runner;
mod sample;
mod setup;
mod space;
mod starts;
mod states;
mod survey;
mod termination;
mod watch;

pub(super) use self::refute::{Depth, Searched};
pub(super) use self::runner::Runner;
pub(super) use self::sample::{Sample, Samples};
pub(super) use self::states::{Kind, Stored};
pub(super) use self::survey::Survey;
pub(super) use self::watch::Watch;
use super::machine::World;
use super::task::Task;
use crate::base::Budget;
use crate::kernel::search::Plan;

/// One property at one precision.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub task: &'a Task<'a>,
    pub world: World<'a>,
    pub watch: &'a Watch<'a>,
    pub plan: &'a Plan,
    pub budget: &'a Budget,
}
