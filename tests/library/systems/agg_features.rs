//! What AGG adds to plain rules. Results and counts that are called AGG's were measured with AGG 2.1.

use grafold::analysis::{Analysis, RunOptions};
use grafold::conflicts::ConflictOptions;
use grafold::explore::ExploreOptions;
use grafold::{ErrorKind, Format, Model, System, Verdict};
use itertools::Itertools;

use super::{gts, results};
use crate::grammars::{parse, xml};
use crate::public_data::shared;
use crate::solvers::options;

fn ggx(lines: &str) -> System {
    parse(lines).unwrap_or_else(|error| panic!("{lines}: {error}"))
}

/// Those of the start graph, as sorted text.
fn ends(lines: &str) -> Vec<String> {
    let run = ggx(lines).run_start(None, &RunOptions::new().all(true)).unwrap();
    run.results().iter().map(ToString::to_string).sorted().collect()
}

/// Also runs the witness.
fn check(system: &System) -> Analysis {
    let analysis = system.check(&options()).unwrap();
    if let Some(fork) = analysis.refuted().and_then(|set| set.witness()) {
        assert!(results(system, &format!("{} #", fork.graph())).len() > 1, "{fork:?}");
    }
    analysis
}

#[track_caller]
fn assert_verdicts(head: &str, cases: &[(Verdict, &str)]) {
    for (verdict, rules) in cases {
        let analysis = check(&ggx(&format!("{head}\n{rules}")));
        assert_eq!(analysis.verdict(), *verdict, "{rules}: {:?}", analysis.reason());
    }
}

fn cells(system: &System) -> Vec<String> {
    let conflicts = system.conflicts(&ConflictOptions::new());
    let cells = conflicts.cells().iter();
    cells
        .map(|cell| format!("{} {} {}", cell.kind(), cell.names().join(" "), cell.count()))
        .collect()
}

#[test]
fn expressions_mean_what_they_do_in_java() {
    for (ty, expression, value) in [
        ("int", "x+1", "-2147483648"),
        ("int", "y/2*10+y%2", "-31"),
        ("int", "10-3-2+12/2/3", "7"),
        ("int", "y<0?-y:y", "7"),
        ("int", "Math.abs(y)+Math.max(1,y)+t.length()+t.indexOf(\"b\")", "11"),
        ("long", "x+1L", "2147483648"),
        ("short", "x-0", "-1"),
        ("float", "g*3+1", "1.3"),
        ("double", "y*0.5", "-3.5"),
        ("boolean", "g==0.1&&!(y>0)^false", "true"),
        ("boolean", "y==-7||1/(y+7)>0", "true"),
        ("boolean", "t==\"ab\"&t.equals(\"a\"+'b')&&t.startsWith(\"a\")&&!t.isEmpty()", "true"),
        ("String", "1+2+t+y+(y>0)", "\"3ab-7false\""),
        ("String", "t.concat(\"x\").substring(1)+String.valueOf(y)", "\"bx-7\""),
    ] {
        let grammar = format!(
            "type A n:int m:int s:String f:float | type R r:{ty} | host a:A{{n=2147483647;m=-7;s=\"ab\";f=0.1}}
             rule r : a:A{{n=x;m=y;s=t;f=g}} => b:R{{r={expression}}}"
        );
        assert_eq!(ends(&grammar), [format!("n0:R n0.r = {value}")], "{expression}");
    }
    for failing in ["1/(x-1)", "\"ab\".substring(x,3).length()"] {
        let grammar = format!(
            "type A n:int | type R n:int | host a:A{{n=1}} | rule r : a:A{{n=x}} => b:R{{n={failing}}}"
        );
        assert_eq!(ends(&grammar), ["a:A a.n = 1"]);
    }
}

#[test]
fn variables_and_conditions_reach_into_application_conditions() {
    let head = "type A n:int | type B | host a:A{n=1} b:A{n=3} c:A";
    for (more, left) in [
        ("nac a:A b:A{n=y} | if y > x", ""),
        ("pac a:A b:A{n=x+2}", "b.n = 3"),
        ("if x > 1 | nac a:A{n=1}", "a.n = 1"),
        ("input x int 3", "a.n = 1"),
    ] {
        let found = ends(&format!("{head} | rule r : a:A{{n=x}} => d:B | {more}"));
        let attributes = found.iter().map(|own| own.find(".n").map_or("", |at| &own[at - 1..]));
        assert_eq!(attributes.collect_vec(), [left], "{more}");
    }
}

