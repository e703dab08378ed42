//! Each `console` block in the docs is a real session. A page runs in a folder of its own, which
//! has what `grafold example --all` writes and each block of the page that is marked `file=NAME`.

use std::path::Path;

use crate::{Scratch, run, run_in};

/// What the terminal shows for the commands in `block`, which are `grafold`, `cat` and `echo $?`.
fn session(block: &str, folder: &Scratch) -> String {
    let (mut shown, mut status) = (String::new(), 0);
    for line in block.lines().filter_map(|line| line.strip_prefix("$ ")) {
        shown += &format!("$ {line}\n");
        shown += &match line.split_once(' ') {
            Some(("grafold", arguments)) => {
                let found = run_in(&folder.path(""), arguments, "");
                status = found.status;
                found.err + &found.out
            }
            Some(("cat", name)) => folder.read(name),
            Some(("echo", "$?")) => format!("{status}\n"),
            _ => panic!("the test cannot run `{line}`"),
        };
    }
    shown
}

fn with_real_output(page: &str) -> String {
    let folder = Scratch::new();
    assert_eq!(folder.run("example --all -o ~/examples").status, 0);
    let part = |(number, part): (usize, &str)| match part.split_once('\n') {
        Some(("console", block)) if number % 2 == 1 => {
            let session = session(block, &folder);
            format!("console\n{}", session.strip_suffix('\n').unwrap_or(&session))
        }
        Some((info, block)) if number % 2 == 1 && info.contains(" file=") => {
            folder.write(info.split_once(" file=").unwrap().1, &format!("{block}\n"));
            part.to_owned()
        }
        _ => part.to_owned(),
    };
    Vec::from_iter(page.split("\n```").enumerate().map(part)).join("\n```")
}

fn pages() -> Vec<(std::path::PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let docs = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let read = |path| {
        let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        (path, text)
    };
    docs.chain([root.join("README.md")]).map(read).collect()
}

/// `GRAFOLD_UPDATE_DOCS=1` writes the real output into the pages.
#[test]
fn the_commands_in_the_docs_print_what_the_docs_say() {
    for (path, page) in pages() {
        let real = with_real_output(&page);
        if std::env::var_os("GRAFOLD_UPDATE_DOCS").is_some() {
            std::fs::write(&path, &real).unwrap();
            continue;
        }
        for (number, (said, real)) in (1..).zip(page.split('\n').zip(real.split('\n'))) {
            assert_eq!(said, real, "{}:{number}", path.display());
        }
    }
}

#[test]
fn the_docs_run_each_command_that_ends() {
    let (help, pages) = (run("--help").out, pages());
    let commands = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for command in commands.map_while(|line| line.split_whitespace().next()) {
        let is_run = pages.iter().any(|(_, page)| page.contains(&format!("$ grafold {command} ")));
        assert!(is_run || ["serve", "completions", "help"].contains(&command), "{command}");
    }
}

#[test]
fn each_link_in_the_docs_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading.trim().chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for (path, page) in pages() {
        let prose = String::from_iter(page.split("\n```").step_by(2));
        let prose = String::from_iter(prose.split('`').step_by(2));
        let links = prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let text = std::fs::read_to_string(&target).unwrap_or_default();
            let mut headings = text.lines().filter(|line| line.starts_with('#'));
            let has_heading = headings.any(|line| anchor(line.trim_start_matches('#')) == heading);
            let is_there = target.exists() && (heading.is_empty() || has_heading);
            assert!(is_there, "{}: {link}", path.display());
        }
    }
}
