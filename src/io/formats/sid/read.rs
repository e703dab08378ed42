//! Reads `P(x{T}, !y{T}) <= z{T} | x.n -> z * P(z, y) <= ... ;`.

use hashbrown::HashSet;
use smallvec::SmallVec;
use smol_str::format_smolstr;

use crate::base::{Name, sounds_null};
use crate::heaps::grammar::{Draft, Folding, Hyperedge, NULL, Selector, Variable};
use crate::io::formats::scanner::{Blanks, Scanner};
use crate::io::formats::source::{Locator, Source};
use crate::io::formats::text_heap::TextHeap;
use crate::{Error, Grammar, Heap};

pub(crate) fn read_rules<'a>(source: &'a Source, draft: &mut Draft) -> Result<Locator<'a>, Error> {
    let scanner = &mut Scanner::new(source, Blanks::FREE);
    let (mut offsets, mut defined) = (Vec::new(), HashSet::new());
    while offsets.is_empty() || !scanner.rest().is_empty() {
        let place = source.place(scanner.offset);
        let name = scanner.name("a predicate such as `L(a{T}, !b{T})`")?;
        let (mut parameters, mut marks) = (TextHeap::default(), Vec::new());
        if scanner.rest().starts_with("<=") {
            let message = "this is the .sid of Harrsh, whose predicates list no parameters; grafold \
                           reads that of Attestor, as in `L(a{Node}, !b{Node}) <= a.next -> b;`";
            return Err(Error::unsupported(message).at(place));
        }
        scanner.expect("(")?;
        scanner.arguments(|scanner| {
            marks.push(scanner.eat("!"));
            let offset = scanner.offset;
            let node = declaration(scanner, &mut parameters, "repeated external")?;
            parameters.add_external(node, offset);
            Ok(())
        })?;
        let head = draft.declare(&name, marks.len(), &place)?;
        draft.declare_reduction(head, &marks, &place)?;
        // Attestor unites the definitions in one file, and lets them replace those of other files.
        if defined.insert(head) {
            draft.redefine(head, &place);
        }

        let mut start = scanner.offset;
        scanner.expect("<=")?;
        loop {
            let mut body = parameters.clone();
            body.offsets.whole = start;
            scanner.count(marks.len(), 0)?;
            case(scanner, &mut body, &mut atom)?;
            let TextHeap { mut heap, offsets: parts, .. } = body;
            let added = heap
                .validate()
                .and_then(|()| draft.add_rule(head, heap, Folding::All, source.place(start)));
            added.map_err(|flaw| parts.locate(source, flaw))?;
            offsets.push(parts);
            start = scanner.offset;
            if scanner.eat(";") {
                break;
            } else if !scanner.eat("<=") {
                return Err(scanner.expected("`*`, `<=` or `;`"));
            }
        }
    }
    Ok(Box::new(move |rule, part| offsets[rule].place(source, part)))
}

/// Attestor's start heap: one case, whose parameters are its variables, and which may have `x = y` and `emp`.
pub(crate) fn read_heap(source: &Source, grammar: Option<&Grammar>) -> Result<Heap, Error> {
    let (scanner, mut body) = (&mut Scanner::new(source, Blanks::FREE), TextHeap::default());
    scanner.name("a heap such as `F(head{Node}) <= L(head, null);`")?;
    scanner.expect("(")?;
    scanner.arguments(|scanner| {
        let target = declaration(scanner, &mut body, "repeated variable")?;
        let name = body.heap.nodes[target].name.clone();
        body.heap.variables.push(Variable { name, target });
        Ok(())
    })?;
    scanner.expect("<=")?;
    let mut equal = Vec::new();
    case(scanner, &mut body, &mut |scanner, body| {
        if next_is(scanner, "=") {
            equal.push((
                scanner.offset,
                [term(scanner, body)?, scanner.expect("=").and_then(|()| term(scanner, body))?],
            ));
        } else if scanner.word() != "emp" || next_is(scanner, ".") || !scanner.eat("emp") {
            atom(scanner, body)?;
        }
        Ok(())
    })?;
    scanner.eat(";");
    if !scanner.rest().is_empty() {
        return Err(scanner.expected("`*` or the end of the heap"));
    }
    let TextHeap { mut heap, offsets, .. } = body;
    let mut same = Vec::from_iter(0..heap.nodes.len());
    for (offset, pair) in equal {
        let mut pair = pair.map(|node| same[node]);
        pair.sort_by_key(|&node| heap.nodes[node].ty != NULL);
        if ![NULL, &heap.nodes[pair[1]].ty].contains(&&*heap.nodes[pair[0]].ty) {
            return Err(
                source.invalid(offset, "these two have different types, so they cannot be equal")
            );
        }
        same.iter_mut().filter(|node| **node == pair[1]).for_each(|node| *node = pair[0]);
    }
    heap.references().for_each(|node| *node = same[*node]);
    heap.retain_nodes(|node| same[node] == node);
    let checked =
        grammar.map_or(Ok(()), |grammar| grammar.admit(&heap)).and_then(|()| heap.validate());
    checked.map(|()| heap).map_err(|flaw| offsets.locate(source, flaw))
}

