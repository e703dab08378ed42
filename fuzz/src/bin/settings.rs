//! Attestor's settings files, and its start heaps in `.sl`.

#![no_main]

use grafold::java::Settings;
use grafold::{ErrorKind, Format};
use grafold_fuzz::NAME;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    grafold_fuzz::heap(bytes, Format::Sl);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(NAME);
    std::fs::write(&path, bytes).unwrap();
    let refusal = Settings::open(&path, Some(folder.path()), &[]).err();
    assert_ne!(refusal.map(|error| error.kind()), Some(ErrorKind::Internal));
});
