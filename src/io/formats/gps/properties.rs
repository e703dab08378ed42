//! `system.properties`.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::base::limits;
use crate::io::formats::source::Source;
use crate::{Error, Place};

/// The keys whose values name files.
const NAMING: [&str; 5] =
    ["startGraph", "typeGraph", "controlProgram", "ruleEnabling", "actionPolicy"];

/// The keys that have a value, each with its place.
#[derive(Default)]
pub(super) struct Properties(HashMap<String, (String, Place)>);

impl Properties {
    /// Comments and remarks may be in any encoding.
    pub fn read(bytes: &[u8], name: &str) -> Result<Self, Error> {
        let (text, encoding, _) = encoding_rs::UTF_8.decode(bytes);
        let source = Source::new(name, &text);
        limits::PROPERTIES_BYTES.check(bytes.len()).map_err(|error| error.at(source.place(0)))?;
        if let Some(offset) = text.find('\0') {
            return Err(source.misencoded(offset, encoding));
        }
        let mut values = HashMap::new();
        let mut lines =
            java_properties::PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8);
        let outcome = lines.try_for_each(|line| {
            let line = line?;
            let place = Place { line: line.line_number(), ..source.place(0) };
            if let java_properties::LineContent::KVPair(key, value) = line.consume_content() {
                values.insert(key, (value.trim().nfc().collect::<String>(), place));
            }
            Ok(())
        });
        outcome.map_err(|error: java_properties::PropertiesError| {
            Error::invalid(error.to_string())
                .at(Place { line: error.line_number().unwrap_or(1), ..source.place(0) })
        })?;
        values.retain(|_, (value, _)| !value.is_empty());
        let mut naming = NAMING.iter().filter_map(|&key| values.get(key));
        if let Some((_, place)) = naming.find(|(value, _)| value.contains('\u{fffd}')) {
            return Err(source.misencoded(0, encoding).at(place.clone()));
        }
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

    /// An error on the line of `key`, which has a value.
    pub fn invalid(&self, key: &str, message: impl Into<String>) -> Error {
        Error::invalid(message.into()).at(self.0[key].1.clone())
    }
}

pub(super) fn truth(key: &str, value: &str) -> Result<bool, Error> {
    value.parse().map_err(|_| Error::invalid(format!("`{key}` must be true or false")))
}
