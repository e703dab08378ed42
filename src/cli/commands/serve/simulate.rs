//! The simulator of the version of a model that was saved last.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use grafold::{Error, Format, Model, Simulator, System};

use super::page::{self, Page, locked};
use crate::input;

/// Where the report of `check` is while the simulator is at `/`.
pub const REPORT: &str = "/check";

pub struct Simulation<'a> {
    path: &'a Path,
    format: Format,
    start: Option<&'a str>,
    pub page: Mutex<Page>,
    simulator: Mutex<Option<Simulator>>,
    /// A system with no start graph has only its report.
    is_shown: AtomicBool,
}

impl<'a> Simulation<'a> {
    pub fn new(path: &'a Path, format: Format, start: Option<&'a str>) -> Self {
        let page = Mutex::new(Page::new(&input::name(path)));
        Self { path, format, start, page, simulator: Mutex::new(None), is_shown: true.into() }
    }

    pub fn has_report(&self) -> bool {
        self.format != Format::Gps
    }

    pub fn is_shown(&self) -> bool {
        self.is_shown.load(Relaxed)
    }

    pub fn load(&self, contents: &Result<Vec<u8>, String>) {
        let name = input::name(self.path);
        let simulate = |model: Result<Model, Error>| {
            model.and_then(|model| Simulator::new(&model)).map_err(|error| notice(&name, &error))
        };
        let simulator = match (contents, self.format) {
            (Err(error), _) => Err(page::error(&name, error, None)),
            (_, Format::Gps) => simulate(Model::open(self.path, self.start)),
            (Ok(text), format) => match Model::parse(text, format, &name, self.start) {
                Err(_) if self.start.is_none() && System::parse(text, format, &name).is_ok() => {
                    return self.is_shown.store(false, Relaxed);
                }
                model => simulate(model),
            },
        };
        let link = self.has_report().then_some(("Are the rules confluent?", REPORT));
        let html =
            simulator.as_ref().map_or_else(String::clone, |simulator| simulator.page(&name, link));
        *locked(&self.simulator) = simulator.ok();
        locked(&self.page).publish(html);
        self.is_shown.store(true, Relaxed);
    }

    pub fn answer(&self, query: &str) -> Option<String> {
        locked(&self.simulator).as_mut()?.answer(query)
    }
}

/// The page for `error`, with lines of whichever file it is in.
fn notice(name: &str, error: &Error) -> String {
    let text = error.place().and_then(|place| input::read(Path::new(place.file())).ok());
    page::error(name, &error.to_string(), error.place().zip(text.as_ref()))
}
