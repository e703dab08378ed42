//! From the statements of an `.hrg` file to a grammar or a heap.

use hashbrown::HashSet;

use super::infer;
use super::parse::{self, Statement};
use crate::base::{DEFAULT_TYPE, Name, limits, same_but_for_case};
use crate::heaps::grammar::{Draft, HeapNode, NULL};
use crate::io::formats::scanner::{Blanks, Scanner};
use crate::io::formats::source::Source;
use crate::io::formats::text_heap::TextHeap;
use crate::{Error, Grammar, Heap};

pub(crate) fn read_grammar(source: &Source) -> Result<Grammar, Error> {
    let mut scanner = Scanner::new(source, Blanks::IN_LINES);
    let mut draft = Draft::default();
    let (mut statements, mut heads, mut empty) = (Vec::new(), Vec::new(), false);
    while scanner.next_line() {
        if scanner.keyword("empty") {
            empty = true;
            continue;
        }
        let place = source.place(scanner.offset);
        limits::RULES.check(statements.len() + 1).map_err(|error| error.at(place.clone()))?;
        let mut statement = parse::statement(&mut scanner)?;
        let head = draft.declare(&statement.name, statement.marks.len(), &place)?;
        if statement.folding.is_none() || statement.marks.contains(&true) {
            // A `!` in any head counts for all of them.
            let marked = (0..).zip(&statement.marks).map(|(i, &mark)| u32::from(mark) << i);
            *draft.nonterminals[head].declared.get_or_insert(0) |= marked.sum::<u32>();
        }
        let Some(folding) = statement.folding.take() else { continue };

        heads.push((head, folding, place));
        statements.push(statement);
    }
    if draft.nonterminals.is_empty() != empty {
        let message = match empty {
            true => "the file says `empty`, but has rules",
            false => {
                "the input is empty but for comments; a grammar with no rules is written `empty`"
            }
        };
        return Err(source.invalid(0, message));
    }

    settle_nils(source, &mut statements, &mut draft.warnings);
    let nodes = || statements.iter().flat_map(|own| &own.body.heap.nodes);
    let says_default = nodes().any(|node| node.ty == DEFAULT_TYPE);
    infer::types(source, &draft.nonterminals, &mut statements)?;
    draft.note_slip(infer::forgotten(source, &statements).filter(|_| !says_default));
    draft.note_slip(statements.iter().find_map(|own| stranded_external(source, &own.body)));
    let mut offsets = Vec::new();
    for (Statement { mut body, .. }, (head, folding, place)) in statements.into_iter().zip(heads) {
        let added =
            body.heap.validate().and_then(|()| draft.add_rule(head, body.heap, folding, place));
        added.map_err(|flaw| body.offsets.locate(source, flaw))?;
        offsets.push(body.offsets);
    }
    draft.finish(|rule, part| offsets[rule].place(source, part))
}

/// The slip in `L(a,b) -> a.next=B`: an external is on no edge, and another node has its name but for case.
fn stranded_external(source: &Source, body: &TextHeap) -> Option<Error> {
    let Heap { nodes, externals, selectors, hyperedges, .. } = &body.heap;
    let is_used = |node: &usize| {
        selectors.iter().any(|own| [own.source, own.target].contains(node))
            || hyperedges.iter().any(|edge| edge.nodes.contains(node))
    };
    externals.iter().filter(|&node| nodes[*node].ty != NULL && !is_used(node)).find_map(|&node| {
        let slip = |other: &HeapNode| same_but_for_case([&nodes[node].name, &other.name]);
        Some(nodes.iter().find_map(slip)?.at(source.place(body.node_offsets[node])))
    })
}

/// `nil` and `NULL` are other words for `null`, unless the file uses them for a sentinel.
fn settle_nils(source: &Source, statements: &mut [Statement], warnings: &mut Vec<String>) {
    let mut ordinary = HashSet::new();
    for Statement { body, .. } in statements.iter() {
        let Some(node) = body.ordinary_nil() else { continue };
        let (name, place) = (&body.heap.nodes[node].name, source.place(body.node_offsets[node]));
        if ordinary.insert(name.clone()) {
            warnings.push(format!(
                "{place}: `{name}` has a selector or a type, so in this file it is an ordinary node \
                 and not `null`; write \"{name}\" to say so"
            ));
        }
    }
    statements.iter_mut().for_each(|own| own.body.settle_nils(|name| ordinary.contains(name)));
}

pub(crate) fn read_heap(source: &Source, grammar: Option<&Grammar>) -> Result<Heap, Error> {
    let mut scanner = Scanner::new(source, Blanks::FREE);
    let mut body = TextHeap::default();
    parse::items(&mut scanner, &mut body)?;
    if !scanner.rest().is_empty() || body.heap == Heap::default() {
        return Err(scanner.expected("a heap such as `@head=a a.next=b`"));
    }
    if let Some(node) = body.ordinary_nil() {
        let name = &body.heap.nodes[node].name;
        let message = format!(
            "`{name}` means `null`, which has no selector and no other type; for an ordinary node, write \"{name}\""
        );
        return Err(source.invalid(body.node_offsets[node], message));
    }
    body.settle_nils(|_| false);
    let TextHeap { mut heap, offsets, node_offsets, .. } = body;
    let admitted = grammar.map_or(Ok(()), |grammar| grammar.admit(&heap));
    admitted.map_err(|flaw| offsets.locate(source, flaw))?;
    let default = Name::new_static(DEFAULT_TYPE);
    let expected = match grammar {
        Some(grammar) => grammar.expected_types(&heap),
        None => vec![Ok(&default); heap.nodes.len()],
    };
    for ((node, expected), offset) in heap.nodes.iter_mut().zip(expected).zip(node_offsets) {
        if node.ty.is_empty() {
            let clash = |types| source.invalid(offset, infer::clash(&node.name, types));
            node.ty = expected.map_err(clash)?.clone();
        }
    }
    heap.validate().map_err(|flaw| offsets.locate(source, flaw))?;
    Ok(heap)
}
