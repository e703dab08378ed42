//! Reading and writing the files that the user names.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use grafold::{Format, Grammar, Written};

use crate::Result;

/// More than any reader accepts.
const MOST_BYTES: u64 = 65 << 20;

/// Whether `path` stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call the input at `path`.
pub fn name(path: &Path) -> String {
    if is_standard(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// The input at `path`, or as much as it takes for a reader to refuse it as too long.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut read = |input: &mut dyn Read| input.take(MOST_BYTES).read_to_end(&mut bytes);
    let outcome = match is_standard(path) {
        true => read(&mut io::stdin()),
        false => File::open(path).and_then(|mut file| read(&mut file)),
    };
    outcome.map_err(|error| format!("{}: {error}", name(path)))?;
    Ok(bytes)
}

/// The format that `flag` gives, or else the extension of `path`.
pub fn format(path: &Path, given: Option<Format>, flag: &str) -> Result<Format> {
    let choice = if flag == "--to" {
        "hrg, json, sid, ggx, gts, smt2, sl or tex"
    } else {
        "hrg, json, sid, smt2, gts, ggx, gtxl or gp2"
    };
    let unknown =
        || format!("cannot tell the format of `{}`; give {flag} {choice}", path.display());
    Ok(given.or_else(|| Format::from_path(path)).ok_or_else(unknown)?)
}

/// Reads a grammar and shows its warnings.
pub fn grammar(path: &Path, from: Option<Format>) -> Result<Grammar> {
    grammar_by(path, from, |text, format, name| Ok(Grammar::parse(text, format, name)?))
}

/// The same, with another way to parse it.
pub fn grammar_by(
    path: &Path,
    from: Option<Format>,
    parse: impl FnOnce(&[u8], Format, &str) -> Result<Grammar>,
) -> Result<Grammar> {
    let grammar = parse(&read(path)?, format(path, from, "--from")?, &name(path))?;
    crate::warn(grammar.warnings());
    Ok(grammar)
}

/// Fails if one of `outputs` is one of `inputs`.
pub fn spare(
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    outputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    let inputs = Vec::from_iter(inputs.into_iter().flat_map(fs::canonicalize));
    let mut outputs = outputs.into_iter();
    match outputs.find(|path| fs::canonicalize(path).is_ok_and(|path| inputs.contains(&path))) {
        Some(path) => {
            Err(format!("the output would overwrite the input {}", name(path.as_ref())).into())
        }
        None => Ok(()),
    }
}

/// Writes a file and shows its warnings.
pub fn save(path: &Path, written: &Written) -> Result<()> {
    crate::warn(written.warnings());
    write(path, written.text())
}

/// Ends a command whose result is one file, which may be standard output. `fields` go into its JSON.
pub fn deliver(path: &Path, written: &Written, fields: Option<serde_json::Value>) -> Result<()> {
    if is_standard(path) {
        crate::warn(written.warnings());
    } else {
        save(path, written)?;
    }
    let text = is_standard(path).then(|| written.text());
    let Some(mut fields) = fields else {
        return crate::print(|out| out.write_all(text.unwrap_or_default().as_bytes()));
    };
    fields["output"] = path.to_string_lossy().into();
    fields["text"] = text.into();
    crate::print_json(&fields)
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
