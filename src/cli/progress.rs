//! The progress bar, which appears only on a terminal and only once a run has proved long.

use std::io::IsTerminal;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(400);

#[derive(Clone)]
pub struct Progress {
    start: Instant,
    bar: Arc<OnceLock<ProgressBar>>,
}

impl Progress {
    pub fn on_terminal() -> Option<Self> {
        std::io::stderr().is_terminal().then(|| Self { start: Instant::now(), bar: Arc::default() })
    }

    pub fn update(&self, done: usize, total: usize) {
        if self.start.elapsed() < PATIENCE {
            return;
        }
        let bar = self.bar.get_or_init(|| {
            let style =
                ProgressStyle::with_template("critical pairs {wide_bar} {percent}% {elapsed}");
            let bar =
                ProgressBar::new(total as u64).with_style(style.expect("the template is valid"));
            bar.enable_steady_tick(Duration::from_millis(250));
            bar.with_elapsed(self.start.elapsed())
        });
        bar.set_position(done as u64);
    }

    pub fn clear(&self) {
        self.bar.get().inspect(|bar| bar.finish_and_clear());
    }
}
