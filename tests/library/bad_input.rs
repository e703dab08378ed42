//! Every refusal has a place and names its cause.

use fastrand::Rng;
use grafold::{CheckOptions, Error, ErrorKind, Format, Grammar};

use crate::hrg;

fn refusal(text: impl AsRef<[u8]>, format: Format) -> Error {
    let checked =
        Grammar::parse(text, format, "f").and_then(|grammar| grammar.check(&CheckOptions::new()));
    checked.expect_err("the input was accepted")
}

#[track_caller]
fn assert_refusals(format: Format, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let message = refusal(text, format).to_string();
        assert!(message.starts_with(&format!("f:{expected}")), "{text}\n{message}");
    }
}

#[test]
fn hrg_errors() {
    assert_refusals(
        Format::Hrg,
        &[
            ("", "1:1: the input is empty"),
            ("# nothing\n", "1:1: the input is empty but for comments"),
            ("\nL(a,b) -> a.n=", "2:15: expected a node, found the end of the input"),
            ("L(a,b) a.n=b", "1:8: expected `->`, found `a`"),
            ("L(a,b) → a.n=b", "1:8: expected `->`, found `→` (U+2192)"),
            ("L(a,b) -> a.n=b\r\n  L(x,b)", "2:9: expected `->`"),
            ("L(a) -> a.\"n=a", "1:11: this quoted name is not closed"),
            ("L(a,b) -> a.n=x M(x,b)", "1:17: undefined nonterminal `M`"),
            ("L(a,b) -> a.n=x L(x)", "1:17: wrong rank: `L` has rank 2, but is given 1"),
            ("L(a,b) -> a.n=b\nL(a) -> a.n=a", "2:1: wrong rank: `L` has rank 2 on line 1"),
            ("L(a,a) -> a.n=a", "1:5: repeated external: node `a`"),
            ("L(null,z:NULL) -> x.n=z", "1:8: repeated external: the constant NULL"),
            ("L(a,b) -> a.n=b a.n=a", "1:17: node `a` has two selectors `n`"),
            ("L(a) -> null.n=a", "1:9: the constant NULL cannot have a selector"),
            ("L(a) -> a.n=a @v=a", "1:15: program variables in a rule"),
            ("L(a:S) -> a.n=a:T", "1:15: type clash: `a` is both `S` and `T`"),
            ("A(a:S) -> a.n=a\nB(b:T) -> b.n=b\nC() -> A(x) B(x)", "3:10: type clash"),
            (
                "A(a:S) -> a.n=a\nB(b:T) -> A(b) b.m=b",
                "2:11: type clash: `b` is `T`, but `A` takes `S`",
            ),
            ("L(a,b) -> a.n=b only [[1,0]]", "1:1: the merge pattern [1, 0]"),
            ("L(a,b) -> a.n=b only [0,1]", "1:22: expected a list of merge patterns"),
            ("unfold L(a,b) -> a.n=b only [[0,1]]", "1:24: `only` limits folding"),
        ],
    );
}

#[test]
fn rules_that_would_fold_for_ever_are_named() {
    let message = |text| refusal(text, Format::Hrg).to_string();
    let found = message("A(a) -> a.n=a\nC(a) -> A(a)\nA(a) -> B(a) null\nB(a) -> A(a)");
    assert!(
        found.starts_with("f:3:1: folding would not")
            && found.contains("A#2 (line 3), B#1 (line 4)."),
        "{found}"
    );
    assert!(message("A(a,b) -> A(b,a)").contains("form a loop: A#1 (line 1)."));
    assert!(message("A(a) -> null").contains("no edge and no node to remove"));
}

