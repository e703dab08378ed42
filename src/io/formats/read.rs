//! Hands each input to the reader of its format.

use std::borrow::Cow;

use super::source::{self, Locator, Source};
use super::{hrg, json, sid, smt};
use crate::heaps::grammar::Draft;
use crate::heaps::predicates::Models;
use crate::{Error, Format, Grammar, Heap};

fn decode<'a>(bytes: &'a [u8], format: Format, name: &str) -> Result<Cow<'a, str>, Error> {
    let text = source::decode(bytes, name)?;
    Ok(if format == Format::Json { json::without_trailing_commas(&text).into() } else { text })
}

pub(super) fn grammar(inputs: &[(&[u8], Format, &str)], models: Models) -> Result<Grammar, Error> {
    let texts = inputs.iter().map(|&(bytes, format, name)| decode(bytes, format, name));
    let texts = texts.collect::<Result<Vec<_>, _>>()?;
    let sources: Vec<_> =
        inputs.iter().zip(&texts).map(|((.., name), text)| Source::new(name, text)).collect();
    let (mut draft, mut locators) = (Draft::default(), Vec::new());
    // For each rule and each blocked heap: its input, and its number there.
    let (mut rules, mut blocked) = (Vec::new(), Vec::new());
    for (input, (source, &(_, format, name))) in sources.iter().zip(inputs).enumerate() {
        let locator: Locator = match format {
            Format::Hrg if inputs.len() == 1 => return hrg::read_grammar(source),
            Format::Hrg => {
                // Its types are inferred from its own rules, so it cannot lean on other inputs.
                let own = hrg::read_grammar(source)?;
                draft.include(&own)?;
                Box::new(move |rule, _| own.rules()[rule].place().clone())
            }
            Format::Json => json::read_rules(source, &mut draft)?,
            Format::Sid => sid::read_rules(source, &mut draft)?,
            Format::Smt2 => smt::read_rules(source, &mut draft, models)?,
            _ => {
                let rule =
                    format!("{name}: a heap grammar is read from .hrg, .json, .sid or .smt2");
                return Err(format.refused(&rule));
            }
        };
        locators.push(locator);
        let mut numbers = (0..).map(|number| (input, number));
        rules.extend(numbers.by_ref().take(draft.rules.len() - rules.len()));
        blocked.extend(numbers.take(draft.blocked.len() - blocked.len()));
    }
    rules.append(&mut blocked);
    draft.finish(|graph, part| locators[rules[graph].0](rules[graph].1, part))
}

pub(super) fn heap(
    bytes: &[u8],
    format: Format,
    name: &str,
    grammar: Option<&Grammar>,
) -> Result<Heap, Error> {
    let text = decode(bytes, format, name)?;
    let source = Source::new(name, &text);
    match format {
        Format::Hrg => hrg::read_heap(&source, grammar),
        Format::Json => json::read_heap(&source, grammar),
        Format::Sl => sid::read_heap(&source, grammar),
        _ => Err(Error::unsupported(format!("{name}: a heap must be .hrg, .json or .sl"))),
    }
}
