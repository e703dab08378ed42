//! `analyze` on the class files of the examples, which needs no JDK.

mod jdk;
mod learn;

use grafold::java::{AnalyzeOptions, Findings, JavaProgram, Ltl, Safety, Settings};
use grafold::{Error, Format, Grammar, Heap, ReportOptions};
use itertools::Itertools;

use crate::hrg;

const TEXTBOOK: &str = "L(a,b) -> a.next=b; L(a,b) -> a.next=x L(x,b)";
const LIST: &str = "@list=a L(a,null)";

fn analyze(class: &str, options: &AnalyzeOptions) -> Result<Findings, Error> {
    JavaProgram::open(format!("examples/java/{class}.class"))?.analyze(options)
}

fn lists(method: &str, start: &str, formula: Option<&str>) -> Result<Findings, Error> {
    let grammar = hrg(TEXTBOOK);
    let heap = grammar.parse_heap(start, Format::Hrg, "heap")?;
    let options = AnalyzeOptions::new().method(method).grammar(&grammar).initial(&heap);
    let formula = formula.map(|text| Ltl::parse(text, "formula")).transpose()?;
    analyze("Lists", &formula.into_iter().fold(options.max_states(3000), AnalyzeOptions::ltl))
}

#[test]
fn the_queue_is_proved_only_with_the_repair() {
    let options = AnalyzeOptions::new().grammar(&hrg(TEXTBOOK)).max_states(3000);
    let found = analyze("Queue", &options).unwrap();
    assert_eq!(
        (found.verdict(), found.repairs().len(), found.learned_rules()),
        (Safety::Safe, 1, 0)
    );
    let [invariant] = found.invariants() else { panic!("{found:?}") };
    assert_eq!(invariant.line().to_string(), "Queue.java:7");
    assert!(invariant.heaps().iter().any(|heap| heap.to_string().contains("L(a,b)")));

    let found = analyze("Queue", &options.no_repair()).unwrap();
    let judgement = &found.properties()[0];
    assert_eq!(judgement.verdict(), Safety::Unknown);
    assert!(judgement.reason().unwrap().starts_with("Queue.java:7: "));
    assert!(judgement.growing_heap().is_some() && found.invariants().is_empty());
}

#[test]
fn a_slip_has_its_shortest_run_whatever_the_grammar() {
    let careless = hrg("L(a,b) -> a.next=b; L(a,b) -> L(b,x) L(x,a)");
    for options in [AnalyzeOptions::new().grammar(&careless).no_repair(), AnalyzeOptions::new()] {
        let found = analyze("QueueSlip", &options).unwrap();
        let run = found.properties()[0].counterexample().unwrap();
        assert_eq!(run.choices(), [1, 1, 1, 0, 0]);
        assert_eq!(run.exception(), Some("java.lang.AssertionError"));
        assert_eq!(run.steps().last().unwrap().line().number(), 18);
    }
}

#[test]
fn a_start_heap_stands_for_its_whole_language() {
    for (method, start, verdict) in [
        ("second", LIST, Safety::Unsafe),
        ("second", "@list=a L(a,b) L(b,null)", Safety::Safe),
        ("second", "@list=a L(a,a)", Safety::Safe),
        ("second", "@list=null", Safety::Unsafe),
        ("reverse", "@list=a L(a,b) L(b,b)", Safety::Safe),
        ("append", "@front=a @back=b L(a,null) L(b,null)", Safety::Safe),
    ] {
        assert_eq!(lists(method, start, None).unwrap().verdict(), verdict, "{method} {start}");
    }
}

#[test]
fn formulas_have_their_meaning() {
    use Safety::{Safe, Unsafe};
    for (method, formula, verdict) in [
        ("reverse", "G ({terminated} -> {L(L)})", Safe),
        ("reverse", "G ({terminated} -> {isReachable(return, null, [next])})", Safe),
        ("reverse", "G ({terminated} -> {return.next == null})", Unsafe),
        ("reverse", "G {L(L)}", Unsafe),
        ("reverse", "G ({terminated} -> {identicNeighbours})", Unsafe),
        ("reverse", "F {terminated}", Safe),
        ("count", "F {visited(at)}", Safe),
        ("reverse", "{list != null} U {done == null}", Safe),
        ("count", "G {identicNeighbours}", Safe),
        ("count", "G ({terminated} -> {return == 1})", Unsafe),
        ("count", "{visited(at)} R !{terminated}", Safe),
        ("count", "X X {count == 0}", Safe),
        ("count", "X {count == 0}", Unsafe),
        ("second", "X X {terminated} & !X {terminated}", Safe),
    ] {
        let found = lists(method, LIST, Some(formula)).unwrap();
        let judgement = &found.properties()[1];
        assert_eq!((judgement.verdict(), judgement.is_vacuous()), (verdict, false), "{formula}");
        assert_eq!(judgement.counterexample().is_some(), verdict == Unsafe);
    }
}

#[test]
fn a_method_ends_if_each_round_consumes_a_cell() {
    for (method, start, ends) in [
        ("count", "@list=a L(a,a)", false),
        ("count", "@list=a L(a,b) L(b,b)", false),
        ("append", "@front=a @back=null L(a,a)", false),
        ("append", "@front=a @back=b L(a,null) L(b,b)", true),
        ("reverse", "@list=a L(a,b) L(b,null)", true),
    ] {
        let found = lists(method, start, Some("F {terminated}")).unwrap();
        assert_eq!(found.properties()[1].verdict() == Safety::Safe, ends, "{method} {start}");
    }
    let options = AnalyzeOptions::new().ltl(Ltl::parse("F {terminated}", "formula").unwrap());
    assert_eq!(analyze("Queue", &options.max_states(3000)).unwrap().verdict(), Safety::Unsafe);
}