#[test]
fn an_edge_has_attributes_on_a_third_node_which_goes_with_it() {
    let head = "type A | type B | edge e w:int | host a:A b:B e(a,b){w=1} e(a,b){w=2}";
    let lighten = "rule r : a:A b:B f=e(a,b){w=2} => a:A b:B f=e(a,b){w=1}";
    assert_eq!(ends(&format!("{head} | {lighten}")), ["e(a:A,b:B,c:e) e(a,b,d:e) c.w = 1 d.w = 1"]);
    assert_eq!(ends(&format!("{head} | without dangling | rule r : b:B =>")), ["a:A"]);
    let merge = "rule r : a:A b:B f=e(a,b){w=x} e(a,b){w=y} => a:A b:B f=e(a,b)";
    assert_verdicts(
        head,
        &[(Verdict::NotConfluent, merge), (Verdict::Confluent, &format!("{merge}{{w=x+y}}"))],
    );
    let error = ggx(head).run("e(a:A,b:B,c:e) e(a,b,c)", "graph", &RunOptions::new()).unwrap_err();
    assert!(error.message().contains("a third node of its own"), "{error}");
}

#[test]
fn check_decides_by_the_values() {
    let (yes, no) = (Verdict::Confluent, Verdict::NotConfluent);
    let two = |a: &str, b: &str| {
        format!("rule a : n:A{{n=x}} => n:B | if {a} | rule b : n:A{{n=x}} => n:C | if {b}")
            .replace("=> n:", "=> m:")
    };
    assert_verdicts(
        "type A n:int s:String f:float | type B | type C",
        &[
            (yes, &two("x < 5", "x >= 5")),
            (no, &two("x <= 5", "x >= 5")),
            (no, &two("x > 0", "x + 1 < 0")),
            (yes, &two("x % 2 == 0", "x % 2 != 0")),
            (yes, "rule up : a:A{n=x} => a:A{n=x+1} | if x < 10"),
            (
                no,
                "rule a : a:A{n=x} => a:A{n=x+1} | if x < 10 | rule b : a:A{n=x} => a:A{n=x+2} | if x < 10",
            ),
            (
                yes,
                "rule a : a:A{s=\"new\"} => a:A{s=\"old\"} | rule b : a:A{s=t} => a:A{s=\"old\"} | if !t.equals(\"old\")",
            ),
            (no, "rule a : a:A{f=g} => b:B | if g > 0.5 | rule b : a:A{f=g} => c:C | if g < 0.75"),
            (yes, "rule a : a:A{f=g} => b:B | if g > 0.5 | rule b : a:A{f=g} => c:C | if g <= 0.5"),
            (no, "rule a : a:A b:B => a:A{n=1} | rule b : a:A c:C => a:A{n=2}"),
        ],
    );
    // Which node is left shows only in an attribute that no rule has.
    assert_verdicts(
        "type P | type Q n:int",
        &[(yes, "rule r : a:P b:P => a:P"), (no, "rule r : a:Q b:Q => a:Q")],
    );
}

#[test]
fn check_and_conflicts_take_the_attributes_of_gts() {
    let count = "rule up: C(x) => C(x) x.n = x.n + 1 if x.n < x.most";
    let analysis = check(&gts(count));
    assert_eq!(analysis.verdict(), Verdict::Confluent);
    assert!(
        analysis.rule_sets()[0].termination().unwrap().ends_with("the attribute n can still rise")
    );
    assert_eq!(cells(&gts(count)), ["change-use up up 2", "set-use up up 2"]);
    let chase = "rule up: C(x) => C(x) x.n = x.n + 1 x.most = x.most + 1 if x.n < x.most";
    assert_eq!(check(&gts(chase)).rule_sets()[0].termination(), None);
    // The last two apply only if the attribute is set.
    let unset = "rule a: A(x) => B(x); rule b: A(x) => C(x); rule c: C(x) x.n < 0 => B(x); rule d: C(x) x.n >= 0 => B(x)";
    assert_eq!(check(&gts(unset)).verdict(), Verdict::NotConfluent);
    let clash = gts("rule a: A(x) x.n < 0 => x; rule b: A(x) x.n = \"s\" => x").check(&options());
    assert!(clash.unwrap_err().message().contains("no one type fits the attribute `n`"));
}

