//! `grafold example`

use std::fs;
use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, File, include_dir};
use serde_json::{Value, json};

use crate::common::Common;
use crate::console::{Result, Status, print, print_json};
use crate::notation::counted;
use crate::{input, output};

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples");

#[derive(clap::Args)]
pub struct Arguments {
    /// Such as list, list.hrg or safety/ring [default: list the names]
    name: Option<String>,
    /// Write all of them into a folder
    #[arg(long, conflicts_with = "name")]
    all: bool,
    /// The file or folder to write [default: standard output, or examples for --all]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

pub fn run(Arguments { name, all, output }: &Arguments, common: &Common) -> Result<Status> {
    let output = output.as_deref().filter(|path| !input::is_standard(path));
    let (text, fields) = match (name.as_deref().map(find).transpose()?, output) {
        (None, _) if *all => unpack(&EXAMPLES, output.unwrap_or(Path::new("examples")))?,
        (None, Some(_)) => return Err("name the example to write, or give --all".into()),
        (None, None) => list(),
        (Some(DirEntry::File(file)), None) => {
            (text(file).to_owned(), json!({"output": "-", "text": text(file)}))
        }
        (Some(DirEntry::File(file)), Some(path)) => {
            require_free(path, file.contents())?;
            output::write(path, text(file))?;
            (String::new(), json!({"output": path.to_string_lossy(), "text": null}))
        }
        (Some(DirEntry::Dir(folder)), Some(path)) => unpack(folder, path)?,
        (Some(DirEntry::Dir(folder)), None) => {
            let name = folder.path().display();
            return Err(format!("{name} is a folder; write it with -o {name}").into());
        }
    };
    match common.json {
        true => print_json(&fields)?,
        false => print(|out| out.write_all(text.as_bytes()))?,
    }
    Ok(Status::Yes)
}

fn text(file: &'static File) -> &'static str {
    file.contents_utf8().expect("the examples that are listed are UTF-8")
}

/// Each text file and each GROOVE grammar in `folder`. With `is_deep`, all files.
fn entries(folder: &'static Dir, is_deep: bool) -> Vec<&'static DirEntry<'static>> {
    let within = |entry: &'static DirEntry| match entry {
        DirEntry::Dir(inner) if is_deep || inner.path().extension().is_none() => {
            entries(inner, is_deep)
        }
        DirEntry::File(file) if !is_deep && file.contents_utf8().is_none() => Vec::new(),
        _ => vec![entry],
    };
    let mut all = Vec::from_iter(folder.entries().iter().flat_map(within));
    all.sort_by_key(|entry| (entry.path().parent(), entry.path().file_stem()));
    all
}

/// The folder and the extension may be left out, as long as only one example fits.
fn find(name: &str) -> Result<&'static DirEntry<'static>> {
    let wanted = Path::new(name).strip_prefix("examples").unwrap_or(Path::new(name));
    let mut found = entries(&EXAMPLES, false);
    found.retain(|entry| {
        entry.path().ends_with(wanted) || entry.path().with_extension("").ends_with(wanted)
    });
    match found[..] {
        [only] => Ok(only),
        [a, b] => {
            Err(format!("`{name}` is {} or {}", a.path().display(), b.path().display()).into())
        }
        _ => Err(format!("there is no example `{name}`; `grafold example` lists them").into()),
    }
}

/// The first sentence of the comment at its top.
fn summary(entry: &'static DirEntry) -> String {
    let text = match entry {
        DirEntry::File(file) => text(file),
        DirEntry::Dir(folder) => {
            let properties = folder.get_file(folder.path().join("system.properties")).map(text);
            properties.and_then(|text| text.find("remark=").map(|at| &text[at..])).unwrap_or("")
        }
    };
    let comment = |line: &'static str| {
        let line = line.trim_end_matches("-->");
        ["# ", "// ", "; ", "<!-- ", "remark="].iter().find_map(|start| line.strip_prefix(start))
    };
    let lines = text.lines().skip_while(|line| line.starts_with("<?xml"));
    let words = Vec::from_iter(lines.map_while(comment)).join(" ");
    words.split_inclusive(". ").next().unwrap_or_default().trim_end().to_owned()
}

fn list() -> (String, Value) {
    let all = entries(&EXAMPLES, false);
    let all = Vec::from_iter(all.iter().map(|e| (e.path().display().to_string(), summary(e))));
    let width = all.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    let lines = all.iter().map(|(name, summary)| format!("{name:width$}  {summary}\n"));
    let objects = all.iter().map(|(name, summary)| json!({"name": name, "summary": summary}));
    (lines.collect(), json!({"examples": Value::from_iter(objects)}))
}

/// An example replaces no file with other contents.
fn require_free(path: &Path, bytes: &[u8]) -> Result<()> {
    let is_taken =
        path.is_dir() || path.is_file() && fs::read(path).ok().is_none_or(|old| old != bytes);
    match is_taken {
        true => Err(format!("{} is there, and differs; name another -o", path.display()).into()),
        false => Ok(()),
    }
}

/// Writes nothing if that would replace a file with other contents.
fn unpack(folder: &'static Dir, into: &Path) -> Result<(String, Value)> {
    let place =
        |file: &File| into.join(file.path().strip_prefix(folder.path()).expect("it is in it"));
    let files = entries(folder, true).into_iter().filter_map(DirEntry::as_file);
    let files = Vec::from_iter(files.map(|file| (place(file), file.contents())));
    files.iter().try_for_each(|(path, bytes)| require_free(path, bytes))?;
    for (path, bytes) in files.iter().filter(|(path, _)| !path.exists()) {
        output::make_folder_of(path)?;
        output::write(path, bytes)?;
    }
    let told = format!("{}: {}\n", into.display(), counted(files.len(), "file"));
    Ok((told, json!({"output": into.to_string_lossy(), "text": null})))
}
