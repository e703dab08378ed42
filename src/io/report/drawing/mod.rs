//! Drawings: rules or one graph, with no verdict. What a picture cannot show is written above it.

mod heaps;
mod model;
mod rules;
mod sheet;
