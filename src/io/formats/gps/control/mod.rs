//! Control programs. `docs/control.md` has the language.

mod lower;
mod syntax;
mod units;

use std::path::Path;

use itertools::Itertools;

use self::lower::Lowering;
use self::syntax::{Call, File, Statement, Target};
use self::units::{Home, Units};
use super::folder::Folder;
use crate::Error;
use crate::io::formats::source::{self, Source};
use crate::rules::groove::Parts;
use crate::rules::groove::control::Control;

/// Pools the programs, each with its name. They may call the rules of `parts`.
pub(super) fn read(
    programs: &[(&str, &Path)],
    folder: &Folder,
    parts: &Parts,
) -> Result<Control, Error> {
    let (mut texts, mut sources, mut size) = (Vec::new(), Vec::new(), 0);
    for &(name, path) in programs {
        let (file, bytes) = (path.to_string_lossy(), folder.bytes(path)?);
        // GROOVE saves a new program as an empty file.
        let text =
            if bytes.trim_ascii().is_empty() { "".into() } else { source::decode(&bytes, &file)? };
        texts.push((syntax::without_comments(&Source::new(&file, &text))?, file.clone()));
        sources.push((name.to_owned(), text.into_owned()));
    }
    let plain = texts.iter().map(|(text, name)| Source::new(name, text)).collect_vec();
    let files: Vec<File> =
        plain.iter().map(|source| syntax::parse(source, &mut size)).try_collect()?;
    let mut homes = Vec::new();
    for (((name, _), file), source) in programs.iter().zip(&files).zip(&plain) {
        let package = name.rsplit_once('.').map_or("", |own| own.0);
        if file.package.as_ref().map_or("", |own| &own.0) != package {
            let wanted = if package.is_empty() {
                "no `package`".to_owned()
            } else {
                format!("`package {package};`")
            };
            let place = file.package.as_ref().map_or(source.place(0), |own| own.1.clone());
            return Err(
                Error::invalid(format!("a program in this folder begins with {wanted}")).at(place)
            );
        }
        homes.push(Home { package, file });
    }
    let units = Units::new(&homes, parts)?;
    let mut lowering = Lowering::new(&units, parts.stores_parameters);
    lowering.procedures()?;

    let mut mains = homes.iter().filter_map(|home| Some((*home, home.file.main.as_ref()?)));
    let (first, top) = (mains.next(), File::default());
    if let Some(((_, first), (_, second))) = first.zip(mains.next()) {
        return Err(Error::invalid(format!(
            "only one program may have statements at its top, and {} has",
            first.1.file()
        ))
        .at(second.1.clone()));
    }
    let place = first.map_or(plain[0].place(0), |own| own.1.1.clone());
    let any = Call {
        results: Vec::new(),
        target: Target::Group { is_other: false, package: Some(String::new()), is_deep: true },
        place: place.clone(),
        arguments: None,
    };
    let usual = [Statement::Loop {
        is_until: false,
        starts_with_body: false,
        parts: [Statement::Call(any), Statement::Block(Vec::new())].into(),
    }];
    let (home, body) = first
        .map_or((Home { package: "", file: &top }, &usual[..]), |(home, main)| (home, &main.0));
    let main = lowering.main(home, body)?;
    Control::new(lowering.terms, main, sources).map_err(|error| error.at(place))
}
