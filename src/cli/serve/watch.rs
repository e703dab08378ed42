//! Notices when a file is saved, whether it is written in place or replaced.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

const INTERVAL: Duration = Duration::from_millis(50);

/// Calls `work` now and after each change, with a flag that is set once the file changes again.
pub fn each_version(path: &Path, mut work: impl FnMut(Arc<AtomicBool>)) -> ! {
    let (sender, versions) = mpsc::channel();
    let path = path.to_owned();
    std::thread::spawn(move || {
        let stamp = || path.metadata().ok().map(|file| (file.modified().ok(), file.len()));
        let mut known = stamp();
        loop {
            let outdated = Arc::new(AtomicBool::new(false));
            sender.send(outdated.clone()).expect("the receiver never ends");
            while stamp() == known {
                std::thread::sleep(INTERVAL);
            }
            outdated.store(true, Relaxed);
            // An editor may save in several steps, so wait until the file is at rest.
            while std::mem::replace(&mut known, stamp()) != known {
                std::thread::sleep(INTERVAL);
            }
        }
    });
    loop {
        work(versions.recv().expect("the sender never ends"));
    }
}
