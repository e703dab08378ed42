//! Reading and writing the files that the user names.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use grafold::{Format, Grammar};

use crate::Result;

/// Whether `path` stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The input at `path`, and its name in messages.
pub fn open(path: &Path) -> Result<(Box<dyn Read>, String)> {
    if is_standard(path) {
        return Ok((Box::new(io::stdin()), "<stdin>".to_owned()));
    }
    let name = path.display().to_string();
    Ok((Box::new(File::open(path).map_err(|error| format!("{name}: {error}"))?), name))
}

/// The format that `flag` gives, or else the extension of `path`.
pub fn format(path: &Path, given: Option<Format>, flag: &str) -> Result<Format> {
    let unknown =
        || format!("cannot tell the format of `{}`; give {flag} hrg, json or sid", path.display());
    Ok(given.or_else(|| Format::from_path(path)).ok_or_else(unknown)?)
}

/// Reads a grammar and shows its warnings.
pub fn grammar(path: &Path, from: Option<Format>) -> Result<Grammar> {
    let (input, name) = open(path)?;
    let grammar = Grammar::read(input, format(path, from, "--from")?, &name)?;
    crate::warn(grammar.warnings());
    Ok(grammar)
}

/// Writes the whole of `text` to `path`, or leaves it as it was.
pub fn write(path: &Path, text: &str) -> Result<()> {
    replace(path, text).map_err(|error| format!("cannot write {}: {error}", path.display()).into())
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device is written to, not replaced.
        return fs::write(path, text);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let create = |path: &Path| File::create_new(path);
    let folder = fs::canonicalize(path.parent().unwrap_or(&path))?;
    let mut file = tempfile::Builder::new().make_in(folder, create)?;
    file.write_all(text.as_bytes())?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.persist(path)?;
    Ok(())
}
