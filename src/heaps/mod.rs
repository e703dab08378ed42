//! Heap grammars: their confluence, their logic, their normal forms and their completion.

pub mod complete;
pub mod entail;
pub mod grammar;
pub mod logic;
pub mod normal_forms;
pub mod predicates;
