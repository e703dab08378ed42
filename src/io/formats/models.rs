//! Hands a model to the reader of its format.

use std::path::Path;

use super::{gps, source};
use crate::rules::reachability::{Folder, Rules};
use crate::{Error, Format, Model, System};

impl Model {
    /// Reads a folder as a GROOVE grammar, or a file in the format that its extension names.
    /// `start` is as for [`parse`](Self::parse). In a GROOVE grammar it may name several graphs,
    /// with spaces between them, which are joined as those that the grammar chooses are.
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse), or if the extension is unknown or a file cannot be read.
    pub fn open(path: impl AsRef<Path>, start: Option<&str>) -> Result<Self, Error> {
        let path = path.as_ref();
        if path.is_dir() || Format::from_path(path) == Some(Format::Gps) {
            let folder = Folder { path: path.into(), starts: gps::read_starts };
            return Ok(Self(Rules::Groove(gps::read(path, start, None)?, folder)));
        }
        let (text, format, name) = source::open(path)?;
        Self::parse(text, format, &name, start)
    }

    /// Reads a GROOVE grammar with these control programs in place of its own. With none, it has no control.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open), or if a program is missing or faulty.
    pub fn open_with_control(
        path: impl AsRef<Path>,
        start: Option<&str>,
        programs: &[&str],
    ) -> Result<Self, Error> {
        let folder = Folder { path: path.as_ref().into(), starts: gps::read_starts };
        Ok(Self(Rules::Groove(gps::read(path.as_ref(), start, Some(programs))?, folder)))
    }

    /// Parses `.gts`, `.ggx` or GTXL. `name` is the file in places and messages. With `start`, it
    /// has only the start graph of that name; those of a `.gts` file are `1`, `2` and so on.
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
        Self::of_plain(System::parse(text, format, name)?, start)
    }
}
