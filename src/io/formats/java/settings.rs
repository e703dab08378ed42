//! Attestor's settings files, which hold the words of its command line.

use std::ops::Range;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use super::open::read;
use crate::base::Name;
use crate::heaps::normal_forms::{Piece, assemble};
use crate::io::formats::source::{self, Source};
use crate::java::AnalyzeOptions;
use crate::{Error, Format, Grammar, Heap};

/// Each with its rules, and with those after the preparation if that changes them.
pub(crate) const PREDEFINED: [(&str, &str, Option<&str>); 3] = [
    ("SLList", include_str!("SLList.hrg"), None),
    ("DLList", include_str!("DLList.hrg"), Some(include_str!("DLList-prepared.hrg"))),
    ("BT", include_str!("BT.hrg"), None),
];

const SHORT: [(&str, &str); 16] = [
    ("d", "description"),
    ("cp", "classpath"),
    ("c", "class"),
    ("m", "method"),
    ("a", "admissible-abstraction"),
    ("i", "initial"),
    ("pg", "predefined-grammar"),
    ("r", "rename"),
    ("mc", "model-checking"),
    ("g", "grammar"),
    ("ms", "max-state-space"),
    ("ngc", "no-garbage-collector"),
    ("ih", "initial-heap"),
    ("sid", "inductive-predicates"),
    ("rp", "root-path"),
    ("mh", "max-heap"),
];

/// They say how Attestor abstracts or what it prints, and do not change what a verdict means.
const TUNING: &str = "admissible-abstraction admissible-constants admissible-markings admissible-full canonical \
    no-chain-abstraction no-rule-collapsing post-processing verbose quiet debug";

/// What one of Attestor's `.attestor` files asks for.
#[derive(Clone)]
pub struct Settings {
    class_path: PathBuf,
    description: Option<String>,
    options: AnalyzeOptions,
    inputs: Vec<PathBuf>,
}

/// For an old type the new one, and for a new type and an old selector the new one.
#[derive(Default)]
struct Renaming {
    types: HashMap<Name, Name>,
    selectors: HashMap<(Name, Name), Name>,
}

/// The values of each option, as ranges of the text.
type Values = HashMap<&'static str, Vec<Range<usize>>>;

