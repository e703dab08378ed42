//! Verdicts, counts and witnesses.

use grafold::{CheckOptions, FoldOptions, Format, Grammar, Heaps, Joinability, Merge, Verdict};

use crate::{check, hrg, normal_forms};

/// Asserts the smallest witness, and that `fold` finds both normal forms in its text.
#[track_caller]
fn assert_witness(grammar: &Grammar, heap: &str, expected: [&str; 2]) {
    let result = check(grammar);
    assert_eq!(result.verdict(), Verdict::NotConfluent);
    let witness = result.witness().unwrap();
    let mut forms = witness.derivations().each_ref().map(|d| grammar.write_heap(d.normal_form()));
    forms.sort();
    assert_eq!(
        (&*grammar.write_heap(witness.heap()), forms.each_ref().map(|f| &**f)),
        (heap, expected)
    );
    let all = normal_forms(grammar, heap, FoldOptions::new());
    assert!(forms.iter().all(|form| all.contains(form)), "{all:?}");
}

#[test]
fn a_symmetry_that_swaps_externals_is_a_pair_even_if_they_could_be_folded_away() {
    let grammar = hrg("B(a,b) -> a.n=x b.n=x; A(a) -> B(a,x)");
    assert_witness(
        &grammar,
        "@v1=a @v2=b a.n=c b.n=c",
        ["@v1=a @v2=b B(a,b)", "@v1=a @v2=b B(b,a)"],
    );
}

#[test]
fn persistent_nodes_are_pinned_before_folding_on() {
    let grammar = hrg("A(a) -> a.n=x; B(a,b) -> b.n=a; A(a) -> B(a,x)");
    assert_witness(&grammar, "@v1=a a.n=b", ["@v1=a A(a)", "@v1=a B(b,a)"]);
    assert_eq!(check(&grammar).witness_pair().unwrap().joinability(), Joinability::Weak);
}

#[test]
fn null_is_one_node_wherever_a_rule_lists_it() {
    let text = r#"[
        {"nonterminal": "A", "rank": 2, "rules": [{
            "nodes": [{"type": "Node", "number": 1}, {"type": "NULL", "number": 1}],
            "externals": [0, 1], "selectors": [{"label": "n", "origin": 0, "target": 1}]}]},
        {"nonterminal": "B", "rank": 2, "rules": [{
            "nodes": [{"type": "NULL", "number": 1}, {"type": "Node", "number": 1}],
            "externals": [1, 0], "selectors": [{"label": "n", "origin": 1, "target": 0}]}]}]"#;
    let grammar = Grammar::parse(text, Format::Json, "test.json").unwrap();
    assert_witness(&grammar, "@v1=a a.n=null", ["@v1=a A(a,null)", "@v1=a B(a,null)"]);
}

#[test]
fn an_external_overlaps_with_null() {
    let grammar = hrg("A(a,z) -> a.n=z; B(a,null) -> a.n=null");
    assert_witness(&grammar, "@v1=a a.n=null", ["@v1=a A(a,null)", "@v1=a B(a,null)"]);
}

#[test]
fn externals_of_two_types_overlap_on_null() {
    let grammar = hrg("A(a:S,z:T) -> a.n=z; B(a:S,w:U) -> a.n=w");
    assert_witness(&grammar, "@v1=a:S a.n=null", ["@v1=a A(a,null)", "@v1=a B(a,null)"]);
}

#[test]
fn the_labels_of_loops_count() {
    let grammar = hrg("A(a,b) -> a.l=b; B(a,b) -> a.n=b; C(a,b) -> a.l=b a.n=b");
    assert_witness(&grammar, "@v1=a a.l=a a.n=a", ["@v1=a A(a,a) B(a,a)", "@v1=a C(a,a)"]);
}

#[test]
fn folds_conflict_over_an_isolated_node_without_sharing_an_edge() {
    let grammar = hrg("A(a:S) -> a.n=a x:T; B(b:U) -> b.m=b x:T");
    let options = CheckOptions::new().merge(Merge::None);
    assert!(grammar.check(&options).unwrap().causes().iter().any(|cause| cause.rules() == [0, 1]));
}

#[test]
fn a_pair_counts_once_and_a_fold_against_itself_not_at_all() {
    let pairs =
        |rules| hrg(rules).check(&CheckOptions::new().merge(Merge::None)).unwrap().counts().total();
    assert_eq!(pairs("L(a,b) -> a.n=b"), 0);
    // Three segments in a row, or in a ring.
    assert_eq!(pairs("L(a,b) -> L(a,x) L(x,b); unfold L(a,b) -> a.n=b"), 2);
    // Two stars share one leaf or two; sharing all three is the same fold.
    assert_eq!(pairs("S(r) -> x.p=r y.p=r z.p=r"), 2);
}

