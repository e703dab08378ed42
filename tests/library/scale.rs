//! Inputs that are large or symmetric enough to need threads, sweeps and bounds.

use grafold::{CheckOptions, Confluence, FoldOptions, Format, Grammar, Verdict};

use crate::{check, hrg, normal_forms};

fn words(count: usize, word: impl Fn(usize) -> String) -> String {
    (0..count).map(word).collect::<Vec<_>>().join(" ")
}

/// Trees with `width` children, and paths through them that nothing joins to a tree.
fn wide_trees(width: usize) -> String {
    let rule = |present: usize, hole: Option<usize>| {
        let child = |i| match present >> i & 1 {
            _ if hole == Some(i) => format!("r.c{i}=z"),
            1 => format!("r.c{i}=x{i} T(x{i})"),
            _ => format!("r.c{i}=null"),
        };
        format!("{} -> {}\n", if hole.is_some() { "P(r,z)" } else { "T(r)" }, words(width, child))
    };
    let holes = |present| (0..width).filter(move |i| present >> i & 1 == 0).map(Some).chain([None]);
    (0..1 << width)
        .flat_map(|present| holes(present).map(move |hole| rule(present, hole)))
        .collect()
}

#[test]
fn the_number_of_threads_never_shows() {
    let json = hrg(&wide_trees(7)).write(Format::Json).unwrap();
    let describe = |result: Confluence| {
        let pairs: Vec<_> =
            result.pairs().map(|p| (p.rules(), p.joinability(), p.heap())).collect();
        let levels =
            result.stats().map(|stats| (stats.edge_levels.clone(), stats.node_levels.clone()));
        (result.counts(), result.witness().map(|witness| witness.heap().clone()), pairs, levels)
    };
    let [one, two, five] = [1, 2, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let grammar = pool.install(|| Grammar::parse(json.text(), Format::Json, "wide")).unwrap();
        describe(
            pool.install(|| grammar.check(&CheckOptions::new().strong_pairs(true).stats(true)))
                .unwrap(),
        )
    });
    assert!(one.0.total() > 1000 && one.1.is_some(), "{:?}", one.0);
    assert!(one == two && one == five);
    assert_eq!(check(&hrg(&wide_trees(7))).counts(), one.0);
}

#[test]
fn progress_reaches_its_total() {
    let (sender, receiver) = std::sync::mpsc::channel();
    let options =
        CheckOptions::new().progress(move |done, total| sender.send((done, total)).unwrap());
    hrg(&wide_trees(3)).check(&options).unwrap();
    assert!(receiver.try_iter().max().is_some_and(|(done, total)| done == total));
}

#[test]
fn a_list_of_100_000_nodes_folds_in_either_direction() {
    const N: usize = 100_000;
    let heap = words(N, |i| format!("x{i}.n=x{}", i + 1));
    for (rules, start, end) in [
        ("L(a,b) -> a.n=b; L(a,b) -> L(a,x) L(x,b)", String::new(), format!("L(x0,x{N})")),
        ("L(a) -> a.n=x L(x)", format!("L(x{N})"), "L(x0)".to_owned()),
        ("L(b) -> L(x) x.n=b", "L(x0)".to_owned(), format!("L(x{N})")),
    ] {
        let grammar = hrg(rules);
        let heap = grammar.parse_heap(format!("{heap} {start}"), Format::Hrg, "heap").unwrap();
        let folded = grammar.fold(&heap, &FoldOptions::new()).unwrap();
        assert_eq!(folded.derivations()[0].normal_form().to_string(), end);
    }
}

#[test]
fn all_normal_forms_under_a_confluent_grammar_need_no_exponential_search() {
    let heap = words(200, |i| format!("x{i}.n=x{}", i + 1));
    let grammar = hrg("L(a,b) -> a.n=b; L(a,b) -> L(a,x) L(x,b)");
    assert_eq!(normal_forms(&grammar, &heap, FoldOptions::new()), ["L(x0,x200)"]);
}

#[test]
fn interchangeable_leaves_cost_no_factorial() {
    let result = check(&hrg(&format!("S(r) -> {}", words(16, |i| format!("x{i}.p=r")))));
    assert_eq!((result.verdict(), result.counts().strong), (Verdict::Confluent, 15));
}

#[test]
fn the_index_keeps_the_merged_instances_of_one_record_apart() {
    let externals: Vec<_> = (0..7).map(|i| format!("a{i}")).collect();
    let rules = format!("A({}) -> {}", externals.join(","), words(7, |i| format!("a0.s{i}=a{i}")));
    let result = hrg(&rules).check(&CheckOptions::new().stats(true)).unwrap();
    assert_eq!((result.instances(), result.stats().unwrap().rule_pairs_tried), (877, 877));
}

#[test]
fn each_of_many_rules_that_start_alike_is_found() {
    let rule = |i| format!("A{i}(a) -> a.n=b b.s{}=a;", i / 2);
    let grammar = hrg(&words(200, rule));
    for i in 0..100 {
        let forms = normal_forms(&grammar, &format!("@v=p p.n=q q.s{i}=p"), FoldOptions::new());
        assert_eq!(forms, [2 * i, 2 * i + 1].map(|head| format!("@v=p A{head}(p)")));
    }
}

#[test]
fn a_search_that_explodes_ends_with_what_it_has() {
    let externals: Vec<_> = (0..20).map(|i| format!("a{i}")).collect();
    let rules = format!(
        "A({}) -> {}; unfold B(a) -> a.n=a",
        externals.join(","),
        words(20, |i| format!("B(a{i})"))
    );
    let result = check(&hrg(&rules));
    assert_eq!((result.verdict(), result.is_complete()), (Verdict::NotConfluent, false));
    assert!(result.reason().unwrap().contains("limit"));
}
