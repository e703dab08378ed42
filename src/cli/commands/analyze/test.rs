//! `--test`: the files that take a counterexample on a JVM, and the command that runs them.

use std::path::Path;

use grafold::java::{Counterexample, JavaProgram};

use crate::console::Result;
use crate::notation::shell_line;
use crate::output;

const FILES: [&str; 2] = ["GrafoldReplay.java", "Verifier.java"];

/// A test replaces only the files of another.
pub fn require_room(folder: &Path) -> Result<()> {
    let is_foreign = |path: &Path| {
        path.exists()
            && !std::fs::read(path).is_ok_and(|text| text.starts_with(b"// Written by grafold."))
    };
    match FILES.iter().map(|name| folder.join(name)).find(|path| is_foreign(path)) {
        Some(path) => Err(format!(
            "{} is there, and is not grafold's; name another folder for --test",
            path.display()
        )
        .into()),
        None if folder.is_file() => {
            Err(format!("{} is a file, but --test takes a folder", folder.display()).into())
        }
        None => Ok(()),
    }
}

pub fn write(folder: &Path, run: &Counterexample, program: &JavaProgram) -> Result<String> {
    let shown = |path: &Path| {
        if path.starts_with("-") { Path::new(".").join(path) } else { path.to_owned() }
            .display()
            .to_string()
    };
    let classes = folder.join("grafold-classes");
    let mut javac =
        Vec::from(["javac", "-g", "-encoding", "UTF-8", "-d", &shown(&classes)].map(str::to_owned));
    for (name, written) in run.java_test() {
        let path = folder.join(name);
        output::make_folder_of(&path)?;
        output::write(&path, written.text())?;
        javac.push(shown(&path));
    }
    let mut class_path = vec![&*classes];
    match program.compiled() {
        [] => class_path.push(program.class_path()),
        sources => {
            javac.extend([
                "-Xprefer:source".to_owned(),
                "-sourcepath".to_owned(),
                shown(program.class_path()),
            ]);
            javac.extend(
                sources.iter().filter(|path| !path.ends_with(FILES[1])).map(|path| shown(path)),
            );
        }
    }
    let class_path = std::env::join_paths(class_path)?.display().to_string();
    let java = shell_line(vec!["java", "-ea", "-cp", &class_path, "GrafoldReplay"]);
    Ok(format!("{} && {java}", shell_line(javac.iter().map(String::as_str).collect())))
}
