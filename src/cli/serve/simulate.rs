//! The simulator of the version of a model that was saved last.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use grafold::{Error, Format, Model, Simulator, System};

use super::page::{self, Page};
use crate::files;

/// Where the report of `check` is while the simulator is at `/`.
pub const REPORT: &str = "/check";

pub struct Simulation<'a> {
    path: &'a Path,
    /// `None` for a GROOVE grammar.
    format: Option<Format>,
    start: Option<&'a str>,
    pub page: Mutex<Page>,
    simulator: Mutex<Option<Simulator>>,
    /// A system with no start graph has only its report.
    is_shown: AtomicBool,
}

impl<'a> Simulation<'a> {
    pub fn new(path: &'a Path, format: Option<Format>, start: Option<&'a str>) -> Self {
        let page = Mutex::new(Page::new(&files::name(path)));
        Self { path, format, start, page, simulator: Mutex::new(None), is_shown: true.into() }
    }

    pub fn has_report(&self) -> bool {
        self.format.is_some()
    }

    pub fn is_shown(&self) -> bool {
        self.is_shown.load(Relaxed)
    }

    pub fn load(&self, contents: &Result<Vec<u8>, String>) {
        let name = files::name(self.path);
        let model = match (contents, self.format) {
            (Err(error), _) => Err(page::error(&name, error, None)),
            (_, None) => {
                Model::open_gps(self.path, self.start).map_err(|error| notice(&name, &error))
            }
            (Ok(text), Some(format)) => match System::parse(text, format, &name)
                .map(|s| Model::from_system(s, self.start))
            {
                Ok(Err(_)) if self.start.is_none() => return self.is_shown.store(false, Relaxed),
                model => model.flatten().map_err(|error| notice(&name, &error)),
            },
        };
        let simulator = model.map(|model| Simulator::new(&model));
        let link = self.format.map(|_| ("Are the rules confluent?", REPORT));
        let html =
            simulator.as_ref().map_or_else(String::clone, |simulator| simulator.page(&name, link));
        *super::locked(&self.simulator) = simulator.ok();
        super::locked(&self.page).publish(html);
        self.is_shown.store(true, Relaxed);
    }

    pub fn answer(&self, query: &str) -> Option<String> {
        super::locked(&self.simulator).as_mut()?.answer(query)
    }
}

/// The page for `error`, with lines of whichever file it is in.
fn notice(name: &str, error: &Error) -> String {
    let text = error.place().and_then(|place| files::read(Path::new(place.file())).ok());
    page::error(name, &error.to_string(), error.place().zip(text.as_ref()))
}