impl Settings {
    /// Each path in the file is put after `root`. The files in `grammars` are added to those that it names.
    ///
    /// # Errors
    ///
    /// With the place, if an option is unknown or not supported, or a file that it names is refused.
    pub fn open(
        path: impl AsRef<Path>,
        root: Option<&Path>,
        grammars: &[PathBuf],
    ) -> Result<Self, Error> {
        let (name, bytes) = read(path.as_ref())?;
        let text = source::decode(&bytes, &name)?;
        let source = Source::new(&name, &text);
        let (values, renaming) = options(&source)?;
        let all = |option: &str| values.get(option).into_iter().flatten().cloned();
        let last = |option: &str| all(option).last().map(|range| &text[range]);
        let root = root.or(last("root-path").map(Path::new)).unwrap_or(Path::new(""));
        let resolve = |range: Range<usize>| {
            let own = &text[range.clone()];
            let path = root.join(if root.as_os_str().is_empty() {
                own
            } else {
                own.trim_start_matches('/')
            });
            let message = format!(
                "there is no `{}`; paths in this file start at --root-path, not at its own folder",
                path.display()
            );
            if path.exists() { Ok(path) } else { Err(source.invalid(range.start, message)) }
        };
        let required = |option: &str| {
            all(option).last().ok_or_else(|| source.invalid(0, format!("--{option} is missing")))
        };
        let mut options = AnalyzeOptions::new()
            .class(&text[required("class")?])
            .method(last("method").unwrap_or("main"));
        let (class_path, mut inputs) =
            (resolve(required("classpath")?)?, vec![path.as_ref().to_owned()]);

        let mut files = Vec::new();
        for (option, usual) in [("grammar", Format::Json), ("inductive-predicates", Format::Sid)] {
            let more = grammars.iter().filter(|_| option == "grammar").cloned().map(Ok);
            for path in all(option).map(resolve).chain(more) {
                let path = path?;
                files.push((read(&path)?, Format::from_path(&path).unwrap_or(usual)));
                inputs.push(path);
            }
        }
        let mut predefined = Vec::new();
        for range in all("predefined-grammar") {
            let found = PREDEFINED.iter().find(|own| own.0 == &text[range.clone()]);
            let found = found.ok_or_else(|| {
                source.invalid(range.start, "the built-in grammars are SLList, DLList and BT")
            })?;
            predefined.extend((!predefined.contains(&found)).then_some(found));
        }
        let built_in = |is_prepared: bool| {
            predefined.iter().map(move |own| {
                (own.2.filter(|_| is_prepared).unwrap_or(own.1).as_bytes(), Format::Hrg, own.0)
            })
        };
        let texts = Vec::from_iter(
            built_in(false)
                .chain(files.iter().map(|((name, bytes), format)| (&bytes[..], *format, &**name))),
        );
        for &(bytes, format, name) in
            texts.iter().filter(|own| own.1 == Format::Sid && !renaming.types.is_empty())
        {
            if Grammar::parse(bytes, format, name)
                .is_ok_and(|own| renaming.types.keys().any(|ty| own.alphabet().has_type(ty)))
            {
                return Err(Error::unsupported(format!(
                    "{name}: Attestor does not rename a .sid, and to rename its types elsewhere is not supported"
                )));
            }
        }
        if !texts.is_empty() {
            let grammar = renaming.grammar(&Grammar::parse_all(&texts)?)?;
            options.shipped = match predefined.iter().any(|own| own.2.is_some()) {
                _ if !files.is_empty() => None,
                true => {
                    Some(renaming.grammar(&Grammar::parse_all(&Vec::from_iter(built_in(true)))?)?)
                }
                false => Some(grammar.clone()),
            };
            options.grammar = Some(grammar);
        }
        for (option, usual) in [("initial", Format::Json), ("initial-heap", Format::Sl)] {
            for path in all(option).map(resolve) {
                let (path, grammar) = (path?, options.grammar.as_ref());
                let (name, bytes) = read(&path)?;
                let heap = crate::io::formats::read::heap(
                    &bytes,
                    Format::from_path(&path).unwrap_or(usual),
                    &name,
                    grammar,
                )?;
                options.starts.push(renaming.heap(heap));
                inputs.push(path);
            }
        }
        for range in all("model-checking") {
            let formula = super::ltl::read(&Source::new(&name, &text[..range.end]), range.start)?;
            options.formulas.push(crate::java::Ltl { is_attestors: true, ..formula });
        }
        options.keeps_garbage = values.contains_key("no-garbage-collector");
        Ok(Self {
            class_path,
            description: last("description").map(str::to_owned),
            options,
            inputs,
        })
    }

    /// The folder of the program.
    pub fn class_path(&self) -> &Path {
        &self.class_path
    }

    /// What the file says of itself.
    pub fn description(&self) -> Option<&str> {
        self.description.as_deref()
    }

    /// The class, the method, the grammar, the start heaps and the formulas.
    pub fn options(&self) -> &AnalyzeOptions {
        &self.options
    }

    /// The files that were read.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }
}

/// Quotes group words, and a line that starts with `#` is a comment.
fn words(source: &Source) -> Result<Vec<Range<usize>>, Error> {
    let (text, mut words, mut at) = (source.text, Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let until = |from: usize, is_end: &dyn Fn(char) -> bool| {
            text[from..].find(is_end).map(|length| from + length)
        };
        at = match first {
            '#' if text[..at]
                .trim_end_matches([' ', '\t'])
                .chars()
                .next_back()
                .is_none_or(|c| "\r\n".contains(c)) =>
            {
                until(at, &|c| "\r\n".contains(c)).unwrap_or(text.len())
            }
            '"' => {
                let end = until(at + 1, &|c| c == '"')
                    .ok_or_else(|| source.invalid(at, "this quote is not closed"))?;
                words.push(at + 1..end);
                end + 1
            }
            _ if first.is_whitespace() => at + first.len_utf8(),
            _ => {
                words.push(at..until(at, &|c| c.is_whitespace() || c == '"').unwrap_or(text.len()));
                words[words.len() - 1].end
            }
        };
    }
    Ok(words)
}

