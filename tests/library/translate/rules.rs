//! Abstraction and unrolling rules.

use grafold::symbolic::{SymbolicOptions, SymbolicRule};
use grafold::{CheckOptions, ErrorKind, Format, Merge};

use super::{DLL, lines};
use crate::hrg;

fn merging(merge: Merge) -> SymbolicOptions {
    SymbolicOptions::new().merge(merge)
}

fn texts(rules: &[SymbolicRule]) -> Vec<String> {
    let text =
        |rule: &SymbolicRule| format!("{} => {}", rule.premise(), rule.conclusions().join(" | "));
    rules.iter().map(text).collect()
}

#[test]
fn example_4_1_abstracts_and_unrolls_a_doubly_linked_list() {
    let rules = hrg(DLL).symbolic_rules(&merging(Merge::None)).unwrap();
    let [base, step] =
        ["x1.n |-> x2 * x2.p |-> x1", "exists r. x1.n |-> r * r.p |-> x1 * dll(r, x2)"];
    let abstractions = [base, step].map(|disjunct| format!("{disjunct} => dll(x1, x2)"));
    assert_eq!(texts(rules.abstractions()), abstractions);
    assert_eq!(texts(rules.unrollings()), [format!("dll(x1, x2) => {base} | {step}")]);
    assert_eq!(rules.unrollings()[0].rules(), [0, 1]);
}

#[test]
fn example_4_8_unrolls_at_each_parameter_but_example_4_6_cannot() {
    let at = |text: &str| {
        let rules = hrg(text).symbolic_rules(&merging(Merge::None)).unwrap();
        let unrollings =
            rules.unrollings().iter().map(|rule| format!("{:?} {:?}", rule.at(), rule.rules()));
        (unrollings.collect::<Vec<_>>().join(", "), rules.write(Format::Sl).unwrap())
    };
    let (unrollings, written) = at(&format!("{DLL}; dll(x1,x2) -> dll(x1,r) r.n=x2 x2.p=r"));
    assert_eq!(unrollings, r#"None [0, 1, 2], Some("x1") [0, 1], Some("x2") [0, 2]"#);
    assert!(written.text().contains("\ndll(x1, x2) at x2  ==>\n") && written.warnings().is_empty());
    let (unrollings, written) = at(DLL);
    assert_eq!(unrollings, "None [0, 1]");
    assert!(written.warnings()[0].starts_with("the grammar is not locally concretizable"));
}

#[test]
fn there_is_an_abstraction_for_each_instance_that_check_counts() {
    for text in [DLL, "D(!p,a,b,!n) -> a.p=p a.n=b b.p=a b.n=n", "X(a:S,b:T,c:S,null) -> a.n=b c"] {
        for merge in [Merge::Attestor, Merge::All, Merge::None] {
            let grammar = hrg(text);
            let instances = grammar.check(&CheckOptions::new().merge(merge)).unwrap().instances();
            assert_eq!(
                grammar.symbolic_rules(&merging(merge)).unwrap().abstractions().len(),
                instances
            );
        }
    }
}

#[test]
fn unfold_and_only_limit_abstraction_but_not_unrolling() {
    let grammar = hrg("L(a,b) -> a.n=b only [[0,0]]; unfold L(a,b) -> a.n=b b.n=a");
    let rules = grammar.symbolic_rules(&merging(Merge::All)).unwrap();
    assert_eq!(texts(rules.abstractions()), ["a.n |-> a => L(a, a)"]);
    assert_eq!(rules.abstractions()[0].merge(), [0, 0]);
    assert_eq!(
        texts(rules.unrollings()),
        ["L(a, b) => a.n |-> b | a.n |-> b * b.n |-> a", "L(a, a) => a.n |-> a"]
    );
    assert_eq!(lines(rules.write(Format::Sl).unwrap().text())[0], "a.n |-> a  ==>  L(a, a)  # L#1");
    assert_eq!(rules.write(Format::Hrg).unwrap_err().kind(), ErrorKind::Unsupported);
}

#[test]
fn parameters_of_two_types_meet_on_null() {
    let rules = hrg("X(a:S,b:T) -> x:S.l=a x.r=b").symbolic_rules(&merging(Merge::All)).unwrap();
    let body = "x.l |-> null * x.r |-> null";
    assert_eq!(texts(rules.abstractions())[1], format!("exists x:S. {body} => X(null, null)"));
    assert_eq!(
        texts(rules.unrollings())[1],
        format!(r"X(a:S, a:S) => exists x:S. a = null /\ {body}")
    );
}

#[test]
fn too_many_instances_are_refused() {
    let grammar = hrg("X(a,b,c,d,e,f,g,h,i,j,k,l,m) -> a.n=b");
    assert_eq!(grammar.symbolic_rules(&merging(Merge::All)).unwrap_err().kind(), ErrorKind::Limit);
}
