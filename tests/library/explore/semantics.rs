//! What GROOVE's features mean for the counts.

use itertools::Itertools;

use super::{counts, groove};

#[test]
fn each_feature_counts_as_in_groove() {
    let cases = include_str!("semantics.txt").replace("\r\n", "\n");
    for case in cases.split("\n\n").skip(1) {
        let (name, expected, grammar) = case.splitn(3, '\n').collect_tuple().unwrap();
        assert_eq!(counts(&groove(grammar).expect(name)).iter().join(" "), expected, "{name}");
    }
}

#[test]
fn loops_work_alike_past_the_64_that_are_bits() {
    let flags = (0..70).map(|flag| format!("a flag:f{flag:02}")).join(";");
    let text = format!(
        "start.gst: {flags}; b flag:z; a -e-> b
         move.gpr: x del:flag:f69; x -e-> y; y new:flag:f69; y not:flag:f00
         merge.gpr: x flag:f00; y flag:z; y flag:f69; x -e-> y; x -!=-> y; x -new:=-> y"
    );
    assert_eq!(counts(&groove(&text).unwrap()), [3, 2, 1]);
}

#[test]
fn turning_isomorphism_off_is_noted() {
    let model = groove("start.gst: a A; b A\nr.gpr: x del:A\ncheckIsomorphism=false").unwrap();
    assert!(
        model.warnings()[0].contains("system.properties:1:1: checkIsomorphism=false is ignored")
    );
    assert_eq!(counts(&model), [3, 3, 1]);
}
