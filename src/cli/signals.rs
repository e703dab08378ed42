//! What Ctrl-C, and a request to terminate, do: end the process, but not while a file is half made.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

#[cfg(unix)]
const ENDING: [i32; 3] = [SIGINT, SIGTERM, signal_hook::consts::SIGHUP];
#[cfg(not(unix))]
const ENDING: [i32; 2] = [SIGINT, SIGTERM];

#[derive(Default)]
struct Flags {
    /// Whether Ctrl-C ends the process at once, and whether the other signals do.
    are_fatal: [Arc<AtomicBool>; 2],
    /// The last signal that did not, or 0.
    pending: Arc<AtomicUsize>,
}

static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let flags = Flags::default();
    flags.are_fatal.iter().for_each(|flag| flag.store(true, SeqCst));
    for signal in ENDING {
        let is_fatal = flags.are_fatal[usize::from(signal != SIGINT)].clone();
        flag::register_conditional_default(signal, is_fatal)
            .and_then(|_| flag::register_usize(signal, flags.pending.clone(), signal as usize))
            .expect("these signals may be caught");
    }
    // A file that passes the user's limit on size is then an error like a full disk.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default()).expect("it may be caught");
    flags
});

/// Puts off the end of the process until `work` has cleaned up after itself.
pub fn undisturbed<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let Flags { are_fatal, pending } = &*FLAGS;
    pending.store(0, SeqCst);
    are_fatal.iter().for_each(|flag| flag.store(false, SeqCst));
    let outcome = work();
    are_fatal.iter().for_each(|flag| flag.store(true, SeqCst));
    match pending.load(SeqCst) {
        0 => outcome,
        signal => low_level::emulate_default_handler(signal as i32).and(outcome),
    }
}

/// A flag that the next Ctrl-C sets. Only the one after that ends the process.
pub fn interrupt() -> io::Result<Arc<AtomicBool>> {
    let (interrupt, is_fatal) = (Arc::new(AtomicBool::new(false)), &FLAGS.are_fatal[0]);
    is_fatal.store(false, SeqCst);
    flag::register(SIGINT, is_fatal.clone())?;
    flag::register(SIGINT, interrupt.clone())?;
    Ok(interrupt)
}
