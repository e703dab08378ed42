//! Java's class files. What is read is also analysed a little.

#![no_main]

use grafold::java::{AnalyzeOptions, JavaProgram};
use grafold::{ErrorKind, Format, ReportOptions};
use grafold_fuzz::{NAME, accepted};

const NODE: &[u8] = include_bytes!("../../../examples/java/Node.class");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(program) = accepted(JavaProgram::parse(&[(bytes, NAME), (NODE, NAME)])) else {
        return;
    };
    match program.analyze(&AnalyzeOptions::new().max_states(30).for_report(true)) {
        Ok(findings) => _ = findings.report(Format::Dot, &ReportOptions::new()).unwrap(),
        Err(error) => assert_ne!(error.kind(), ErrorKind::Internal, "{error}"),
    }
});