#[test]
fn instances_follow_the_merge_mode_the_declaration_and_the_limits() {
    let instances = |rules| {
        [Merge::None, Merge::Attestor, Merge::All]
            .map(|merge| hrg(rules).check(&CheckOptions::new().merge(merge)).unwrap().instances())
    };
    assert_eq!(instances("A(a,b,c) -> a.l=b a.r=c"), [1, 5, 5]);
    assert_eq!(instances("A(a,b) -> a.n=b b.p=a"), [1, 1, 2]);
    assert_eq!(instances("A(a,b) -> a.n=b b.n=a"), [1, 1, 1]);
    assert_eq!(instances("A(a:S,b:T,c:U) -> a.l=b a.r=c"), [1, 1, 2]);
    assert_eq!(instances("A(a,!b,c) -> a.l=b a.r=c"), [1, 3, 5]);
    assert_eq!(instances("A(a,b,c) -> a.l=b a.r=c only [[0,1,2],[0,1,0]]"), [1, 2, 2]);
    assert_eq!(instances("unfold A(a,b) -> a.n=b"), [0, 0, 0]);
    // As in Attestor, what is declared for A also holds for the tentacles of B that lead to it.
    assert_eq!(instances("declare A(a,b); A(a,b) -> a.n=b; B(a,b) -> a.m=b A(a,b)"), [2, 2, 4]);
}

#[test]
fn a_declaration_that_differs_from_the_rules_gets_a_warning() {
    assert!(hrg("L(a,!b) -> a.n=b").warnings().is_empty());
    let grammar = hrg("L(!a,!b) -> a.n=b");
    assert!(
        matches!(grammar.warnings(), [only] if only.starts_with("test.hrg:1:1: tentacle 1 of `L`"))
    );
}

#[test]
fn failing_only_on_inconsistent_heaps_is_told_apart() {
    // Two L edges from one node would both give it `n`.
    let grammar = hrg("unfold L(a) -> a.n=a; A(a) -> L(a) a.m=x; B(a) -> L(a) a.k=x L(x) L(x)");
    let result = check(&grammar);
    assert!(result.verdict() == Verdict::NotConfluent && result.fails_only_on_inconsistent_heaps());
    let consistent = grammar.check(&CheckOptions::new().heaps(Heaps::Consistent)).unwrap();
    assert_eq!((consistent.verdict(), consistent.assumptions().len()), (Verdict::Confluent, 1));
}

#[test]
fn a_verdict_that_rests_on_a_nonterminal_with_no_heaps_says_so() {
    let assumptions = |x: &str| {
        let grammar = hrg(&format!("{x}; A(a) -> a.n=b X(a); B(a) -> a.n=b X(a)"));
        grammar.check(&CheckOptions::new().heaps(Heaps::Consistent)).unwrap().assumptions()
    };
    for barren in ["declare X(!a)", "X(a) -> X(a) X(a)"] {
        assert!(assumptions(barren)[1].contains("`X`, which derives no heap"));
    }
    assert_eq!(assumptions("X(a) -> a.n=a").len(), 1);
}

#[test]
fn a_rule_whose_listed_merges_are_all_ruled_out_gets_a_warning() {
    assert!(hrg("L(a,b) -> a.n=b b.p=a only [[0,0]]").warnings()[0].contains("never folds"));
    assert!(hrg("L(a,b) -> a.n=b only [[0,0]]").warnings().is_empty());
}

#[test]
fn a_chain_of_unit_rules_terminates() {
    assert_eq!(
        check(&hrg("A(a) -> B(a); B(a) -> C(a); C(a) -> a.n=a")).verdict(),
        Verdict::Confluent
    );
}

#[test]
fn a_grammar_that_blocks_heaps_is_never_called_confluent() {
    let text = r#"[{"nonterminal": "A", "rank": 0, "rules": [], "blocked": [{"nodes": [{"type": "S"}]}]}]"#;
    let result = check(&Grammar::parse(text, Format::Json, "test.json").unwrap());
    assert_eq!(result.verdict(), Verdict::Unknown);
    assert!(result.reason().unwrap().contains("blocks"));
}

#[test]
fn a_timeout_leaves_the_verdict_unknown() {
    let options = CheckOptions::new().timeout(std::time::Duration::ZERO);
    let result = hrg("L(a,b) -> a.n=b; L(a,b) -> L(a,x) L(x,b)").check(&options).unwrap();
    assert_eq!((result.verdict(), result.is_complete()), (Verdict::Unknown, false));
}

#[test]
fn each_example_has_the_verdict_that_its_comment_gives() {
    let examples = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap();
    let paths: Vec<_> = examples
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "hrg"))
        .collect();
    assert!(paths.len() >= 12);
    for path in paths {
        let (text, grammar) =
            (std::fs::read_to_string(&path).unwrap(), Grammar::open(&path).unwrap());
        let claim = match check(&grammar).verdict() {
            Verdict::Confluent => "# Confluent",
            _ => "# Not confluent",
        };
        let claimed = text.lines().any(|line| line.starts_with(claim));
        assert!(claimed && grammar.warnings().is_empty(), "{}", path.display());
    }
}
