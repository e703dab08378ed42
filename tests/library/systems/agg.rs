//! AGG's grammars, and its counts.

use grafold::conflicts::{ConflictKind, ConflictOptions};
use grafold::{Error, ErrorKind, Format, Grammar, System, Verdict};
use itertools::Itertools;

use super::{gts, results};
use crate::public_data::{data, shared};
use crate::solvers::options;

/// The node types `A` and `B`, the edge type `e` from `A` to both, and a rule that deletes two
/// parallel edges and keeps a third. Its edges are mapped before its nodes.
const GRAMMAR: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<Document version="1.0"><GraphTransformationSystem ID="I1" directed="true" name="G" parallel="true">
<TaggedValue Tag="injective" TagValue="true"/><TaggedValue Tag="dangling" TagValue="true"/>
<TaggedValue Tag="identification" TagValue="true"/><TaggedValue Tag="NACs" TagValue="true"/>
<TaggedValue Tag="TypeGraphLevel" TagValue="ENABLED"/>
<Types><NodeType ID="A" name="A%:RECT:[NODE]:"/><NodeType ID="B" name="B%:RECT:[NODE]:"/>
<EdgeType ID="e" name="e%:SOLID_LINE:[EDGE]:"/>
<Graph ID="T" kind="TG"><Node ID="ta" type="A"/><Node ID="tb" type="B"/>
<Edge ID="t1" source="ta" target="ta" type="e" targetmax="1"/><Edge ID="t2" source="ta" target="tb" type="e"/></Graph></Types>
<Graph ID="H" kind="HOST" name="Graph"/>
<Rule ID="R" name="cut">
<Graph ID="L" kind="LHS"><Edge ID="l1" source="la" target="lb" type="e"/><Edge ID="l2" source="la" target="lb" type="e"/>
<Edge ID="l3" source="la" target="la" type="e"/><Node ID="la" type="A"/><Node ID="lb" type="B"/></Graph>
<Graph ID="S" kind="RHS"><Node ID="rb" type="B"/><Node ID="ra" type="A"/><Edge ID="r3" source="ra" target="ra" type="e"/></Graph>
<Morphism><Mapping orig="l3" image="r3"/><Mapping orig="la" image="ra"/><Mapping orig="lb" image="rb"/></Morphism>
<ApplCondition><NAC><Graph ID="N" kind="NAC"><Node ID="nb" type="B"/></Graph><Morphism/></NAC></ApplCondition>
<TaggedValue Tag="layer" TagValue="0"/></Rule>
<Rule ID="R2" name="idle" enabled="false"><Graph ID="L2"/><Graph ID="S2"/><TaggedValue Tag="layer" TagValue="1"/></Rule>
</GraphTransformationSystem></Document>"#;

fn edited(edits: &[(&str, &str)]) -> Result<System, Error> {
    let edit = |text: String, (old, new): &(&str, &str)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    };
    System::parse(edits.iter().fold(GRAMMAR.to_owned(), edit), Format::Ggx, "g.ggx")
}

fn as_gts(edits: &[(&str, &str)]) -> String {
    edited(edits).unwrap().write(Format::Gts).unwrap().text().to_owned()
}

#[test]
fn an_ordinary_grammar_is_read_as_it_is_meant() {
    let rule = "rule cut: e(a:A,b:B) e(a,b) e(a,a) => e(a,a)\n  unless c:B\n";
    assert_eq!(as_gts(&[]), format!("matching injective\nidentify edges\nstart\n{rule}"));
    let system = edited(&[]).unwrap();
    assert_eq!(results(&system, "e(x:A,y:B) e(x,y) e(x,y) e(x,x)"), ["e(x:A,y:B) e(x,x)"]);
    assert_eq!(system.check(&options()).unwrap().verdict(), Verdict::Confluent);
    // AGG 2.1 gives the same count.
    assert_eq!(
        system
            .conflicts(&ConflictOptions::new())
            .cells()
            .iter()
            .map(|cell| cell.count())
            .collect_vec(),
        [12]
    );
}

