//! Rules in GTXL and graphs in GXL.

#![no_main]

use grafold::Format;
use grafold::petri::PlainRules;
use grafold_fuzz::{NAME, accepted};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if accepted(PlainRules::parse(bytes, Format::Gtxl, NAME)).is_some() {
        grafold_fuzz::system(bytes, Format::Gtxl);
    }
});
