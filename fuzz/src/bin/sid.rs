//! Grammars in `.sid`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| grafold_fuzz::grammar(bytes, grafold::Format::Sid));
