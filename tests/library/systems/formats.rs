//! Reading and writing `.gts`, and names in what is written.

use grafold::conflicts::ConflictOptions;
use grafold::{Format, ReportOptions, System};

use super::{gts, results};
use crate::solvers::options;
use crate::typeset::{render_dot, typeset};
use crate::{AWKWARD, report::texts};

#[test]
fn the_contracts_example_means_what_it_says() {
    let system = gts("start Server(s) Link(s,t) Proc(s)
        rule merge: Link(x,y) Link(y,z) => Link(x,z) drop y
        rule alarm: Proc(x) Private(x) => Error()");
    assert_eq!(results(&system, "Link(a,b) Link(b,a)"), ["Link(a,a)"]);
    assert_eq!(
        results(&system, "Link(a,b) Link(b,c) Proc(b) Private(b) d"),
        ["Error() Link(a,c) d"]
    );
    assert_eq!(results(&system, "Link(a,a)"), ["Link(a,a)"]);
}

#[test]
fn a_system_is_written_as_it_is_read() {
    let text = "matching injective\nidentify all\ndangling delete\nstart E(a:T,\"b c\":Node) \"drop\":Node\n\
        rule \"r 1\": E(x:T,y:Node) E(x,y) z:Node => E(x,y) F(w:U) drop z\n  unless E(y,v:Node) u:Node\nrule none: =>\n";
    assert_eq!(gts(text).write(Format::Gts).unwrap().text(), text);
}

#[test]
fn a_negative_condition_may_stand_on_the_line_of_its_rule() {
    let text = |text| gts(text).write(Format::Gts).unwrap().text().to_owned();
    let expected = "rule r: A(x) y => unless(x) drop y\n  unless B(z)\n  unless \"unless\"\n";
    assert_eq!(text("rule r: A(x) y => unless(x) drop y unless B(z) unless \"unless\""), expected);
    assert!(gts("rule r: A(x) => x unless x").warnings()[0].contains("never applies"));
    assert_eq!(results(&gts("rule r: A(x) => x"), "start A(a)"), ["a"]);
}

#[test]
fn a_file_as_people_save_it_is_the_clean_file() {
    let clean = "start Größe(a)\nrule r: Größe(x) => B(x,y)\n  unless C(x)\n";
    let typed = "\u{feff}# note\r\n\r\nstart\tGro\u{308}ße( a )  // one\r\nrule r :Größe(x)=>B(x, y)\r\n\r\nunless C(x)";
    assert_eq!(gts(typed).write(Format::Gts).unwrap().text(), clean);
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let large = format!("rule r: {} =>", "A(x) ".repeat(600));
    for (text, message) in [
        ("rules r: =>", "1:1: expected `start` or `rule`"),
        ("rule r: A(x) -> B(x)", "1:14: expected an edge"),
        ("rule r: A(x)", "1:13: expected `=>`"),
        ("rule r: =>\nrule r: =>", "2:1: there is a rule `r` already"),
        ("rule r: A(x) => A(x) drop x", "1:27: `x` cannot be dropped, as it is on the right"),
        ("rule r: A(x) => drop y", "1:22: `y` cannot be dropped, as it is not on the left"),
        ("rule r: A(x) => drop", "expected a node to drop"),
        ("rule r: x:A => x:B", "type clash"),
        ("start a\nunless A(x)", "2:1: an `unless` line must follow its rule"),
        ("matching any", "1:10: expected `injective`"),
        (&large, "1:9: more than the limit of 500"),
    ] {
        let error = System::parse(text, Format::Gts, "t.gts").unwrap_err().to_string();
        assert!(error.starts_with("t.gts:") && error.contains(message), "{text}: {error}");
    }
    assert!(
        gts("rule r: A(x) => A(x,x)").warnings()[0]
            .contains("1:17: `A` has rank 2 here but 1 before")
    );
}

/// Both reports on a system that has `name` as a rule, a label, a type and a node.
fn reports(name: &str, medium: Format) -> [String; 2] {
    let text = "rule N: N(N:N,b) => A(N)\nrule other: N(a:N,b) => B(b) C(a,b,c)";
    let text = text.replace('N', &serde_json::to_string(name).unwrap());
    let (system, plain) =
        (System::parse(text, Format::Gts, "t.gts").unwrap(), ReportOptions::new());
    let conflicts =
        system.conflicts(&ConflictOptions::new().for_report(true)).report(medium, &plain);
    [system.check(&options()).unwrap().report(medium, &plain), conflicts]
        .map(|r| r.unwrap().text().to_owned())
}

#[test]
fn names_stay_text_in_the_pictures_of_a_page() {
    for name in AWKWARD {
        for page in reports(name, Format::Html) {
            let pictures =
                page.split("<svg").skip(1).map(|rest| rest.split("</svg>").next().unwrap());
            let mut texts = pictures.flat_map(|picture| texts(&format!("<svg{picture}</svg>")));
            assert!(texts.any(|(text, _)| text == name), "{name}");
            assert!(page.matches("</script>").count() <= 1, "{name}");
        }
    }
}

#[test]
#[ignore = "needs pdflatex and Graphviz"]
fn the_reports_on_a_system_compile() {
    for name in AWKWARD {
        reports(name, Format::Tex)
            .iter()
            .for_each(|tex| assert!(typeset(tex).contains("other"), "{name}"));
        for dot in reports(name, Format::Dot) {
            assert!(texts(&render_dot(&dot)).iter().any(|(text, _)| text == name), "{name}");
        }
    }
}
