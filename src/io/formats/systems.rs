//! Hands a rewriting system to the reader or the writer of its format.

use std::path::Path;

use super::source::{self, Source};
use super::{ggx, gps, gts, gtxl, require_readable, xml};
use crate::rules::plain::{Named, Start};
use crate::rules::runs::{Run, RunOptions};
use crate::{Error, Format, Model, System, Written};

impl System {
    /// Reads the file at `path`, in the format that its extension names, or the [plain rules](Model::to_system) of a
    /// GROOVE grammar.
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse), or if the extension is unknown or the file cannot be read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if path.is_dir() || Format::from_path(path) == Some(Format::Gps) {
            return Model::of_folder(path, gps::Start::OwnIfAny, None)?.to_system();
        }
        let (text, format, name) = source::open(path)?;
        Self::parse(text, format, &name)
    }

    /// Parses `.gts`, `.ggx` or GTXL. `name` is the file in places and messages.
    ///
    /// # Errors
    ///
    /// With the place, if the text is no system, uses a feature that is not supported, or is past
    /// a limit.
    pub fn parse(text: impl AsRef<[u8]>, format: Format, name: &str) -> Result<Self, Error> {
        let bytes = text.as_ref();
        let system = match format {
            Format::Gts => gts::read_system(&Source::new(name, &source::decode(bytes, name)?))?,
            Format::Gtxl | Format::Gxl => xml::read(bytes, name, gtxl::read_system)?,
            Format::Ggx => xml::read(bytes, name, ggx::read_system)?,
            _ => {
                let rule = format!("{name}: a rewriting system is read from .gts, .ggx or GTXL");
                return Err(format.refused(&rule));
            }
        };
        Ok(Self { name: name.to_owned(), ..system })
    }

    /// Rewrites a graph until no rule applies. The graph is `text` in the notation of `.gts`, and
    /// `name` is its file in messages.
    ///
    /// # Errors
    ///
    /// If the text is no graph, or the options name a rule that there is not.
    pub fn run(
        &self,
        text: impl AsRef<[u8]>,
        name: &str,
        options: &RunOptions,
    ) -> Result<Run, Error> {
        let (system, graph) = self.read_graph(text.as_ref(), name)?;
        system.run_from(&graph, options)
    }

    /// The graph, and this system with its labels and types too.
    pub(crate) fn read_graph(&self, text: &[u8], name: &str) -> Result<(Self, Start), Error> {
        if text.is_empty() {
            return Ok((
                self.clone(),
                Start::new(name.into(), Source::new(name, "").place(0), Named::default()),
            ));
        }
        gts::read_graph(&Source::new(name, &source::decode(text, name)?), self.clone())
    }

    /// Refuses what only AGG's own files can say. Returns a warning if there are attributes that nothing has.
    pub(super) fn require_no_agg_extension(&self, format: Format) -> Result<Vec<String>, Error> {
        if let Some((feature, place)) = self.agg_extension() {
            let message = format!("grafold cannot write {feature} as .{}", format.extension());
            return Err(Error::unsupported(message).at(place.clone()));
        }
        let unused = "the attributes that are declared but never used are left out, so `check` will not tell nodes apart by them";
        Ok(Vec::from_iter(self.schema.declared.as_ref().map(|_| unused.to_owned())))
    }

    /// The system as `.gts` or `.ggx`.
    ///
    /// # Errors
    ///
    /// If the format is another, or cannot hold something that affects what the system means, or
    /// if the text would be past a limit of its reader.
    pub fn write(&self, format: Format) -> Result<Written, Error> {
        self.require_no_merger()?;
        let mut warnings = self.require_no_agg_extension(format)?;
        let text = match format {
            Format::Gts => gts::write_system(self, &mut warnings)?,
            Format::Ggx if self.semantics.is_simple => {
                return Err(Error::unsupported(format!(
                    "{}: .ggx has no simple graphs",
                    self.name
                )));
            }
            Format::Ggx => match self.extension() {
                Some((feature, place)) => {
                    return Err(Error::unsupported(format!("{feature} are not written as .ggx"))
                        .at(place.clone()));
                }
                None => ggx::write_system(self, &mut warnings)?,
            },
            _ => return Err(format.refused("a rewriting system is written as .gts or .ggx")),
        };
        require_readable(format, Self::parse(&text, format, ""))?;
        Ok(Written { text, warnings })
    }
}
