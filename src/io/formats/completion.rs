//! A completion is written and read back, so that all that is said of it holds of the file.

use crate::heaps::complete::{CompleteOptions, Completion};
use crate::heaps::grammar::Folding;
use crate::{Error, Format, Grammar, Written};

impl Grammar {
    /// Looks for a confluent grammar. Unless the options name an [`Algorithm`](crate::complete::Algorithm), the result has the
    /// languages of this one, whether or not it is confluent. A confluent grammar is not changed.
    ///
    /// ```
    /// use grafold::complete::CompleteOptions;
    /// use grafold::{Format, Grammar};
    ///
    /// let rules = "L(a,b) -> a.next=b \n L(a,b) -> a.next=x L(x,b)";
    /// let grammar = Grammar::parse(rules, Format::Hrg, "list.hrg")?;
    /// let completion = grammar.complete(&CompleteOptions::new().output(Format::Hrg, "out.hrg"))?;
    /// println!("{}", completion.written().text());
    /// assert!(completion.is_faithful());
    /// # Ok::<(), grafold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If this grammar cannot be [checked](Self::check), or the format of the output cannot be read
    /// or cannot hold the result. Faithful completion also refuses a grammar that blocks heaps.
    pub fn complete(&self, options: &CompleteOptions) -> Result<Completion, Error> {
        let (format, name) = (options.format, &options.name);
        if !matches!(format, Format::Hrg | Format::Json | Format::Sid | Format::Smt2) {
            let why = "a completion is read back, so it must be .hrg, .json, .sid or .smt2";
            return Err(Error::unsupported(format!("{name}: {why}")));
        }
        self.complete_through(options, &|grammar, is_unchanged| {
            let has_limits = grammar.rules().iter().any(|rule| rule.folding != Folding::All);
            if has_limits && matches!(format, Format::Sid | Format::Smt2) {
                let why = "the result has limits on folding, which only .hrg and .json can hold";
                return Err(Error::unsupported(format!("{name}: {why}")));
            }
            if !grammar.blocked().is_empty() && format != Format::Json {
                let why = "the result blocks heaps, which only .json can hold";
                return Err(Error::unsupported(format!("{name}: {why}")));
            }
            let written = match options.original.as_ref().filter(|_| is_unchanged) {
                Some(text) => Written::whole(text.clone()),
                None => grammar.write(format)?,
            };
            Ok((written.clone(), Self::parse(written.text(), format, name)?))
        })
    }
}
