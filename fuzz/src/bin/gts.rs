//! Systems and graphs in `.gts`.

#![no_main]

use grafold::analysis::RunOptions;
use grafold::{Format, System};
use grafold_fuzz::{NAME, accepted};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    grafold_fuzz::system(bytes, Format::Gts);
    let idle = System::parse("matching injective", Format::Gts, "idle").unwrap();
    if let Some(run) = accepted(idle.run(bytes, NAME, &RunOptions::new())) {
        let text = run.results()[0].to_string();
        let again = idle.run(&text, "written", &RunOptions::new()).expect(&text);
        assert_eq!(again.results()[0].to_string(), text);
    }
});