#[test]
fn the_flags_are_honoured() {
    let without = |flag: &str| {
        as_gts(&[(
            &format!(r#""{flag}" TagValue="true""#),
            &format!(r#""{flag}" TagValue="false""#),
        )])
    };
    assert!(without("injective").starts_with("identify edges\nstart"));
    assert!(
        without("identification").contains("identify all")
            && without("dangling").contains("dangling delete")
    );
    assert!(
        !without("NACs").contains("unless")
            && !as_gts(&[("<NAC>", r#"<NAC enabled="false">"#)]).contains("unless")
    );
    assert!(
        edited(&[(r#"Tag="injective""#, r#"Tag="x""#)]).unwrap().warnings()[0]
            .contains("must be distinct")
    );
}

#[test]
fn what_is_not_supported_is_refused_by_name_where_it_is_turned_on() {
    let flag = |name: &str| format!(r#"<TaggedValue Tag="{name}" TagValue="true"/><Types>"#);
    let (layered, both) = (flag("layered"), (r#" enabled="false""#, ""));
    assert!(edited(&[both]).is_ok() && edited(&[("<Types>", &layered)]).is_ok());
    for (edits, what) in [
        (
            &[both, ("<Types>", &layered), (r#"name="cut""#, r#"name="cut" trigger="true""#)][..],
            "trigger",
        ),
        (&[("NAC>", "NestedAC>")], "nested application conditions"),
        (&[(r#"directed="true""#, r#"directed="false""#)], "undirected"),
        (&[("<Morphism>", r#"<Morphism><Mapping orig="l1" image="r3"/>"#)], "merge"),
        (
            &[(
                "<Types>",
                &format!(
                    r#"<Constraints><Formula><Layer Layer="1"/></Formula></Constraints>{}"#,
                    flag("consistency")
                ),
            )],
            "graph constraints",
        ),
        (&[("<Document", r#"<!DOCTYPE Document [<!ENTITY a "b">]><Document"#)], "entities"),
    ] {
        let error = edited(edits).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Unsupported
                && error.message().contains(what)
                && error.place().is_some(),
            "{error}"
        );
    }
}

#[test]
fn a_broken_grammar_is_refused_with_its_line() {
    let deep = "<a>".repeat(100_000);
    for (edit, message) in [
        (
            (r#"ID="l3" source="la" target="la""#, r#"ID="l3" source="lb" target="la""#),
            "13:1: the type graph has no such edge",
        ),
        (
            (r#"orig="la" image="ra""#, r#"orig="la" image="zz""#),
            "what is mapped here has another type or other ends",
        ),
        ((r#"orig="lb""#, r#"orig="zz""#), "`orig` is not on the left side"),
        (
            (r#"<Node ID="lb" type="B"/>"#, r#"<Node ID="lb" type="C"/>"#),
            "this type is not declared",
        ),
        (("</GraphTransformationSystem></Document>", ""), "the XML is cut off"),
        (("</Types>", "</Type>"), "g.ggx:9:"),
        (("<Types>", &deep), "levels of nesting"),
    ] {
        let error = edited(&[edit]).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn agg_gets_the_merged_instances_and_the_hyperedges_of_a_system() {
    let written = gts("rule r: E(x,y) => H(x,y,x) A(y)").write(Format::Ggx).unwrap();
    let again = System::parse(written.text(), Format::Ggx, "again.ggx").unwrap();
    assert_eq!(again.rule_names().collect_vec(), ["r", "r#2"]);
    assert_eq!(results(&again, "E(u,u)"), [r#""0"(a:H,u) "1"(a,u) "2"(a,u) A(u,u)"#]);
    assert_eq!(written.warnings().len(), 3);
}

#[test]
#[ignore = "needs the public data"]
fn the_matrices_are_those_of_agg() {
    let expected = std::fs::read_to_string(shared("data/agg/expected.md")).unwrap();
    let sections = expected.split("\n## ").skip(1).collect_vec();
    assert_eq!(sections.len(), 7);
    for section in sections {
        let (file, which) = section.lines().next().unwrap().split_once(": ").unwrap();
        let system = System::parse(
            std::fs::read(shared(&format!("data/agg/{file}"))).unwrap(),
            Format::Ggx,
            file,
        )
        .unwrap();
        let conflicts = system.conflicts(&ConflictOptions::new());
        let cells = conflicts
            .cells()
            .iter()
            .filter(|cell| cell.kind() != ConflictKind::DeleteDangling)
            .filter(|cell| cell.kind().is_dependency() == (which == "dependencies"));
        let ours = cells.map(|cell| {
            let kind = if cell.kind() == ConflictKind::ProduceDangling {
                "produceEdge-deleteNode".into()
            } else {
                cell.kind().to_string()
            };
            format!("{kind} ({},{})={}", cell.rules()[0] + 1, cell.rules()[1] + 1, cell.count())
        });
        let theirs = section.lines().filter_map(|line| line.split_once(" total ")).flat_map(
            |(kind, cells)| {
                cells
                    .split(' ')
                    .skip(1)
                    .map(|cell| format!("{} {cell}", kind[2..].rsplit_once('-').unwrap().0))
            },
        );
        assert_eq!(ours.sorted().collect_vec(), theirs.sorted().collect_vec(), "{file}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn the_export_of_a_heap_grammar_keeps_a_witness_and_is_counted_whole() {
    let exported = |file| {
        let written = Grammar::open(data(file)).unwrap().write(Format::Ggx).unwrap();
        System::parse(written.text(), Format::Ggx, file).unwrap()
    };
    assert_eq!(
        exported("SimpleDLL.sid").check(&options()).unwrap().verdict(),
        Verdict::NotConfluent
    );
    let conflicts = exported("DLList.json").conflicts(&ConflictOptions::new());
    assert!(conflicts.incomplete().is_none() && !conflicts.cells().is_empty());
}

/// As AGG 2.1 reads them.
#[test]
fn a_flag_is_on_in_any_letter_case_and_when_it_is_empty() {
    let (flag, plain) = (r#"Tag="NACs" TagValue="true""#, as_gts(&[]));
    for on in [
        r#"Tag="NACs" TagValue="True""#,
        r#"Tag=" NACs " TagValue=" TRUE""#,
        r#"Tag="NACs" TagValue="""#,
        r#"Tag="NACs""#,
        r#"Tag="NACs" TagValue="false"/><TaggedValue Tag="NACs" TagValue="true""#,
    ] {
        assert_eq!(as_gts(&[(flag, on)]), plain, "{on}");
    }
    assert!(!as_gts(&[(flag, r#"Tag="NACs" TagValue="False""#)]).contains("unless"));
    let has_type_graph = |level| {
        let system = edited(&[(r#""ENABLED""#, level)]).unwrap();
        !system.write(Format::Gts).unwrap().warnings().is_empty()
    };
    assert_eq!(
        [r#""enabled""#, r#""disabled""#, r#""""#].map(has_type_graph),
        [true, false, false]
    );
    assert!(
        edited(&[(r#""ENABLED""#, r#""Enabled_Max""#)]).unwrap().require_plain_rules().is_err()
    );
    for (edit, message) in [
        ((flag, r#"Tag="NACs" TagValue="yes""#), "write `true` or `false`"),
        ((flag, r#"Tag="nacs" TagValue="true""#), "write `NACs`"),
        ((flag, r#"Tag="NAC" TagValue="true""#), "write `NACs`"),
        ((flag, r#"Tag="layerd" TagValue="true""#), "write `layered`"),
        (("ApplCondition>", "ApplConditions>"), "write `ApplCondition`"),
        ((r#"enabled="false""#, r#"enabled="False""#), "for true"),
        ((r#""ENABLED""#, r#""ON""#), "no type graph level"),
        ((r#"directed="true""#, r#"directed="FALSE""#), "undirected"),
    ] {
        assert!(edited(&[edit]).unwrap_err().message().contains(message), "{edit:?}");
    }
}

#[test]
fn an_edge_that_is_deleted_and_created_is_kept_only_where_that_matches_alike() {
    let renews = [(r#"<Mapping orig="l3" image="r3"/>"#, ""), (r#"Tag="injective""#, r#"Tag="x""#)];
    let written = |edits| edited(edits).unwrap().write(Format::Gts);
    assert!(written(&renews[..1]).unwrap().warnings()[1].contains("keeps that edge"));
    assert!(written(&renews).unwrap_err().message().contains("would change what it does"));
}
