//! Temporal formulas, and their check on a small program.

#![no_main]

use std::time::Duration;

use grafold::java::{AnalyzeOptions, JavaProgram, Ltl};
use grafold::{Format, Grammar};
use grafold_fuzz::{NAME, accepted};

const CLASSES: [(&[u8], &str); 2] = [
    (include_bytes!("../../../examples/java/Lists.class"), NAME),
    (include_bytes!("../../../examples/java/Node.class"), NAME),
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(formula) = accepted(Ltl::parse(text, NAME)) else { return };
    Ltl::parse(&formula.to_string(), "written").unwrap();
    let grammar =
        Grammar::parse(include_str!("../../../examples/list.hrg"), Format::Hrg, "rules").unwrap();
    let list = grammar.parse_heap("@list=a L(a,null)", Format::Hrg, "heap").unwrap();
    let options =
        AnalyzeOptions::new().method("reverse").grammar(&grammar).no_repair().initial(&list);
    let options = options.ltl(formula).max_states(200).timeout(Duration::from_secs(1));
    accepted(JavaProgram::parse(&CLASSES).unwrap().analyze(&options));
});
