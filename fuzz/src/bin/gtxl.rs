//! Rules in GTXL and graphs in GXL.

#![no_main]

use grafold::{Format, Model};
use grafold_fuzz::{NAME, accepted};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if accepted(Model::parse(bytes, Format::Gtxl, NAME, None)).is_some() {
        grafold_fuzz::system(bytes, Format::Gtxl);
    }
});
