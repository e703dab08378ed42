//! A slip in the input never turns into a yes.

use grafold::analysis::{AnalysisOptions, RunOptions};
use grafold::complete::CompleteOptions;
use grafold::entail::{ProveOptions, Validity};
use grafold::explore::{ExploreOptions, Goal};
use grafold::petri::{Never, Safety, VerifyOptions};
use grafold::{CheckOptions, Error, FoldOptions, Format, Grammar, Merge, Model, System, Verdict};

use crate::{hrg, normal_forms};

const SEGMENTS: &str = "Seg(x,z) -> x.next=z; Seg(x,z) -> x.next=y Seg(y,z)";
const MUTEX: &str = "start Idle(p) Idle(q); rule enter: Idle(p) => Crit(p)";

#[track_caller]
fn assert_refused<T>(outcome: Result<T, Error>, message: &str) {
    let error = outcome.err().expect(message).to_string();
    assert!(error.contains(message), "{error}");
}

fn system(text: &str) -> Result<System, Error> {
    System::parse(text.replace(';', "\n"), Format::Gts, "f")
}

fn model(text: &str, start: Option<&str>) -> Result<Model, Error> {
    Model::parse(text.replace(';', "\n"), Format::Gts, "f", start)
}

fn verify(text: &str, never: Never) -> Result<Safety, Error> {
    Ok(model(text, None)?.verify(&never, &VerifyOptions::new())?.verdict())
}

fn never_error(text: &str) -> Result<Safety, Error> {
    verify(text, Never::new().label("Error"))
}

fn never_graph(text: &str, graph: &str) -> Result<Safety, Error> {
    verify(text, Never::new().graphs(format!("start {graph}"), Format::Gts, "bad")?)
}

fn entails(grammar: &Grammar, left: &str, right: &str) -> Result<Validity, Error> {
    let format = |heap: &str| if heap.starts_with('{') { Format::Json } else { Format::Hrg };
    let [left, right] = [left, right].map(|heap| grammar.parse_heap(heap, format(heap), "heap"));
    Ok(grammar.entails(&left?, &right?, &ProveOptions::new())?.verdict())
}

#[test]
fn an_untyped_node_of_a_rule_takes_the_type_of_its_edges() {
    let rules =
        "rule enter: Idle(p:Proc) Free(l) => Crit(p) Free(l); rule bad: Crit(p) Crit(q) => Error()";
    let mutex = format!("start Idle(p:Proc) Idle(q:Proc) Free(l); {rules}");
    assert_eq!(never_error(&mutex).unwrap(), Safety::Unsafe);
    let written = |text| system(text).unwrap().write(Format::Gts).unwrap().text().to_owned();
    assert!(written(&mutex).ends_with("rule bad: Crit(p:Proc) Crit(q:Proc) => Error()\n"));
    assert_eq!(
        written("rule r: A(x) => B(x) C(y) unless D(x:T,z); rule s: C(u:U) D(v,w:W) =>"),
        "rule r: A(x:T) => B(x) C(y:U)\n  unless D(x,z:W)\nrule s: C(u:U) D(v:T,w:W) =>\n"
    );
    assert_refused(system("start A(a:S) B(b:T); rule r: A(x) B(x) =>"), "f:2:2: type clash");
    assert_refused(system("rule r: A(x) => unless B(x:S) unless B(x:T)"), "both `S` and `T`");

    let run = system(&mutex).unwrap().run("Idle(a) Free(b)", "graph", &RunOptions::new()).unwrap();
    assert_eq!(run.results()[0].to_string(), "Free(b) Crit(a:Proc)");
}

#[test]
fn a_node_that_may_lack_its_type_by_mistake_gets_no_yes() {
    let monitor = "rule enter: Idle(p:Proc) => Crit(p); rule bad: Crit(p) Crit(q) => Error()";
    let start = |q| format!("start Idle(p:Proc) Idle({q}); {monitor}");
    assert_refused(
        never_error(&start("q")),
        "f:1:1: `q` has no type, but is where other nodes are `Proc`",
    );
    assert_eq!(never_error(&start("q:Node")).unwrap(), Safety::Safe);
    let bare = "start A(a:T); rule r: x => B(x); rule bad: A(x) A(y) => Error()";
    assert_refused(never_error(bare), "`x` has no type, and no edge gives it one");
}

/// Earlier releases left out the type `Node`, also among others.
#[test]
fn a_file_with_untyped_nodes_among_typed_ones_opens_whole() {
    let old = system("start next(a:List,b) next(b,c); rule r: next(x,y) => drop y").unwrap();
    let new = "start next(a:List,b:Node) next(b,c:Node)\nrule r: next(x:Node,y:Node) => drop y\n";
    assert_eq!(old.write(Format::Gts).unwrap().text(), new);
    assert!(system(new).unwrap().warnings().is_empty());
}

