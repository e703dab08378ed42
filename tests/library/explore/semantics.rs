//! What GROOVE's features mean for the counts.

use grafold::explore::{ExploreOptions, Order};
use grafold::petri::{Never, VerifyOptions};
use grafold::{ErrorKind, Format, Model, ReportOptions};
use itertools::Itertools;

use super::{counts, gps, groove};

#[test]
fn each_feature_counts_as_in_groove() {
    let cases = include_str!("semantics.txt").replace("\r\n", "\n");
    for case in cases.split("\n\n").skip(1) {
        let (name, expected, grammar) = case.splitn(3, '\n').collect_tuple().unwrap();
        assert_eq!(counts(&groove(grammar).expect(name)).iter().join(" "), expected, "{name}");
    }
}

#[test]
fn loops_work_alike_past_the_64_that_are_bits() {
    let flags = (0..70).map(|flag| format!("a flag:f{flag:02}")).join(";");
    let text = format!(
        "start.gst: {flags}; b flag:z; a -e-> b
         move.gpr: x del:flag:f69; x -e-> y; y new:flag:f69; y not:flag:f00
         merge.gpr: x flag:f00; y flag:z; y flag:f69; x -e-> y; x -!=-> y; x -new:=-> y"
    );
    assert_eq!(counts(&groove(&text).unwrap()), [3, 2, 1]);
}

#[test]
fn no_state_is_in_error_for_a_multiplicity_that_groove_does_not_check() {
    for (types, start, rule) in [
        ("a -out=0..1:abs:e-> a; b -e-> b", "x e; y type:B", "x -cnew:e-> y; y type:B"),
        ("a out=0..1:int:n", "x let:n=1", "x new:let:n=2"),
        ("a -out=0..1:n-> i; i int:; a string:n", "x let:n=1", "x new:let:n='s'; x type:?[A]"),
    ] {
        let text = format!(
            "typeGraph=t\nt.gty: a type:A; a flag:f; b type:B; b -sub:-> a; {types}
             start.gst: x type:B; x flag:f; {start}\nr.gpr: x type:B; x del:flag:f; {rule}"
        );
        let space = groove(&text).unwrap().explore(&ExploreOptions::new()).unwrap();
        assert_eq!((space.states(), space.error_states()), (2, 0), "{types}");
    }
}

#[test]
fn a_start_that_is_removed_leaves_nothing_to_show() {
    let text = "start.gst: a A\nf.gpr: @actionRole=forbidden; x A\nactionPolicy=f:remove";
    for order in [Order::BreadthFirst, Order::DepthFirst, Order::Linear] {
        let space = groove(text).unwrap().explore(&ExploreOptions::new().order(order)).unwrap();
        assert_eq!((space.states(), space.depth(), space.halt()), (0, 0, None));
        assert!(space.trace(0).is_none() && space.write_state(0, Format::Gst).is_err());
        assert!(space.write(Format::Aut).is_err());
        assert!(space.report(Format::Html, &ReportOptions::new()).is_ok());
    }
}

#[test]
fn identities_and_stored_parameters_are_not_shown() {
    let text = "start.gst: a A; b A\nr.gpr: x del:A; x new:B; x par:0; v int:7; v par:1
                checkIsomorphism=false\nstoreOutParameters=true";
    let space = groove(text).unwrap().explore(&ExploreOptions::new()).unwrap();
    let trace = space.trace(4).unwrap();
    assert_eq!((trace.steps().len(), trace.graph().edge_count()), (2, 2));
    assert!(!space.write_state(4, Format::Gst).unwrap().text().contains("int:"));
}

#[test]
fn counts_that_the_grammar_leaves_to_groove_are_refused_but_its_safety_is_not() {
    for (text, key) in [
        ("r.gpr: x del:A; y new:", "checkIsomorphism=false"),
        ("r.gpr: x -!=-> y; x -new:=-> y\nmatchInjective=true", "checkIsomorphism=false"),
        ("r.gpr: x del:A", "explorationStrategy=linear final 0"),
        ("r.gpr: x del:A", "explorationStrategy=bfs final 1"),
        ("r.gpr: x del:A", "explorationStrategy=dfs:1 final 0"),
    ] {
        let model = groove(&format!("{key}\nstart.gst: a A; b A\n{text}")).unwrap();
        let error = model.explore(&ExploreOptions::new()).unwrap_err();
        assert!(error.kind() == ErrorKind::Unsupported && error.message().contains(key), "{error}");
        assert!(error.place().unwrap().file().ends_with("system.properties"));
        assert!(model.verify(&Never::new().label("A"), &VerifyOptions::new()).is_ok());
    }
}

#[test]
fn old_grammars_have_their_properties_under_their_own_name() {
    let outer = gps::folder("Old.gps/start.gst: a A; b A\nOld.gps/r.gpr: x del:A");
    let folder = outer.path().join("Old.gps");
    std::fs::write(folder.join("Old.properties"), "checkIsomorphism=false").unwrap();
    assert_eq!(counts(&Model::open(folder, None).unwrap()), [4, 4, 1]);
}

/// The counts follow the definitions; `docs/explore.md` says what GROOVE does.
#[test]
fn what_groove_gets_wrong_is_not_copied() {
    let typed =
        "typeGraph=t\nt.gty: a type:A; a e; b type:B; b -sub:-> a\nstart.gst: x type:B; x e";
    for (rule, loops) in [
        ("x type:A; x !type:#A", 1),
        ("x type:A; x not:type:#B", 0),
        ("x type:B; x e; y type:A; y -{e.type:B}-> x", 1),
    ] {
        assert_eq!(counts(&groove(&format!("{typed}\nr.gpr: {rule}")).unwrap()), [1, loops, 1]);
    }
    let old = "start.gst: a A; b B\nr.gpr: q forall=s:; x A; y B; x -new:forall=s:e-> y";
    assert_eq!(counts(&groove(old).unwrap()), [2, 2, 0]);
}
