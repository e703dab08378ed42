//! `system.properties`.

use std::collections::HashMap;
use std::path::Path;

use crate::formats::source::{self, Source};
use crate::groove::Policy;
use crate::{Error, Place};

/// The keys that have a value, each with its place.
#[derive(Default)]
pub(super) struct Properties(HashMap<String, (String, Place)>);

impl Properties {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.to_string_lossy();
        let bytes = match std::fs::File::open(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                return Ok(Self::default());
            }
            file => source::read(file.map_err(|error| source::io_error(&name, &error))?, &name)?,
        };
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let source = Source::new(&name, &text);
        let mut values = HashMap::new();
        let mut lines =
            java_properties::PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8);
        let outcome = lines.try_for_each(|line| {
            let line = line?;
            let place = Place { line: line.line_number(), ..source.place(0) };
            if let java_properties::LineContent::KVPair(key, value) = line.consume_content() {
                values.insert(key, (value.trim().to_owned(), place));
            }
            Ok(())
        });
        outcome.map_err(|error: java_properties::PropertiesError| {
            Error::invalid(error.to_string())
                .at(Place { line: error.line_number().unwrap_or(1), ..source.place(0) })
        })?;
        values.retain(|_, (value, _)| !value.is_empty());
        Ok(Self(values))
    }

    pub fn get(&self, key: &str) -> Option<(&str, &Place)> {
        self.0.get(key).map(|(value, place)| (&**value, place))
    }

    pub fn words(&self, key: &str) -> impl Iterator<Item = &str> {
        self.get(key).into_iter().flat_map(|(value, _)| value.split_whitespace())
    }

    pub fn flag(&self, key: &str, default: bool) -> Result<bool, Error> {
        self.get(key).map_or(Ok(default), |(value, place)| {
            truth(key, value).map_err(|e| e.at(place.clone()))
        })
    }

    /// Refuses `feature` unless `key` is absent or has one of the `harmless` values.
    pub fn refuse(&self, key: &str, harmless: &[&str], feature: &str) -> Result<(), Error> {
        match self.get(key) {
            Some((value, place)) if !harmless.contains(&value) => {
                Err(Error::unsupported(format!("{feature} not supported ({key}={value})"))
                    .at(place.clone()))
            }
            _ => Ok(()),
        }
    }

    /// The policy that `word`, a part of the value of `key`, names.
    pub fn policy(&self, key: &str, word: &str) -> Result<Policy, Error> {
        Ok(match word {
            "off" => Policy::Off,
            "silent" => Policy::Silent,
            "error" => Policy::Error,
            "remove" => Policy::Remove,
            _ => {
                let message =
                    format!("`{word}` is no policy; expected off, silent, error or remove");
                return Err(Error::invalid(message).at(self.0[key].1.clone()));
            }
        })
    }
}

pub(super) fn truth(key: &str, value: &str) -> Result<bool, Error> {
    value
        .to_lowercase()
        .parse()
        .map_err(|_| Error::invalid(format!("`{key}` must be true or false")))
}