#[test]
fn a_type_matches_its_subtypes_which_inherit_attributes_and_defaults() {
    let head = "level ENABLED | type P abstract n:int | type A <P | type B <P | type C <A <B | tg P 0..* n=5";
    let mark = |more: &str| {
        ends(&format!("{head} | host a:A b:B c:C | rule r : p:P{{n=5}} => p:P{{n=0}} | {more}"))
    };
    assert_eq!(mark("nac p:A"), ["a:A b:B c:C a.n = 5 b.n = 0 c.n = 5"]);
    assert_eq!(mark("pac p:B"), ["a:A b:B c:C a.n = 5 b.n = 0 c.n = 0"]);
    let rules = "rule a : p:A{n=0} => p:A{n=1} | rule b : p:B{n=0} => p:B{n=2}";
    assert_verdicts(
        head,
        &[(Verdict::NotConfluent, rules), (Verdict::Confluent, &format!("{rules} | nac p:C"))],
    );
    assert_verdicts(&head.replace(" <A <B", " <A"), &[(Verdict::Confluent, rules)]);
    assert_eq!(
        cells(&ggx(&format!("{head} | rule r : p:P => | rule s : p:C => p:C"))),
        ["delete-use r r 1", "delete-use r s 1"]
    );
}

#[test]
fn multiplicities_block_steps_and_overlaps() {
    let head = "type A | type B | edge e | tg e A B 0..* 1..1 | tg B 1..2 | host a:A b:B e(a,b)";
    let applies = |level: &str, rule: &str| {
        let model = Model::parse(
            xml(&format!("level {level} | {head} | rule r : {rule}")),
            Format::Ggx,
            "g",
            None,
        );
        model.unwrap().explore(&ExploreOptions::new().max_depth(1)).unwrap().transitions() > 0
    };
    for (rule, expected) in [
        ("a:A b:B e(a,b) => a:A b:B", [true, true, false]),
        ("=> a:A", [true, true, false]),
        ("a:A => a:A c:B e(a,c)", [true, false, false]),
        ("=> b:B c:B", [true, false, false]),
        ("a:A b:B e(a,b) => a:A b:B c:B e(a,c)", [true; 3]),
    ] {
        assert_eq!(
            ["ENABLED", "ENABLED_MAX", "ENABLED_MAX_MIN"].map(|level| applies(level, rule)),
            expected,
            "{rule}"
        );
    }
    assert_verdicts(
        "level ENABLED_MAX | type A | type B | type C | edge e | tg e A B 0..* 0..3 | tg C 0..1",
        &[
            (Verdict::Confluent, "rule fill : a:A => a:A b:B e(a,b)"),
            (Verdict::NotConfluent, "rule link : a:A b:B => a:A b:B e(a,b)"),
            (Verdict::NotConfluent, "rule a : a:A => c:C | rule b : b:B => c:C"),
        ],
    );
}

#[test]
fn positive_conditions_are_needed_and_not_consumed() {
    let head = "type A | type B | type C | edge e";
    let rules = "rule use : a:A => c:C | pac b:B | rule eat : b:B => | rule make : c:C => b:B";
    let found = cells(&ggx(&format!("{head} | {rules}")));
    assert!(
        ["delete-need eat use 1", "produce-need make use 1"]
            .iter()
            .all(|own| found.contains(&(*own).to_owned())),
        "{found:?}"
    );
    assert_verdicts(
        head,
        &[
            (Verdict::NotConfluent, "rule use : a:A => c:C | pac b:B | rule eat : b:B =>"),
            (Verdict::Confluent, "rule use : a:A => c:C | pac b:B | rule eat : b:B => | nac a:A"),
            (Verdict::Confluent, "rule with : a:A => b:B | pac c:C | rule else : a:A => | nac c:C"),
        ],
    );
}

#[test]
fn layers_follow_each_other_and_priorities_come_back() {
    let rules = |tag: &str| {
        format!(
            "type A | type B | type C | type D | host a:A | rule late {tag}=2 : a:A => b:B | rule early {tag}=1 : b:B => c:C | rule last {tag}=0 : b:B => d:D"
        )
    };
    for (flags, tag, expected) in [
        ("CSP", "layer", &["C", "D"][..]),
        ("layered", "layer", &["B"]),
        ("layered layeredLoop", "layer", &["D"]),
        ("priority", "priority", &["C"]),
    ] {
        let grammar = format!("flags {flags} | {}", rules(tag));
        let found = ends(&grammar)
            .into_iter()
            .map(|own| own[own.len() - 1..].to_owned())
            .sorted()
            .collect_vec();
        assert_eq!(found, expected, "{flags}");
        assert_eq!(
            check(&ggx(&grammar)).verdict() == Verdict::NotConfluent,
            expected.len() > 1,
            "{flags}"
        );
        assert_eq!(
            cells(&ggx(&grammar)).contains(&"delete-use early last 1".to_owned()),
            expected.len() > 1
        );
    }
    let choice = "type A | type B | type C | rule b layer=0 priority=1 : a:A => b:B | rule c layer=1 priority=2 : a:A => c:C";
    let mended = "type A | type B | type C | rule b : a:A => b:B | rule c : a:A => c:C | rule mend layer=1 : c:C => b:B";
    assert_verdicts("flags layered", &[(Verdict::Confluent, choice), (Verdict::Unknown, mended)]);
    assert_verdicts("flags priority", &[(Verdict::Confluent, choice)]);
}

