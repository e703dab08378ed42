//! What an AGG grammar turns on, and which of that we refuse.

use itertools::Itertools;
use roxmltree::Node;

use crate::Error;
use crate::base::resemble;
use crate::io::formats::source::Source;
use crate::io::formats::xml::{children, is};

/// Elements that we have no meaning for, wherever they stand.
const REFUSED: [(&str, &str); 3] = [
    ("NestedAC", "nested application conditions"),
    ("PostApplicationCondition", "post application conditions"),
    ("RuleScheme", "rule schemes (amalgamation)"),
];

const BOUNDS: [&str; 4] = ["sourcemax", "targetmax", "sourcemin", "targetmin"];

/// The flags that change what the rules do.
const FLAGS: [&str; 9] = [
    "injective",
    "dangling",
    "identification",
    "NACs",
    "PACs",
    "layered",
    "layeredLoop",
    "priority",
    "consistency",
];

/// Elements that are easily written in the plural, and would then be passed over.
const PARTS: [&str; 11] = [
    "Rule",
    "ApplCondition",
    "NAC",
    "PAC",
    "Morphism",
    "Mapping",
    "Parent",
    "AttrType",
    "Attribute",
    "AttrCondition",
    "Condition",
];

/// The flags that order the rules, each with the tag that it reads on a rule. The first wins.
const ORDERS: [(&str, &str); 2] = [("layered", "layer"), ("priority", "priority")];

const LEVEL: &str = "TypeGraphLevel";

/// Each `TaggedValue` of `element` with its tag and its value, as AGG trims them.
fn tagged<'a, 'i>(element: Node<'a, 'i>) -> impl Iterator<Item = (Node<'a, 'i>, [&'a str; 2])> {
    let text = |value: Node<'a, 'i>, name| value.attribute(name).unwrap_or_default().trim();
    children(element, "TaggedValue")
        .map(move |own| (own, [text(own, "Tag"), text(own, "TagValue")]))
}

pub(super) fn value<'a>(element: Node<'a, '_>, tag: &str) -> Option<&'a str> {
    tagged(element).filter(|(_, [own, _])| *own == tag).last().map(|(_, [_, value])| value)
}

/// AGG takes an empty value for true, and ignores letter case.
fn is_true(value: &str) -> bool {
    value.is_empty() || value.eq_ignore_ascii_case("true")
}

/// A flag that is given several times is on if it is so once.
pub(super) fn flag(grammar: Node, name: &str) -> bool {
    tagged(grammar).any(|(_, [tag, value])| tag == name && is_true(value))
}

/// Which bounds of the type graph count, if the type graph itself does.
pub(super) fn type_graph_bounds(grammar: Node) -> Option<&'static [&'static str]> {
    match &*value(grammar, LEVEL)?.to_ascii_uppercase() {
        "ENABLED" => Some(&[]),
        "ENABLED_MAX" => Some(&BOUNDS[..2]),
        "ENABLED_MAX_MIN" => Some(&BOUNDS),
        _ => None,
    }
}

/// Refuses what AGG takes for the opposite of what its author most likely meant.
fn vet_spelling(source: &Source, grammar: Node) -> Result<(), Error> {
    let slip = |element, message: String| Err(Error::invalid(message).at(source.place_of(element)));
    for (element, [tag, value]) in tagged(grammar) {
        let known = || FLAGS.iter().chain([&LEVEL]);
        let is_alike = |known: &&&str| {
            resemble(known, tag) && tag != "GACs" || known.eq_ignore_ascii_case(&format!("{tag}s"))
        };
        let Some(&meant) = known().find(|&&own| own == tag).or_else(|| known().find(is_alike))
        else {
            continue;
        };
        let is_one_of = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(value));
        if meant != tag {
            return slip(element, format!("AGG ignores the tag `{tag}`; write `{meant}`"));
        } else if tag != LEVEL && !is_one_of(&["", "true", "false"]) {
            return slip(
                element,
                format!("the flag `{tag}` is `{value}`; write `true` or `false`"),
            );
        } else if tag == LEVEL
            && type_graph_bounds(grammar).is_none()
            && !is_one_of(&["", "DISABLED", "ENABLED_INHERITANCE"])
        {
            return slip(element, format!("AGG has no type graph level `{value}`"));
        }
    }
    for (element, [tag, _]) in children(grammar, "Rule").flat_map(tagged) {
        if let Some(meant) = ORDERS.iter().find(|own| own.1 != tag && resemble(own.1, tag)) {
            return slip(element, format!("AGG ignores the tag `{tag}`; write `{}`", meant.1));
        }
    }
    for element in grammar.descendants() {
        let name = element.tag_name().name().to_lowercase();
        if let Some(meant) = PARTS.iter().find(|part| name == part.to_lowercase() + "s") {
            return slip(element, format!("AGG ignores this element; write `{meant}`"));
        }
        if let Some(value) = element.attribute("enabled").filter(|&v| v != "false" && !is_true(v)) {
            return slip(
                element,
                format!("AGG takes `enabled=\"{value}\"` for true; write `true` or `false`"),
            );
        }
    }
    Ok(())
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
    vet_spelling(source, grammar)?;
    let is_live = |element: &Node| element.ancestors().all(|outer| is_enabled(&outer));
    for element in grammar.descendants().filter(Node::is_element) {
        let found = REFUSED.iter().find(|(tag, _)| is(element, tag));
        match found {
            // A rule may carry an empty list of them.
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
        if !is_true(grammar.attribute(attribute).unwrap_or_default()) {
            return refuse(grammar, what);
        }
    }

    for (tag, kind) in [("NAC", "negative"), ("PAC", "positive")] {
        let mut conditions = grammar.descendants().filter(|own| is(*own, tag) && is_live(own));
        if let Some(condition) = conditions.next().filter(|_| !flag(grammar, &format!("{tag}s"))) {
            let place = source.place_of(condition);
            warnings.push(format!(
                "{place}: {kind} conditions play no part, as the flag `{tag}s` is off"
            ));
        }
    }
    let chosen = ORDERS.iter().find(|own| flag(grammar, own.0));
    for &(name, tag) in ORDERS.iter().filter(|&own| Some(own) != chosen) {
        let rules = children(grammar, "Rule").filter(is_enabled);
        let mut rules = rules.unique_by(|&rule| value(rule, tag).unwrap_or("0"));
        if let Some(rule) = rules.nth(1) {
            let why = match flag(grammar, name) {
                true => "`layered` is on".into(),
                false => format!("`{name}` is off"),
            };
            let place = source.place_of(rule);
            warnings.push(format!("{place}: the {tag} of a rule plays no part, as the flag {why}"));
        }
    }
    let formulas = children(grammar, "Constraints").flat_map(|all| children(all, "Formula"));
    if let Some(formula) =
        formulas.clone().find(is_enabled).filter(|_| !flag(grammar, "consistency"))
    {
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
