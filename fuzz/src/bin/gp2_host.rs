//! Host graphs in GP 2.

#![no_main]

use grafold::Program;
use grafold::analysis::RunOptions;
use grafold_fuzz::{NAME, accepted};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let idle = Program::parse("Main = skip", "idle").unwrap();
    if let Some(run) = accepted(idle.run(bytes, NAME, &RunOptions::new())) {
        let text = run.results()[0].to_string();
        let again = idle.run(&text, "written", &RunOptions::new()).expect(&text);
        assert_eq!(again.results()[0].to_string(), text);
    }
});
