//! Writes an AGG grammar from a few lines, which line breaks or ` | ` keep apart.
//!
//! | Line | Says |
//! |---|---|
//! | `flags layered`, `without dangling`, `level ENABLED_MAX` | Flags other than the usual ones, and the level of the type graph |
//! | `type B <A abstract n:int`, `edge e w:int` | A type with its parents and attributes |
//! | `tg A 0..2 n=5`, `tg e A B 0..* 1..1` | In the type graph: multiplicities and defaults of a node, and an edge |
//! | `host a:A{n=1;s="x"} e(a,a){w=2}` | A start graph |
//! | `rule r layer=1 : a:A{n=x} f=e(a,a) => a:A{n=x+1}` | A rule. What has one name on both sides is kept. |
//! | `nac a:A b:B`, `pac a:A`, `if x < 3`, `input x int 5` | More of the last rule |
//! | `atom a:A => a:A e(a,a) if x > 0`, `formula !1` | Graph constraints |

use std::collections::BTreeMap;

use grafold::{Error, Format, System};
use itertools::Itertools;

pub fn parse(lines: &str) -> Result<System, Error> {
    System::parse(xml(lines), Format::Ggx, "test.ggx")
}

#[derive(Default)]
struct Writer {
    /// By type: the identifier and the Java type of each attribute.
    attributes: BTreeMap<String, BTreeMap<String, (String, String)>>,
    graphs: usize,
}

/// Its text, and the identifier of each item that has a name.
type Graph = (String, BTreeMap<String, String>);

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

fn tagged(tag: &str, value: &str) -> String {
    format!("<TaggedValue Tag='{tag}' TagValue='{value}'/>")
}

fn conditions<'a>(all: impl Iterator<Item = &'a str>) -> String {
    let each = all.map(|own| {
        format!("<Condition><Value><string>{}</string></Value></Condition>", escaped(own))
    });
    format!("<AttrCondition>{}</AttrCondition>", String::from_iter(each))
}

fn range(side: &str, text: &str) -> String {
    let (least, most) = text.split_once("..").unwrap();
    format!(" {side}min='{least}' {side}max='{most}'")
}

fn mapped(left: &Graph, (text, images): &Graph) -> String {
    let pairs = left.1.iter().filter_map(|(name, id)| {
        Some(format!("<Mapping orig='{id}' image='{}'/>", images.get(name)?))
    });
    format!("{text}<Morphism>{}</Morphism>", String::from_iter(pairs))
}

impl Writer {
    fn values(&self, ty: &str, text: &str) -> String {
        let each = text.split(';').filter_map(|own| own.split_once('=')).map(|(name, value)| {
            let (id, java) = &self.attributes[ty][name];
            let is_quoted =
                value.starts_with('"') && value.ends_with('"') && value.matches('"').count() == 2;
            let (kind, tag, value) = match value {
                _ if is_quoted => ("constant='true'", "string", value.trim_matches('"')),
                _ if value.parse::<f64>().is_ok() || value.parse::<bool>().is_ok() => {
                    ("constant='true'", &**java, value)
                }
                _ if value.chars().all(char::is_alphabetic) => ("variable='true'", "string", value),
                _ => ("", "string", value),
            };
            format!(
                "<Attribute {kind} type='{id}'><Value><{tag}>{}</{tag}></Value></Attribute>",
                escaped(value)
            )
        });
        each.collect()
    }

    fn graph(&mut self, text: &str) -> Graph {
        self.graphs += 1;
        let (mut items, mut names, id) =
            (String::new(), BTreeMap::new(), |name: &str| format!("g{}{name}", self.graphs));
        for (number, word) in text.split_whitespace().enumerate() {
            let (item, values) = word.trim_end_matches('}').split_once('{').unwrap_or((word, ""));
            let (name, tag, ty, ends) = match item.split(['=', ':', '(', ',', ')']).collect_vec()[..]
            {
                [name, ty] => (name.to_owned(), "Node", ty, String::new()),
                [ref name @ .., ty, a, b, ""] => {
                    let name = name
                        .first()
                        .map_or(format!("-{}-{number}", self.graphs), |own| (*own).to_owned());
                    (name, "Edge", ty, format!("source='{}' target='{}'", id(a), id(b)))
                }
                _ => panic!("{word} is no item"),
            };
            items += &format!(
                "<{tag} ID='{}' type='{ty}' {ends}>{}</{tag}>\n",
                id(&name),
                self.values(ty, values)
            );
            names.insert(name.clone(), id(&name));
        }
        (format!("<Graph>\n{items}</Graph>"), names)
    }

