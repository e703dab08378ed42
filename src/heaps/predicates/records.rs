//! A grammar's predicates in a logic where a cell is a whole record, and a variable has one sort.

use indexmap::{IndexMap, IndexSet};

use super::shapes::Shapes;
use super::{Definition, Environment, Variables, definitions};
use crate::base::{DEFAULT_TYPE, Name};
use crate::heaps::grammar::{HeapNode, NULL, is_constant};
use crate::heaps::logic::{Atom, CONSTANTS, Case, Cell, Formula, NIL, Predicate, Symbol, Term};
use crate::{Error, Grammar, Heap, Place};

/// There is a kind of cell for each type and set of selectors. It has the name of the type.
pub(crate) struct Records {
    pub environment: Environment,
    /// The type that a type's selector points to, unless it only ever points to NULL.
    targets: IndexMap<(Name, Name), Option<Name>>,
    /// The type of each kind of cell, and its fields as positions in `targets`.
    kinds: IndexSet<(Name, Vec<usize>)>,
}

fn cannot_hold(what: impl std::fmt::Display, place: &Place) -> Error {
    Error::unsupported(format!(".smt2 cannot hold {what}; .sl and .tex can")).at(place.clone())
}

pub(crate) fn records(grammar: &Grammar) -> Result<Records, Error> {
    let definitions = definitions(grammar);
    let mut this = Records {
        environment: Environment::default(),
        targets: IndexMap::new(),
        kinds: IndexSet::new(),
    };
    this.environment.heads = heads(grammar, &definitions)?;
    for (number, Definition { name, parameters, disjuncts, rules }) in
        definitions.iter().enumerate()
    {
        let (mut cases, mut variables) = (Vec::new(), Vec::new());
        for (body, &rule) in disjuncts.iter().zip(rules) {
            let place = grammar.rules()[rule].place().clone();
            require_expressible(body, &place)?;
            let mut nodes = this.environment.heads[number].nodes.clone();
            let formula = this.formula(grammar, body, &mut nodes, &place)?;
            cases.push(Case {
                formula,
                names: nodes.iter().map(|node| node.name.clone()).collect(),
            });
            variables.push(Variables { nodes, place });
        }
        let predicate = Predicate { name: name.clone(), rank: parameters.len(), cases };
        this.environment.system.predicates.push(predicate);
        this.environment.cases.push(variables);
    }
    let cell = |(ty, fields): &(Name, Vec<usize>)| {
        let fields = fields.iter().map(|&field| this.targets.keys()[field].1.clone()).collect();
        Cell { name: ty.clone(), slot: 0, fields }
    };
    this.environment.system.cells = this.kinds.iter().map(cell).collect();
    if let Some(split) = Shapes::new(&this.environment)?.split {
        let what = format!(
            "a node whose fields are split between rules, since `pto` takes a whole record: {}",
            split.description
        );
        return Err(cannot_hold(what, &split.place));
    }
    Ok(this)
}

/// The parameters, each with the one type that all rules and edges have there.
fn heads(grammar: &Grammar, definitions: &[Definition]) -> Result<Vec<Variables>, Error> {
    let mut types: Vec<Vec<Option<&Name>>> =
        definitions.iter().map(|definition| vec![None; definition.parameters.len()]).collect();
    for rule in grammar.rules() {
        let calls = rule.body.hyperedges.iter().map(|edge| (grammar.callee(edge), &edge.nodes));
        for (head, nodes) in [(rule.head, &rule.body.externals)].into_iter().chain(calls) {
            for (position, &node) in nodes.iter().enumerate() {
                let ty = &rule.body.nodes[node].ty;
                if is_constant(ty) {
                    continue;
                }
                let known = types[head][position].get_or_insert(ty);
                if *known != ty {
                    let (name, position) = (&definitions[head].name, position + 1);
                    let what = format!(
                        "a parameter with two types: tentacle {position} of `{name}` has `{known}` and `{ty}`"
                    );
                    return Err(cannot_hold(what, rule.place()));
                }
            }
        }
    }
    let any = grammar.alphabet().types().find(|ty| !is_constant(ty));
    let typed = |(parameter, ty): (&HeapNode, Option<&Name>)| HeapNode {
        name: parameter.name.clone(),
        ty: ty.or(any).cloned().unwrap_or(DEFAULT_TYPE.into()),
    };
    let heads = definitions.iter().zip(types).zip(grammar.nonterminals());
    let heads = heads.map(|((definition, types), nonterminal)| Variables {
        nodes: definition.parameters.iter().zip(types).map(typed).collect(),
        place: nonterminal.place.clone(),
    });
    Ok(heads.collect())
}

