//! Grammars and heaps in `.json`.

#![no_main]

use grafold::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    grafold_fuzz::grammar(bytes, Format::Json);
    grafold_fuzz::heap(bytes, Format::Json);
});
