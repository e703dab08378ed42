//! Hands a report on confluence to the writer of its format.

use super::content::Content;
use super::options::{ReportOptions, no_report};
use super::{dot, html, tex};
use crate::{Error, Format, Written};

/// `content` is told whether to show all pairs that there is room for.
pub(super) fn render(
    format: Format,
    options: &ReportOptions,
    content: impl FnOnce(bool) -> Result<Content, Error>,
) -> Result<Written, Error> {
    match format {
        Format::Html => Ok(Written::whole(html::report(&content(true)?))),
        Format::Tex => Ok(tex::report(&content(options.all_pairs)?)),
        Format::Dot => Ok(Written::whole(dot::report(&content(options.all_pairs)?))),
        _ => Err(no_report(format)),
    }
}
