//! Reading, writing and round trips.

use grafold::{ErrorKind, Format, Grammar};

use crate::hrg;

fn write(grammar: &Grammar, format: Format) -> String {
    grammar.write(format).unwrap().text().to_owned()
}

fn through(grammar: &Grammar, format: Format) -> Grammar {
    Grammar::parse(write(grammar, format), format, "written").unwrap()
}

const EVERYTHING: &str = r#"declare Bare(x1,x2)
declare Unused(!x1)
T(r:Tree,!m:"int_-1",!null) -> r.left["-1"]=null r.right[""]=x r.flag=yes:bool T(x,m,null)
T(r:Tree,!m:"int_-1",!null) -> r.left=null lone:Leaf only [[0,1,2]]
unfold "l-sll"(größe:Leaf,"null":Leaf) -> größe."a b"="null" null
Bare(a:Node,b:Node) -> a.n=b
Flag() -> x:Node.n=x
"#;

#[test]
fn hrg_and_json_keep_everything() {
    let grammar = hrg(EVERYTHING);
    assert_eq!(write(&grammar, Format::Hrg), EVERYTHING);
    // JSON groups the rules by nonterminal.
    let sorted =
        |text: &str| std::collections::BTreeSet::from_iter(text.lines().map(str::to_owned));
    assert_eq!(sorted(&write(&through(&grammar, Format::Json), Format::Hrg)), sorted(EVERYTHING));
}

#[test]
fn the_empty_grammar_and_blocked_heaps_survive() {
    let empty = Grammar::parse("[]", Format::Json, "empty").unwrap();
    assert_eq!(write(&through(&empty, Format::Hrg), Format::Json), "[]\n");

    let text = r#"[{"nonterminal": "A", "rank": 0, "blocked": [{"nodes": [{"type": "S", "number": 2}]}]}]"#;
    let blocking = through(&Grammar::parse(text, Format::Json, "blocking").unwrap(), Format::Json);
    let written: serde_json::Value = serde_json::from_str(&write(&blocking, Format::Json)).unwrap();
    assert_eq!(written["limited"][0]["blocked"][0]["nodes"][0]["number"], 2);
    for format in [Format::Hrg, Format::Sid] {
        assert!(blocking.write(format).unwrap_err().message().contains("`blocked`"));
    }
}

#[test]
fn sid_keeps_types_null_and_reduction_tentacles() {
    let grammar = hrg(
        "T(a:S,null) -> a.left_1=b:U a.r=null T(c:S,null); T(a:V,null) -> a.r=null; A(a:S) -> a.r=null",
    );
    let expected = "\
T(a{S}, !nil{NULL})
  <= b{U} | c{S} | a.left_1 -> b * a.r -> nil * T(c, nil);

T(a{V}, !nil{NULL})
  <= a.r -> nil;

A(a{S})
  <= nil{NULL} | a.r -> nil;
";
    assert_eq!(write(&grammar, Format::Sid), expected);
    assert_eq!(write(&through(&grammar, Format::Sid), Format::Sid), expected);
}

#[test]
fn sid_reads_what_attestor_allows_and_a_bare_null() {
    let text = "L($a{e}, !@b:{e}) <= %x1{e} | $a . n -> %x1 * %x1.m->null * L(%x1, @b:);";
    let grammar = Grammar::parse(text, Format::Sid, "test.sid").unwrap();
    assert_eq!(
        grammar.rules()[0].to_string(),
        r#"L("$a","@b:") -> "$a".n="%x1" "%x1".m=null L("%x1","@b:")"#
    );
}

#[test]
fn what_a_format_cannot_hold_is_named() {
    for (rules, named) in [
        ("unfold A(a) -> a.n=a", "`abstraction`"),
        ("A(a,b) -> a.n=b only [[0,1]]", "`abstraction`"),
        (r#""l-sll"(a) -> a.n=a"#, "`l-sll`"),
        ("A(a) -> a.n=z:int_0", "`int_0`"),
        ("A(a) -> a.null_1=a", "keyword"),
        ("A() -> x.n=x", "rank 0"),
        ("A(a) -> x", "no edge"),
        ("declare A(a)", "no rules"),
    ] {
        let error = hrg(rules).write(Format::Sid).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Unsupported && error.message().contains(named),
            "{error}"
        );
    }
    let annotated = hrg(r#"A(a) -> a.n["1"]=a"#).write(Format::Sid).unwrap();
    assert!(annotated.warnings()[0].contains("annotations"));

    let ill_typed =
        Grammar::parse("A(a{S}) <= x{T} | a.n -> x * A(x);", Format::Sid, "test.sid").unwrap();
    assert!(ill_typed.write(Format::Hrg).unwrap_err().message().contains("type `T`"));
}

#[test]
fn types_spread_along_tentacles_in_any_order_but_null_does_not() {
    let grammar =
        hrg("B(b,z) -> A(b,z) b.m=y; A(a,null) -> a.n=x A(x,null); A(a:S,null) -> a.n=null");
    let first = write(&grammar, Format::Hrg);
    assert_eq!(first.lines().next(), Some("B(b:S,z:Node) -> b.m=y:Node A(b,z)"));
}

#[test]
fn keywords_can_be_names() {
    let text = "unfold(only) -> only.n=declare declare(declare) only\ndeclare(a) -> a.n=a";
    assert_eq!(hrg(text).rules()[0].to_string(), "unfold(only) -> only.n=declare declare(declare)");
}
