//! What the fuzz targets ask of the readers. `docs/limits.md` says how to run them.

use grafold::{Error, ErrorKind, Format, Grammar, Heap, System};

/// What was read, if anything. A refusal must name the input, and must not be a bug of ours.
pub fn accepted<T>(read: Result<T, Error>) -> Option<T> {
    let refusal = |error: &Error| {
        let is_placed = error.place().is_some() || error.message().contains(NAME);
        assert!(is_placed && error.kind() != ErrorKind::Internal, "{error}");
    };
    read.inspect_err(refusal).ok()
}

/// The name of every input.
pub const NAME: &str = "fuzzed";

/// A grammar must read back from each format that takes it.
pub fn grammar(bytes: &[u8], format: Format) {
    let read = match format {
        Format::Smt2 => Grammar::parse_non_empty(bytes, NAME),
        _ => Grammar::parse(bytes, format, NAME),
    };
    let Some(grammar) = accepted(read) else { return };
    for format in [Format::Hrg, Format::Json, Format::Sid] {
        let Ok(written) = grammar.write(format) else { continue };
        let text = written.text();
        let again = Grammar::parse(text, format, "written").expect(text);
        assert_eq!(again.rules().len(), grammar.rules().len(), "{text}");
        let rewritten = again.write(format).expect(text);
        // JSON gives a name to one node only, and `null` and `"null"` have the same.
        assert!(
            rewritten.text() == text || format == Format::Sid || text.contains("\"null\""),
            "{text}"
        );
    }
    if let (Format::Smt2, Ok(written)) = (format, grammar.write(Format::Smt2)) {
        let again = Grammar::parse(written.text(), format, "written");
        again.inspect_err(|e| assert_ne!(e.kind(), ErrorKind::Invalid, "{e}")).ok();
    }
}

/// A heap must read back, both on its own and over a grammar.
pub fn heap(bytes: &[u8], format: Format) {
    let size = |heap: &Heap| heap.edge_count();
    let Some(heap) = accepted(Heap::parse(bytes, format, NAME)) else { return };
    let text = heap.to_string();
    assert_eq!(size(&Heap::parse(&text, Format::Hrg, "written").expect(&text)), size(&heap));

    let rules = "L(a:S,b:S) -> a.next=b\nT(r:Tree,null) -> r.left=null";
    let grammar = Grammar::parse(rules, Format::Hrg, "rules").unwrap();
    let Some(heap) = accepted(grammar.parse_heap(bytes, format, NAME)) else { return };
    let text = grammar.write_heap(&heap);
    let again = grammar.parse_heap(&text, Format::Hrg, "written").expect(&text);
    assert_eq!(size(&again), size(&heap));
}

/// A system must read back from each format that takes it.
pub fn system(bytes: &[u8], format: Format) {
    let Some(system) = accepted(System::parse(bytes, format, NAME)) else { return };
    for format in [Format::Gts, Format::Ggx] {
        let Ok(written) = system.write(format) else { continue };
        let text = written.text();
        if !text.is_empty() {
            let again = System::parse(text, format, "written").expect(text);
            // `.ggx` may have several instances of a rule, and `.gts` may come back in another order.
            assert!(again.rule_names().len() >= system.rule_names().len(), "{text}");
            assert!(
                format != Format::Gts || again.write(format).unwrap().text().len() == text.len(),
                "{text}"
            );
        }
    }
}