#[test]
fn what_is_bad_may_not_depend_on_a_label_that_nothing_has_or_makes() {
    for (rules, message) in [
        ("rule bad: Crit(p) crit(q) => Error()", "f:3:2: the label `Error` depends on `bad`"),
        ("rule bad: Crit(p) Busy(q) => Error()", "reads the label `Busy` with rank 1, but no"),
        ("rule bad: Crit(p,q) => Error()", "is the label `Crit` with rank 1 meant?"),
        ("rule see: Busy(p) => Seen(); rule bad: Seen() => Error()", "depends on `see`"),
        ("rule bad: Crit(p) n:Lock => Error()", "a node of the type `Lock`"),
        ("rule heal: Error() =>", "the label `Error` needs the label `Error` with rank 0"),
    ] {
        assert_refused(never_error(&format!("{MUTEX}; {rules}")), message);
    }
    let unused = format!("{MUTEX}; rule r: Busy(p) => Done(p)");
    assert_refused(never_graph(&unused, "Done(a) Idle(b)"), "depends on `r`");
    assert_refused(verify(&unused, Never::new().path("Crit Done").unwrap()), "depends on `r`");
    assert_refused(never_graph("start L(a:H,b:K) B(b)", "L(x,y) B(x)"), "cannot occur at all");
    assert_refused(
        never_graph("start A(a) B(a)", "A(x) but B(x)"),
        "`but` is a node with no edges",
    );
}

#[test]
fn a_rule_that_never_applies_is_no_error_unless_it_looks_misspelt() {
    let lock = "start Idle(p) Idle(q) Free(); rule enter: Idle(p) Free() => Crit(p);
                rule bad: Crit(p) Crit(q) => Error()";
    let with = |rule| format!("{lock}; rule more: {rule}");
    assert_eq!(never_error(&with("Admin(p) => Crit(p)")).unwrap(), Safety::Safe);
    assert_eq!(never_error(&with("Idle(p) => Crit(p) unless Fre()")).unwrap(), Safety::Unsafe);
    assert_refused(
        never_error(&with("Idly(p) => Crit(p)")),
        "is the label `Idle` with rank 1 meant?",
    );
    assert_refused(never_error(&with("Idle(p) => CRIT(p)")), "`CRIT` was written `Crit` before");
    assert_refused(never_error(&with("Idle(p) => Error")), "the edge is written `Error()`");

    let find = ExploreOptions::new().find(Goal::Match("more".into()));
    let explore = |rule| model(&with(rule), None).unwrap().explore(&find);
    assert_eq!(explore("Admin(p) =>").unwrap().found(), None);
    assert_refused(explore("Idly(p) =>"), "`more` reads the label `Idly`");

    let second = model("start A(x); start B(x); rule bad: B(x) => Error()", Some("1")).unwrap();
    let found = second.verify(&Never::new().label("Error"), &VerifyOptions::new()).unwrap();
    assert_eq!(found.verdict(), Safety::Safe, "the other start graph has the label");
}

#[test]
fn a_system_with_a_slip_opens_but_is_not_called_confluent() {
    for (second, message) in [
        ("item(x) => C(x)", "`item` was written `Item` before"),
        ("Item(x,y) => C(x)", "has rank 2 here but 1 before"),
        ("Item(x) => C(x) unless x", "the rule never applies"),
        ("D(x:Big) => E(y:big)", "the type `big` is not the same as `Big`"),
        ("D(x) => empty", "`empty` is an isolated node"),
    ] {
        let system = system(&format!("rule a: Item(x) => B(x); rule b: {second}")).unwrap();
        assert!(system.warnings()[0].contains(message));
        assert_refused(system.check(&AnalysisOptions::new()), message);
    }
    assert_refused(
        system("rule r: A(x) => B(x) Unless C(x)"),
        "f:1:22: `Unless` cannot stand here",
    );
    assert_refused(system("rule r: A(x,y) => DROP y"), "keywords are written in small letters");
    assert!(system("start A(x) Start End").is_ok());
}