#[test]
fn an_order_of_rules_is_never_dropped_in_silence() {
    let rules = "type A | rule r layer=0 priority=1 : a:A => | rule s layer=1 priority=2 : a:A =>";
    let warnings = |flags: &str| ggx(&format!("flags {flags} | {rules}")).warnings().join("\n");
    assert!(
        warnings("GACs priority")
            .ends_with("the layer of a rule plays no part, as the flag `layered` is off")
    );
    assert!(
        warnings("layered priority")
            .ends_with("the priority of a rule plays no part, as the flag `layered` is on")
    );
    let error = parse(&rules.replace("layer=1", "Layer=1")).unwrap_err();
    assert!(error.message().contains("write `layer`"), "{error}");
}

#[test]
fn a_graph_keeps_to_the_type_graph() {
    let system = ggx("level ENABLED | type A | type B | edge e | tg e A B 0..* 0..*");
    let run = |graph| system.run(graph, "graph", &RunOptions::new());
    assert_eq!(run("e(a:A,b:B)").unwrap().results().len(), 1);
    assert!(run("e(b:B,a:A)").unwrap_err().message().contains("where the type graph has none"));
}

#[test]
fn a_witness_may_come_from_no_one_pair() {
    // The constraint alone keeps the second step from following the first.
    let rules = "flags consistency | type A | type B | type C | type D | atom c:C d:D => c:C d:D e:A | formula 1
        rule c : a:A => c:C | rule d : b:B => d:D";
    let analysis = check(&ggx(rules));
    assert_eq!(analysis.refuted().map(|set| set.witness_pair()), Some(None));
    let texts = r#"rule a : a:A{s=t} => b:B | if t.startsWith("ab") | rule b : a:A{s=t} => | if t.contains("cd")"#;
    assert_verdicts("type A s:String | type B", &[(Verdict::NotConfluent, texts)]);
}

#[test]
fn a_case_says_what_it_knows_of_an_operation_on_reals() {
    let rules = "type A f:double | type B | rule a : a:A{f=g} => b:B | if g*1.5 > 2.0 | rule b : a:A{f=g} =>";
    let analysis = check(&ggx(rules));
    let conditions = analysis.pairs().iter().filter_map(|pair| pair.condition()).join("; ");
    assert!(conditions.contains("mul(a.f, 1.5)"), "{conditions}");
}

#[test]
fn all_results_of_endless_growth_come_within_the_time() {
    let rules = "flags layered | type A | type B | host a:A b:B | rule r : a:A b:B => a:A b:B c:B | rule s : a:A => | rule t layer=1 : a:A =>";
    let options = RunOptions::new().all(true).timeout(std::time::Duration::from_millis(300));
    let run = ggx(rules).run_start(None, &options).unwrap();
    assert!(run.incomplete().is_some() && !run.results().is_empty());
}

#[test]
fn a_step_that_would_break_a_graph_constraint_does_not_apply() {
    let head = "flags consistency | type A n:int | edge e | atom a:A b:A e(a,b) => a:A{n=x} b:A{n=y} if x < y | formula (1 & T)";
    let link = "rule link : a:A b:A => a:A b:A e(a,b) | nac a:A b:A e(a,b)";
    assert_eq!(
        ends(&format!("{head} | host a:A{{n=1}} b:A{{n=2}} | {link}")),
        ["e(a:A,b:A) a.n = 1 b.n = 2"]
    );
    assert!(
        check(&ggx(&format!("{head} | {link}"))).reason().unwrap().contains("graph constraint F")
    );
    let broken = ggx(&format!("{head} | host a:A{{n=1}} b:A{{n=1}} e(a,b)"))
        .run_start(None, &RunOptions::new());
    assert!(broken.unwrap_err().message().contains("breaks the constraint `F`"));
}

