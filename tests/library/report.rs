//! Reports and drawings, as far as they can be checked without a browser or pdflatex.

mod rules;

use std::time::Duration;

use grafold::{CheckOptions, ErrorKind, Format, Grammar, Heap, ReportOptions};

use crate::{AWKWARD, hrg, named};

pub fn report(grammar: &Grammar, medium: Format) -> String {
    let result = grammar.check(&CheckOptions::new().for_report(true)).unwrap();
    result.report(medium, &ReportOptions::new()).unwrap().text().to_owned()
}

/// The texts of a picture, each with its place.
pub fn texts(svg: &str) -> Vec<(String, [f32; 2])> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(svg, options).unwrap();
    let text = |node: roxmltree::Node| {
        let place = ["x", "y"].map(|axis| node.attribute(axis).unwrap().parse().unwrap());
        (node.text().unwrap().to_owned(), place)
    };
    document.descendants().filter(|node| node.has_tag_name("text")).map(text).collect()
}

fn place(texts: &[(String, [f32; 2])], name: &str) -> Option<[f32; 2]> {
    texts.iter().find(|(text, _)| text == name).map(|(_, place)| *place)
}

fn drawn(heap: &str) -> impl Fn(usize) -> [f32; 2] + use<> {
    let svg = Heap::parse(heap, Format::Hrg, "heap").unwrap().draw(Format::Svg).unwrap();
    let texts = texts(svg.text());
    move |node| place(&texts, &format!("n{node}")).unwrap()
}

#[test]
fn a_list_is_drawn_in_a_row() {
    for length in [2, 5, 9, 30, 70] {
        let cells = (0..length).rev().map(|i| format!("n{i}.next=n{j} n{j}.prev=n{i} ", j = i + 1));
        let at = drawn(&String::from_iter(cells));
        assert!((0..length).all(|i| at(i)[0] < at(i + 1)[0] && at(i)[1] == at(0)[1]), "{length}");
    }
}

#[test]
fn a_tree_hangs_down_with_its_children_in_order() {
    for parents in [1, 2, 7, 40] {
        let cells = (1..=parents).map(|i| format!("n{i}.l=n{} n{i}.r=n{} ", 2 * i, 2 * i + 1));
        let at = drawn(&String::from_iter(cells));
        for [parent, left, right] in (1..=parents).map(|i| [i, 2 * i, 2 * i + 1].map(&at)) {
            assert!(left[0] < right[0] && parent[1] < left[1].min(right[1]), "{parents}");
        }
    }
}

#[test]
fn a_node_keeps_its_place_through_the_pictures_of_a_pair() {
    let page = report(&Grammar::open("examples/dll-with-ends.hrg").unwrap(), Format::Html);
    let mut compared = 0;
    for story in page.split("<div class=\"story\">").skip(1) {
        let pictures = story.split("</div>").next().unwrap().split("<svg").skip(1);
        let pictures: Vec<_> = pictures
            .map(|rest| texts(&format!("<svg{}</svg>", rest.split("</svg>").next().unwrap())))
            .collect();
        for (later, name) in pictures[1..].iter().flat_map(|p| ["a", "b", "c"].map(|n| (p, n))) {
            if let Some(at) = place(later, name) {
                assert_eq!(Some(at), place(&pictures[0], name));
                compared += 1;
            }
        }
    }
    assert!(compared > 50);
}

#[test]
fn a_strongly_joinable_pair_is_followed_until_its_paths_meet() {
    // The first normal forms that are found for the two sides differ, so this takes a search.
    let grammar = hrg("A(a) -> a.n=a; B(a) -> a.n=a; C(a) -> A(a); D(a) -> A(a); D(a) -> B(a)");
    let page = report(&grammar, Format::Html);
    let pair = page.split("data-kinds=\"strong\"").nth(1).unwrap().split("</details>").next();
    let forms = pair.unwrap().split("Normal form</b>: <code>").skip(1);
    let forms: Vec<_> = forms.map(|rest| rest.split('<').next().unwrap()).collect();
    assert_eq!(forms, ["@v1=a D(a)"; 2]);
}

#[test]
fn names_stay_text_in_svg() {
    for name in AWKWARD {
        let texts = texts(named(name).draw(Format::Svg).unwrap().text());
        assert_eq!(texts.iter().filter(|(text, _)| text == name).count(), 4, "{name}");
    }
    let bell = texts(named("a\u{7}").draw(Format::Svg).unwrap().text());
    assert!(place(&bell, r"a\u{7}").is_some());
}

#[test]
fn a_report_is_small_and_says_what_it_leaves_out() {
    for length in [1, 40, 1000] {
        let next = "n".repeat(length);
        let rules = (0..110).map(|i| format!("L{i}(a,b) -> a.{next}=b;"));
        let page = report(&hrg(&String::from_iter(rules)), Format::Html);
        let left_out = 11990 - page.matches("<details class=\"pair\"").count();
        assert!(page.len() < 2_000_000, "{length}: {}", page.len());
        assert!(page.contains(&format!("Left out: {left_out} of 11990 pairs")));
        assert!(page.contains("of the 110 rules are shown"));
    }
}

#[test]
fn an_unfinished_check_is_reported_as_unknown() {
    let grammar = Grammar::open("examples/list.hrg").unwrap();
    let result = grammar.check(&CheckOptions::new().timeout(Duration::ZERO)).unwrap();
    for medium in [Format::Html, Format::Tex, Format::Dot] {
        let written = result.report(medium, &ReportOptions::new()).unwrap();
        assert!(written.text().contains(": unknown") && !written.text().contains(": confluent"));
        assert!(medium == Format::Tex || written.text().contains("there may be more pairs"));
    }
}

#[test]
fn one_selector_with_a_comma_does_not_look_like_two() {
    for (heap, label) in [("a.x=b a.y=b", "x,y"), ("a.\"x,y\"=b", "\"x,y\"")] {
        let svg = Heap::parse(heap, Format::Hrg, "heap").unwrap().draw(Format::Svg).unwrap();
        assert!(place(&texts(svg.text()), label).is_some(), "{heap}");
    }
}

#[test]
fn a_graph_past_the_limit_is_not_drawn() {
    let cells = (0..600).map(|i| format!("n{i}.next=n{} ", i + 1));
    let grammar = hrg(&format!("L(n0) -> {}", String::from_iter(cells)));
    assert_eq!(grammar.draw(Format::Svg).unwrap_err().kind(), ErrorKind::Limit);
    assert!(report(&grammar, Format::Html).contains("Too large to draw."));
}
