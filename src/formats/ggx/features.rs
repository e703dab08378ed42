//! What an AGG grammar turns on, and which of that we refuse.

use itertools::Itertools;
use roxmltree::Node;

use crate::Error;
use crate::formats::source::Source;
use crate::formats::xml::{children, is};

/// Elements that we have no meaning for, wherever they stand.
const REFUSED: [(&str, &str); 8] = [
    ("AttrType", "attributes"),
    ("Attribute", "attributes"),
    ("AttrCondition", "attribute conditions"),
    ("Parent", "inheritance between types"),
    ("PAC", "positive application conditions"),
    ("NestedAC", "nested application conditions"),
    ("PostApplicationCondition", "post application conditions"),
    ("RuleScheme", "rule schemes (amalgamation)"),
];

const BOUNDS: [&str; 4] = ["sourcemax", "targetmax", "sourcemin", "targetmin"];

pub(super) fn tagged<'a>(element: Node<'a, '_>, tag: &str) -> Option<&'a str> {
    let mut values = children(element, "TaggedValue");
    values.find(|value| value.attribute("Tag") == Some(tag))?.attribute("TagValue")
}

pub(super) fn flag(grammar: Node, name: &str) -> bool {
    tagged(grammar, name) == Some("true")
}

pub(super) fn is_enabled(element: &Node) -> bool {
    element.attribute("enabled") != Some("false")
}

/// Refuses what would change the rewriting, and warns of what only steers a run in AGG.
pub(super) fn vet(source: &Source, grammar: Node, warnings: &mut Vec<String>) -> Result<(), Error> {
    let refuse = |element: Node, what: &str| {
        Err(Error::unsupported(format!("grafold does not support {what}"))
            .at(source.place_of(element)))
    };
    let is_live = |element: &Node| element.ancestors().all(|outer| is_enabled(&outer));
    for element in grammar.descendants().filter(Node::is_element) {
        let found = REFUSED.iter().find(|(tag, _)| is(element, tag));
        match found {
            // A rule with no attributes may still carry an empty list of conditions.
            Some((tag, _))
                if tag.ends_with("Condition") && element.first_element_child().is_none() => {}
            Some((_, what)) if is_live(&element) => return refuse(element, what),
            _ => {}
        }
    }
    for (attribute, what) in [
        ("directed", "undirected graphs"),
        ("parallel", "graphs in which parallel edges are forbidden"),
    ] {
        if grammar.attribute(attribute) == Some("false") {
            return refuse(grammar, what);
        }
    }

    let level = tagged(grammar, "TypeGraphLevel").unwrap_or_default();
    let bounds = match level {
        "ENABLED_MAX" => &BOUNDS[..2],
        "ENABLED_MAX_MIN" => &BOUNDS,
        _ => &[],
    };
    let is_bounded = |item: &Node| {
        let limits = |&bound: &&str| match item.attribute(bound) {
            None | Some("" | "*" | "-1") => false,
            Some(value) => value != "0" || bound.ends_with("max"),
        };
        bounds.iter().any(limits)
    };
    if let Some(item) = children(grammar, "Types").flat_map(|t| t.descendants()).find(is_bounded) {
        return refuse(
            item,
            &format!("multiplicities, which the type graph level {level} turns on"),
        );
    }

    let rules = children(grammar, "Rule").filter(is_enabled);
    for (option, tag, what) in
        [("layered", "layer", "layers"), ("priority", "priority", "rule priorities")]
    {
        let rank = |rule: &Node| tagged(*rule, tag).unwrap_or("0").to_owned();
        if let Some(rule) = rules.clone().unique_by(rank).nth(1).filter(|_| flag(grammar, option)) {
            return refuse(rule, &format!("{what}, which the flag `{option}` turns on"));
        }
    }

    let formulas = children(grammar, "Constraints").flat_map(|all| children(all, "Formula"));
    if let Some(formula) = formulas.clone().find(is_enabled) {
        if flag(grammar, "consistency") {
            return refuse(formula, "graph constraints, which the flag `consistency` turns on");
        }
        let place = source.place_of(formula);
        warnings.push(format!(
            "{place}: graph constraints play no part, as the flag `consistency` is off"
        ));
    }
    let sequences = children(grammar, "RuleSequences").flat_map(|all| all.descendants());
    if let Some(item) = sequences.clone().find(|&item| is(item, "Item")) {
        let place = source.place_of(item);
        warnings
            .push(format!("{place}: rule sequences play no part; the rules apply in any order"));
    }
    Ok(())
}
