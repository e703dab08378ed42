//! The claim that a script makes, as text.

use crate::heaps::logic::{CONSTANTS, Claim, Formula, Problem, Symbol, System, Term};

const HEAP: &str = "(declare-sort L 0) (declare-datatype D ((c (n L)))) (declare-heap (L D))
    (declare-const x L) (declare-fun y () L) (declare-const |z| L)";

fn show(system: &System, formula: &Formula, names: &[smol_str::SmolStr]) -> String {
    let name = |term: &Term| term.checked_sub(CONSTANTS).map_or("nil", |i| &names[i as usize]);
    let atoms = formula.atoms.iter().map(|atom| {
        let head = match atom.symbol {
            Symbol::Cell(kind) => &system.cells[kind as usize].name,
            Symbol::Predicate(called) => &system.predicates[called as usize].name,
        };
        format!("{head}({})", atom.terms.iter().map(name).collect::<Vec<_>>().join(","))
    });
    let pure = [(&formula.equal, "="), (&formula.unequal, "!=")].into_iter();
    let pure = pure
        .flat_map(|(pairs, sign)| pairs.iter().map(|pair| pair.each_ref().map(name).join(sign)));
    let parts: Vec<_> = atoms.chain(pure).collect();
    if parts.is_empty() { "emp".to_owned() } else { parts.join(" ") }
}

/// The claim, with `?` before the existential variables, and then each predicate.
fn read(script: &str) -> String {
    let problem = Problem::parse(script, "f").unwrap();
    let question = problem.questions.last().unwrap();
    let system = problem.system_of(question);
    let Claim { left, right, mut names, first_existential, .. } = question.claim.clone();
    for name in &mut names[(first_existential - CONSTANTS) as usize..] {
        *name = format!("?{name}").into();
    }
    let mut text = [left, right].map(|side| show(&system, &side, &names)).join(" |= ");
    for predicate in &system.predicates {
        let cases = predicate.cases.iter().map(|case| show(&system, &case.formula, &case.names));
        let cases = cases.collect::<Vec<_>>().join(" | ");
        text += &format!("; {}/{} := {cases}", predicate.name, predicate.rank);
    }
    text
}

#[track_caller]
fn assert_claims(cases: &[(&str, &str)]) {
    for (commands, expected) in cases {
        assert_eq!(read(&format!("{HEAP} {commands} (check-sat)")), *expected, "{commands}");
    }
}

#[test]
fn assertions_make_the_two_sides() {
    assert_claims(&[
        ("(assert (pto x (c y))) (assert (not (pto y (c x))))", "c(x,y) |= c(y,x)"),
        ("(assert (pto x (c nil)))", "c(x,nil) |= nil!=nil"),
        ("(assert (and emp (not (= x y)) (not (_ emp L D))))", "x!=y |= emp"),
        ("(assert (= x y z)) (assert (as emp L D)) (assert (not false))", "x=y y=z |= nil!=nil"),
        ("(assert (and sep.emp (distinct x y z)))", "x!=y x!=z y!=z |= nil!=nil"),
        ("(assert false) (assert (not emp))", "nil!=nil |= emp"),
        ("(assert (not (=> (! emp :named a) (pto x (c x)))))", "emp |= c(x,x)"),
        ("(assert emp) (check-sat) (assert (not (not (= x (as nil L)))))", "x=nil |= nil!=nil"),
        ("(assert emp) (check-sat) (exit) (assert (not emp))", "emp |= nil!=nil"),
    ]);
    let late = read(&format!("{HEAP} (assert emp) (check-sat) (assert (not emp))"));
    assert_eq!(late, "emp |= nil!=nil");
}

