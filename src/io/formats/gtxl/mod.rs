//! GTXL, the XML for hypergraph rewriting systems, and GXL, that for their graphs.

mod graph;
mod read;

use roxmltree::Node;

pub(super) use self::read::read_system;
use super::source::Source;
use super::xml::{children, is};
use crate::Error;

/// Refuses any child element that has none of these tags.
fn expect_only(source: &Source, parent: Node, tags: &[&str]) -> Result<(), Error> {
    let mut elements = parent.children().filter(Node::is_element);
    let Some(other) = elements.find(|&child| !tags.iter().any(|tag| is(child, tag))) else {
        return Ok(());
    };
    let (tag, outer) = (other.tag_name().name(), parent.tag_name().name());
    let what = match &*tag.to_ascii_lowercase() {
        "quantification" => "universal quantification in rules".into(),
        "graphcondition" => "graph conditions (application conditions) in GTXL".into(),
        "attrcondition" => "attribute conditions".into(),
        "transformationunit" => "transformation units".into(),
        "type" => "types and type graphs in GXL".into(),
        _ => format!("the element `{tag}` in `{outer}`"),
    };
    Err(Error::unsupported(format!("grafold does not support {what}")).at(source.place_of(other)))
}

/// The child element with this tag, of which there must be one.
fn only_child<'a, 'input>(
    source: &Source,
    parent: Node<'a, 'input>,
    tag: &'static str,
) -> Result<Node<'a, 'input>, Error> {
    itertools::Itertools::exactly_one(children(parent, tag)).map_err(|_| {
        let message = format!("this `{}` needs exactly one `{tag}`", parent.tag_name().name());
        Error::invalid(message).at(source.place_of(parent))
    })
}