type Atom<'a> = &'a mut dyn FnMut(&mut Scanner, &mut TextHeap) -> Result<(), Error>;

/// Reads what follows one `<=`.
fn case(scanner: &mut Scanner, body: &mut TextHeap, atom: Atom) -> Result<(), Error> {
    while next_is(scanner, "{") {
        declaration(scanner, body, "repeated variable")?;
        scanner.expect("|")?;
    }
    loop {
        atom(scanner, body)?;
        scanner.count(0, 1)?;
        if !scanner.eat("*") {
            return Ok(());
        }
    }
}

fn atom(scanner: &mut Scanner, body: &mut TextHeap) -> Result<(), Error> {
    let offset = scanner.offset;
    let refuse = |scanner: &Scanner, what: &str| {
        let message = format!("{what} is not supported in a predicate definition");
        Err(Error::unsupported(message).at(scanner.source.place(offset)))
    };
    if next_is(scanner, "(") {
        let label = scanner.name("a predicate")?;
        let mut nodes = SmallVec::new();
        scanner.expect("(")?;
        scanner.arguments(|scanner| term(scanner, body).map(|node| nodes.push(node)))?;
        body.add_hyperedge(Hyperedge { label, nodes }, offset);
    } else if next_is(scanner, "=") || next_is(scanner, "!=") {
        return refuse(scanner, "a pure formula (`=` or `!=`)");
    } else if scanner.word() == "emp" && !next_is(scanner, ".") {
        return refuse(scanner, "`emp`");
    } else {
        let source = term(scanner, body)?;
        scanner.expect(".")?;
        let label = scanner.name("the name of a selector")?;
        scanner.expect("->")?;
        let target = term(scanner, body)?;
        body.add_selector(Selector { source, label, target, annotation: None }, offset);
    }
    Ok(())
}

/// Whether a name comes next, and then `sign`.
fn next_is(scanner: &mut Scanner, sign: &str) -> bool {
    let start = scanner.offset;
    let found = variable(scanner).is_ok() && scanner.rest().starts_with(sign);
    scanner.offset = start;
    found
}

/// Attestor's variables may look like Jimple's: `$r0`, `@this:`.
fn variable(scanner: &mut Scanner) -> Result<Name, Error> {
    let prefix = ["$", "%", "@"].into_iter().find(|prefix| scanner.eat(prefix)).unwrap_or_default();
    let name = scanner.name("a variable")?;
    Ok(format_smolstr!("{prefix}{name}{}", if scanner.eat(":") { ":" } else { "" }))
}

/// Reads `name{Type}`.
fn declaration(scanner: &mut Scanner, body: &mut TextHeap, repeated: &str) -> Result<usize, Error> {
    let offset = scanner.offset;
    let name = variable(scanner)?;
    let node = body.node(scanner, (name != "null").then(|| name.clone()), offset)?;
    scanner.expect("{")?;
    let ty = scanner.type_name()?;
    scanner.expect("}")?;
    if !std::mem::replace(&mut body.heap.nodes[node].ty, ty).is_empty() {
        let message = match &*name {
            "null" => "`null` cannot be declared; name the parameter, as in `nil{NULL}`".to_owned(),
            _ => format!("{repeated}: `{name}` is declared twice"),
        };
        return Err(scanner.source.invalid(offset, message));
    }
    Ok(node)
}

/// Reads a declared variable or `null`.
fn term(scanner: &mut Scanner, body: &mut TextHeap) -> Result<usize, Error> {
    let offset = scanner.offset;
    let name = variable(scanner)?;
    let key = Some(name.clone());
    let is_null = name == "null" || sounds_null(&name) && !body.numbers.contains_key(&key);
    let node = body.node(scanner, key.filter(|_| !is_null), offset)?;
    if body.heap.nodes[node].ty.is_empty() {
        let message =
            format!("`{name}` is not declared; write `{name}{{TYPE}} |` before the formula");
        return Err(scanner.source.invalid(offset, message));
    }
    Ok(node)
}
