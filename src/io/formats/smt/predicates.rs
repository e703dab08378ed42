//! The predicates of a script as a grammar.

use std::collections::BTreeMap;

use super::disjunct::Variable;
use super::lower::case;
use super::script::{Definition, Script};
use super::sexp::Spot;
use super::symbols;
use crate::base::{Namer, limits};
use crate::heaps::grammar::{Draft, HeapNode};
use crate::heaps::logic::{Predicate, Term};
use crate::heaps::predicates::{Environment, Models, Variables, add_rules};
use crate::io::formats::source::{Locator, Source};
use crate::{Error, Place};

pub(crate) fn read_rules<'a>(
    source: &'a Source<'a>,
    draft: &mut Draft,
    models: Models,
) -> Result<Locator<'a>, Error> {
    let script = Script::read(source)?;
    if script.definitions.is_empty() {
        return Err(source.invalid(0, "the script defines no predicate"));
    }
    for own in &script.definitions {
        limits::RANK.check(own.parameters.len()).map_err(|error| own.at.locate(error))?;
    }
    if let Some(first) = script.assertions.first() {
        let place = first.at.place();
        draft.warnings.push(format!("{place}: a grammar has no assertions, so they are left out"));
    }
    let known = draft.rules.len();
    add_rules(&environment(&script)?, draft, models)?;
    let places: Vec<_> = draft.rules[known..].iter().map(|rule| rule.place().clone()).collect();
    Ok(Box::new(move |rule, _| places[rule].clone()))
}

fn environment(Script { reader, definitions, .. }: &Script) -> Result<Environment, Error> {
    let signature = &reader.signature;
    let types = signature.type_names();
    let nodes = |terms: &mut dyn Iterator<Item = &Term>| {
        let mut namer = Namer::default();
        let node = |variable: &Variable| HeapNode {
            name: namer.fresh(&symbols::name(&variable.name)),
            ty: types[variable.sort].clone(),
        };
        terms.map(|&term| reader.variable(term)).map(node).collect()
    };

    let places = places(definitions);
    let place = |at: Spot| places[&at.offset].clone();

    let (mut environment, mut namer) = (Environment::default(), Namer::default());
    environment.system.cells = signature.named_cells();
    for (symbol, definition) in signature.predicates.keys().zip(definitions) {
        let (name, parameters) = (namer.fresh(&symbols::name(symbol)), &definition.parameters);
        environment
            .heads
            .push(Variables { nodes: nodes(&mut parameters.iter()), place: place(definition.at) });
        let (mut cases, mut variables) = (Vec::new(), Vec::new());
        for disjunct in &definition.body {
            let at = disjunct.at.unwrap_or(definition.at);
            if disjunct.is_open {
                let message = format!(
                    "a grammar cannot hold this case of `{name}`: it has a pure formula that is not \
                     conjoined with a spatial one, such as `emp`, and so allows any heap"
                );
                return Err(at.locate(Error::unsupported(message)));
            }
            let (case, numbering) = case(reader, parameters, &disjunct.formula, at)?;
            cases.push(case);
            variables.push(Variables { nodes: nodes(&mut numbering.0.iter()), place: place(at) });
        }
        environment.system.predicates.push(Predicate { name, rank: parameters.len(), cases });
        environment.cases.push(variables);
    }
    Ok(environment)
}

/// The place of each definition and disjunct, by its offset. They are found in one pass.
fn places(definitions: &[Definition]) -> BTreeMap<usize, Place> {
    let disjuncts = definitions.iter().flat_map(|definition| &definition.body);
    let spots =
        definitions.iter().map(|definition| definition.at).chain(disjuncts.filter_map(|d| d.at));
    let spots: BTreeMap<_, _> = spots.map(|at| (at.offset, at)).collect();
    spots.into_iter().map(|(offset, at)| (offset, at.place())).collect()
}
