//! The syntax of `.hrg`.

use smallvec::SmallVec;

use crate::Error;
use crate::base::{Name, sounds_empty, sounds_null};
use crate::heaps::grammar::{Folding, Hyperedge, MergePattern, NULL, Part, Selector, Variable};
use crate::io::formats::scanner::Scanner;
use crate::io::formats::text_heap::TextHeap;

/// A rule or a `declare` line, with the types that were written and no others.
pub(super) struct Statement {
    pub name: Name,
    /// Which externals have a `!`.
    pub marks: SmallVec<[bool; 8]>,
    /// `None` for a `declare` line.
    pub folding: Option<Folding>,
    pub body: TextHeap,
}

pub(super) fn statement(scanner: &mut Scanner) -> Result<Statement, Error> {
    let mut body = TextHeap::default();
    body.offsets.whole = scanner.offset;
    let declare = scanner.keyword("declare");
    let unfold = !declare && scanner.keyword("unfold");
    let name = scanner.name("a rule such as `L(a,b) -> a.next=b`")?;
    let mut marks = SmallVec::new();
    scanner.expect("(")?;
    scanner.arguments(|scanner| {
        marks.push(scanner.eat("!"));
        let offset = scanner.offset;
        let node = node(scanner, &mut body)?;
        body.add_external(node, offset);
        Ok(())
    })?;

    let mut folding = None;
    if declare {
        if body.heap.nodes.iter().any(|node| !node.ty.is_empty() && node.ty != NULL) {
            let message = "a `declare` line takes no types; write them in the rules";
            return Err(scanner.source.invalid(body.offsets.whole, message));
        }
    } else {
        scanner.expect("->")?;
        items(scanner, &mut body)?;
        folding = Some(if unfold { Folding::Never } else { Folding::All });
        if at_only(scanner) {
            if unfold {
                let message = "`only` limits folding, but an `unfold` rule never folds";
                return Err(scanner.source.invalid(scanner.offset, message));
            }
            folding = Some(Folding::Only(patterns(scanner)?));
        }
    }
    if !scanner.at_line_end() {
        return Err(scanner.expected("the end of the line"));
    }
    body.numbers = Default::default();
    Ok(Statement { name, marks, folding, body })
}

fn at_only(scanner: &Scanner) -> bool {
    scanner.word() == "only" && scanner.rest()["only".len()..].trim_start().starts_with('[')
}

fn patterns(scanner: &mut Scanner) -> Result<Vec<MergePattern>, Error> {
    scanner.expect("only")?;
    let line = scanner.rest().split(['\n', '\r']).next().unwrap_or_default();
    scanner.count_tentacles(line.matches([',', '[']).count())?;
    let mut lists = serde_json::Deserializer::from_str(line).into_iter();
    let Some(Ok(patterns)) = lists.next() else {
        let message = "expected a list of merge patterns, such as `[[0,1,2],[0,1,0]]`";
        return Err(scanner.source.invalid(scanner.offset, message));
    };
    scanner.advance(lists.byte_offset());
    Ok(patterns)
}

/// Reads a right-hand side.
pub(super) fn items(scanner: &mut Scanner, body: &mut TextHeap) -> Result<(), Error> {
    while !scanner.at_line_end() && !at_only(scanner) {
        let offset = scanner.offset;
        if scanner.eat("@") {
            let name = scanner.name("the name of a variable")?;
            scanner.expect("=")?;
            let target = node(scanner, body)?;
            body.offsets.parts.push((Part::Variable(body.heap.variables.len()), offset));
            body.heap.variables.push(Variable { name, target });
            scanner.count(0, 1)?;
            continue;
        }
        let label =
            scanner.name("a selector such as `a.next=b`, an edge such as `L(a,b)`, or a node")?;
        if scanner.eat("(") {
            let mut nodes = SmallVec::new();
            scanner.arguments(|scanner| node(scanner, body).map(|node| nodes.push(node)))?;
            body.add_hyperedge(Hyperedge { label, nodes }, offset);
            scanner.count(0, 1)?;
            continue;
        }
        scanner.offset = offset;
        let (word, known) = (scanner.word(), body.heap.nodes.len());
        let source = node(scanner, body)?;
        let is_bare = body.heap.nodes[source].ty.is_empty() && !scanner.rest().starts_with('.');
        if is_bare && (sounds_empty(word) && source == known || scanner.rest().starts_with('=')) {
            return Err(scanner.source.invalid(offset, no_empty_heap(word, body)));
        }
        if scanner.eat(".") {
            let label = scanner.name("the name of a selector")?;
            let mut annotation = None;
            if scanner.eat("[") {
                annotation = Some(scanner.text("an annotation in quotes")?);
                scanner.expect("]")?;
            }
            scanner.expect("=")?;
            let target = node(scanner, body)?;
            body.add_selector(Selector { source, label, target, annotation }, offset);
            scanner.count(0, 1)?;
        }
    }
    Ok(())
}

/// For `emp` or `x=y`, by which separation logic says that a segment is empty.
fn no_empty_heap(word: &str, body: &TextHeap) -> String {
    let (what, node) = match sounds_empty(word) {
        true => (format!("`{word}`"), format!(". A node of that name is written \"{word}\"")),
        false => ("equalities".to_owned(), ". A selector is written `a.next=b`".to_owned()),
    };
    let advice = match body.heap.externals.is_empty() {
        true => "the empty heap is written `null`, and two names for one node are one name",
        false => {
            "for a segment that may be empty, define the non-empty ones, `L(a,b) -> a.next=b` and \
             `L(a,b) -> a.next=x L(x,b)`, and give each caller a second rule without the segment: \
             `Ring(a) -> a.next=x L(x,a)` and `Ring(a) -> a.next=a`"
        }
    };
    format!("this notation has no {what}; {advice}{node}")
}

/// Reads `name` or `name:Type`.
fn node(scanner: &mut Scanner, body: &mut TextHeap) -> Result<usize, Error> {
    let (offset, word) = (scanner.offset, scanner.word());
    let name = scanner.name("a node")?;
    let number = body.node(scanner, (word != "null").then_some(name), offset)?;
    if word != "null" && sounds_null(word) && !body.nils.contains(&number) {
        body.nils.push(number);
    }
    if scanner.eat(":") {
        let (ty, node) = (scanner.type_name()?, &mut body.heap.nodes[number]);
        if !node.ty.is_empty() && node.ty != ty {
            let message = format!("type clash: `{}` is both `{}` and `{ty}`", node.name, node.ty);
            return Err(scanner.source.invalid(offset, message));
        }
        node.ty = ty;
    }
    Ok(number)
}
