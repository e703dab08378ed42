//! The formulas of `explore`, and their check on a small system.

#![no_main]

use std::time::Duration;

use grafold::explore::{ExploreOptions, Formula};
use grafold::{ErrorKind, Format, Model};
use grafold_fuzz::{NAME, accepted};

const SYSTEM: &str = "start P(a) P(b); rule p: P(x) => Q(x); rule q: Q(x) Q(y) => P(x)";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let model = Model::parse(SYSTEM, Format::Gts, "system", None).unwrap();
    for formula in
        [Formula::ctl(text, NAME), Formula::ltl(text, NAME)].into_iter().filter_map(accepted)
    {
        let options = ExploreOptions::new().check(formula).timeout(Duration::from_secs(1));
        assert_ne!(
            model.explore(&options).err().map(|error| error.kind()),
            Some(ErrorKind::Internal)
        );
    }
});
