//! Systems in `.ggx`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| grafold_fuzz::system(bytes, grafold::Format::Ggx));
