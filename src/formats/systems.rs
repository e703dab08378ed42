//! Hands a rewriting system to the reader or the writer of its format.

use super::source::{self, Source};
use super::{Format, ggx, gts};
use crate::{Error, System};

impl System {
    /// Parses UTF-8, or UTF-16 with a byte order mark. `name` is the file in places and messages.
    ///
    /// # Errors
    ///
    /// With the place, if the text is no system, uses a feature that is not supported, or is past
    /// a limit.
    pub fn parse(text: impl AsRef<[u8]>, format: Format, name: &str) -> Result<Self, Error> {
        let text = source::decode(text.as_ref(), name)?;
        let source = Source::new(name, &text);
        let system = match format {
            Format::Gts => gts::read_system(&source)?,
            Format::Ggx => ggx::read_system(&source)?,
            _ => return Err(Error::unsupported(format!("{name}: this needs .gts or .ggx"))),
        };
        Ok(Self { name: name.to_owned(), ..system })
    }
}
