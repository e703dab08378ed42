//! Notices when a file is saved. It compares contents: two files may agree in size and date.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use crate::files;

const INTERVAL: Duration = Duration::from_millis(50);

/// What a file holds, or why it cannot be read.
type Contents = Result<Vec<u8>, String>;

/// Calls `work` now and after each change, with a flag that is set once the file changes again.
pub fn each_version(path: &Path, mut work: impl FnMut(Contents, Arc<AtomicBool>)) -> ! {
    let (sender, versions) = mpsc::channel();
    let path = path.to_owned();
    std::thread::spawn(move || {
        let mut pause = Duration::ZERO;
        let mut look = || {
            std::thread::sleep(pause);
            let start = Instant::now();
            let contents = files::read(&path).map_err(|error| error.to_string());
            // A large file is read less often.
            pause = (20 * start.elapsed()).clamp(INTERVAL, 20 * INTERVAL);
            contents
        };
        let mut known = look();
        loop {
            let outdated = Arc::new(AtomicBool::new(false));
            sender.send((known.clone(), outdated.clone())).expect("the receiver never ends");
            while look() == known {}
            outdated.store(true, Relaxed);
            // An editor may save in several steps, so wait until the file is at rest.
            while std::mem::replace(&mut known, look()) != known {}
        }
    });
    loop {
        let (contents, outdated) = versions.recv().expect("the sender never ends");
        work(contents, outdated);
    }
}
