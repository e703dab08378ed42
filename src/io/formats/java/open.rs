//! Finds the class files of a program: in a folder, in a jar, beside one of them, or by compiling.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use cafebabe::constant_pool::ConstantPoolItem;
use indexmap::IndexSet;
use itertools::Itertools;

use super::compile::compile;
use super::parse::{self, File};
use crate::Error;
use crate::base::limits;
use crate::heaps::java::JavaProgram;
use crate::io::formats::source::{self, io_error};

/// Files that are copied together get times that differ by less.
const SAME_TIME: Duration = Duration::from_millis(300);

impl JavaProgram {
    /// Reads a `.class` with the classes beside it that it uses, a `.jar`, or a folder. For a `.java`, and for a folder
    /// whose class files are missing or older than their sources, it runs `javac`.
    ///
    /// # Errors
    ///
    /// If a file cannot be read, is damaged or does not compile, or if there is no `javac`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_for(path, None)
    }

    /// The same, but of the sources in a folder it compiles only this class and what that uses.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open).
    pub fn open_for(path: impl AsRef<Path>, class: Option<&str>) -> Result<Self, Error> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        let is_folder = fs::metadata(path).map_err(|error| io_error(&name, &error))?.is_dir();
        let mut sources = Vec::new();
        let (files, main_class, root) = match extension(path).as_str() {
            _ if is_folder => (folder(path, &name, class, &mut sources)?, None, path.to_owned()),
            "jar" => {
                jar(path, &name).map(|(files, main)| (files, main, path.with_file_name("")))?
            }
            "class" => class_and_others(path)?,
            "java" => {
                let text = read(path)?.1;
                let text = String::from_utf8_lossy(&text);
                let package = text
                    .lines()
                    .find_map(|line| line.trim().strip_prefix("package ")?.split(';').next())
                    .unwrap_or("")
                    .trim();
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                let own = format!("{package}.{stem}").trim_start_matches('.').to_owned();
                let root = root_of(path, &own.replace('.', "/"));
                sources.push(path.to_owned());
                (compiled(&name, &root, &sources)?, Some(own), root)
            }
            _ => {
                return Err(Error::unsupported(format!(
                    "{name}: a Java program is a .java, a .class, a .jar or a folder"
                )));
            }
        };
        let program = Self::of(&files, name)?;
        Ok(Self {
            main_class,
            class_path: if extension(path) == "jar" { path.to_owned() } else { root.clone() },
            compiled: sources,
            sources: root,
            ..program
        })
    }

    /// Reads class files from memory. Each comes with the name that messages give it.
    ///
    /// # Errors
    ///
    /// If one is damaged.
    pub fn parse(classes: &[(&[u8], &str)]) -> Result<Self, Error> {
        let files =
            Vec::from_iter(classes.iter().map(|&(bytes, name)| (name.to_owned(), bytes.to_vec())));
        Self::of(&files, classes.first().map_or("", |first| first.1).to_owned())
    }

    fn of(files: &[File], name: String) -> Result<Self, Error> {
        if files.is_empty() {
            return Err(Error::invalid(format!("{name}: there is no class in it")));
        }
        let (class_path, compiled, sources) = Default::default();
        Ok(Self {
            code: parse::program(files)?.into(),
            name,
            main_class: None,
            class_path,
            compiled,
            sources,
        })
    }

    /// The folder or the jar that has its top package.
    pub fn class_path(&self) -> &Path {
        &self.class_path
    }

    /// The source files that `javac` was run on. There are none if class files were read.
    pub fn compiled(&self) -> &[PathBuf] {
        &self.compiled
    }

    /// Looks for source files below this folder, and not beside the class files.
    #[must_use]
    pub fn with_sources(self, folder: impl Into<PathBuf>) -> Self {
        Self { sources: folder.into(), ..self }
    }

    /// The text of the source file that a [`Line`](crate::java::Line) names, if it can be read.
    pub fn source_text(&self, file: &str) -> Option<String> {
        let file = Path::new(file);
        let is_inside = extension(file) == "java"
            && file.components().all(|part| matches!(part, Component::Normal(_)));
        let places = [self.sources.join(file), self.sources.join(file.file_name()?)];
        let (name, bytes) = places.iter().filter(|_| is_inside).find_map(|path| read(path).ok())?;
        Some(source::decode(&bytes, &name).ok()?.into_owned())
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub(super) fn read(path: &Path) -> Result<File, Error> {
    let name = path.display().to_string();
    let file = fs::File::open(path).map_err(|error| io_error(&name, &error))?;
    let bytes = source::read(file, &name)?;
    count(&limits::FILE_BYTES, &mut 0, bytes.len(), &name).map(|()| (name, bytes))
}

fn count(limit: &limits::Limit, total: &mut usize, more: usize, name: &str) -> Result<(), Error> {
    limit
        .add(total, more)
        .map_err(|error| Error::new(error.kind(), format!("{name}: {}", error.message())))
}

/// The folder that has the top package of a class, if its file lies where the package says.
fn root_of(file: &Path, class: &str) -> PathBuf {
    let (folder, package) =
        (file.parent().unwrap_or(file), class.rsplit_once('/').map_or("", |parts| parts.0));
    let depth = Path::new(package).components().count();
    let root = match folder.ends_with(package) {
        true => folder.ancestors().nth(depth).unwrap_or(folder).to_owned(),
        false
            if std::path::absolute(folder.join("."))
                .is_ok_and(|whole| whole.ends_with(package)) =>
        {
            folder.join("../".repeat(depth))
        }
        false => folder.to_owned(),
    };
    if root.as_os_str().is_empty() { ".".into() } else { root }
}

/// The class files and the source files below a folder, in order.
fn list(folder: &Path, name: &str) -> Result<[Vec<PathBuf>; 2], Error> {
    let (mut found, mut total) = ([Vec::new(), Vec::new()], 0);
    let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    }) {
        let entry = entry.map_err(|error| io_error(name, &error.into()))?;
        count(&limits::CLASSES, &mut total, 1, name)?;
        let kind = ["class", "java"].iter().position(|own| *own == extension(entry.path()));
        if let Some(kind) = kind.filter(|_| entry.file_type().is_file()) {
            found[kind].push(entry.into_path());
        }
    }
    Ok(found)
}