    fn ty(&mut self, tag: &str, words: &[&str]) -> String {
        let (name, mut parts, mut own) = (words[0], String::new(), BTreeMap::new());
        for parent in words.iter().filter_map(|own| own.strip_prefix('<')) {
            parts += &format!("<Parent pID='{parent}'/>");
            own.extend(self.attributes.get(parent).cloned().unwrap_or_default());
        }
        for (attribute, java) in words.iter().filter_map(|own| own.split_once(':')) {
            parts += &format!(
                "<AttrType ID='{name}.{attribute}' attrname='{attribute}' typename='{java}'/>"
            );
            own.insert(attribute.to_owned(), (format!("{name}.{attribute}"), java.to_owned()));
        }
        self.attributes.insert(name.to_owned(), own);
        format!(
            "<{tag} ID='{name}' name='{name}' abstract='{}'>{parts}</{tag}>\n",
            words.contains(&"abstract")
        )
    }

    fn rule(&mut self, text: &str, more: &[(&str, &str)]) -> String {
        let (head, sides) = text.split_once(" :").unwrap();
        let ((left, right), mut head) = (sides.split_once("=>").unwrap(), head.split(' '));
        let (name, left) = (head.next().unwrap(), self.graph(left));
        let tags = String::from_iter(
            head.filter_map(|own| own.split_once('=')).map(|(tag, value)| tagged(tag, value)),
        );
        let (mut inputs, mut parts) =
            (String::new(), conditions(more.iter().filter(|own| own.0 == "if").map(|own| own.1)));
        for &(word, rest) in more {
            match (word, &rest.split(' ').collect_vec()[..]) {
                ("nac" | "pac", _) => {
                    parts += &format!(
                        "<{0}>{1}</{0}>",
                        word.to_uppercase(),
                        mapped(&left, &self.graph(rest))
                    )
                }
                ("input", [name, ty, value @ ..]) => {
                    inputs += &format!(
                        "<Parameter name='{name}' type='{ty}' PTYPE='input' value='{}'/>",
                        value.concat()
                    )
                }
                _ => {}
            }
        }
        let right = mapped(&left, &self.graph(right));
        format!(
            "<Rule name='{name}'>{inputs}{}{right}<ApplCondition>{parts}</ApplCondition>{tags}</Rule>\n",
            left.0
        )
    }

    fn atom(&mut self, text: &str) -> String {
        let mut parts = text.split("=>");
        let premise = self.graph(parts.next().unwrap());
        let conclusions = parts.map(|own| {
            let mut own = own.split(" if ");
            format!(
                "<Conclusion>{}{}</Conclusion>",
                mapped(&premise, &self.graph(own.next().unwrap())),
                conditions(own)
            )
        });
        format!(
            "<Graphconstraint_Atomic><Premise>{}</Premise>{}</Graphconstraint_Atomic>",
            premise.0,
            String::from_iter(conclusions)
        )
    }
}

pub fn xml(lines: &str) -> String {
    let lines = lines
        .lines()
        .flat_map(|line| line.split(" | "))
        .filter_map(|line| line.trim().split_once(' '))
        .collect_vec();
    let (mut writer, mut flags) =
        (Writer::default(), vec!["injective", "dangling", "identification", "NACs", "PACs"]);
    let [mut head, mut types, mut type_graph, mut body, mut constraints] =
        [const { String::new() }; 5];
    for (at, &(word, rest)) in lines.iter().enumerate() {
        match (word, &rest.split_whitespace().collect_vec()[..]) {
            ("flags", words) => flags.extend(words),
            ("without", words) => flags.retain(|own| !words.contains(own)),
            ("level", _) => head += &tagged("TypeGraphLevel", rest),
            ("type", words) => {
                types += &writer.ty("NodeType", words);
                let own = lines
                    .iter()
                    .filter(|own| own.0 == "tg")
                    .map(|own| own.1.split(' ').collect_vec())
                    .find(|own| own[0] == words[0]);
                let more = own.map_or(String::from(">"), |own| {
                    format!(
                        "{}>{}",
                        range("source", own[1]),
                        writer.values(words[0], &own[2..].join(";"))
                    )
                });
                type_graph += &format!("<Node ID='t{0}' type='{0}'{more}</Node>\n", words[0]);
            }
            ("edge", words) => types += &writer.ty("EdgeType", words),
            ("tg", [ty, a, b, sources, targets]) => {
                type_graph += &format!(
                    "<Edge type='{ty}' source='t{a}' target='t{b}'{}{}/>\n",
                    range("source", sources),
                    range("target", targets)
                );
            }
            ("host", _) => body += &writer.graph(rest).0,
            ("rule", _) => {
                body += &writer.rule(
                    rest,
                    &lines[at + 1..]
                        .iter()
                        .copied()
                        .take_while(|own| own.0 != "rule")
                        .collect_vec(),
                )
            }
            ("atom", _) => constraints += &writer.atom(rest),
            ("formula", _) => constraints += &format!("<Formula name='F' f='{}'/>", escaped(rest)),
            _ => assert!(
                ["tg", "nac", "pac", "if", "input"].contains(&word),
                "no line starts with {word}"
            ),
        }
    }
    head.extend(flags.iter().map(|flag| tagged(flag, "true")));
    format!(
        "<Document><GraphTransformationSystem>{head}\n<Types>{types}<Graph>{type_graph}</Graph></Types>\n{body}<Constraints>{constraints}</Constraints></GraphTransformationSystem></Document>"
    )
}
