//! The reversed grammar for AGG.

use grafold::{Format, Grammar};
use roxmltree::{Document, Node};

use crate::{AWKWARD, hrg, named};

/// Each rule as its name, the types of the nodes and edges of each side, and the number of kept nodes.
fn rules(grammar: &Grammar) -> Vec<String> {
    let written = grammar.write(Format::Ggx).unwrap();
    let document = Document::parse(written.text()).unwrap();
    let find = |id: Option<&str>| document.descendants().find(|n| n.attribute("ID") == id).unwrap();
    let ty = |item: Node| {
        let name = find(item.attribute("type")).attribute("name").unwrap();
        name.rsplit_once("%:").unwrap().0.to_owned()
    };
    let item = |item: Node| match item.attribute("source") {
        None => ty(item),
        source => {
            format!("{}-{}-{}", ty(find(source)), ty(item), ty(find(item.attribute("target"))))
        }
    };
    let side = |graph: Node| Vec::from_iter(graph.children().filter(Node::is_element).map(item));
    let rule = |rule: Node| {
        let sides = rule.children().filter(|n| n.has_tag_name("Graph")).map(|g| side(g).join(" "));
        let kept = rule.descendants().filter(|n| n.has_tag_name("Mapping")).count();
        let name = rule.attribute("name").unwrap();
        format!("{name}: {} keeps {kept}", Vec::from_iter(sides).join(" => "))
    };
    document.descendants().filter(|n| n.has_tag_name("Rule")).map(rule).collect()
}

#[test]
fn each_merged_instance_is_a_reversed_rule() {
    let grammar = hrg("L(a:N,b:N) -> a.n=x L(x,b); unfold L(a,b) -> a.n=b");
    assert_eq!(
        rules(&grammar),
        [
            "L#1: N N N L N-n-N L-0-N L-1-N => N N L L-0-N L-1-N keeps 2",
            "L#1[0, 0]: N N L N-n-N L-0-N L-1-N => N L L-0-N L-1-N keeps 1",
        ]
    );
}

#[test]
fn names_stay_text() {
    for name in AWKWARD {
        let expected = "N#1: N N N-N-N => N N N N-0-N N-1-N keeps 2".replace('N', name);
        assert_eq!(rules(&named(name))[0], expected);
    }
}
