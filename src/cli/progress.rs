//! The progress bar, which appears only on a terminal and only once a run has proved long.

use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(400);

/// Runs `work`, which may move the bar.
pub fn measured<T>(message: &'static str, work: impl FnOnce(Option<ProgressBar>) -> T) -> T {
    during(delayed("{msg} {wide_bar} {percent}% {elapsed}", message), work)
}

/// The same for a search whose length is not known.
pub fn open_ended<T>(message: &'static str, work: impl FnOnce(Option<ProgressBar>) -> T) -> T {
    during(delayed("{spinner} {elapsed} {wide_msg}", message), work)
}

fn during<T>(bar: Option<ProgressBar>, work: impl FnOnce(Option<ProgressBar>) -> T) -> T {
    let outcome = work(bar.clone());
    bar.inspect(|bar| bar.finish_and_clear());
    outcome
}

fn delayed(template: &str, message: &'static str) -> Option<ProgressBar> {
    std::io::stderr().is_terminal().then(|| {
        let style = ProgressStyle::with_template(template);
        let bar = ProgressBar::hidden()
            .with_style(style.expect("the template is valid"))
            .with_message(message);
        let shown = bar.clone();
        // If there is no thread to be had, the run goes on without a bar.
        let _ = std::thread::Builder::new().spawn(move || {
            std::thread::sleep(PATIENCE);
            if !shown.is_finished() {
                shown.set_draw_target(ProgressDrawTarget::stderr());
                shown.enable_steady_tick(Duration::from_millis(250));
            }
        });
        bar
    })
}
