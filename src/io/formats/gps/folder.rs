//! The files of a `.gps` folder.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::gxl::{self, Drawing};
use crate::base::limits::{self, Limit};
use crate::io::formats::source::{self, Source, io_error};
use crate::io::formats::xml;
use crate::{Error, ErrorKind};

/// Those of rules, start graphs, type graphs, control programs, Prolog and settings.
const EXTENSIONS: [&str; 6] = ["gpr", "gst", "gty", "gcp", "pro", "properties"];

#[derive(Default)]
pub(super) struct Folder {
    /// By extension and qualified name.
    files: BTreeMap<(&'static str, String), PathBuf>,
    entries: usize,
    /// What has been read so far.
    bytes: Cell<usize>,
    nodes: Cell<usize>,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut this = Self::default();
        this.list(path, "", &[]).map(|()| this)
    }

    /// `outer` are the folders that it is in, with their links resolved.
    fn list(&mut self, folder: &Path, package: &str, outer: &[PathBuf]) -> Result<(), Error> {
        let failed = |error| io_error(&folder.to_string_lossy(), &error);
        let own = fs::canonicalize(folder).map_err(failed)?;
        if outer.contains(&own) {
            return Err(about(folder, Error::invalid("this link leads to a folder that it is in")));
        }
        limits::NESTING.check(outer.len()).map_err(|error| about(folder, error))?;
        let outer = [outer, &[own]].concat();
        for entry in folder.read_dir().map_err(failed)? {
            let entry = entry.map_err(failed)?;
            limits::FOLDER_ENTRIES
                .add(&mut self.entries, 1)
                .map_err(|error| about(folder, error))?;
            let (path, file) =
                (entry.path(), entry.file_name().to_string_lossy().nfc().collect::<String>());
            match file.rsplit_once('.') {
                _ if file.starts_with('.') => {}
                Some((name, extension)) => self.add(path, format!("{package}{name}"), extension)?,
                None if path.is_dir() => self.list(&path, &format!("{package}{file}."), &outer)?,
                None => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, path: PathBuf, mut name: String, extension: &str) -> Result<(), Error> {
        let known = EXTENSIONS.into_iter().find(|known| known.eq_ignore_ascii_case(extension));
        let Some(extension) = known else {
            let message = "a folder in a grammar is a package of rules, whose name has no dot";
            return if path.is_dir() { Err(about(&path, Error::invalid(message))) } else { Ok(()) };
        };
        if extension == "properties" {
            name.make_ascii_lowercase();
        }
        let Some(other) = self.files.insert((extension, name), path.clone()) else { return Ok(()) };
        let message = format!("this has the same name as {}", (&path).max(&other).display());
        Err(about((&path).min(&other), Error::invalid(message)))
    }

    pub fn get(&self, extension: &'static str, name: &str) -> Option<&Path> {
        self.files.get(&(extension, name.nfc().collect())).map(PathBuf::as_path)
    }

    pub fn all(&self, extension: &str) -> impl Iterator<Item = (&str, &Path)> {
        let files = self.files.iter().filter(move |((own, _), _)| *own == extension);
        files.map(|((_, name), path)| (&**name, &**path))
    }

    pub fn bytes(&self, path: &Path) -> Result<Vec<u8>, Error> {
        let name = path.to_string_lossy();
        // To open a pipe would be to wait for ever.
        if !fs::metadata(path).map_err(|error| io_error(&name, &error))?.is_file() {
            return Err(about(path, Error::new(ErrorKind::Io, "this is no file")));
        }
        let bytes =
            source::read(File::open(path).map_err(|error| io_error(&name, &error))?, &name)?;
        count(&limits::FOLDER_BYTES, &self.bytes, bytes.len(), path).map(|()| bytes)
    }

    pub fn drawing(&self, path: &Path) -> Result<Drawing, Error> {
        let drawing = xml::read(&self.bytes(path)?, &path.to_string_lossy(), gxl::read)?;
        count(&limits::FOLDER_NODES, &self.nodes, drawing.nodes.len(), path).map(|()| drawing)
    }
}

fn count(limit: &Limit, total: &Cell<usize>, more: usize, path: &Path) -> Result<(), Error> {
    total.set(total.get() + more);
    let place = || Source::new(&path.to_string_lossy(), "").place(0);
    limit.check(total.get()).map_err(|error| error.at(place()))
}

/// Names a file or a folder, where there is no line to name.
pub(super) fn about(path: &Path, error: Error) -> Error {
    Error::new(error.kind(), format!("{}: {}", path.display(), error.message()))
}
