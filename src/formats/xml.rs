//! XML documents, with a place for each element.

use quick_xml::events::Event;
use roxmltree::{Document, Node, ParsingOptions};

use super::source::Source;
use crate::{Error, Place, limits};

/// A `DOCTYPE` is allowed, but is never fetched and may declare no entities.
pub(super) fn parse<'a>(source: &Source<'a>) -> Result<Document<'a>, Error> {
    // The tree is built by recursion, so its depth is measured first.
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(source.text), 0usize);
    loop {
        let offset = reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::DocType(_)) => {
                if source.text[offset..reader.buffer_position() as usize].contains("<!ENTITY") {
                    let message = "declarations of XML entities are not supported";
                    return Err(Error::unsupported(message).at(source.place(offset)));
                }
            }
            Ok(Event::Eof) => break,
            Ok(_) => {}
            Err(error) => {
                let offset = reader.error_position() as usize;
                return Err(source.invalid(offset, format!("this is not XML: {error}")));
            }
        }
        limits::NESTING.check(depth).map_err(|error| error.at(source.place(offset)))?;
    }
    let nodes_limit = limits::XML_NODES.most as u32;
    let options = ParsingOptions { allow_dtd: true, nodes_limit, ..ParsingOptions::default() };
    Document::parse_with_options(source.text, options).map_err(|error| match error {
        roxmltree::Error::NodesLimitReached => limits::XML_NODES.exceeded().at(source.place(0)),
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream => {
            source.invalid(source.text.len(), "the XML is cut off")
        }
        error => {
            let (line, column) = (error.pos().row as usize, error.pos().col as usize);
            let place = Place { line, column, ..source.place(0) };
            Error::invalid(format!("this is not XML: {error}")).at(place)
        }
    })
}

/// Whether `element` has this tag, in any case.
pub(super) fn is(element: Node, tag: &str) -> bool {
    element.tag_name().name().eq_ignore_ascii_case(tag)
}

/// The child elements of `parent` with this tag.
pub(super) fn children<'a, 'input>(
    parent: Node<'a, 'input>,
    tag: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> + Clone {
    parent.children().filter(move |&child| is(child, tag))
}

impl Source<'_> {
    pub fn place_of(&self, element: Node) -> Place {
        self.place(element.range().start)
    }

    /// An attribute that `element` must have.
    pub fn attribute<'a>(&self, element: Node<'a, '_>, name: &str) -> Result<&'a str, Error> {
        element.attribute(name).ok_or_else(|| {
            let tag = element.tag_name().name();
            Error::invalid(format!("this `{tag}` lacks the attribute `{name}`"))
                .at(self.place_of(element))
        })
    }
}