fn read_all(paths: &[PathBuf], name: &str) -> Result<Vec<File>, Error> {
    let mut total = 0;
    paths
        .iter()
        .map(|path| {
            read(path).and_then(|file| {
                count(&limits::CLASS_BYTES, &mut total, file.1.len(), name).map(|()| file)
            })
        })
        .collect()
}

fn compiled(name: &str, root: &Path, sources: &[PathBuf]) -> Result<Vec<File>, Error> {
    let folder = compile(name, root, sources)?;
    read_all(&list(&folder.path().join("classes"), name)?[0], name)
}

/// Notes in `used` the sources that it compiles.
fn folder(
    path: &Path,
    name: &str,
    class: Option<&str>,
    used: &mut Vec<PathBuf>,
) -> Result<Vec<File>, Error> {
    let [classes, sources] = list(path, name)?;
    let by_stem: hashbrown::HashMap<_, _> =
        classes.iter().map(|class| (class.file_stem(), class)).collect();
    let time = |path: &Path| fs::metadata(path).and_then(|data| data.modified()).ok();
    let is_newer = |source: &PathBuf| {
        let times =
            by_stem.get(&source.file_stem()).and_then(|class| time(source).zip(time(class)));
        times.is_some_and(|(source, class)| source > class + SAME_TIME)
    };
    let own = class
        .map(|class| path.join(format!("{}.java", class.replace('.', "/"))))
        .filter(|own| sources.contains(own));
    let is_missing =
        own.as_ref().map_or(classes.is_empty(), |own| !by_stem.contains_key(&own.file_stem()));
    if sources.is_empty() || !is_missing && !sources.iter().any(is_newer) {
        // Of two copies of a class, the one nearer to the top is the one on the class path.
        return read_all(
            &classes
                .iter()
                .cloned()
                .sorted_by_key(|class| class.components().count())
                .collect_vec(),
            name,
        );
    }
    *used = own.map_or(sources, |own| vec![own]);
    compiled(name, path, used)
}