#[test]
fn nil_is_null_and_never_a_wildcard() {
    let grammar = hrg(SEGMENTS);
    for nil in ["nil", "NULL", "Nil", "Null"] {
        let to_nil = format!("Seg(x,{nil})");
        assert_eq!(entails(&grammar, "Seg(x,y)", &to_nil).unwrap(), Validity::Invalid);
        assert_eq!(entails(&grammar, "x.next=null", &to_nil).unwrap(), Validity::Valid);
        let rule = hrg(&format!("A(a) -> a.n={nil} a.m=null")).rules()[0].to_string();
        assert_eq!(rule, "A(a) -> a.n=null a.m=null");
        let sid = Grammar::parse(format!("A(a{{T}}) <= a.n -> {nil};"), Format::Sid, "f").unwrap();
        assert_eq!(sid.rules()[0].to_string(), "A(a) -> a.n=null");
    }
    let json = r#"{"nodes": [{"type": "Node", "name": "x"}, {"type": "Node", "name": "nil"}],
                   "hyperedges": [{"label": "Seg", "tentacles": [0, 1]}]}"#;
    assert_refused(entails(&grammar, "Seg(x,y)", json), "`nil` is only on the right side");
    assert_refused(entails(&grammar, "Seg(x,y)", "Seg(x,nil:Node)"), "`nil` means `null`");
    assert_refused(entails(&grammar, "Seg(x,y) Seg(y,end)", "Seg(x,END)"), "write `end`");
    assert_refused(entails(&grammar, "Seg(x:Nod,y)", "y.next=x"), "`x` is `Nod` on the left side");
}

#[test]
fn a_sentinel_may_be_called_nil() {
    let grammar = hrg("T(r,nil) -> r.left=nil; S(r) -> T(r,nil) nil.left=nil");
    assert!(grammar.warnings()[0].starts_with("test.hrg:2:14: `nil` has a selector"));
    let written = grammar.write(Format::Hrg).unwrap();
    assert!(written.text().starts_with("T(r,\"nil\") -> r.left=\"nil\"\n"));
    assert!(hrg(written.text()).warnings().is_empty());
}

#[test]
fn emp_is_refused_with_a_way_to_write_the_empty_segment() {
    for case in ["emp", "x=y", "EMP", "empty", "x.next=y emp", "ε"] {
        let parsed = Grammar::parse(format!("ls(x,y) -> {case}"), Format::Hrg, "f");
        assert_refused(parsed, "for a segment that may be empty");
    }
    let employee = hrg("A(a) -> a.boss=emp emp; B(a) -> a.n=a \"emp\"");
    assert!(employee.write(Format::Hrg).unwrap().text().ends_with("a.n=a \"emp\"\n"));
}

#[test]
fn types_that_differ_only_in_letter_case_get_no_yes() {
    for rules in ["A(a:Tree) -> a.n=a; B(a:tree) -> a.n=a", "A(a) -> a.n=null; B(a) -> a.n=z:nil"] {
        let grammar = hrg(rules);
        assert!(grammar.warnings()[0].contains("is not the same as"));
        assert_refused(grammar.check(&CheckOptions::new()), "test.hrg:2:2: the type");
        assert_refused(grammar.complete(&CompleteOptions::new()), "is not the same as");
    }
}

