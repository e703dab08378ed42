//! GP 2: programs and host graphs, as the York compiler reads them.

mod commands;
mod expression;
mod host;
mod lexer;
mod link;
mod rule;
mod sides;

use super::source::{self, Source};
use crate::rules::gp2::{Labelled, Tag};
use crate::rules::runs::{Run, RunOptions};
use crate::{Error, Program};

impl Program {
    /// Parses UTF-8, or UTF-16 with a byte order mark. `name` is the file in places and messages.
    ///
    /// # Errors
    ///
    /// With the place, if the text is no program or is past a limit.
    pub fn parse(text: impl AsRef<[u8]>, name: &str) -> Result<Self, Error> {
        let text = source::decode(text.as_ref(), name)?;
        link::link(commands::read(&Source::new(name, &text))?, name)
    }

    /// Runs the program on the host graph `text`. `name` is its file in messages.
    ///
    /// ```
    /// use grafold::analysis::RunOptions;
    /// use grafold::Program;
    ///
    /// let text = "Main = half!  half(n: int) [(a, n)|] => [(a, n/2)|] interface = {a} where n > 9";
    /// let run = Program::parse(text, "half.gp2")?.run("[(0, 99)|]", "host", &RunOptions::new())?;
    /// assert_eq!(run.results()[0].to_string(), "[ (0, 6) | ]");
    /// # Ok::<(), grafold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the text is no host graph, the options name a rule that there is not, or a rule divides
    /// by zero or computes an integer that does not fit into 32 bits.
    pub fn run(
        &self,
        text: impl AsRef<[u8]>,
        name: &str,
        options: &RunOptions,
    ) -> Result<Run, Error> {
        self.run_from(Self::read_graph(text.as_ref(), name)?, options)
    }

    pub(crate) fn read_graph(text: &[u8], name: &str) -> Result<Labelled<Tag>, Error> {
        host::read(&Source::new(name, &source::decode(text, name)?))
    }
}
