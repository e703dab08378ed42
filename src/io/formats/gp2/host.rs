//! Reads a host graph.

use hashbrown::HashMap;

use super::lexer::Lexer;
use crate::Error;
use crate::base::limits;
use crate::io::formats::source::Source;
use crate::rules::gp2::syntax::Marking;
use crate::rules::gp2::{Labelled, Tag, Value};

pub(super) fn read(source: &Source) -> Result<Labelled<Tag>, Error> {
    let (mut lexer, mut graph, mut nodes) =
        (Lexer::new(source), Labelled::default(), HashMap::new());
    let mut size = 0;
    lexer.graph(|lexer, is_node| {
        let (offset, own) = (lexer.offset, id(lexer)?);
        if is_node {
            let is_root = lexer.eat("(R)");
            let node = graph.add_node(Tag { is_root, ..label(lexer, true, &mut size)? });
            graph.ids.push(own);
            if nodes.insert(own, node).is_some() {
                return Err(source.invalid(offset, format!("there is a node {own} already")));
            }
            return limits::FILE_NODES.check(nodes.len()).map_err(|error| error.at(lexer.place()));
        }
        let mut end = || {
            lexer.expect(",")?;
            let (offset, id) = (lexer.offset, id(lexer)?);
            nodes
                .get(&id)
                .copied()
                .ok_or_else(|| source.invalid(offset, format!("there is no node {id}")))
        };
        graph.add_edge([end()?, end()?], label(lexer, false, &mut size)?);
        limits::FILE_EDGES.check(graph.labels.edges.len()).map_err(|error| error.at(lexer.place()))
    })?;
    if lexer.token.is_empty() { Ok(graph) } else { Err(lexer.expected("the end of the input")) }
}

fn id(lexer: &mut Lexer) -> Result<u32, Error> {
    let offset = lexer.offset;
    let id = lexer.integer("a number, as all ids in a host graph are")?;
    id.try_into().map_err(|_| lexer.source.invalid(offset, "this id does not fit into 32 bits"))
}

/// `size` gets one for the node or the edge, and one for each atom.
fn label(lexer: &mut Lexer, is_node: bool, size: &mut usize) -> Result<Tag, Error> {
    lexer.expect(",")?;
    let mut list = Vec::new();
    loop {
        let offset = lexer.offset;
        if let Some(text) = lexer.string()? {
            list.push(Value::text(&text));
        } else if !lexer.eat("empty") {
            let sign = if lexer.eat("-") { -1 } else { 1 };
            let number = i32::try_from(sign * lexer.integer("an integer, a string or `empty`")?);
            let overflow = |_| {
                lexer.source.invalid(offset, "overflow: this integer does not fit into 32 bits")
            };
            list.push(Value::Int(number.map_err(overflow)?));
        }
        let more = lexer.eat(":");
        limits::HOST_SIZE
            .check(*size + 1 + list.len())
            .map_err(|error| error.at(lexer.source.place(offset)))?;
        if !more {
            break;
        }
    }
    *size += 1 + list.len();
    let mark = if let Marking::Fixed(mark) = lexer.mark(is_node, false)? { mark } else { 0 };
    Ok(Tag { list: list.into(), mark, is_root: false })
}
