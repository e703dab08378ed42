//! What the keys of `system.properties` mean. Each that can change a count in GROOVE is honoured
//! or refused.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;

use super::folder::Folder;
use super::properties::Properties;
use super::rule::Settings;
use crate::Error;
use crate::rules::groove::{Parts, Policy};

/// The first version of the format in which the start graph has to be named.
const NAMED_START: [u32; 2] = [3, 2];

const POLICIES: [(&str, Policy); 4] = [
    ("off", Policy::Off),
    ("error", Policy::Error),
    ("remove", Policy::Remove),
    ("silent", Policy::Silent),
];

impl Properties {
    /// A grammar with no graphs or rules yet, and what holds for all its rules.
    pub fn grammar(&self, files: &Folder) -> Result<(Parts, Settings), Error> {
        self.files("prolog", "pro", files)?;
        self.refuse("parallelEdges", &["false", "none"], "parallel edges are")?;
        self.refuse("algebraFamily", &["default"], "algebras other than the default are")?;
        self.refuse("userOperations", &[], "user-defined operators are")?;
        self.refuse("ignoreRegExp", &["false"], "labels without regular expressions are")?;

        let settings = Settings {
            injective: self.flag("matchInjective", false)?,
            checks_creator_edges: self.flag("checkCreatorEdges", false)?,
            right_side_is_embargo: self.flag("rhsIsNAC", false)?,
        };
        let place = |key| self.get(key).map(|(_, place)| place.clone());
        let compares_shapes = self.flag("checkIsomorphism", true)?;
        let mut parts = Parts {
            type_policy: self.sole_policy("typePolicy", &POLICIES[..3])?.unwrap_or_default(),
            forbids_deadlock: self.sole_policy("deadlockPolicy", &POLICIES[..2])?
                == Some(Policy::Error),
            checks_dangling: self.flag("checkDangling", false)?,
            stores_parameters: self.flag("storeOutParameters", false)?,
            without_isomorphism: place("checkIsomorphism").filter(|_| !compares_shapes),
            partial_strategy: self.partial_strategy(),
            ..Parts::default()
        };
        let shown = [
            ("checkDangling", parts.checks_dangling),
            ("checkCreatorEdges", settings.checks_creator_edges),
            ("rhsIsNAC", settings.right_side_is_embargo),
        ];
        parts.settings.extend(shown.into_iter().filter_map(|(key, is_on)| is_on.then_some(key)));
        Ok((parts, settings))
    }

    /// The files that `key` names, in the order of their names.
    pub fn files<'a>(
        &self,
        key: &str,
        extension: &'static str,
        files: &'a Folder,
    ) -> Result<Vec<&'a Path>, Error> {
        let names = self.words(key).sorted().dedup();
        names.map(|name| self.file(key, name, extension, files)).collect()
    }

    fn file<'a>(
        &self,
        key: &str,
        name: &str,
        extension: &'static str,
        files: &'a Folder,
    ) -> Result<&'a Path, Error> {
        let missing = || format!("`{key}` names `{name}`, but there is no {name}.{extension}");
        files.get(extension, name).ok_or_else(|| self.invalid(key, missing()))
    }

    /// The names of the start graphs that the grammar chooses.
    pub fn starts(&self) -> Result<Vec<&str>, Error> {
        let version = self.words("grammarVersion").flat_map(|version| version.split('.'));
        match self.get("startGraph") {
            Some(_) => Ok(self.words("startGraph").collect()),
            None if version.map(|part| part.parse().unwrap_or(0)).lt(NAMED_START) => {
                Ok(vec!["start"])
            }
            None => Err(self.invalid(
                "grammarVersion",
                "there is no `startGraph`, which this version needs; add it, or name a start graph",
            )),
        }
    }

    /// The rules that are enabled or disabled whatever their files say.
    pub fn switches(&self, files: &Folder) -> Result<HashMap<&str, bool>, Error> {
        let (key, mut switches) = ("ruleEnabling", HashMap::new());
        for word in self.words(key) {
            let Some(name) = word.strip_prefix(['+', '-']) else {
                return Err(self.invalid(key, format!("expected `+{word}` or `-{word}`")));
            };
            self.file(key, name, "gpr", files)?;
            if switches.insert(name, word.starts_with('+')).is_some() {
                return Err(self.invalid(key, format!("`{key}` names `{name}` twice")));
            }
        }
        Ok(switches)
    }

    /// By the name of a rule.
    pub fn policies(&self, files: &Folder) -> Result<HashMap<&str, Policy>, Error> {
        let key = "actionPolicy";
        self.words(key)
            .map(|word| {
                let (name, policy) = word.split_once(':').ok_or_else(|| {
                    self.invalid(key, format!("expected `rule:policy`, not `{word}`"))
                })?;
                self.file(key, name, "gpr", files)?;
                Ok((name, self.policy(key, policy, &POLICIES)?))
            })
            .collect()
    }

    fn sole_policy(&self, key: &str, known: &[(&str, Policy)]) -> Result<Option<Policy>, Error> {
        self.get(key).map(|(word, _)| self.policy(key, word, known)).transpose()
    }

    fn policy(&self, key: &str, word: &str, known: &[(&str, Policy)]) -> Result<Policy, Error> {
        let found = known.iter().find(|(name, _)| *name == word);
        found.map(|(_, policy)| *policy).ok_or_else(|| {
            let names = known.iter().map(|(name, _)| name).join(", ");
            self.invalid(key, format!("`{word}` is no policy; `{key}` takes {names}"))
        })
    }

    /// The refusal of a strategy that may leave states out: all but a search with no bound that
    /// stops at no result.
    fn partial_strategy(&self) -> Option<Error> {
        let (value, place) = self.get("explorationStrategy")?;
        let words = self.words("explorationStrategy").collect_vec();
        let is_full = matches!(words[..], ["bfs" | "dfs", _] | ["bfs" | "dfs", _, "0"]);
        let message = format!(
            "a strategy that may leave states out is not supported (explorationStrategy={value}); remove it, and give the strategy and its bounds as options"
        );
        (!is_full).then(|| Error::unsupported(message).at(place.clone()))
    }
}
