//! CTL and LTL on state spaces.

use grafold::explore::{ExploreOptions, Formula, StateSpace, Truth};
use grafold::{Error, Model};
use itertools::Itertools;

use super::control::{lamps, public, rows};
use super::gts;

/// A formula with `A` or `E` is one of CTL.
fn ask(model: &Model, text: &str, options: ExploreOptions) -> Result<StateSpace, Error> {
    let read = if text.contains(['A', 'E']) { Formula::ctl } else { Formula::ltl };
    model.explore(&options.check(read(text, "formula")?))
}

fn truth(model: &Model, text: &str) -> Truth {
    ask(model, text, ExploreOptions::new()).unwrap().verdict().unwrap().1
}

#[test]
fn a_path_of_ctl_may_end_and_one_of_ltl_repeats_its_last_state() {
    let model = lamps("on; choice off; or { on; no; }").unwrap();
    for (text, holds) in [
        ("AX (on & off)", true),
        ("AG EX true", false),
        ("EF $final & !AF $final", true),
        ("EG !$final", true),
        ("A(on W shines) & A(false W on) & E(off M on)", true),
        ("AG ($start <-> !shines)", false),
        ("on & X off & X X G !on", true),
        ("F $final", false),
        ("F G ($final <- !shines)", true),
        ("on U shines", true),
    ] {
        assert_eq!(truth(&model, text) == Truth::Holds, holds, "{text}");
    }
}

#[test]
fn an_atom_may_ask_for_the_values_of_parameters() {
    let model = lamps("recipe r(int n) { set(n); } set(1); r(2);").unwrap();
    for (text, holds) in
        [("set(1) & X r(2)", true), ("'set(1)' & !set(2) & set(_)", true), ("F set(2)", false)]
    {
        assert_eq!(truth(&model, text) == Truth::Holds, holds, "{text}");
    }
}

#[test]
fn a_slip_in_a_formula_never_gives_holds() {
    let model = lamps("set(1); on;").unwrap();
    for (text, message) in [
        ("G !onn", "formula:1:4: no rule or recipe `onn`"),
        ("G !set(1, 2)", "has 1 parameter"),
        ("G !set(1.0)", "can never hold"),
        ("G !'on'", "can never hold"),
        ("G !on(n0)", "has no fixed name"),
        ("G !$finel", "expected `$start`"),
        ("AG F on", "directly under `A` or `E`"),
        ("A on", "need one of"),
        ("on <-> on <-> on", "expected an operator"),
    ] {
        let error = ask(&model, text, ExploreOptions::new()).unwrap_err().to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn ltl_finds_a_counterexample_among_infinitely_many_states() {
    let model = gts(
        "start Up(a); rule grow: Up(x) => Was(x,y) Up(y); rule rest: Up(x) => Down(x); rule wake: Down(x) => Up(x)",
    );
    let run = ask(&model, "F G !wake", ExploreOptions::new()).unwrap().evidence().unwrap();
    let cycle = run.steps()[run.stem().unwrap()..].iter().map(|step| step.rule()).collect_vec();
    assert_eq!(cycle, ["rest", "wake"]);
    for text in ["G (rest | wake)", "EF wake"] {
        let space = ask(&model, text, ExploreOptions::new().max_states(30)).unwrap();
        assert_eq!(space.verdict().unwrap().1, Truth::Unknown);
    }
}

#[test]
fn a_fair_rule_is_not_passed_over_for_ever() {
    let model =
        gts("start P() Q(); rule spin: P() => P(); rule go: Q() => R(); rule done: R() => R()");
    let with = |rules: &[&str]| {
        let options = rules.iter().fold(ExploreOptions::new(), |options, rule| options.fair(rule));
        let space = ask(&model, "F done", options).unwrap();
        (space.verdict().unwrap().1, space.evidence().map(|run| run.steps().iter().join(" ")))
    };
    assert!(with(&[]).0 == Truth::Fails && with(&["spin"]).1.unwrap().ends_with("spin"));
    assert_eq!(with(&["go"]), (Truth::Holds, None));
    assert_eq!(with(&["spin", "go"]).0, Truth::Holds);
}

#[test]
#[ignore = "needs the public data"]
fn the_public_formulas_have_their_verdicts() {
    let differs = |row: std::collections::HashMap<String, String>| {
        let read = if row["logic"] == "CTL" { Formula::ctl } else { Formula::ltl };
        let space = read(&row["formula"], "formula")
            .and_then(|own| public(&row)?.explore(&ExploreOptions::new().check(own)));
        let found = space.map(|space| (space.evidence(), space.verdict().unwrap().1).1);
        let is_right = match &found {
            Ok(truth) => {
                row["holds"] == (*truth == Truth::Holds).to_string() && *truth != Truth::Unknown
            }
            Err(error) => {
                row["holds"] == "syntax-error" || error.message().starts_with("no rule or recipe")
            }
        };
        (!is_right).then(|| format!("{found:?} for {:?}", row.iter().sorted()))
    };
    assert_eq!(rows("formulas.tsv").into_iter().filter_map(differs).join("\n"), "");
}
