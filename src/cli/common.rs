//! The options that commands share.

use std::time::Duration;

use clap::{Args, ValueEnum};
use grafold::{Format, Merge};

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Common {
    /// Print one JSON object and nothing else
    #[arg(long, global = true)]
    pub json: bool,
    /// The format of FILE (hrg, gts, gp2 and so on), if its extension does not tell
    #[arg(long, global = true, value_name = "EXTENSION", value_parser = format)]
    pub from: Option<Format>,
    /// Read predicates (.smt2) as a grammar of their non-empty heaps, though they have more models
    #[arg(long, global = true)]
    pub non_empty: bool,
    /// Use so many threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Stop searching after so long, with the best result so far
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
}

impl Common {
    /// Gives `options` the timeout, if there is one.
    pub fn timed<T>(&self, options: T, timeout: fn(T, Duration) -> T) -> T {
        self.timeout.into_iter().fold(options, timeout)
    }
}

pub fn format(extension: &str) -> Result<Format, &'static str> {
    Format::from_extension(extension).ok_or("no format has this extension")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds, such as 10 or 0.5")
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MergeMode {
    /// Those of one type, at most one of them not on a reduction tentacle
    #[default]
    Attestor,
    /// Any of them
    All,
    /// No two
    None,
}

impl From<MergeMode> for Merge {
    fn from(mode: MergeMode) -> Self {
        match mode {
            MergeMode::Attestor => Self::Attestor,
            MergeMode::All => Self::All,
            MergeMode::None => Self::None,
        }
    }
}