#[test]
fn a_run_that_breaks_a_formula_at_its_end_is_shown_to_that_end() {
    let found = lists("reverse", LIST, Some("G ({terminated} -> {return.next == null})")).unwrap();
    assert_eq!(
        found.properties()[1].counterexample().unwrap().ending(),
        "the method returns an object"
    );
}

#[test]
fn a_premise_that_never_holds_is_pointed_out() {
    let found = lists("reverse", LIST, Some("X {terminated} -> {list == null}")).unwrap();
    let judgement = &found.properties()[1];
    assert!(judgement.verdict() == Safety::Safe && judgement.is_vacuous());
    assert!(judgement.notes()[0].contains("premise"));
}

#[test]
fn a_slip_in_the_question_is_an_error() {
    for (method, start, formula, message) in [
        ("revers", LIST, None, "no class has a method `revers`"),
        ("reverse", "@lst=a L(a,null)", None, "what `list` points to"),
        ("reverse", "@list=a @done=a L(a,null)", None, "`done`, which is no parameter"),
        ("reverse", "@list=a a.next=null L(a,null)", None, "stands for no heap"),
        ("reverse", "@list=a a.nxt=null", None, "nxt"),
        ("reverse", LIST, Some("G !{termnated}"), "formula:1:5: `termnated` is no proposition"),
        ("reverse", LIST, Some("G !{dnoe == null}"), "`dnoe` is no variable"),
        ("reverse", LIST, Some("G !{done.nxt == null}"), "no class has a field `nxt`"),
        ("reverse", LIST, Some("G !{L(List)}"), "no nonterminal `List`"),
        ("reverse", LIST, Some("G !{done == 0}"), "a number where it needs a reference"),
        ("reverse", LIST, Some("G {btree}"), "not supported"),
        ("reverse", LIST, Some("G ({terminated}"), "expected `)`"),
    ] {
        let error = lists(method, start, formula).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_damaged_class_file_is_refused_by_name_or_analysed() {
    let [node, whole] =
        ["Node", "Queue"].map(|name| std::fs::read(format!("examples/java/{name}.class")).unwrap());
    let (mut rng, options) = (fastrand::Rng::with_seed(0), AnalyzeOptions::new().max_states(20));
    let cut = (0..whole.len()).map(|length| (whole[..length].to_vec(), true));
    let changed = (0..500).map(|_| {
        let mut bytes = whole.clone();
        bytes[rng.usize(..whole.len())] = rng.u8(..);
        (bytes, false)
    });
    for (bytes, is_cut) in cut.chain(changed) {
        match JavaProgram::parse(&[(&bytes, "Queue.class"), (&node, "Node.class")]) {
            Ok(program) => {
                let kind = program.analyze(&options).err().map(|error| error.kind());
                assert!(!is_cut && kind != Some(grafold::ErrorKind::Internal));
            }
            Err(error) => assert!(error.to_string().contains("Queue.class"), "{error}"),
        }
    }
}

#[test]
fn a_missing_class_is_no_proof() {
    let bytes = std::fs::read("examples/java/QueueSlip.class").unwrap();
    let program = JavaProgram::parse(&[(&bytes, "QueueSlip.class")]).unwrap();
    let found = program.analyze(&AnalyzeOptions::new()).unwrap();
    assert_eq!(found.verdict(), Safety::Unknown);
    assert!(found.properties()[0].reason().unwrap().contains("Node"));
}

fn settings(text: &str) -> Result<Settings, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("own.attestor");
    std::fs::write(&path, text).unwrap();
    Settings::open(path, None, &[])
}

#[test]
fn a_settings_file_is_read_as_people_save_it() {
    let clean = "# A queue\n--classpath examples/java\n-c Queue\n--predefined-grammar SLList
        --rename ListNode=Node\n--canonical\n-mc \"G !{head.next == head}\"\n";
    for text in [clean.to_owned(), format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n"))] {
        let settings = settings(&text).unwrap();
        let found = JavaProgram::open(settings.class_path()).unwrap().analyze(settings.options());
        let verdicts = found.unwrap().properties().iter().map(|own| own.verdict()).collect_vec();
        assert_eq!(verdicts, [Safety::Safe; 2]);
    }
    for (line, message) in [
        ("--indexed", "own.attestor:8:1: --indexed: an indexed grammar is not supported"),
        ("--export out", "the option --export is not supported"),
        ("-pg Tree", "SLList, DLList and BT"),
        ("-g nothing.json", "there is no `nothing.json`"),
        ("-mc \"G {x", "this quote is not closed"),
    ] {
        let error = settings(&format!("{clean}{line}")).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn names_stay_text_in_a_report() {
    let grammar = Grammar::parse(
        "\"</script>\"(a,b) -> a.next=b\n\"</script>\"(a,b) -> \"</script>\"(a,x) \"</script>\"(x,b)",
        Format::Hrg,
        "rules",
    );
    let options = AnalyzeOptions::new().grammar(&grammar.unwrap()).for_report(true);
    let found = analyze("Queue", &options).unwrap();
    let page = found.report(Format::Html, &ReportOptions::new()).unwrap();
    assert!(page.text().contains("head = head.next;") && !page.text().contains("\"</script>"));
    for case in found.invariants()[0].heaps() {
        Heap::parse(case.heap().to_string(), Format::Hrg, "case").unwrap();
    }
}
