//! Runs `javac`.

use std::fs;
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use itertools::Itertools;
use tempfile::TempDir;

use super::library::VERIFIER;
use super::replay::VERIFIER_SOURCE;
use crate::io::formats::source::io_error;
use crate::{Error, ErrorKind};

const MOST_ERRORS: usize = 5;

/// Compiles the files, and those below `root` that they use, into the folder `classes` of a temporary one.
pub(super) fn compile(name: &str, root: &Path, files: &[PathBuf]) -> Result<TempDir, Error> {
    let failed = |error| io_error(name, &error);
    let folder = TempDir::new().map_err(failed)?;
    let (support, classes) = (folder.path().join("support"), folder.path().join("classes"));
    let verifier = support.join(VERIFIER).with_extension("java");
    [&classes, verifier.parent().unwrap_or(&support)]
        .into_iter()
        .try_for_each(fs::create_dir_all)
        .map_err(failed)?;
    fs::write(verifier, VERIFIER_SOURCE).map_err(failed)?;

    let in_home = std::env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin/javac"));
    let mut javac = Command::new(
        in_home
            .filter(|path| path.with_extension(std::env::consts::EXE_EXTENSION).exists())
            .unwrap_or("javac".into()),
    );
    let sources = std::env::join_paths([&support, root])
        .map_err(|error| Error::invalid(format!("{name}: {error}")))?;
    javac.args([
        "-g",
        "-proc:none",
        "-nowarn",
        "-Xprefer:source",
        "-encoding",
        "UTF-8",
        "-J-XX:TieredStopAtLevel=1",
        "-J-Duser.language=en",
        "-d",
    ]);
    // A path that starts with `-` or `@` would be taken for options.
    javac
        .arg(&classes)
        .arg("-sourcepath")
        .arg(sources)
        .args(files.iter().map(|file| Path::new(".").join(file)));
    let output = javac.stdin(Stdio::null()).output().map_err(|error| match error.kind() {
        NotFound => Error::new(ErrorKind::Io, format!(
            "{name}: Java source needs a JDK, but there is no `javac` on the PATH or in JAVA_HOME; install one, or give \
             class files that were compiled with `javac -g`"
        )),
        _ => io_error("javac", &error),
    })?;
    if output.status.success() {
        return Ok(folder);
    }
    let text = String::from_utf8_lossy(&output.stderr);
    let is_error = |line: &&str| line.contains("error: ") || line.starts_with("symbol:");
    let errors = text.lines().map(str::trim).filter(is_error).take(MOST_ERRORS);
    let errors = errors
        .map(|line| {
            line.trim_start_matches("./").replace("error: ", "").split_whitespace().join(" ")
        })
        .join("; ");
    Err(Error::invalid(format!(
        "{name} does not compile: {}",
        if errors.is_empty() { text.trim() } else { &errors }
    )))
}
