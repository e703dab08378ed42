//! GROOVE grammars from a few lines of text.

use std::fmt::Write;

use tempfile::TempDir;

/// A graph as GXL. Items are separated by semicolons: `a` is a node, `a label` a loop,
/// `a -label-> b` an edge, and `@key=value` an attribute of the graph.
pub fn gxl(items: &str) -> String {
    let (mut nodes, mut attributes, mut edges) = (Vec::new(), String::new(), String::new());
    let attribute = |key: &str, value: &str| {
        let value = value.replace('&', "&amp;").replace('<', "&lt;");
        format!("<attr name=\"{key}\"><string>{value}</string></attr>")
    };
    for item in items.split(';').map(str::trim).filter(|item| !item.is_empty()) {
        if let Some((key, value)) = item.strip_prefix('@').and_then(|rest| rest.split_once('=')) {
            attributes += &attribute(key, value);
            continue;
        }
        let (from, rest) = item.split_once(' ').unwrap_or((item, ""));
        let (label, to) =
            rest.strip_prefix('-').and_then(|rest| rest.rsplit_once("-> ")).unwrap_or((rest, from));
        for node in [from, to] {
            nodes.extend((!nodes.contains(&node)).then_some(node));
        }
        if !label.is_empty() {
            writeln!(
                edges,
                "<edge from=\"{from}\" to=\"{to}\">{}</edge>",
                attribute("label", label)
            )
            .unwrap();
        }
    }
    let nodes: String = nodes.iter().map(|node| format!("<node id=\"{node}\"/>")).collect();
    format!(
        "<gxl xmlns=\"http://www.gupro.de/GXL/gxl-1.0.dtd\"><graph id=\"g\">{attributes}{nodes}\n{edges}</graph></gxl>\n"
    )
}

/// A folder with a file for each line `name.ext: items`, where a `.gcp` has just that text. Other lines go into `system.properties`.
pub fn folder(text: &str) -> TempDir {
    let (folder, mut properties) = (tempfile::tempdir().unwrap(), String::new());
    for line in text.lines().map(str::trim) {
        match line.split_once(':').filter(|(name, _)| name.contains('.') && !name.contains('=')) {
            Some((name, items)) => {
                let path = folder.path().join(name);
                std::fs::create_dir_all(path.parent().unwrap()).unwrap();
                std::fs::write(
                    path,
                    if name.ends_with(".gcp") { items.to_owned() } else { gxl(items) },
                )
                .unwrap();
            }
            None => writeln!(properties, "{line}").unwrap(),
        }
    }
    std::fs::write(folder.path().join("system.properties"), properties).unwrap();
    folder
}