#[test]
fn an_input_is_any_value_in_conflicts_and_cannot_be_run() {
    let system = ggx(
        "type U name:String | host  u:U{name=\"a\"} | rule add : => u:U{name=n} | input n String | nac v:U{name=n}",
    );
    assert_eq!(cells(&system), ["produce-forbid add add 1"]);
    for error in [
        system.check(&options()).unwrap_err(),
        system.run_start(None, &RunOptions::new()).unwrap_err(),
    ] {
        assert!(
            error.message().contains("input parameter with no value, as `n` of `add`"),
            "{error}"
        );
    }
}

#[test]
fn java_and_slips_are_refused_by_name() {
    let head = "type A n:int s:String v:Vector | type P abstract | type Q <P";
    for (line, kind, cause) in [
        (
            "rule r : a:A{n=x} => a:A{n=Math.round(x)}",
            ErrorKind::Unsupported,
            "the call of `Math.round`",
        ),
        ("rule r : a:A{s=t} => a:A{s=t.trim()}", ErrorKind::Unsupported, "the call of `trim`"),
        ("rule r : a:A{s=t} => a:A | if t != null", ErrorKind::Unsupported, "`null`"),
        ("rule r : a:A{n=x} => a:A{n=x>>1}", ErrorKind::Unsupported, "the operator `>>`"),
        ("rule r : a:A{n=x} => a:A{n=(int)(x*1.5)}", ErrorKind::Unsupported, "a cast to `int`"),
        ("rule r : a:A{v=w} => a:A", ErrorKind::Unsupported, "the type `Vector`"),
        (
            "rule r : a:A => a:A{n=y} | pac b:A{n=y}",
            ErrorKind::Unsupported,
            "a positive condition hands",
        ),
        (
            "rule r : a:A{n=x} => a:A | if y > 0",
            ErrorKind::Invalid,
            "the variable `y` gets no value",
        ),
        ("rule r : a:A{n=x} => a:A | if x = 0", ErrorKind::Invalid, "unexpected `=`"),
        ("rule r : a:A{n=x} => a:A{n=x++}", ErrorKind::Invalid, "unexpected `+`"),
        ("rule r : a:A{n=x} => a:A | if x + 1", ErrorKind::Invalid, "is no `boolean`"),
        ("rule r : a:A{n=x;s=x} => a:A", ErrorKind::Invalid, "is no `String`"),
        ("host a:A{n=3000000000}", ErrorKind::Invalid, "is no `int`"),
        ("rule r : => p:P", ErrorKind::Invalid, "abstract type"),
        ("type X <Y | type Y <X", ErrorKind::Invalid, "its own ancestor"),
        ("level ENABLED_MAX | tg A 0..many", ErrorKind::Invalid, "a multiplicity is a number"),
    ] {
        let error = parse(&format!("{head}\n{line}")).expect_err(line);
        assert!(
            error.kind() == kind && error.message().contains(cause) && error.place().is_some(),
            "{line}: {error}"
        );
    }
}

#[test]
fn no_other_format_or_proof_drops_what_it_cannot_hold() {
    for (lines, feature) in [
        ("type A n:int | rule r : a:A{n=1} =>", "attributes"),
        ("type A | edge e w:int | rule r : a:A =>", "attributes"),
        ("type A | type B <A", "inheritance"),
        ("level ENABLED_MAX | type A | tg A 0..1", "multiplicities"),
        ("type A | rule r : a:A => | pac b:A", "positive conditions"),
        ("flags layered | type A | rule r : a:A => | rule s layer=1 : a:A =>", "layers"),
    ] {
        let system = ggx(lines);
        let written = [Format::Gts, Format::Ggx].map(|format| system.write(format).map(drop));
        for outcome in written
            .into_iter()
            .chain([system.write_folder().map(drop), system.require_plain_rules()])
        {
            assert!(outcome.unwrap_err().message().contains(feature), "{lines}");
        }
    }
}

#[test]
#[ignore = "needs the public data"]
fn the_grammars_that_were_refused_have_the_counts_of_agg() {
    let counts =
        |file: &str| cells(&System::open(shared(&format!("cases/unknown/{file}.ggx"))).unwrap());
    assert_eq!(counts("unused-attribute"), ["delete-use unload unload 1"]);
    assert_eq!(counts("multiplicity"), ["delete-use scrap scrap 1"]);
    let pairs = ["dim dim", "dim bright", "bright dim", "bright bright"];
    assert_eq!(counts("attribute-conflict"), pairs.map(|own| format!("change-use {own} 1")));
}
