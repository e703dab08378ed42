//! Small files that stand for huge ones, and files past a limit.

use grafold::analysis::RunOptions;
use grafold::entail::Problem;
use grafold::{Error, ErrorKind, Format, Grammar, Model, Program, System};

use crate::explore::gps;

/// `count` copies of `item`, each with its number in place of `$`.
fn many(item: &str, count: usize) -> String {
    (0..count).map(|number| item.replace('$', &number.to_string())).collect()
}

#[track_caller]
fn assert_past<T>(read: Result<T, Error>, limit: &str) {
    let error = read.err().expect(limit);
    assert!(error.kind() == ErrorKind::Limit && error.message().contains(limit), "{error}");
    assert!(error.place().is_some(), "{error}");
}

#[test]
fn grammars() {
    let deep = "[".repeat(127) + &"]".repeat(127);
    let rules =
        format!(r#"{{"nonterminal":"A","rank":0,"rules":[{}{{}}]}}"#, "{},".repeat(100_000));
    for (text, format, limit) in [
        (format!("A(a:{}) -> a.n=a", "T".repeat(1001)), Format::Hrg, "bytes in a name"),
        (many("declare A$()\n", 200_001), Format::Hrg, "nonterminals"),
        (format!("A(a) -> a.n=a only {}", "[0],".repeat(3_000_001)), Format::Hrg, "tentacles"),
        (format!("[{rules},{rules}]"), Format::Json, "200000 rules"),
        ("[".repeat(8_000_001), Format::Json, "brackets in JSON"),
        (
            format!(r#"[{{"nonterminal":"A","rank":0,"rules":[{{"x":{deep}}}]}}]"#),
            Format::Json,
            "nesting",
        ),
    ] {
        assert_past(Grammar::parse(text, format, "f"), limit);
    }
    let keys = format!(r#"[{{{}"nonterminal":"A","rank":0,"rules":[]}}]"#, many("\"$\":0,", 2000));
    assert_eq!(Grammar::parse(keys, Format::Json, "f").unwrap().warnings().len(), 1000);
}

#[test]
fn problems() {
    let (sorts, cells) = (many("(declare-sort L$ 0)", 500), many("(c$)", 500));
    let heap =
        format!("{sorts}(declare-datatype D ({cells}))(declare-heap {})", many("(L$ D)", 500));
    assert_past(Problem::parse(heap, "f"), "constructors and fields");
    let (cases, calls) = ("true ".repeat(5000), "(assert (not c))".repeat(1001));
    let calls = format!("(define-fun c () Bool (or {cases})){calls}");
    assert_past(Problem::parse(calls, "f"), "terms in the normal forms");
    assert_past(Problem::parse("(check-sat)".repeat(101), "f"), "`check-sat` commands");
}

#[test]
fn systems() {
    let (wide, nodes) = (format!("E({}a)", "a,".repeat(23)).repeat(10), many("x$ ", 501));
    for (text, format, limit) in [
        ("start\n".repeat(100_001), Format::Gts, "start graphs"),
        (format!("rule r: =>{}", " unless".repeat(100_001)), Format::Gts, "negative conditions"),
        (format!("rule r: {wide} =>{}", " unless".repeat(16_000)), Format::Gts, "in all rules"),
        (format!("rule r: {nodes} => drop {nodes}"), Format::Gts, "in a side"),
        (format!("<gxl>{}</gxl>", "<graph/>".repeat(100_001)), Format::Gtxl, "start graphs"),
        (format!("<a{}/>", many(" a$=''", 101)), Format::Ggx, "attributes of an XML element"),
        (format!("<a>{}</a>", "<b xmlns:c='d'/>".repeat(1001)), Format::Ggx, "namespaces"),
    ] {
        assert_past(System::parse(text, format, "f"), limit);
    }
}

#[test]
fn a_doctype_hides_no_markup() {
    let deep = "<a>".repeat(100_000);
    let text = format!("<!DOCTYPE gxl [<!ATTLIST a b CDATA '>]>{deep}'>]><gxl/>");
    assert_eq!(System::parse(text, Format::Gtxl, "f").unwrap().rule_names().len(), 0);
}

#[test]
fn programs() {
    assert_past(Program::parse(format!("Main = {}", "r;".repeat(1_000_000)), "f"), "in a program");
    let (edges, text) = (many("(e$(B),a,b,1)", 8), "x".repeat(10_000));
    let rule = format!("Main = r r() [(a,1)(b,1)|{edges}] => [(c,\"{text}\")|] interface = {{}}");
    assert_past(Program::parse(rule, "f"), "once for each way");
    let (idle, host) =
        (Program::parse("Main = skip", "f"), format!("[(0,{}", "1:".repeat(4_000_001)));
    assert_past(idle.unwrap().run(host, "f", &RunOptions::new()), "atoms in a host graph");
}

#[test]
fn folders() {
    let (types, sum) = (many("n$ type:T$; n$ -sub:-> a;", 1500), many("int:x$+", 90));
    let link = |n| format!("n{n} type:T{n}; n{} -sub:-> n{n};", n + 1);
    let chain = String::from_iter((0..750).map(link)) + "n750 type:Last;";
    for (text, limit) in [
        (format!("r.gpr: a {}", "x".repeat(100_001)), "bytes in a label"),
        (format!("r.gpr: a -{}e-> b", many("?v$.", 2000)), "operators in a rule"),
        (format!("r.gpr: {}", many(&format!("a test:{sum}$>0;"), 20)), "operators in a rule"),
        (many(&format!("r$.gpr: a {}e\n", "e|".repeat(1990)), 260), "operators in all rules"),
        (
            format!("typeGraph=t\nt.gty: a type:A; {types} a e; a f; a g"),
            "those that are inherited",
        ),
        (
            format!("typeGraph=t\nt.gty: {chain} n0 e\nr.gpr: a type:T0; a {}e", "e|".repeat(1990)),
            "against a type graph",
        ),
        (format!("remark={}", "x".repeat(1_000_000)), "system.properties"),
    ] {
        assert_past(Model::open(gps::folder(&format!("start.gst: a\n{text}")), None), limit);
    }
}

#[cfg(unix)]
#[test]
fn a_link_to_a_folder_is_followed_unless_it_loops() {
    let (folder, other) = (gps::folder("start.gst: a"), gps::folder("r.gpr: a"));
    std::os::unix::fs::symlink(&other, folder.path().join("more")).unwrap();
    let space = Model::open(&folder, None).unwrap().explore(&Default::default()).unwrap();
    assert!(space.write(Format::Aut).unwrap().text().contains("more.r"));
    std::os::unix::fs::symlink(&folder, other.path().join("back")).unwrap();
    let error = Model::open(&folder, None).unwrap_err().to_string();
    assert!(error.ends_with("back: this link leads to a folder that it is in"), "{error}");
}

#[test]
fn what_a_system_would_lose_in_writing_is_named() {
    let control = System::parse("start \"\\u0001\"(a)", Format::Gts, "f").unwrap();
    assert!(control.write(Format::Ggx).unwrap_err().message().contains("control character"));
    let kept = System::parse("matching injective\nrule r: E(a,b) => E(a,b)", Format::Gts, "f");
    let kept = kept.unwrap().write(Format::Ggx).unwrap();
    let mut lines = Vec::from_iter(kept.text().lines());
    lines.remove(lines.iter().rposition(|line| line.contains("<Mapping")).unwrap());
    let renewed = System::parse(lines.join("\n"), Format::Ggx, "f").unwrap();
    assert!(renewed.write(Format::Gts).unwrap().warnings()[0].contains("creates the same one"));
}

#[test]
fn what_could_not_be_read_again_is_not_written() {
    // Five nodes can be identified in 52 ways, and each is a rule for AGG.
    let system = System::parse(many("rule r$: a b c d e =>\n", 100), Format::Gts, "f").unwrap();
    let grammar = Grammar::parse(many("A$(a) -> a.n=a\n", 5001), Format::Hrg, "f").unwrap();
    for (written, line) in [(system.write(Format::Ggx), 97), (grammar.write(Format::Ggx), 5001)] {
        let error = written.err().unwrap();
        assert!(error.to_string().starts_with(&format!("f:{line}:")), "{error}");
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert!(error.message().contains("could not be read again"), "{error}");
    }
}
