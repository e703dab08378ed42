//! One quick pass over a JSON grammar, which hands on the text of each rule as it goes by.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Unexpected, Visitor};
use serde_json::value::RawValue;

use super::locate::{Problem, offset_in};
use super::schema::LIMITED;
use crate::Error;
use crate::base::{Name, limits};
use crate::io::formats::source::Source;

/// One object of the top-level list.
#[derive(Default)]
pub(super) struct Outline<'a> {
    /// Its keys and the text of their values, but for the lists of graphs.
    pub fields: Vec<(Name, &'a str)>,
    /// The text of each graph in those lists, and whether it is a blocked heap and not a rule.
    pub graphs: Vec<(&'a str, bool)>,
    pub has_rules: bool,
}

/// Also calls `found` with the text of each graph, in order.
pub(super) fn scan<'a>(
    source: &Source<'a>,
    found: &mut dyn FnMut(&'a str),
) -> Result<Vec<Outline<'a>>, Error> {
    let (mut reader, mut count, mut beyond) =
        (serde_json::Deserializer::from_str(source.text), 0, None);
    let entries =
        reader.deserialize_any(Entries(&mut |graph| match limits::RULES.add(&mut count, 1) {
            Ok(()) => found(graph),
            Err(error) => {
                _ = beyond.get_or_insert_with(|| error.at(source.place(offset_in(source, graph))))
            }
        }));
    let entries = entries.and_then(|entries| reader.end().map(|()| entries));
    beyond.map_or_else(
        || entries.map_err(|error| Problem::Syntax(error).locate(source, source.text)),
        Err,
    )
}

struct Entries<'f, 'a>(&'f mut dyn FnMut(&'a str));

impl<'a> Visitor<'a> for Entries<'_, 'a> {
    type Value = Vec<Outline<'a>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a grammar, which is a list `[...]` of nonterminals")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| list.next_element_seed(Entry(self.0)).transpose()).collect()
    }

    /// `{"limited": [...]}`
    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let not_ours = || serde::de::Error::invalid_type(Unexpected::Map, &Entries(&mut |_| {}));
        object.next_key::<Name>()?.filter(|key| key == LIMITED).ok_or_else(not_ours)?;
        let entries = object.next_value_seed(self)?;
        match object.next_key::<Name>()? {
            Some(key) => Err(serde::de::Error::unknown_field(&key, &[LIMITED])),
            None => Ok(entries),
        }
    }
}

impl<'a> DeserializeSeed<'a> for Entries<'_, 'a> {
    type Value = Vec<Outline<'a>>;

    fn deserialize<D: Deserializer<'a>>(self, reader: D) -> Result<Self::Value, D::Error> {
        reader.deserialize_seq(self)
    }
}

struct Entry<'f, 'a>(&'f mut dyn FnMut(&'a str));

impl<'a> DeserializeSeed<'a> for Entry<'_, 'a> {
    type Value = Outline<'a>;

    fn deserialize<D: Deserializer<'a>>(self, reader: D) -> Result<Self::Value, D::Error> {
        reader.deserialize_map(self)
    }
}

impl<'a> Visitor<'a> for Entry<'_, 'a> {
    type Value = Outline<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object with `nonterminal`, `rank` and `rules`")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut outline = Outline::default();
        let mut keys = hashbrown::HashSet::new();
        while let Some(key) = object.next_key::<Name>()? {
            if !keys.insert(key.clone()) {
                return Err(serde::de::Error::custom(format_args!("duplicate field `{key}`")));
            } else if key == "rules" || key == "blocked" {
                object.next_value_seed(Graphs(&mut |text| {
                    outline.graphs.push((text, key == "blocked"));
                    (self.0)(text);
                }))?;
            } else {
                outline.fields.push((key, object.next_value::<&RawValue>()?.get()));
            }
        }
        outline.has_rules = keys.contains("rules");
        let missing = ["nonterminal", "rank"].into_iter().find(|key| !keys.contains(*key));
        missing.map_or(Ok(outline), |key| Err(serde::de::Error::missing_field(key)))
    }
}

struct Graphs<'f, 'a>(&'f mut dyn FnMut(&'a str));

impl<'a> DeserializeSeed<'a> for Graphs<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_seq(self)
    }
}

impl<'a> Visitor<'a> for Graphs<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of graphs")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(graph) = list.next_element::<&RawValue>()? {
            (self.0)(graph.get());
        }
        Ok(())
    }
}