#[test]
fn json_errors() {
    let rule = |fields: &str| {
        format!(
            "[{{\"nonterminal\": \"L\", \"rank\": 2, \"rules\": [\n{{\"nodes\": [{{\"type\": \"S\", \"number\": 2}}],\n{fields}}}]}}]"
        )
    };
    let with = |fields: &str| rule(&format!("\"externals\": [0, 1],\n{fields}"));
    let selector = r#"{"label": "n", "origin": 0, "target": 1}"#;
    assert_refusals(
        Format::Json,
        &[
            (" \n", "1:1: the input is empty"),
            ("[\n{\"nonterminal\": \"L\", \"ra", "2:24: the JSON is cut off"),
            ("// lists\n[]", "1:1: this is not JSON: expected a value, found `//`"),
            ("{}", "1:2: invalid type: map, expected a grammar"),
            ("[{\"rank\": 1}]", "1:12: missing field `nonterminal`"),
            (
                "[{\"nonterminal\": \"L\", \"rank\": -1}]",
                "1:32: invalid value: integer `-1`, expected a whole number",
            ),
            (
                "[{\"nonterminal\": \"L\", \"rank\": 1, \"index\": [\"Z\"]}]",
                "1:18: indexed grammars",
            ),
            (
                "[{\"nonterminal\": \"L\", \"rank\": 1, \"reductionTentacles\": []}]",
                "1:18: wrong rank",
            ),
            (&rule("\"externals\": [0, 2]"), "3:18: node index 2 is out of range"),
            (&rule("\"externals\": [1, 1]"), "3:18: repeated external: node 1"),
            (&rule("\"externals\": [0]"), "3:15: wrong rank: `L` has rank 2, but this rule has 1"),
            (
                &with(&format!("\"selectors\": [{selector},\n{selector}]")),
                "5:1: node 0 has two selectors",
            ),
            (
                &with(r#""selectors": [{"label": "n", "origin": 0}]"#),
                "4:41: missing field `target`",
            ),
            (
                &with(r#""hyperedges": [{"label": "M", "tentacles": [0]}]"#),
                "4:16: undefined nonterminal",
            ),
            (&with(r#""hyperedges": [{"label": "L", "tentacles": [0]}]"#), "4:16: wrong rank"),
            (&with(r#""hyperedges": [{"label": "L", "index": ["s"]}]"#), "4:16: indexed grammars"),
            (&with(r#""abstraction": "some""#), "4:22: `abstraction` must be"),
        ],
    );
}

#[test]
fn sid_errors() {
    assert_refusals(
        Format::Sid,
        &[
            ("L(a{e})\n<= a.n -> a", "2:12: expected `*`, `<=` or `;`"),
            ("L(a{e})\n<= a.n -> b;", "2:11: `b` is not declared"),
            ("L(a{e}, a{e}) <= a.n -> a;", "1:9: repeated external"),
            ("L(a{e}) <= a.n -> a\n * a.n -> a;", "2:4: node `a` has two selectors"),
            ("L(a{e}) <= a.n -> a\n * M(a);", "2:4: undefined nonterminal `M`"),
            ("L(a{e}) <= a.n -> a * L(a, a);", "1:23: wrong rank"),
            ("L(a{e}) <= emp;", "1:12: `emp` is not supported"),
            ("L(a{e}, b{e}) <= a = b;", "1:18: a pure formula"),
        ],
    );
}

#[test]
fn heap_errors() {
    let grammar = hrg("L(a:S,b:T) -> a.n=b");
    for (heap, expected) in [
        ("p.n=q M(p)", "h:1:7: undefined nonterminal `M`"),
        ("@v=p @v=q", "h:1:6: the variable `v` is given twice"),
        ("L(p,q) L(q,p)", "h:1:3: type clash"),
        ("p.n=q, q.n=p", "h:1:6: expected a selector"),
    ] {
        let message = grammar.parse_heap(heap, Format::Hrg, "h").unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn another_encoding_is_named_with_its_line() {
    assert!(
        refusal(b"# fine\nL(a) -> a.gr\xf6\xdfe=a", Format::Hrg)
            .to_string()
            .starts_with("f:2:13: this is not UTF-8")
    );
}

#[test]
fn inputs_past_a_limit_are_refused_by_its_name() {
    let list = |count, item: &dyn Fn(usize) -> String, comma| {
        (0..count).map(item).collect::<Vec<_>>().join(comma)
    };
    let star = |rank| {
        let (head, body) =
            (list(rank, &|i| format!("a{i}"), ","), list(rank, &|i| format!("r.s{i}=a{i}"), " "));
        format!("A({head}) -> {body}")
    };
    let nodes = r#"[{"nonterminal": "A", "rank": 0, "rules": [{"nodes": [{"type": "S", "number": 18446744073709551615}]}]}]"#;
    for (text, format, named) in [
        (star(30), Format::Hrg, "rank"),
        (star(20), Format::Hrg, "merged instances"),
        (
            format!("A() -> {}", list(1001, &|i| format!("x{i}"), " ")),
            Format::Hrg,
            "nodes in a rule",
        ),
        (format!("A() -> {}", "A() ".repeat(2001)), Format::Hrg, "edges in a rule"),
        (list(2001, &|i| format!("A{i}(a:T{i}) -> a.n=a"), "\n"), Format::Hrg, "node types"),
        (nodes.to_owned(), Format::Json, "nodes in a file"),
        (" ".repeat((64 << 20) + 1), Format::Sid, "bytes in a file"),
    ] {
        let error = refusal(text, format);
        assert!(error.kind() == ErrorKind::Limit && error.message().contains(named), "{error}");
        assert!(error.place().is_some(), "{error}");
    }
}

#[test]
fn damaged_files_are_read_or_refused_with_a_place() {
    let grammar =
        hrg("T(r:S,null) -> r.l=null r.r=x T(x,null); L(a,b) -> L(a,x) L(x,b); L(a,b) -> a.n=b");
    let rng = &mut Rng::with_seed(1);
    for format in [Format::Hrg, Format::Json, Format::Sid] {
        let clean: Vec<char> = grammar.write(format).unwrap().text().chars().collect();
        let signs: Vec<char> = "()[]{},.=!:;@#\"\\\n\r 09é".chars().collect();
        for _ in 0..2000 {
            let mut text = clean.clone();
            let at = rng.usize(..text.len());
            match rng.usize(..4) {
                0 => text.truncate(at),
                1 => _ = text.drain(at..text.len().min(at + rng.usize(1..8))),
                2 => text.insert(at, signs[rng.usize(..signs.len())]),
                _ => text[at] = clean[rng.usize(..clean.len())],
            }
            let read = Grammar::parse(String::from_iter(text), format, "f");
            if let Err(error) = read.and_then(|grammar| grammar.check(&CheckOptions::new())) {
                assert!(error.place().is_some() && error.kind() != ErrorKind::Internal, "{error}");
            }
        }
    }
}
