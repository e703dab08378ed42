//! Programs in GP 2, which then take a few steps.

#![no_main]

use grafold::Program;
use grafold::analysis::RunOptions;
use grafold_fuzz::{NAME, accepted};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(program) = accepted(Program::parse(bytes, NAME)) {
        let host = r#"[ (0(R), 4:6) (1, "ab" # red) (2, empty) | (0, 0, 1, 0) (1, 1, 2, empty) ]"#;
        accepted(program.run(host, "host", &RunOptions::new().max_steps(5)));
    }
});
