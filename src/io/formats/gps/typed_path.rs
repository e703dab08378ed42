//! Whether a type graph has a path that a regular expression describes.

use std::collections::{BTreeSet, HashMap};

use crate::base::limits;
use crate::kernel::codes::Sort;
use crate::rules::groove::{Kind, Labels, Path, Test, Type, Typing};

pub(super) type Types = BTreeSet<Type>;

/// The types that a test of a type accepts.
pub(super) fn accepted(test: &Test, typing: &Typing) -> Types {
    match test {
        Test::One(label) => [Type::Node(*label)].into(),
        Test::Any(choice, _) => {
            let listed = choice.listed.iter().copied().map(Type::Node).collect();
            let all = || Types::from_iter(typing.subtypes.keys().copied().map(Type::Node));
            if choice.negated { &all() - &listed } else { listed }
        }
    }
}

/// Whether `path` may lead from one of the first types to one of the second, and each of its
/// alternatives may lead anywhere. As in GROOVE, what is under a `*` must be able to occur.
/// It adds its steps to `work`, and gives up once they are past their limit.
pub(super) fn fits(
    path: &Path,
    [from, to]: [&Types; 2],
    (typing, labels): (&Typing, &Labels),
    work: &mut usize,
) -> bool {
    let mut ends = |path, from: &Types| {
        Walk { typing, labels, work, entered: HashMap::new() }.ends(path, false, from.clone())
    };
    let nodes = typing.subtypes.keys().copied().map(Type::Node);
    let all = nodes.chain(Sort::ALL.map(Type::Value)).collect();
    let mut open = vec![path];
    while let Some(path) = open.pop() {
        match path {
            Path::Edge(_) => {}
            Path::Either(parts) if parts.iter().any(|part| ends(part, &all).is_empty()) => {
                return false;
            }
            Path::Either(parts) | Path::Sequence(parts) => open.extend(parts),
            Path::Inverse(part) | Path::Star(part) | Path::Plus(part) => open.push(part),
        }
    }
    !ends(path, from).is_disjoint(to)
}

struct Walk<'a> {
    typing: &'a Typing,
    labels: &'a Labels,
    work: &'a mut usize,
    /// For each part of the path, the types from which it has been followed.
    entered: HashMap<*const Path, Types>,
}

impl Walk<'_> {
    /// Where `path` leads from those of `from` that are new to it.
    fn ends(&mut self, path: &Path, backward: bool, mut from: Types) -> Types {
        let entered = self.entered.entry(path).or_default();
        from.retain(|&own| entered.insert(own));
        let typing = self.typing;
        match path {
            _ if from.is_empty() => from,
            _ if limits::TYPE_CHECKS.add(self.work, typing.breadth).is_err() => Types::new(),
            Path::Edge(test) => self.step(test, backward, from),
            Path::Sequence(parts) if parts.is_empty() => {
                let is_above = |own: &Type| typing.below(*own).any(|t| from.contains(&t));
                let above = typing.subtypes.keys().copied().map(Type::Node).filter(is_above);
                from.iter().flat_map(|&own| typing.below(own)).chain(above).collect()
            }
            Path::Sequence(parts) if backward => {
                parts.iter().rfold(from, |from, part| self.ends(part, backward, from))
            }
            Path::Sequence(parts) => {
                parts.iter().fold(from, |from, part| self.ends(part, backward, from))
            }
            Path::Either(parts) => {
                parts.iter().flat_map(|part| self.ends(part, backward, from.clone())).collect()
            }
            Path::Inverse(part) => self.ends(part, !backward, from),
            Path::Star(part) | Path::Plus(part) => {
                let mut ends = Types::new();
                while !from.is_empty() {
                    from = self.ends(part, backward, from);
                    ends.extend(&from);
                }
                ends
            }
        }
    }

    fn step(&self, test: &Test, backward: bool, from: Types) -> Types {
        let Self { typing, labels, .. } = self;
        if labels.kind_of(test) == Kind::Type {
            return &from & &accepted(test, typing);
        }
        let named = typing.declared.iter().filter(|(label, _)| labels.accepts(test, **label));
        let edges = named.flat_map(|(_, edges)| edges);
        let edges = edges.filter(|edge| !edge.is_abstract || matches!(test, Test::Any(..)));
        let ends = edges.map(|edge| (Type::Node(edge.from), edge.to));
        ends.map(|(source, target)| if backward { (target, source) } else { (source, target) })
            .filter(|&(source, _)| typing.below(source).any(|own| from.contains(&own)))
            .flat_map(|(_, target)| typing.below(target))
            .collect()
    }
}
