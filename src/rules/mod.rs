//! General rewriting rules: plain systems, GP 2 and GROOVE, with their confluence, runs, state
//! spaces and safety.

pub mod algebra;
pub mod confluence;
pub mod control;
pub mod derivation;
pub mod engine;
pub mod explore;
pub mod gp2;
pub mod groove;
pub mod host_graph;
pub mod petri;
pub mod plain;
pub mod reachability;
pub mod runs;
pub mod scene;
pub mod sketch;
pub mod symbolic;
pub mod text;
