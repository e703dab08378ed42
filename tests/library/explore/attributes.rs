//! Priorities and attributes in `.gts`.

use grafold::analysis::RunOptions;
use grafold::explore::{ExploreOptions, Goal};
use grafold::petri::Never;
use grafold::{Format, Model, System};

use super::{counts, gts};

fn system(text: &str) -> Result<System, grafold::Error> {
    System::parse(text.replace(';', "\n"), Format::Gts, "test.gts")
}

#[test]
fn rules_test_and_set_attributes() {
    for (text, end) in [
        ("start C(c) c.n = 0; rule r: C(c) c.n < 10 => C(c) c.n = c.n + 1", "C(c) c.n = 10"),
        ("start c c.n = 1; rule r: c => c.n = 2 * c.n if c.n < 5000000000", "c c.n = 8589934592"),
        (
            "start c c.s = \"\"; rule r: c => c.s = c.s + \"\\n\" if (length(c.s) != 2)",
            "c c.s = \"\\n\\n\"",
        ),
        ("start S(c) c.a = 1 c.b = -2; rule r: S(c) => c.a = c.b c.b = c.a", "c c.a = -2 c.b = 1"),
        (
            "start S(c) c.a = 3; rule r: S(c) => T(d) d.a = c.a % 2 drop c if c.a = 3 and not c.a > 4",
            "T(n0) n0.a = 1",
        ),
        (
            "start P(a) P(b) a.id = 1 b.id = 2; rule r: P(x) => drop x unless P(y) y.id < x.id; unless x.id = 2",
            "P(b) b.id = 2",
        ),
        ("start S(c) c.on = false; rule r: S(c) => c.on = !c.on || c.on", "c c.on = true"),
        // A rule does not apply where an attribute is missing, a divisor is zero, or two updates fall on one attribute.
        (
            "start S(c) T(d) d.n = 0; rule r: S(x) x.n = 0 => ; rule s: T(x) => x.n = 1 / x.n",
            "S(c) T(d) d.n = 0",
        ),
        ("start E(a,a) a.n = 5; rule r: E(x,y) => x.n = x.n - 1 y.n = y.n + 1", "E(a,a) a.n = 5"),
        ("start A(a); rule low: A(x) => L(x); rule high priority 2: A(x) => H(x)", "H(a)"),
        ("start if(a) priority edges; rule priority: if (x) => x", "a priority edges"),
    ] {
        let run = system(text).unwrap().run_start(None, &RunOptions::new().all(true)).unwrap();
        let words =
            |text: &str| itertools::sorted(text.split(' ').map(str::to_owned)).collect::<Vec<_>>();
        let [result] = run.results() else { panic!("{text}: {:?}", run.results()) };
        assert!(words(&result.to_string()) == words(end), "{text}: {result}");
        let again = system(system(text).unwrap().write(Format::Gts).unwrap().text()).unwrap();
        assert_eq!(
            again.run_start(None, &RunOptions::new().all(true)).unwrap().steps(),
            run.steps(),
            "{text}"
        );
    }
}

#[test]
fn states_differ_by_their_attributes_and_not_by_their_names() {
    let two = "start C(a) C(b) a.n = 0 b.n = 0; rule r: C(x) x.n < 3 => C(x) x.n = x.n + 1";
    assert_eq!(counts(&gts(two)), [10, 12, 1]);
    let pair = "start C(a) C(b) a.n = 0 b.n = 1; rule r: C(x) C(y) x.n > y.n => x.won = true";
    assert_eq!(counts(&gts(pair)), [2, 1, 1]);
}

#[test]
fn a_slip_in_an_attribute_is_refused_with_its_place() {
    for (text, message) in [
        ("rule r: C(c) d.n < 3 => C(c)", "1:14: there is no node `d`"),
        ("rule r: C(c) => C(d) c.n = d.n", "`d` is new here"),
        ("rule r: C(c) => C(c) c.n < 3", "a condition follows `if`"),
        ("rule r: C(c) => C(c) c.n += 1", "expected `=`"),
        ("rule r: C(c) => c.n = 1 c.n = 2", "set twice"),
        ("rule r: C(c) => c.n = 1 drop c", "a node that is dropped"),
        ("rule r: C(c) => c.s = idle", "a string is written \"idle\""),
        ("rule r: C(c) => c.n = 10x", "an operator or a space"),
        ("start c c.n = 0.5", "real numbers are not supported"),
        ("start c c.n = 1 / 0", "no value"),
        (
            "start c c.n = 0; rule r: c c.n = \"0\" =>",
            "2:12: an operator here does not take int and string",
        ),
        ("start c c.n = 0; rule r: c => c.n = \"0\"", "`n` has the type int"),
        ("start c c.n = 0; rule r: c c.n + 1 =>", "a condition has the type bool"),
        ("start c if c.n > 0", "only a rule has conditions"),
        ("rule r priority -1: A(x) =>", "a priority"),
    ] {
        let error = system(text).unwrap_err().to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
    let misspelt = gts("start C(c) c.count = 0; rule bad: C(c) c.cuont > 3 => Error()");
    let error =
        misspelt.explore(&ExploreOptions::new().find(Goal::Match("bad".into()))).unwrap_err();
    assert!(error.message().contains("`cuont`, but no start graph has that"));
}

#[test]
fn proofs_of_safety_refuse_them_by_name() {
    for (text, feature) in [
        ("start A(a); rule r priority 1: A(x) => B(x)", "priorities"),
        ("start A(a) a.n = 0; rule r: A(x) => B(x)", "attributes"),
    ] {
        let (rules, model): (System, Model) = (system(text).unwrap(), gts(text));
        let refusals = [
            rules.write(Format::Ggx).unwrap_err().to_string(),
            model.verify(&Never::new().label("B"), &Default::default()).unwrap_err().to_string(),
            model.prefix(&Default::default()).unwrap_err().to_string(),
        ];
        assert!(refusals.iter().all(|own| own.contains(feature)), "{refusals:?}");
    }
}
