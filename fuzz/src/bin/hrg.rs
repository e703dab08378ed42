//! Grammars and heaps in `.hrg`.

#![no_main]

use grafold::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    grafold_fuzz::grammar(bytes, Format::Hrg);
    grafold_fuzz::heap(bytes, Format::Hrg);
});
