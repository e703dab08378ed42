//! How control flows through a method: its loops, its joins and its live registers.

use fixedbitset::FixedBitSet;

use super::{Local, Method, Op, Operand};
use crate::kernel::graph::NONE;

#[derive(Debug, Default)]
pub(crate) struct Flow {
    /// The instructions that are jumped back to. Every loop has one.
    pub heads: FixedBitSet,
    /// Those that are jumped to at all.
    pub joins: FixedBitSet,
    /// For each instruction, the registers that may be read before they are written.
    live: Vec<FixedBitSet>,
    /// For each call, those that are needed once it returns or throws.
    across: Vec<FixedBitSet>,
}

impl Flow {
    /// The locals that are `watched` count as read wherever they are in scope.
    pub fn new(method: &Method, watched: impl Fn(&Local) -> bool) -> Self {
        let length = method.code.len();
        let (mut heads, mut joins) =
            (FixedBitSet::with_capacity(length), FixedBitSet::with_capacity(length));
        for (at, instruction) in (0..).zip(&method.code) {
            let targets = method.handlers_at(at).map(|handler| handler.target);
            for target in targets.chain([instruction.target]).filter(|&target| target != NONE) {
                joins.insert(target as usize);
                heads.extend((target <= at).then_some(target as usize));
            }
        }
        let watched = Vec::from_iter(method.locals.iter().filter(|local| watched(local)));
        let none = FixedBitSet::with_capacity(method.registers as usize);
        let (mut live, mut across) = (vec![none.clone(); length], vec![FixedBitSet::new(); length]);
        let (mut needed, mut changed) = (none, true);
        while std::mem::take(&mut changed) {
            for (at, instruction) in method.code.iter().enumerate().rev() {
                needed.clear();
                let next = instruction.goes_on().then_some(at + 1);
                let after = next.into_iter().chain([instruction.target as usize]);
                after.filter_map(|next| live.get(next)).for_each(|set| needed.union_with(set));
                if instruction.to != NONE {
                    needed.remove(instruction.to as usize);
                }
                for handler in method.handlers_at(at as u32) {
                    let registers = live[handler.target as usize].ones();
                    needed.extend(registers.filter(|&register| register != method.caught as usize));
                }
                if matches!(instruction.op, Op::Call(_) | Op::CallVirtual(_)) {
                    across[at].clone_from(&needed);
                }
                needed.extend(instruction.inputs.iter().filter_map(|input| match input {
                    Operand::Register(register) => Some(*register as usize),
                    Operand::Constant(_) => None,
                }));
                let in_scope = watched.iter().filter(|local| local.scope.contains(&(at as u32)));
                needed.extend(in_scope.map(|local| local.register as usize));
                if needed != live[at] {
                    live[at].clone_from(&needed);
                    changed = true;
                }
            }
        }
        Self { heads, joins, live, across }
    }

    /// The registers that are needed before an instruction, or during it if it is a call that has begun.
    pub fn live(&self, at: u32, has_begun: bool) -> &FixedBitSet {
        &(if has_begun { &self.across } else { &self.live })[at as usize]
    }
}
