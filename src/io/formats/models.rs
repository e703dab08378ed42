//! Hands a model to the reader of its format.

use std::path::Path;

use itertools::Itertools;

use super::gps::control::{self, Program};
use super::{gps, source};
use crate::rules::reachability::{Folder, Rules};
use crate::{Error, Format, Model, System};

/// What [`Model::open_with`] takes in place of a file's own choices.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct OpenOptions {
    start: Option<String>,
    graph: Option<(Vec<u8>, Format, String)>,
    control: Option<Vec<String>>,
}

impl OpenOptions {
    /// The start graphs and the control programs that the file names.
    pub fn new() -> Self {
        Self::default()
    }

    /// Just the start graph of this name. Those of a `.gts` file are `1`, `2` and so on. In a GROOVE grammar it may
    /// name several, with spaces between them, which are joined as those that the grammar chooses are.
    pub fn start(self, name: &str) -> Self {
        Self { start: Some(name.to_owned()), graph: None, ..self }
    }

    /// Starts from a graph in the notation of `.gts`, or for a GROOVE grammar also from a `.gst`. `name` is what
    /// messages call it.
    pub fn start_graph(self, text: impl Into<Vec<u8>>, format: Format, name: &str) -> Self {
        Self { graph: Some((text.into(), format, name.to_owned())), ..self }
    }

    /// These control programs, or none. Each is one of a GROOVE grammar, a `.gcp` beside the file, or a path.
    pub fn control(self, programs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { control: Some(programs.into_iter().map(Into::into).collect()), ..self }
    }

    fn of(start: Option<&str>) -> Self {
        start.into_iter().fold(Self::new(), Self::start)
    }
}

impl Model {
    /// Reads a folder or a `.gps.zip` as a GROOVE grammar, or a file in the format that its extension names.
    /// `start` is as for [`OpenOptions::start`].
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse), or if the extension is unknown or a file cannot be read.
    pub fn open(path: impl AsRef<Path>, start: Option<&str>) -> Result<Self, Error> {
        Self::open_with(path, &OpenOptions::of(start))
    }

    /// The same, with other start graphs or control programs.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open), or if one of those is missing or faulty.
    pub fn open_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        if path.is_dir() || Format::from_path(path) == Some(Format::Gps) {
            let start = match (&options.graph, &options.start) {
                (Some((text, format, name)), _) => gps::Start::Given(text, *format, name),
                (None, Some(name)) => gps::Start::Named(name),
                (None, None) => gps::Start::Own,
            };
            return Self::of_folder(path, start, options.control.as_deref());
        }
        let (text, format, name) = source::open(path)?;
        Self::parse_with(text, format, &name, options)
    }

    pub(super) fn of_folder(
        path: &Path,
        start: gps::Start,
        control: Option<&[String]>,
    ) -> Result<Self, Error> {
        let folder = Folder { path: path.into(), starts: gps::read_starts };
        Ok(Self(Rules::Groove(gps::read(path, start, control)?, folder)))
    }

    /// Parses `.gts`, `.ggx` or GTXL. `name` is the file in places and messages. `start` is as for
    /// [`OpenOptions::start`].
    ///
    /// # Errors
    ///
    /// As for [`System::parse`], or if there is no such start graph.
    pub fn parse(
        text: impl AsRef<[u8]>,
        format: Format,
        name: &str,
        start: Option<&str>,
    ) -> Result<Self, Error> {
        Self::parse_with(text, format, name, &OpenOptions::of(start))
    }

    /// The same, with other start graphs, or with control programs. Those are sought beside the file `name`.
    ///
    /// # Errors
    ///
    /// As for [`open_with`](Self::open_with).
    pub fn parse_with(
        text: impl AsRef<[u8]>,
        format: Format,
        name: &str,
        options: &OpenOptions,
    ) -> Result<Self, Error> {
        let mut system = System::parse(text, format, name)?;
        let programs: Vec<_> =
            options.control.iter().flatten().unique().map(|own| beside(name, own)).try_collect()?;
        if let Some(layers) = system.layers.as_ref().filter(|_| !programs.is_empty()) {
            let message = "a control program cannot steer a grammar that has layers; turn the flag `layered` off";
            return Err(Error::unsupported(message).at(layers.place.clone()));
        } else if !programs.is_empty() {
            system.control = Some(control::read(&programs, &system.callables())?.into());
        }
        let Some((text, format, name)) = &options.graph else {
            return Self::of_plain(system, options.start.as_deref());
        };
        if *format != Format::Gts {
            return Err(format
                .refused(&format!("{name}: the start graph of these rules is read from .gts")));
        }
        let known = system.alphabet.clone();
        let (mut system, start) = system.read_graph(text, name)?;
        system.note_strangers(&known, &start.place);
        system.other_starts = std::mem::replace(&mut system.starts, vec![start]);
        Self::of_plain(system, None)
    }
}

fn beside(file: &str, program: &str) -> Result<Program, Error> {
    let folders = [Path::new(file).parent().unwrap_or(Path::new("")), Path::new("")];
    let mut paths =
        folders.iter().flat_map(|own| [own.join(format!("{program}.gcp")), own.join(program)]);
    let missing = || {
        Error::invalid(format!(
            "{file}: there is no control program `{program}`, as a .gcp beside it or as a path"
        ))
    };
    Program::open(&paths.find(|path| path.is_file()).ok_or_else(missing)?)
}
