//! Heap grammars: their confluence, their logic, their normal forms and their completion, and the
//! analysis of Java programs with them.

pub mod complete;
pub mod entail;
pub mod grammar;
pub mod java;
pub mod logic;
pub mod normal_forms;
pub mod predicates;
