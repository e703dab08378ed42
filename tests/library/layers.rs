//! The layers of `src/` use each other in one direction only, as `docs/architecture.md` says.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use itertools::Itertools;

/// A part may use those of a lower height, and itself. `cli` is a crate of its own.
const HEIGHTS: [(&str, u8); 8] = [
    ("base", 0),
    ("kernel", 1),
    ("heaps", 2),
    ("rules", 2),
    ("io/latex", 3),
    ("io/draw", 4),
    ("io/formats", 5),
    ("io/report", 6),
];

type Part = (&'static str, u8);

fn part_of(path: &str) -> Option<Part> {
    HEIGHTS.into_iter().find(|(part, _)| path.replace("::", "/").starts_with(part))
}

fn may_use(user: Part, used: Part) -> bool {
    user == used || used.1 < user.1
}

/// Each file below `folder` with its code, without comments and tests.
fn sources(folder: &str) -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let read = |entry: std::io::Result<std::fs::DirEntry>| {
        let name = format!("{folder}{}", entry.unwrap().file_name().display());
        if root.join(&name).is_dir() {
            return sources(&format!("{name}/"));
        } else if !name.ends_with(".rs") || name.ends_with("tests.rs") {
            return Vec::new();
        }
        let text = std::fs::read_to_string(root.join(&name)).unwrap();
        let code = text.lines().take_while(|line| !["mod tests {", "#[test]"].contains(line));
        vec![(name, code.filter(|line| !line.trim_start().starts_with("//")).join("\n"))]
    };
    root.join(folder).read_dir().unwrap().flat_map(read).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The word after each `sign`.
fn after<'a>(code: &'a str, sign: &'a str) -> impl Iterator<Item = &'a str> {
    code.split(sign).skip(1).filter_map(|rest| words(rest).next())
}

/// The paths that follow `crate::`, with a group in braces taken apart.
fn paths(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split('}').next().unwrap().split(',').map(str::trim).collect(),
        None => vec![rest.split([';', '(', '{', ' ', ',']).next().unwrap()],
    })
}

#[test]
fn imports_go_down_the_layers() {
    let (files, mut count) = (sources(""), 0);
    let front = &files.iter().find(|(name, _)| name == "lib.rs").unwrap().1;
    let exports = front.split("\npub use ").skip(1).flat_map(|line| {
        let line = line.split(';').next().unwrap();
        words(line).map(move |name| (name, part_of(line)))
    });
    let exports = BTreeMap::from_iter(exports);
    for (name, code) in &files {
        let Some(user) = part_of(name) else { continue };
        for path in paths(code).filter(|path| !path.is_empty()) {
            let used = part_of(path).or_else(|| exports.get(words(path).next()?).copied()?);
            let used = used.unwrap_or_else(|| panic!("{name}: where is `crate::{path}`?"));
            assert!(may_use(user, used), "{name} uses `crate::{path}`, which is in {}", used.0);
            count += 1;
        }
        assert!(!code.contains("super::super"), "{name} reaches past its parent by `super`");
    }
    assert!(count > files.len(), "{count}");
}

/// A method needs no import, and `io` adds some, such as `Grammar::parse`, to the types below it.
#[test]
fn no_analysis_calls_a_method_that_io_adds() {
    let files = sources("").into_iter().filter(|(name, _)| part_of(name).is_some());
    let (io, lower): (Vec<_>, Vec<_>) = files.partition(|(name, _)| name.starts_with("io/"));
    let defined = |sign| BTreeSet::from_iter(lower.iter().flat_map(|(_, code)| after(code, sign)));
    let (types, functions) = (defined("pub struct "), defined("fn "));
    let blocks = io.iter().flat_map(|(_, code)| code.split("\nimpl ").skip(1));
    let blocks = blocks.filter_map(|block| block.split("\n}").next()?.split_once(" {\n"));
    let added = blocks.filter(|(ty, _)| types.contains(ty)).flat_map(|own| after(own.1, " fn "));
    let added = BTreeSet::from_iter(added.filter(|method| !functions.contains(method)));
    assert!(added.contains("parse_heap"), "{added:?}");
    // `str` has a `parse` too, and many types a `write`.
    let calls = added.iter().flat_map(|own| [format!(".{own}("), format!("::{own}(")]);
    let calls = calls.filter(|call| call != ".parse(").chain([".write(format)".into()]);
    for (call, (name, code)) in calls.cartesian_product(&lower) {
        assert!(!code.contains(&call), "{name} calls `{call}`");
    }
}

#[test]
fn the_top_of_the_source_shows_the_layers() {
    let tops = sources("").into_iter().map(|(name, _)| name.split('/').next().unwrap().to_owned());
    assert_eq!(tops.sorted().dedup().join(" "), "base cli heaps io kernel lib.rs rules");
}
