//! Reads the declaration of a rule.

use itertools::Itertools;

use super::expression::{SORTS, Scope, id};
use super::lexer::Lexer;
use crate::Error;
use crate::base::{Name, limits};
use crate::rules::gp2::syntax::{Condition, Int, Label, Probe, Sort, Term};

/// A node or an edge as it was written.
pub(super) struct Part {
    pub id: Name,
    pub offset: usize,
    pub label: Label,
    pub text: Name,
    /// Those of an edge, as positions among the nodes of its side.
    pub ends: [usize; 2],
    pub is_bidirectional: bool,
}

#[derive(Default)]
pub(super) struct Side {
    pub nodes: Vec<Part>,
    pub edges: Vec<Part>,
}

impl Side {
    pub fn node(&self, id: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.id == id)
    }
}

pub(super) struct Written {
    pub variables: Vec<(Name, Sort)>,
    pub left: Side,
    pub right: Side,
    /// For each node of the right side, the same on the left if it is in the interface.
    pub origins: Vec<Option<usize>>,
    pub condition: Option<Condition>,
    pub probes: Vec<Probe>,
    pub divides: bool,
    /// From the left side on, on one line.
    pub text: String,
}

/// Reads what follows the name.
pub(super) fn read(lexer: &mut Lexer) -> Result<Written, Error> {
    let mut scope = Scope { is_left: true, ..Scope::default() };
    variables(lexer, &mut scope)?;
    let start = lexer.clone();
    let left = side(lexer, &mut scope)?;
    lexer.expect("=>")?;
    (scope.is_left, scope.nodes) = (false, left.nodes.iter().map(|node| node.id.clone()).collect());
    let right = side(lexer, &mut scope)?;
    let mut origins = vec![None; right.nodes.len()];
    ["interface", "=", "{"].into_iter().try_for_each(|token| lexer.expect(token))?;
    let mut has_more = lexer.token != "}";
    while has_more {
        let (offset, name) = (lexer.offset, id(lexer)?);
        let missing = || {
            lexer
                .source
                .invalid(offset, format!("the interface node `{name}` is not on both sides"))
        };
        let (on_left, on_right) = left.node(&name).zip(right.node(&name)).ok_or_else(missing)?;
        origins[on_right] = Some(on_left);
        has_more = lexer.eat(",");
    }
    lexer.expect("}")?;
    let condition = lexer.eat("where").then(|| scope.condition(lexer)).transpose()?;
    for &(probe, offset) in &scope.probes {
        let nodes = match probe {
            Probe::Degree(node) => [node; 2],
            Probe::Edge(ends) => ends,
        };
        if let Some(node) = nodes.into_iter().find(|&node| !origins.contains(&Some(node as usize)))
        {
            let message =
                format!("the node `{}` must be in the interface", scope.nodes[node as usize]);
            return Err(lexer.source.invalid(offset, message));
        }
    }
    let (text, probes) =
        (text(start, lexer.offset), scope.probes.into_iter().map(|probe| probe.0).collect());
    Ok(Written {
        variables: scope.variables.into_iter().collect(),
        left,
        right,
        origins,
        condition,
        probes,
        divides: scope.divides,
        text,
    })
}

/// The tokens up to `end`, with one space where there were any, and no positions.
fn text(mut lexer: Lexer, end: usize) -> String {
    let (mut text, mut is_in_graph) = (String::new(), false);
    while lexer.offset < end {
        is_in_graph = lexer.token == "[" || is_in_graph && lexer.token != "]";
        if !(is_in_graph && lexer.position().unwrap_or(false)) {
            text += if !lexer.is_adjacent() && !text.is_empty() { " " } else { "" };
            text += lexer.advance();
        }
    }
    text
}

fn variables(lexer: &mut Lexer, scope: &mut Scope) -> Result<(), Error> {
    lexer.expect("(")?;
    let mut has_more = lexer.token != ")";
    while has_more {
        let mut names = Vec::new();
        while names.is_empty() || lexer.eat(",") {
            names.push((lexer.offset, lexer.name("a variable")?));
        }
        lexer.expect(":")?;
        let Some((_, sort)) = SORTS.into_iter().find(|(name, _)| lexer.eat(name)) else {
            return Err(lexer.expected("a type (int, char, string, atom, list)"));
        };
        for (offset, name) in names {
            if scope.variables.insert(name.clone(), sort).is_some_and(|other| other != sort) {
                return Err(lexer
                    .source
                    .invalid(offset, format!("`{name}` is declared with two types")));
            }
            limits::SYSTEM_RULE_SIZE
                .check(scope.variables.len())
                .map_err(|error| error.at(lexer.place()))?;
        }
        has_more = lexer.eat(";");
    }
    lexer.expect(")")
}

fn side(lexer: &mut Lexer, scope: &mut Scope) -> Result<Side, Error> {
    let mut side = Side::default();
    lexer.graph(|lexer, is_node| {
        let (offset, name) = (lexer.offset, id(lexer)?);
        limits::SYSTEM_RULE_SIZE
            .check(1 + side.nodes.len() + side.edges.len())
            .map_err(|e| e.at(lexer.place()))?;
        if is_node && side.node(&name).is_some() {
            return Err(lexer
                .source
                .invalid(offset, format!("this side has a node `{name}` already")));
        }
        let is_flagged = lexer.eat(if is_node { "(R)" } else { "(B)" });
        let mut end = || {
            lexer.expect(",")?;
            let (offset, name) = (lexer.offset, id(lexer)?);
            side.node(&name).ok_or_else(|| {
                lexer.source.invalid(offset, format!("this side has no node `{name}`"))
            })
        };
        let ends = if is_node { [0; 2] } else { [end()?, end()?] };
        lexer.expect(",")?;
        let start = lexer.clone();
        let label =
            Label { root: (is_node && is_flagged).then_some(true), ..scope.label(lexer, is_node)? };
        if let Some(flaw) = pattern_flaw(&label.list, scope).filter(|_| scope.is_left) {
            return Err(lexer
                .source
                .invalid(start.offset, format!("a label on the left side {flaw}")));
        }
        let text = text(start, lexer.offset).into();
        let part =
            Part { id: name, offset, label, text, ends, is_bidirectional: !is_node && is_flagged };
        if is_node { &mut side.nodes } else { &mut side.edges }.push(part);
        Ok(())
    })?;
    Ok(side)
}

/// Why matching could not give the variables of this list their values.
fn pattern_flaw(terms: &[Term], scope: &Scope) -> Option<&'static str> {
    let is_many = |term: &&Term| matches!(term, Term::Variable(v) if matches!(scope.variables[*v], Sort::List | Sort::String));
    if terms.iter().filter(is_many).at_most_one().is_err() {
        return Some("can have one list variable, and one string variable in each string");
    }
    terms.iter().find_map(|term| match term {
        Term::Text(parts) => pattern_flaw(parts, scope),
        Term::Int(Int::Constant(_) | Int::Variable(_)) | Term::Variable(_) | Term::Letter(_) => {
            None
        }
        Term::Int(_) => Some("cannot have arithmetic, degrees or lengths"),
    })
}
