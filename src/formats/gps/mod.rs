//! GROOVE's grammars: a `.gps` folder of GXL files. `docs/explore.md` says what is supported.

mod aspects;
mod data;
mod evaluate;
mod expression;
mod folder;
mod graphs;
mod gxl;
mod levels;
mod links;
mod path;
mod properties;
mod rule;
mod values;
pub(super) mod write;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use itertools::Itertools;

use self::folder::{Folder, about};
use self::properties::{Properties, truth};
use self::rule::Settings;
use crate::explore::Machine;
use crate::groove::{Groove, Parts, Policy};
use crate::{Error, limits};

/// `start` names a start graph, or several with spaces between them.
pub(super) fn read(folder: &Path, start: Option<&str>) -> Result<Machine, Error> {
    let files = Folder::open(folder)?;
    let properties = match files.get("properties", "system") {
        Some(path) => Properties::read(&files.bytes(path)?, &path.to_string_lossy())?,
        None => Properties::default(),
    };
    let mut warnings = Vec::new();
    let mut active = |key, extension| -> Vec<&Path> {
        let found = properties.words(key).unique().filter_map(|name| {
            let file = files.get(extension, name);
            if let (None, Some((_, place))) = (file, properties.get(key)) {
                warnings
                    .push(format!("{place}: there is no {name}.{extension}, so it is not used"));
            }
            file
        });
        found.collect()
    };
    if !active("controlProgram", "gcp").is_empty() {
        properties.refuse("controlProgram", &[], "control programs and recipes are")?;
    }
    let type_graphs: Vec<_> =
        active("typeGraph", "gty").into_iter().map(|path| files.drawing(path)).try_collect()?;
    properties.refuse("parallelEdges", &["false", "none"], "parallel edges are")?;
    properties.refuse("algebraFamily", &["default"], "algebras other than the default are")?;
    properties.refuse("ignoreRegExp", &["false"], "labels without regular expressions are")?;
    if let (false, Some((_, place))) =
        (properties.flag("checkIsomorphism", true)?, properties.get("checkIsomorphism"))
    {
        warnings.push(format!("{place}: checkIsomorphism=false is ignored; states are always compared up to isomorphism"));
    }

    let mut parts =
        Parts { checks_dangling: properties.flag("checkDangling", false)?, ..Parts::default() };
    if let Some((word, _)) = properties.get("typePolicy") {
        parts.type_policy = properties.policy("typePolicy", word)?;
    }
    if !type_graphs.is_empty() {
        parts.typing = Some(graphs::read_typing(&type_graphs, &mut parts.labels)?);
    }
    let switched = properties
        .words("ruleEnabling")
        .map(|word| ("ruleEnabling", word.trim_start_matches(['+', '-'])));
    let ruled = properties
        .words("actionPolicy")
        .filter_map(|word| Some(("actionPolicy", word.rsplit_once(':')?.0)));
    for (key, name) in switched.chain(ruled).filter(|(_, name)| files.get("gpr", name).is_none()) {
        let warning =
            |(_, place)| format!("{place}: `{key}` names `{name}`, but there is no such rule");
        warnings.extend(properties.get(key).map(warning));
    }
    read_rules(&files, &properties, &mut parts)?;

    let names: Vec<&str> = match start {
        Some(name) if files.get("gst", name).is_some() => vec![name],
        Some(names) if !names.trim().is_empty() => names.split_whitespace().collect(),
        _ if properties.get("startGraph").is_some() => properties.words("startGraph").collect(),
        _ => vec!["start"],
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
    graphs::read_start(&drawings, &mut parts)?;
    Ok(Machine::from_groove(Groove::new(parts)?, names.join(" "), warnings))
}

/// A `.gst` file by itself, as the start graph of a grammar that has nothing else.
pub(super) fn read_graph(bytes: &[u8], name: &str) -> Result<Parts, Error> {
    let mut parts = Parts::default();
    graphs::read_start(&[super::xml::read(bytes, name, gxl::read)?], &mut parts).map(|()| parts)
}

fn read_rules(files: &Folder, properties: &Properties, parts: &mut Parts) -> Result<(), Error> {
    let mut policies = BTreeMap::new();
    for word in properties.words("actionPolicy") {
        let (name, policy) = word.rsplit_once(':').unwrap_or(("", word));
        policies.insert(name, properties.policy("actionPolicy", policy)?);
    }
    let settings = Settings {
        injective: properties.flag("matchInjective", false)?,
        checks_creator_edges: properties.flag("checkCreatorEdges", false)?,
        right_side_is_embargo: properties.flag("rhsIsNAC", false)?,
    };
    parts.settings.extend(parts.checks_dangling.then_some("checkDangling"));
    parts.settings.extend(settings.checks_creator_edges.then_some("checkCreatorEdges"));
    parts.settings.extend(settings.right_side_is_embargo.then_some("rhsIsNAC"));
    if let Some((_, path)) = files.all("gpr").nth(limits::SYSTEM_RULES.most) {
        return Err(about(path, limits::SYSTEM_RULES.exceeded()));
    }
    let (switches, mut terms) = (HashSet::<&str>::from_iter(properties.words("ruleEnabling")), 0);
    for (name, path) in files.all("gpr") {
        let drawing = files.drawing(path)?;
        let is_listed = |sign| switches.contains(&*format!("{sign}{name}"));
        let enabled =
            drawing.attributes.get("enabled").map_or(Ok(true), |value| truth("enabled", value));
        if is_listed('+') || enabled.map_err(|e| e.at(drawing.place.clone()))? && !is_listed('-') {
            let policy = policies.get(name).copied().unwrap_or(Policy::Error);
            let rule = rule::read(name, &drawing, (settings, policy), parts, &mut terms);
            let rule = rule
                .map_err(|e| if e.place().is_some() { e } else { e.at(drawing.place.clone()) })?;
            parts.rules.push(rule);
        } else {
            parts.disabled.push(name.to_owned());
        }
    }
    Ok(())
}