#[test]
fn a_bound_variable_hides_others_only_in_its_scope() {
    assert_claims(&[
        (
            "(assert (sep (exists ((x L)) (pto x (c y))) (pto y (c x))))
             (assert (not (exists ((y L)) (sep (exists ((y L)) (pto x (c y))) (pto y (c z))))))",
            "c(x_2,y) c(y,x) |= c(x,?y_2) c(?y_3,z)",
        ),
        (
            "(define-fun-rec P ((x L)) Bool (sep (exists ((x L)) (P x)) (P x))) (assert (P x))",
            "P(x) |= nil!=nil; P/1 := P(x_2) P(x)",
        ),
    ]);
}

#[test]
fn a_disjunction_becomes_a_predicate() {
    assert_claims(&[
        (
            "(assert (sep (or emp (pto x (c y))) (exists ((u L)) (pto u (c u)))))",
            "left(x,y) |= nil!=nil; left/2 := c(u,u) | c(x,y) c(u,u)",
        ),
        (
            "(define-fun right () Bool emp) (assert right) (assert (not emp)) (assert (not (pto z (c z))))",
            "right() |= right_2(z); right/0 := emp; right_2/1 := emp | c(z,z)",
        ),
        (
            "(assert (and emp (not (distinct x y z))))",
            "left(x,y,z) |= nil!=nil; left/3 := x=y | x=z | y=z",
        ),
        (
            "(assert (and emp (not (and (= x y) (not (= y z))))))",
            "left(x,y,z) |= nil!=nil; left/3 := x!=y | y=z",
        ),
    ]);
}

#[test]
fn a_pure_formula_holds_of_any_heap() {
    let junk = "junk/0 := emp | c(x,n) junk()";
    assert_claims(&[
        ("(assert (= x y)) (assert (not emp))", &format!("junk() x=y |= emp; {junk}")),
        (
            "(assert emp) (assert (not (sep (= x y) (pto x (c y)))))",
            &format!("emp |= c(x,y) junk() x=y; {junk}"),
        ),
        ("(assert (not (exists ((u L)) (= u x))))", &format!("junk() |= junk() ?u=x; {junk}")),
        ("(assert (and (sep true (= x y)) emp))", "x=y |= nil!=nil"),
    ]);
}

#[test]
fn each_sort_and_constructor_has_its_kind_of_cell() {
    let text = "(set-info :source |a ( ;|) (set-info :note \"b \"\" )\") ; (assert false)
        (declare-sort A 0) (declare-sort B) (declare-sort C 0)
        (declare-datatypes () ((D leaf (fork (l A) (r B))))) (declare-heap (A D) (B D) (C A))
        (declare-const a A) (declare-const b B) (declare-const c C)
        (assert (sep (pto a leaf) (pto b leaf) (pto c a))) (check-sat)";
    assert_eq!(read(text), "leaf(a) leaf(b) A(c,a) |= nil!=nil");
    let atoms = Problem::parse(text, "f").unwrap().questions.remove(0).claim.left.atoms;
    assert_eq!(Vec::from_iter(atoms.iter().map(|atom| atom.symbol)), [0, 2, 4].map(Symbol::Cell));
}

#[test]
fn a_pure_definition_is_written_out() {
    let define = "(define-fun q ((a L) (b L)) Bool (= a b))
        (define-fun r ((a L)) Bool (or (not (q a z)) (q a nil)))";
    let cases = [
        ("(assert (and (q x y) (pto x (c y))))", "c(x,y) x=y |= nil!=nil"),
        ("(assert (pto x (c y))) (assert (not (q y x)))", "c(x,y) y!=x |= nil!=nil"),
        ("(assert (and emp (not (r x))))", "x=z x!=nil |= nil!=nil"),
        ("(assert (and emp (r y)))", "left(y,z) |= nil!=nil; left/2 := y!=z | y=nil"),
        (
            "(define-fun P ((a L) (b L)) Bool (and (q b a) (pto a (c b)))) (assert (P x y))",
            "P(x,y) |= nil!=nil; P/2 := c(a,b) b=a",
        ),
    ];
    for (commands, expected) in cases {
        assert_claims(&[(&format!("{define} {commands}"), expected)]);
    }
}
