//! The path expressions of `verify`.

#![no_main]

use grafold::petri::Never;

libfuzzer_sys::fuzz_target!(|text: &str| {
    grafold_fuzz::accepted(Never::new().path(text));
});
