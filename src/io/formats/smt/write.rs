//! A grammar as declarations and predicates, to which assertions can be added.

use indexmap::IndexMap;

use super::symbols::Symbols;
use crate::base::{DEFAULT_TYPE, Name};
use crate::heaps::grammar::HeapNode;
use crate::heaps::logic::{Atom, Formula, NIL, Symbol, Term};
use crate::heaps::predicates::{Records, Variables, records};
use crate::io::formats::ALIASING;
use crate::{Error, Grammar};

/// The symbols for a type of nodes.
struct Sorts {
    location: String,
    record: String,
    /// The declaration of each.
    constructors: Vec<String>,
}

struct Writer<'a> {
    records: &'a Records,
    symbols: Symbols,
    sorts: IndexMap<Name, Sorts>,
    predicates: Vec<String>,
    constructors: Vec<String>,
}

/// `(head a b)`, or `head` if there are no arguments.
fn apply(head: &str, arguments: &[String]) -> String {
    if arguments.is_empty() { head.to_owned() } else { format!("({head} {})", arguments.join(" ")) }
}

/// `(connective a b)` with `space` before each operand, unless there are fewer than two.
fn connect(connective: &str, mut operands: Vec<String>, space: &str, unit: &str) -> String {
    match operands.len() {
        0 | 1 => operands.pop().unwrap_or_else(|| unit.to_owned()),
        _ => format!("({connective}{space}{})", operands.join(space)),
    }
}

pub(crate) fn write_grammar(grammar: &Grammar) -> Result<String, Error> {
    let records = records(grammar)?;
    let writer = Writer::new(&records);
    let sorts = || writer.sorts.values();
    let mut lines =
        vec![format!("; Note that {}.", ALIASING.join("\n; ")), "(set-logic QF_SHID)\n".to_owned()];
    lines.extend(sorts().map(|sort| format!("(declare-sort {} 0)", sort.location)));
    let heads: Vec<_> = sorts().map(|sort| format!("({} 0)", sort.record)).collect();
    let bodies: Vec<_> = sorts().map(|sort| format!("({})", sort.constructors.join(" "))).collect();
    lines.push(format!(
        "(declare-datatypes\n  ({})\n  ({}))",
        heads.join(" "),
        bodies.join("\n   ")
    ));
    let pairs: Vec<_> =
        sorts().map(|sort| format!("({} {})", sort.location, sort.record)).collect();
    lines.push(apply("declare-heap", &pairs));
    lines.extend((!writer.predicates.is_empty()).then(|| writer.definitions()));
    Ok(lines.join("\n") + "\n")
}

impl<'a> Writer<'a> {
    fn new(records: &'a Records) -> Self {
        let environment = &records.environment;
        let (mut symbols, mut sorts) = (Symbols::new(), IndexMap::new());
        let predicates = environment.system.predicates.iter();
        let predicates = predicates.map(|predicate| symbols.global(&predicate.name)).collect();
        let variables = environment.heads.iter().chain(environment.cases.iter().flatten());
        let mut types: Vec<_> =
            variables.flat_map(|v| &v.nodes).map(|node| node.ty.clone()).collect();
        types.extend(types.is_empty().then(|| DEFAULT_TYPE.into()));
        for ty in types {
            sorts.entry(ty).or_insert_with_key(|ty| Sorts {
                record: symbols.global(ty),
                location: symbols.global(&format!("Ref{ty}")),
                constructors: Vec::new(),
            });
        }
        let mut constructors = Vec::new();
        for cell in &environment.system.cells {
            let constructor = symbols.global(&format!("c_{}", cell.name));
            let field = |field: &Name| {
                let sort = &sorts[records.target(&cell.name, field)].location;
                format!("({} {sort})", symbols.global(field))
            };
            let fields: Vec<_> = cell.fields.iter().map(field).collect();
            sorts[&cell.name].constructors.push(apply(&constructor, &fields));
            constructors.push(constructor);
        }
        // A datatype needs a constructor, even if no node of its type has a selector.
        for (ty, sort) in sorts.iter_mut().filter(|(_, sort)| sort.constructors.is_empty()) {
            sort.constructors.push(format!("({})", symbols.global(&format!("c_{ty}"))));
        }
        Self { records, symbols, sorts, predicates, constructors }
    }

    fn bindings(&self, nodes: &[HeapNode]) -> String {
        let binding = |HeapNode { name, ty }: &HeapNode| {
            format!("({} {})", self.symbols.local(name), self.sorts[ty].location)
        };
        format!("({})", nodes.iter().map(binding).collect::<Vec<_>>().join(" "))
    }

    fn definitions(&self) -> String {
        let environment = &self.records.environment;
        let (mut heads, mut bodies) = (Vec::new(), Vec::new());
        for (number, predicate) in environment.system.predicates.iter().enumerate() {
            let parameters = self.bindings(&environment.heads[number].nodes);
            heads.push(format!("({} {parameters} Bool)", self.predicates[number]));
            let cases = predicate.cases.iter().zip(&environment.cases[number]);
            let cases = cases.map(|(case, variables)| {
                let formula = self.formula(&case.formula, variables);
                match &variables.nodes[predicate.rank..] {
                    [] => formula,
                    inner => format!("(exists {} {formula})", self.bindings(inner)),
                }
            });
            bodies.push(connect("or", cases.collect(), "\n     ", "false"));
        }
        format!("\n(define-funs-rec\n  ({})\n  ({}))", heads.join("\n   "), bodies.join("\n   "))
    }

    fn formula(&self, formula: &Formula, variables: &Variables) -> String {
        let environment = &self.records.environment;
        let term = |(&term, ty): (&Term, &Name)| match term {
            NIL => format!("(as nil {})", self.sorts[ty].location),
            _ => self.symbols.local(&variables.node(term).name),
        };
        let atom = |Atom { symbol, terms }: &Atom| match *symbol {
            Symbol::Cell(kind) => {
                let cell = &environment.system.cells[kind as usize];
                let types = cell.fields.iter().map(|field| self.records.target(&cell.name, field));
                let fields: Vec<_> = terms[1..].iter().zip(types).map(term).collect();
                let record = apply(&self.constructors[kind as usize], &fields);
                apply("pto", &[term((&terms[0], &cell.name)), record])
            }
            Symbol::Predicate(called) => {
                let types = environment.heads[called as usize].nodes.iter().map(|node| &node.ty);
                let arguments: Vec<_> = terms.iter().zip(types).map(term).collect();
                apply(&self.predicates[called as usize], &arguments)
            }
        };
        let equality = |pair: &[Term; 2]| {
            let ty = variables.node(pair[0]).ty;
            apply("=", &pair.each_ref().map(|side| term((side, &ty))))
        };
        let emp = format!("(_ emp {} {})", self.sorts[0].location, self.sorts[0].record);
        let spatial = connect("sep", formula.atoms.iter().map(atom).collect(), " ", &emp);
        connect("and", formula.equal.iter().map(equality).chain([spatial]).collect(), " ", "true")
    }
}
