//! The labels, expressions, properties and control programs of GROOVE, in the tests' notation for a folder.

#![no_main]

#[path = "../../../tests/support/gps.rs"]
mod gps;

use std::time::Duration;

use grafold::explore::ExploreOptions;
use grafold::petri::PrefixOptions;
use grafold::{ErrorKind, Model};

/// A rule can have exponentially many matches in one state.
const TIME: Duration = Duration::from_millis(50);

/// Whether the line stays in the folder: it is a property, or a file with a short, plain name.
fn is_harmless(line: &str) -> bool {
    let name = line.trim().split_once(':').map_or("", |(name, _)| name);
    let is_plain = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    name.contains('=')
        || name.split_once('.').is_none_or(|(stem, extension)| {
            (1..20).contains(&stem.len())
                && extension.len() == 3
                && [stem, extension].map(is_plain) == [true; 2]
        })
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if !text.lines().all(is_harmless) {
        return;
    }
    let folder = gps::folder(text);
    let explored = Model::open(&folder, None).and_then(|model| {
        _ = model.prefix(&PrefixOptions::new().max_events(3).timeout(TIME));
        model.explore(&ExploreOptions::new().max_states(3).timeout(TIME))
    });
    assert!(explored.err().is_none_or(|error| error.kind() != ErrorKind::Internal));
});
