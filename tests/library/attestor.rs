//! Attestor's files mean here what they mean to Attestor. Each case was run on its confluence checker.

use grafold::{Format, Grammar};

use crate::hrg;

fn rules(inputs: &[(&str, Format)]) -> Vec<String> {
    let inputs =
        Vec::from_iter(inputs.iter().map(|&(text, format)| (text.as_bytes(), format, "f")));
    let grammar = Grammar::parse_all(&inputs).unwrap();
    grammar.rules().iter().map(|rule| format!("{} {rule}", rule.name())).collect()
}

fn json(rules: &str) -> String {
    hrg(rules).write(Format::Json).unwrap().text().to_owned()
}

#[test]
fn a_later_definition_replaces_an_earlier_one_where_it_does_in_attestor() {
    use Format::{Json, Sid};
    let (first, second) = (json("L(a) -> a.n=a"), json("L(a) -> a.m=a"));
    let twice = format!("{},{}", first.trim_end().strip_suffix(']').unwrap(), &second[1..]);
    let (one, two) = ("L(a{Node}) <= a.n -> a;", "L(a{Node}) <= a.m -> a;");
    let (last, both) = (["L#1 L(a) -> a.m=a"], ["L#1 L(a) -> a.n=a", "L#2 L(a) -> a.m=a"]);
    assert_eq!(rules(&[(&twice, Json)]), last);
    assert_eq!(rules(&[(one, Sid), (two, Sid)]), last);
    assert_eq!(rules(&[(&first, Json), (two, Sid)]), last);
    assert_eq!(rules(&[(&first, Json), (&second, Json)]), both);
    assert_eq!(rules(&[(&format!("{one}{two}"), Sid)]), both);

    let grammar = Grammar::parse(&twice, Json, "f").unwrap();
    assert!(grammar.warnings()[0].contains("`L` is defined again"));
    let undefined = twice.replace(r#""hyperedges": []"#, r#""hyperedges": [{"label": "X"}]"#);
    let line = Grammar::parse(undefined, Json, "f").unwrap_err().place().unwrap().line();
    assert!(line > first.lines().count(), "the error is in the rule that counts");
}

#[test]
fn trailing_commas_are_read_but_not_comments() {
    let text = r#"[{"nonterminal": "L", "rank": 1, "rules": [{"nodes": [{"type": "a,]",},], "externals": [0,],
        "selectors": [{"label": "n", "origin": 0, "target": 0,},],},],},]"#;
    let grammar = Grammar::parse(text, Format::Json, "f").unwrap();
    assert_eq!(grammar.write(Format::Hrg).unwrap().text(), "L(a:\"a,]\") -> a.n=a\n");
    let heap = grammar.parse_heap(r#"{"nodes": [{"type": "T",},],}"#, Format::Json, "h").unwrap();
    assert_eq!(heap.to_string(), "a:T");
    assert!(Grammar::parse("[/* none */]", Format::Json, "f").is_err());
    assert!(Grammar::parse("[{},,]", Format::Json, "f").is_err());
}

#[test]
fn limits_on_folding_are_written_so_that_attestor_refuses_them_and_read_either_way() {
    let rules = "L(a,b) -> a.n=b only [[0,1]]\nunfold L(a,b) -> a.n=x L(x,b)\n";
    let written: serde_json::Value = serde_json::from_str(&json(rules)).unwrap();
    assert_eq!(Vec::from_iter(written.as_object().unwrap().keys()), ["limited"]);
    for (text, warnings) in [(&written, 0), (&written["limited"], 1)] {
        let grammar = Grammar::parse(text.to_string(), Format::Json, "f").unwrap();
        assert_eq!(grammar.write(Format::Hrg).unwrap().text(), rules);
        assert_eq!(grammar.warnings().len(), warnings);
    }
    assert!(json("L(a,b) -> a.n=b").starts_with('['));
    assert!(Grammar::parse(r#"{"limited": [], "more": []}"#, Format::Json, "f").is_err());
}

#[test]
fn the_sid_of_harrsh_is_refused_by_name() {
    let error = Grammar::parse("chain <= x1 -> x2 ;", Format::Sid, "f").unwrap_err();
    assert!(error.message().contains("Harrsh"));
}