#[test]
fn a_key_that_may_be_misspelt_is_an_error_and_any_other_a_warning() {
    let parse = |entry: &str, rule: &str| {
        let text = format!(r#"[{{"nonterminal": "A", "rank": 0, {entry} "rules": [{{{rule}}}]}}]"#);
        Grammar::parse(text, Format::Json, "f")
    };
    let whole = r#""nodes": [], "selectors": [], "hyperedges": []"#;
    assert_refused(parse(r#""Blocked": [],"#, whole), "is `blocked` meant?");
    assert_refused(parse("", r#""selector": []"#), "is `selectors` meant?");
    assert_refused(parse("", &format!(r#"{whole}, "abstracton": "none""#)), "`abstraction`");
    assert_refused(parse("", r#""nodes": [{"type": "N", "numbr": 2}]"#), "is `number` meant?");
    assert_refused(parse("", r#""nodes": [], "selectors": [], "edges": []"#), "no `hyperedges`");
    let remarks = parse(r#""note": 1,"#, &format!(r#"{whole}, "comment": 2"#)).unwrap();
    assert_eq!(remarks.warnings().len(), 2);
    assert_refused(
        remarks.parse_heap(r#"{"nodes": [], "Variables": []}"#, Format::Json, "h"),
        "meant?",
    );
}

#[test]
fn a_constant_matches_only_itself() {
    let grammar = hrg("X(a,z:int_0) -> a.v=z; Y(a,b,z:int_0) -> a.v=z a.w=b; Z(a) -> a.v=null");
    for merge in [Merge::Attestor, Merge::All] {
        let forms = |heap| normal_forms(&grammar, heap, FoldOptions::new().merge(merge));
        assert_eq!(forms("@p=a a.v=null a.w=null"), ["@p=a a.w=null Z(a)"]);
        assert!(forms("@p=a a.v=z:int_0").contains(&"@p=a X(a,z)".to_owned()));
    }
    let apart = hrg("X(a,z:int_0) -> a.v=z; Y(a,z:int_1) -> a.v=z");
    assert_eq!(crate::check(&apart).verdict(), Verdict::Confluent);
}

#[test]
fn grammars_are_not_equivalent_while_each_has_a_nonterminal_that_nothing_compares() {
    let a = hrg("List(a,b) -> a.n=b; List(a,b) -> a.n=x List(x,b); Cell(a) -> a.v=null");
    let (b, options) = (hrg("list(a,b) -> a.n=b; Cell(a) -> a.v=null"), ProveOptions::new());
    let found = a.equivalence(&b, &options).unwrap();
    assert!(found.verdict() == Validity::Unknown && found.reason().unwrap().contains("`list`"));
    let on =
        |pairs: &[[&str; 2]]| a.equivalence_on(&b, pairs, &options).map(|found| found.verdict());
    assert_eq!(on(&[["Cell", "Cell"]]).unwrap(), Validity::Valid);
    assert_eq!(on(&[["List", "list"]]).unwrap(), Validity::Invalid);
    assert_refused(on(&[["List", "List"]]), "the second grammar has no nonterminal `List`");
    for other in ["Cell(a) -> Leaf(a); Leaf(a) -> a.v=null", "Cell(a) -> a.v=null"] {
        assert_eq!(a.equivalence(&hrg(other), &options).unwrap().verdict(), Validity::Valid);
    }
}

#[test]
fn a_grammar_with_a_misspelt_name_gets_no_yes() {
    for (rules, message) in [
        ("List(x) -> x.n=y List(y); list(x) -> x.n=null", "the nonterminal `list`"),
        ("L(a,b) -> a.next=b; L(a,b) -> a.Next=x L(x,b)", "the selector `Next`"),
        ("L(a,b) -> a.next=b; L(a,b) -> a.netx=x L(x,b)", "the selector `netx`"),
        ("L(a:Cell,b:Cell) -> a.n=b; M(a) -> a.n=null", "write `a:Cell` or `a:Node`"),
        ("L(a,b) -> a.n=B L(B,a) a.m=a", "the node `B`"),
    ] {
        let grammar = hrg(rules);
        assert!(grammar.warnings()[0].contains(message), "{:?}", grammar.warnings());
        assert_refused(grammar.equivalence(&grammar, &ProveOptions::new()), message);
    }
    let sid = "L(a{Cell}, !b{Cell}) <= a.next -> b <= x{Call} | a.next -> x * L(x, b);";
    let grammar = Grammar::parse(sid, Format::Sid, "f").unwrap();
    assert_refused(grammar.check(&CheckOptions::new()), "the type `Call`");
    for meant in [
        "L(a,b) -> a.nextA=b a.nextB=b a.left=b a.lift=b a.l=b a.L=b",
        "L(a:Cell,b:Cell) -> a.n=b; M(a:Node) -> a.n=null",
        "L(a:Cell) -> a.n=x M(x); M(a) -> a.n=null",
    ] {
        assert_eq!(hrg(meant).warnings(), [""; 0]);
    }
}

#[test]
fn a_name_on_the_right_that_is_surely_another_is_no_wildcard() {
    let grammar = hrg(SEGMENTS);
    for (right, meant) in [("Seg(head,nullptr)", "`null`"), ("Seg(head,tial)", "`tail`")] {
        let [left, right] =
            ["Seg(head,tail)", right].map(|h| grammar.parse_heap(h, Format::Hrg, "").unwrap());
        assert_refused(grammar.entails(&left, &right, &ProveOptions::new()), meant);
    }
}

#[test]
fn a_system_is_not_safe_by_a_stem_a_swap_or_a_capital() {
    let typed = "start Has(p:Proc,l:Lock)";
    let find = |goal| ExploreOptions::new().find(goal);
    for (text, message) in [
        (format!("{MUTEX}; rule bad: Critical(p) => Error()"), "is the label `Crit`"),
        (format!("{typed}; rule bad: Has(l:Lock,p:Proc) => Error()"), "node 2 has the type `Lock`"),
        (format!("{MUTEX}; rule bad: Crit(p) Own(p) => Error(); rule r: Idle(p) => Own(P)"), "`P`"),
        (format!("{MUTEX}; rule bad: A(p) => Error(); rule r: Crit(p) => Eror()"), "`Eror`"),
    ] {
        assert_refused(
            model(&text, None).unwrap().explore(&find(Goal::Match("bad".into()))),
            message,
        );
    }
    assert_refused(model(MUTEX, None).unwrap().explore(&find(Goal::Error)), "constraints");
    let never = |graph| Never::new().graphs(format!("start {graph}"), Format::Gts, "g").unwrap();
    let roots = "start Crit(r:Root) Idle(p:Node)";
    assert_eq!(verify(roots, never("Crit(a)")).unwrap(), Safety::Unsafe);
    assert_refused(verify(roots, never("Crit(a:Node)")), "cannot occur");
    assert_refused(verify(typed, never("Has(a,l) Has(b,L)")), "`L`");
}