fn require_expressible(body: &Heap, place: &Place) -> Result<(), Error> {
    let mut is_attached = vec![false; body.nodes.len()];
    body.tentacles().chain(body.pins()).for_each(|node| is_attached[node] = true);
    for (HeapNode { name, ty }, is_attached) in body.nodes.iter().zip(is_attached) {
        match (is_constant(ty), is_attached) {
            (true, true) if ty != NULL => {
                return Err(cannot_hold(format_args!("the constant {ty}, only NULL"), place));
            }
            (false, false) => {
                return Err(cannot_hold(
                    format_args!("the node `{name}`, which is on no edge"),
                    place,
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

impl Records {
    /// The type that `selector` of a node of the type `ty` points to.
    pub fn target<'a>(&'a self, ty: &'a Name, selector: &Name) -> &'a Name {
        self.targets[&(ty.clone(), selector.clone())].as_ref().unwrap_or(ty)
    }

    /// `variables` has the parameters, and gains the existential variables.
    fn formula(
        &mut self,
        grammar: &Grammar,
        body: &Heap,
        variables: &mut Vec<HeapNode>,
        place: &Place,
    ) -> Result<Formula, Error> {
        let mut formula = Formula::default();
        let mut terms = vec![NIL; body.nodes.len()];
        for (parameter, &node) in (CONSTANTS..).zip(&body.externals) {
            match is_constant(&body.nodes[node].ty) {
                true => formula.equal.push([parameter, NIL]),
                false => terms[node] = parameter,
            }
        }
        for node in (0..body.nodes.len()).filter(|&node| body.is_inner(node)) {
            terms[node] = CONSTANTS + variables.len() as Term;
            variables.push(body.nodes[node].clone());
        }
        let mut cells: IndexMap<usize, Vec<(usize, Term)>> = IndexMap::new();
        for selector in &body.selectors {
            let [source, target] = [selector.source, selector.target].map(|n| &body.nodes[n].ty);
            let entry = self.targets.entry((source.clone(), selector.label.clone()));
            cells.entry(selector.source).or_default().push((entry.index(), terms[selector.target]));
            let known = entry.or_default();
            if target != NULL && known.get_or_insert_with(|| target.clone()) != target {
                let (label, known) = (&selector.label, known.as_deref().unwrap_or_default());
                let what = format!(
                    "a field with two types: `{label}` of `{source}` points to `{known}` and `{target}`"
                );
                return Err(cannot_hold(what, place));
            }
        }
        for (source, mut fields) in cells {
            fields.sort_unstable();
            let (fields, values): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
            let (kind, _) = self.kinds.insert_full((body.nodes[source].ty.clone(), fields));
            let terms = [terms[source]].into_iter().chain(values).collect();
            formula.atoms.push(Atom { symbol: Symbol::Cell(kind as u32), terms });
        }
        formula.atoms.extend(body.hyperedges.iter().map(|edge| Atom {
            symbol: Symbol::Predicate(grammar.callee(edge) as u32),
            terms: edge.nodes.iter().map(|&node| terms[node]).collect(),
        }));
        Ok(formula)
    }
}