/// A class file, those that it leads to, its class and the folder that they were looked for in.
fn class_and_others(path: &Path) -> Result<(Vec<File>, Option<String>, PathBuf), Error> {
    let mut files = vec![read(path)?];
    let own = parse::class(&files[0])?.this_class.to_string();
    let (root, mut names, mut done, mut total) =
        (root_of(path, &own), IndexSet::from([own.clone()]), 0, 0);
    while let Some(file) = files.get(done) {
        let (class, before) = (parse::class(file)?, names.len());
        let descriptors = class
            .fields
            .iter()
            .map(|own| own.descriptor.to_string())
            .chain(class.methods.iter().map(|own| own.descriptor.to_string()));
        let named = class.constantpool_iter().filter_map(|item| match item {
            ConstantPoolItem::ClassInfo(name) if !name.starts_with('[') => {
                Some(format!("L{name};"))
            }
            ConstantPoolItem::ClassInfo(text) | ConstantPoolItem::MethodType(text) => {
                Some(text.into_owned())
            }
            ConstantPoolItem::NameAndType(member) => Some(member.descriptor.into_owned()),
            _ => None,
        });
        for text in descriptors.chain(named) {
            names.extend(
                text.split(';').filter_map(|part| Some(part.split_once('L')?.1.to_owned())),
            );
        }
        let places = |name: &String| {
            [
                root.join(format!("{name}.class")),
                path.with_file_name(format!("{}.class", name.rsplit('/').next().unwrap_or(name))),
            ]
        };
        let new = names.iter().skip(before).filter(|name| {
            !name.starts_with("java/") && !name.starts_with('/') && !name.contains('.')
        });
        for found in new
            .filter_map(|name| places(name).into_iter().find(|place| place.is_file()))
            .collect_vec()
        {
            files.push(read(&found)?);
            count(&limits::CLASS_BYTES, &mut total, files[files.len() - 1].1.len(), &files[0].0)?;
        }
        done += 1;
    }
    Ok((files, Some(own.replace('/', ".")), root))
}

/// The class files of a jar, and the class that its manifest names.
fn jar(path: &Path, name: &str) -> Result<(Vec<File>, Option<String>), Error> {
    let damaged =
        |error| Error::invalid(format!("{name}: this is no jar, or a damaged one: {error}"));
    let file = fs::File::open(path).map_err(|error| io_error(name, &error))?;
    let mut archive = zip::ZipArchive::new(std::io::BufReader::new(file)).map_err(damaged)?;
    count(&limits::CLASSES, &mut 0, archive.len(), name)?;
    let (mut files, mut main, mut total) = (Vec::new(), None, 0);
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        let own = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let whole = format!("{name}/{own}");
        if own == "META-INF/MANIFEST.MF" {
            let text = String::from_utf8_lossy(&source::read(entry, &whole)?)
                .replace("\r\n", "\n")
                .replace("\n ", "");
            main = text
                .lines()
                .find_map(|line| Some(line.strip_prefix("Main-Class:")?.trim().to_owned()));
        } else if own.starts_with("META-INF/versions/")
            && own.ends_with(".class")
            && !own.ends_with("module-info.class")
        {
            return Err(Error::unsupported(format!(
                "{name}: a jar with classes for several releases of Java is not supported"
            )));
        } else if own.ends_with(".class") {
            let bytes = source::read(entry, &whole)?;
            count(&limits::CLASS_BYTES, &mut total, bytes.len(), name)?;
            files.push((whole, bytes));
        }
    }
    Ok((files, main))
}
