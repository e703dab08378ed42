//! Graphs with no parallel edges.

use super::{Never, Safety, VerifyOptions};
use crate::Format;
use crate::System;

fn verdict(rules: &str, is_simple: bool, options: VerifyOptions) -> Safety {
    let text = format!("identify all\ndangling delete\n{}", rules.replace(';', "\n"));
    let mut rules = System::parse(text, Format::Gts, "test").unwrap();
    rules.semantics.is_simple = is_simple;
    rules.verify(&Never::new().label("Bad"), &options).unwrap().verdict()
}

#[test]
fn an_edge_that_is_made_twice_is_there_once() {
    let rules = "start P(a) Q(a); rule p: P(x) => A(x) M(x); rule q: Q(x) M(x) => A(x) N(x)
                 rule take: A(x) N(x) => B(x); rule bad: A(x) B(x) => Bad()";
    assert_eq!(verdict(rules, false, VerifyOptions::new()), Safety::Unsafe);
    assert_eq!(verdict(rules, true, VerifyOptions::new()), Safety::Safe);
    assert_eq!(verdict(rules, true, VerifyOptions::new().max_states(0)), Safety::Unknown);
}

#[test]
fn two_edges_of_a_rule_match_one() {
    let rules = "start A(a); rule bad: A(x) A(y) => Bad() drop y";
    assert_eq!(verdict(rules, true, VerifyOptions::new().max_states(0)), Safety::Unsafe);
}
