//! Notices when a file is saved. It compares contents: two files may agree in size and date.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use crate::input;

const INTERVAL: Duration = Duration::from_millis(50);

/// What a file holds, or why it cannot be read.
type Contents = Result<Vec<u8>, String>;

/// How deep in a folder changes are noticed.
const DEPTH: usize = 8;

/// For a folder, a hash of the names and the contents of all that is in it and not hidden.
fn contents(path: &Path, depth: usize) -> Contents {
    let Ok(entries) = path.read_dir() else {
        return input::read(path).map_err(|error| error.to_string());
    };
    let entries = entries
        .flatten()
        .filter(|entry| depth < DEPTH && !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<_> =
        entries.map(|entry| entry.path()).filter(|path| path.is_dir() || path.is_file()).collect();
    paths.sort();
    let mut hasher = DefaultHasher::new();
    paths.iter().for_each(|path| (path, contents(path, depth + 1)).hash(&mut hasher));
    Ok(hasher.finish().to_le_bytes().into())
}

/// Calls `work` now and after each change, with a flag that is set once the file changes again.
pub fn each_version(path: &Path, mut work: impl FnMut(Contents, Arc<AtomicBool>)) -> ! {
    let (sender, versions) = mpsc::channel();
    let path = path.to_owned();
    std::thread::spawn(move || {
        let mut pause = Duration::ZERO;
        let mut look = || {
            std::thread::sleep(pause);
            let start = Instant::now();
            let contents = self::contents(&path, 0);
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
