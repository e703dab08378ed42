//! XML documents, with a place for each element.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use quick_xml::Reader;
use quick_xml::encoding::{DetectedEncoding, detect_encoding};
use quick_xml::events::{BytesStart, Event};
use roxmltree::{Document, Node, ParsingOptions};

use super::source::{Source, decode_as};
use crate::base::limits;
use crate::{Error, Place};

/// Calls `read` on the root element. A `DOCTYPE` is passed over, and may declare no entities.
pub(super) fn read<T>(
    bytes: &[u8],
    name: &str,
    read: impl FnOnce(&Source, Node) -> Result<T, Error>,
) -> Result<T, Error> {
    let mut text = decode(bytes, name)?;
    if text.starts_with('\u{feff}') {
        return Err(Source::new(name, "").invalid(0, "this file has two byte order marks"));
    }
    // The tree's parser might find another end to a `DOCTYPE`, and then markup that was not
    // surveyed. It also refuses a tab or a line break after `<?xml`.
    for part in survey(&Source::new(name, &text))?.into_iter().flatten().rev() {
        let blank = |c| if c == '\n' || c == '\r' { c } else { ' ' };
        let spaces: String = text[part.clone()].chars().map(blank).collect();
        text.to_mut().replace_range(part, &spaces);
    }
    let source = Source::new(name, &text);
    read(&source, parse(&source)?.root_element())
}

/// In the encoding that the document declares.
fn decode<'a>(bytes: &'a [u8], name: &str) -> Result<Cow<'a, str>, Error> {
    let encoding = match (detect_encoding(bytes), Reader::from_reader(bytes).read_event()) {
        (Some(DetectedEncoding::Utf16LeLike), _) => UTF_16LE,
        (Some(DetectedEncoding::Utf16BeLike), _) => UTF_16BE,
        (Some(DetectedEncoding::AsciiCompatible), Ok(Event::Decl(declaration))) => {
            let label = declaration.encoding().and_then(Result::ok).unwrap_or("UTF-8".into());
            let unknown = || {
                let message =
                    format!("the encoding `{label:.40}` is not supported; save the file as UTF-8");
                Error::unsupported(message).at(Source::new(name, "").place(0))
            };
            // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
            Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(unknown)?
                .output_encoding()
        }
        _ => UTF_8,
    };
    decode_as(encoding, bytes, name)
}

/// Checks the limits before the tree is built, which is by recursion. Returns the declaration, if
/// the text starts with one, and the `DOCTYPE`.
fn survey(source: &Source) -> Result<[Option<Range<usize>>; 2], Error> {
    let (mut reader, mut depth, mut doctype) = (Reader::from_str(source.text), 0usize, None);
    let (mut attributes, mut namespaces, mut declaration) = (0, 0, None);
    let mut count = |tag: &BytesStart| {
        for (number, attribute) in
            (1..).zip(tag.attributes().with_checks(false).map_while(Result::ok))
        {
            limits::ELEMENT_ATTRIBUTES.check(number)?;
            limits::XML_ATTRIBUTES.add(&mut attributes, 1)?;
            let is_namespace = attribute.key.as_namespace_binding().is_some();
            limits::XML_NAMESPACES.add(&mut namespaces, is_namespace.into())?;
        }
        Ok(())
    };
    loop {
        let offset = reader.buffer_position() as usize;
        let within = match reader.read_event() {
            Ok(Event::Start(tag)) => limits::NESTING.add(&mut depth, 1).and(count(&tag)),
            Ok(Event::Empty(tag)) => count(&tag),
            Ok(Event::End(_)) => {
                depth = depth.saturating_sub(1);
                Ok(())
            }
            Ok(Event::DocType(text)) if text.contains("<!ENTITY") => {
                Err(Error::unsupported("declarations of XML entities are not supported"))
            }
            Ok(Event::DocType(_)) if depth == 0 => {
                doctype.get_or_insert(offset..reader.buffer_position() as usize);
                Ok(())
            }
            Ok(Event::Decl(_)) if offset == 0 => {
                declaration = Some(0..reader.buffer_position() as usize);
                Ok(())
            }
            Ok(Event::Eof) => return Ok([declaration, doctype]),
            Ok(_) => Ok(()),
            Err(error) => {
                let offset = reader.error_position() as usize;
                return Err(source.invalid(offset, format!("this is not XML: {error}")));
            }
        };
        within.map_err(|error| error.at(source.place(offset)))?;
    }
}

fn parse<'a>(source: &Source<'a>) -> Result<Document<'a>, Error> {
    let nodes_limit = limits::XML_NODES.most as u32;
    let options = ParsingOptions { nodes_limit, ..ParsingOptions::default() };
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