fn options(source: &Source) -> Result<(Values, Renaming), Error> {
    let (text, mut values, mut renaming) = (source.text, Values::new(), Renaming::default());
    let is_option = |range: &Range<usize>| {
        text[range.clone()].starts_with('-') && !text[..range.start].ends_with('"')
    };
    let mut words = words(source)?.into_iter().peekable();
    while let Some(range) = words.next() {
        let word = &text[range.clone()];
        if !is_option(&range) {
            return Err(source.invalid(
                range.start,
                format!("expected an option such as --class, found `{word}`"),
            ));
        }
        let name = word.trim_start_matches('-');
        let known = SHORT.iter().find(|own| own.0 == name || own.1 == name).map(|own| own.1);
        let given = Vec::from_iter(std::iter::from_fn(|| words.next_if(|next| !is_option(next))));
        let is_flag = known == Some("no-garbage-collector")
            || TUNING.split_whitespace().any(|own| own == known.unwrap_or(name));
        match (known, &given[..]) {
            (_, []) if is_flag => values.extend(known.map(|option| (option, Vec::new()))),
            (_, [first, ..]) if is_flag => {
                return Err(source.invalid(first.start, format!("{word} takes no value")));
            }
            (Some("rename"), [_, ..]) => renaming.add(source, &given)?,
            (Some(option), [value]) => values.entry(option).or_default().push(value.clone()),
            (Some(_), _) => {
                return Err(source.invalid(
                    range.start,
                    format!("{word} takes one value; put quotes around one with spaces"),
                ));
            }
            (None, _) => {
                let what = if name == "indexed" {
                    "--indexed: an indexed grammar".to_owned()
                } else {
                    format!("the option {word}")
                };
                return Err(Error::unsupported(format!("{what} is not supported"))
                    .at(source.place(range.start)));
            }
        }
    }
    Ok((values, renaming))
}

impl Renaming {
    fn add(&mut self, source: &Source, words: &[Range<usize>]) -> Result<(), Error> {
        let mut ty = None;
        for range in words {
            let pair = source.text[range.clone()]
                .split_once('=')
                .filter(|(old, new)| !old.is_empty() && !new.is_empty());
            let (old, new) = pair.ok_or_else(|| {
                source.invalid(
                    range.start,
                    "a renaming is `Old=New`, and then `selector=field` for each",
                )
            })?;
            match ty {
                None => _ = self.types.insert(old.into(), Name::from(*ty.insert(new))),
                Some(ty) => _ = self.selectors.insert((Name::from(ty), old.into()), new.into()),
            }
        }
        Ok(())
    }

    fn heap(&self, mut heap: Heap) -> Heap {
        for node in &mut heap.nodes {
            node.ty = self.types.get(&node.ty).unwrap_or(&node.ty).clone();
        }
        for selector in &mut heap.selectors {
            let key = (heap.nodes[selector.source].ty.clone(), selector.label.clone());
            selector.label = self.selectors.get(&key).unwrap_or(&key.1).clone();
        }
        heap
    }

    fn grammar(&self, grammar: &Grammar) -> Result<Grammar, Error> {
        grammar.require_no_slip()?;
        if self.types.is_empty() {
            return Ok(grammar.clone());
        }
        let rename = |rule: &crate::Rule| {
            let mut piece = Piece { body: self.heap(rule.body.clone()), ..Piece::from(rule) };
            piece.body.validate().map_err(|flaw| flaw.error.at(rule.place().clone()))?;
            Ok((rule.nonterminal().into(), piece))
        };
        assemble(
            grammar.nonterminals(),
            grammar.rules().iter().map(rename).collect::<Result<Vec<_>, Error>>()?,
            Vec::new(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Budget;
    use crate::heaps::java::Prepared;

    #[test]
    fn the_built_in_grammars_are_shipped_as_the_preparation_gives_them() {
        for (name, rules, prepared) in PREDEFINED {
            let [given, shipped] = [rules, prepared.unwrap_or(rules)]
                .map(|text| Grammar::parse(text, Format::Hrg, name).unwrap());
            let found = Prepared::new(&given, true, None, &Budget::with_timeout(None)).unwrap();
            let text = |own: &Grammar| own.write(Format::Hrg).unwrap().text().to_owned();
            assert_eq!(text(&found.grammar), text(&shipped));
        }
    }
}
