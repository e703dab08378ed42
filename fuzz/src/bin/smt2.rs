//! Predicates and entailments in SMT-LIB.

#![no_main]

use grafold::Format;
use grafold::entail::Problem;
use grafold_fuzz::{NAME, accepted};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    grafold_fuzz::grammar(bytes, Format::Smt2);
    accepted(Problem::parse(bytes, NAME));
});
