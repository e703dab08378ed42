//! `analyze` with no grammar, no `main` or no start heap.

use grafold::java::{AnalyzeOptions, Safety};
use grafold::{Format, Grammar};

use super::analyze;
use crate::hrg;

#[test]
fn a_learned_grammar_proves_the_program_again_with_no_learning() {
    let found = analyze("Queue", &AnalyzeOptions::new()).unwrap();
    assert_eq!((found.verdict(), found.tracked()), (Safety::Safe, &["Node.next".to_owned()][..]));
    assert!((1..10).contains(&found.learned_rules()));
    for format in [Format::Hrg, Format::Json] {
        let written = found.last_grammar().unwrap().write(format).unwrap();
        let grammar = Grammar::parse(written.text(), format, "learned").unwrap();
        assert!(grammar.warnings().is_empty() && written.text().contains("NodeNext"));
        for options in [AnalyzeOptions::new(), AnalyzeOptions::new().no_repair()] {
            let again = analyze("Queue", &options.grammar(&grammar)).unwrap();
            assert_eq!((again.verdict(), again.learned_rules()), (Safety::Safe, 0));
        }
    }
}

#[test]
fn a_grammar_that_is_too_weak_is_extended() {
    let options = AnalyzeOptions::new()
        .grammar(&hrg("L(a) -> a.next=null; L(a) -> a.next=x L(x)"))
        .max_states(3000);
    let found = analyze("Queue", &options).unwrap();
    assert!(found.verdict() == Safety::Safe && found.learned_rules() > 0);
    assert_eq!(found.grammar().unwrap().rules()[0].nonterminal(), "L");
    assert_eq!(analyze("Queue", &options.no_repair()).unwrap().verdict(), Safety::Unknown);
}

#[test]
fn a_class_without_main_is_run_on_every_sequence_of_its_methods() {
    let found = analyze("Stack", &AnalyzeOptions::new()).unwrap();
    assert_eq!((found.verdict(), found.method()), (Safety::Safe, "Stack"));
    assert!(found.properties()[0].notes()[0].ends_with("push, pop, reverse"), "{found:?}");
    let found = analyze("Stack", &AnalyzeOptions::new().method("reverse")).unwrap();
    assert_eq!((found.verdict(), found.method()), (Safety::Safe, "Stack.reverse"));
}

#[test]
fn a_method_that_nothing_calls_needs_a_start_heap() {
    let error = analyze("Lists", &AnalyzeOptions::new().method("reverse")).unwrap_err();
    assert!(error.to_string().contains("--initial '@list="), "{error}");
}
