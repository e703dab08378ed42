//! Refuses prefixes in a rule that repeat or contradict each other, so that none is passed over.

use std::collections::{HashMap, HashSet};

use super::aspects::{Content, ONLY_FOR_TYPES};
use super::rule::Marked;
use crate::Error;
use crate::kernel::codes::Sort;
use crate::rules::sketch::Role;

/// What a loop may say of its node, once.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Role(Role),
    Sort(Sort),
    Expression,
    Product,
    Quantifier,
    Id,
    Parameter,
    Colour,
}

impl Mark {
    fn allows(self, other: Self) -> bool {
        use Mark::*;
        let fits = |pair| match pair {
            (Role(a), Role(b)) => a == b,
            (Sort(a), Sort(b)) => a == b,
            (Role(own), Product) => matches!(own, self::Role::Reader | self::Role::Embargo),
            (Role(own), Colour) => matches!(own, self::Role::Reader | self::Role::Creator),
            (Role(own), Parameter) => !matches!(own, self::Role::Embargo | self::Role::Adder),
            (Role(_) | Id | Parameter | Sort(_), Expression)
            | (Role(_) | Id | Parameter, Sort(_))
            | (Role(_) | Quantifier | Parameter | Colour, Id)
            | (Parameter, Colour)
            | (Product, Product) => true,
            _ => false,
        };
        fits((self, other)) || fits((other, self))
    }
}

/// What an edge says of its source.
fn marks((edge, aspects): &Marked) -> Vec<Mark> {
    let own = match aspects.content {
        Content::Argument(_) => return vec![Mark::Product],
        Content::Data(..) if edge.from != edge.to => return vec![Mark::Product],
        _ if edge.from != edge.to => return Vec::new(),
        Content::Nothing => vec![],
        Content::Data(sort, "") => vec![Mark::Sort(sort)],
        Content::Data(sort, _) if aspects.role.is_none() => {
            vec![Mark::Sort(sort), Mark::Expression]
        }
        Content::Product => vec![Mark::Product],
        Content::Quantifier(_) if aspects.level.is_some() => vec![Mark::Quantifier, Mark::Id],
        Content::Quantifier(_) => vec![Mark::Quantifier],
        Content::Id(_) => vec![Mark::Id],
        Content::Parameter { .. } => vec![Mark::Parameter],
        Content::Colour => vec![Mark::Colour],
        _ => return Vec::new(),
    };
    own.into_iter().chain(aspects.role.map(Mark::Role)).collect()
}

pub(super) fn check(all: &[Marked]) -> Result<(), Error> {
    let (mut nodes, mut ids) = (HashMap::<usize, Vec<Mark>>::new(), HashSet::new());
    for one @ (edge, aspects) in all {
        let (known, own) = (nodes.entry(edge.from).or_default(), marks(one));
        let siblings = || all.iter().filter(|(other, _)| other.from == edge.from);
        let arguments =
            |index| siblings().filter(move |(_, a)| a.content == Content::Argument(index));
        let is_operator = |(edge, aspects): &Marked| {
            matches!(aspects.content, Content::Data(..)) && edge.from != edge.to
        };
        let id = match aspects.content {
            Content::Id(id) => Some(id),
            Content::Quantifier(_) => aspects.level,
            _ => None,
        };
        let clashes = |mark: &Mark| {
            known.push(*mark);
            known[..known.len() - 1].iter().any(|other| !other.allows(*mark))
        };
        let message = match aspects.content {
            _ if aspects.constrains() => ONLY_FOR_TYPES,
            _ if own.iter().any(clashes) => "this does not go with another prefix of its node",
            Content::Parameter { number: None, .. }
                if siblings().any(|one| marks(one).contains(&Mark::Role(Role::Creator))) =>
            {
                "a parameter that is created needs a number"
            }
            _ if id.is_some_and(|id| !ids.insert(id)) => "another node has this id",
            _ if aspects.level.is_some() && !own.is_empty() && !own.contains(&Mark::Quantifier) => {
                "a node is put under a quantifier by an edge `@`"
            }
            _ if own.contains(&Mark::Product) && !siblings().any(is_operator) => {
                "this product has no operator"
            }
            Content::Argument(index)
                if arguments(index).count() > 1
                    || index.checked_sub(1).is_some_and(|i| arguments(i).count() == 0) =>
            {
                "the arguments must be numbered from 0, each number once"
            }
            _ => continue,
        };
        return Err(edge.blame(Error::invalid(message)));
    }
    Ok(())
}
