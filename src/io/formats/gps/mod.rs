//! GROOVE's grammars: a `.gps` folder of GXL files. `docs/explore.md` says what is supported.

mod aspects;
mod control;
mod data;
mod evaluate;
mod expression;
mod folder;
mod graphs;
mod gxl;
mod keys;
mod levels;
mod links;
mod marks;
mod mergers;
mod path;
mod properties;
mod rule;
mod typecheck;
mod typed_path;
mod types;
mod values;
mod variables;
pub(super) mod write;

use std::path::Path;

use itertools::Itertools;

use self::folder::{Folder, about};
use self::properties::{Properties, truth};
use self::rule::{Settings, Totals};
use crate::Error;
use crate::base::limits;
use crate::rules::explore::Machine;
use crate::rules::groove::{Duty, Groove, Parts, Policy};

/// `start` names a start graph, or several with spaces between them. `programs` are the control programs, in place of
/// those that the grammar names.
pub(super) fn read(
    folder: &Path,
    start: Option<&str>,
    programs: Option<&[&str]>,
) -> Result<Machine, Error> {
    let files = Folder::open(folder)?;
    // Old grammars have their properties under their own name.
    let own =
        || std::fs::canonicalize(folder).ok()?.file_stem()?.to_str().map(str::to_ascii_lowercase);
    let path = files.get("properties", "system").or_else(|| files.get("properties", &own()?));
    let properties = match path {
        Some(path) => Properties::read(&files.bytes(path)?, &path.to_string_lossy())?,
        None => Properties::default(),
    };
    let (mut parts, settings) = properties.grammar(&files)?;
    let type_graphs = properties.files("typeGraph", "gty", &files)?;
    let type_graphs: Vec<_> =
        type_graphs.into_iter().map(|path| files.drawing(path)).try_collect()?;
    if !type_graphs.is_empty() {
        parts.typing = Some(types::read(&type_graphs, &mut parts.labels)?);
    }
    read_rules(&files, &properties, settings, &mut parts)?;
    read_control(folder, &files, &properties, programs, &mut parts)?;

    let names: Vec<&str> = match start {
        Some(name) if files.get("gst", name).is_some() => vec![name],
        Some(names) if !names.trim().is_empty() => names.split_whitespace().collect(),
        _ => properties.starts()?,
    };
    let read_start = |name: &str| {
        let file = files.get("gst", name).or_else(|| files.get("gst", name.strip_suffix(".gst")?));
        files.drawing(file.ok_or_else(|| {
            let known = files.all("gst").map(|(name, _)| name).join(", ");
            let known = if known.is_empty() {
                "it has no .gst file".into()
            } else {
                format!("it has {known}")
            };
            Error::invalid(format!(
                "{}: there is no start graph `{name}`; {known}",
                folder.display()
            ))
        })?)
    };
    let drawings: Vec<_> = names.iter().copied().unique().map(read_start).try_collect()?;
    // GROOVE wants each to be a graph of the grammar by itself.
    for alone in drawings.chunks(1).filter(|_| drawings.len() > 1) {
        graphs::read_start(alone, &mut parts)?;
    }
    graphs::read_start(&drawings, &mut parts)?;
    Ok(Machine::from_groove(Groove::new(parts)?, names.join(" "), Vec::new()))
}

/// A `.gst` file by itself, as the start graph of a grammar that has nothing else.
pub(super) fn read_graph(bytes: &[u8], name: &str) -> Result<Parts, Error> {
    let mut parts = Parts::default();
    graphs::read_start(&[super::xml::read(bytes, name, gxl::read)?], &mut parts).map(|()| parts)
}

/// Each `.gst` file of a grammar that [`read_graph`] takes, with its name.
pub(super) fn read_starts(folder: &Path) -> Vec<(String, Parts)> {
    let Ok(files) = Folder::open(folder) else { return Vec::new() };
    let read = |(name, path): (&str, _)| {
        Some((name.to_owned(), read_graph(&files.bytes(path).ok()?, name).ok()?))
    };
    files.all("gst").filter_map(read).collect()
}

fn read_control(
    folder: &Path,
    files: &Folder,
    properties: &Properties,
    chosen: Option<&[&str]>,
    parts: &mut Parts,
) -> Result<(), Error> {
    let names = match chosen {
        Some(names) => names
            .iter()
            .map(|name| {
                name.strip_suffix(".gcp")
                    .filter(|_| files.get("gcp", name).is_none())
                    .unwrap_or(name)
            })
            .collect_vec(),
        None => properties
            .files("controlProgram", "gcp", files)
            .map(|_| properties.words("controlProgram").collect())?,
    };
    let find = |name| {
        files.get("gcp", name).map(|path| (name, path)).ok_or_else(|| {
            let known =
                Some(files.all("gcp").map(|own| own.0).join(", ")).filter(|own| !own.is_empty());
            about(
                folder,
                Error::invalid(format!(
                    "there is no control program `{name}`; it has {}",
                    known.as_deref().unwrap_or("no .gcp file")
                )),
            )
        })
    };
    let programs: Vec<_> = names.into_iter().sorted().dedup().map(find).try_collect()?;
    if !programs.is_empty() {
        parts.control = Some(control::read(&programs, files, parts)?);
    } else if let Some(rule) = parts.rules.iter().find(|own| {
        own.duty == Duty::Transformer && own.policy != Policy::Off && !own.inputs().is_empty()
    }) {
        return Err(Error::invalid(
            "this rule has input parameters, so a control program must call it",
        )
        .at(rule.place.clone()));
    }
    Ok(())
}

fn read_rules(
    files: &Folder,
    properties: &Properties,
    settings: Settings,
    parts: &mut Parts,
) -> Result<(), Error> {
    if let Some((_, path)) = files.all("gpr").nth(limits::SYSTEM_RULES.most) {
        return Err(about(path, limits::SYSTEM_RULES.exceeded()));
    }
    let (switches, policies) = (properties.switches(files)?, properties.policies(files)?);
    let mut totals = Totals::default();
    for (name, path) in files.all("gpr") {
        let drawing = files.drawing(path)?;
        let placed = |e: Error| if e.place().is_some() { e } else { e.at(drawing.place.clone()) };
        let (role, policy) = (drawing.attributes.get("actionRole"), policies.get(name).copied());
        if policy.is_some_and(|policy| policy != Policy::Off)
            && !role.is_some_and(|role| role == "forbidden" || role == "invariant")
        {
            let message =
                format!("`{name}` is neither forbidden nor an invariant, so it can only be `off`");
            return Err(properties.invalid("actionPolicy", message));
        }
        let enabled = drawing.attributes.get("enabled").map(|value| truth("enabled", value));
        if switches.get(name).copied().map(Ok).or(enabled).unwrap_or(Ok(true)).map_err(placed)? {
            let settings = (settings, policy.unwrap_or_default());
            let rule = rule::read(name, &drawing, settings, parts, &mut totals).map_err(placed)?;
            parts.rules.push(rule);
        } else {
            parts.disabled.push(name.to_owned());
        }
    }
    Ok(())
}

/// A number, a string or a truth value, as rules write it.
pub(super) fn constant(
    scanner: &mut super::scanner::Scanner,
) -> Result<crate::kernel::codes::Value, Error> {
    let place = scanner.place();
    expression::Expression::argument(scanner)?.constant(None).map_err(|error| error.at(place))
}
