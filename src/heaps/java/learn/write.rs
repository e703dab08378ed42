//! The learned rules as a grammar, with names from the classes and fields.

use itertools::Itertools;

use super::signature::{Signature, Tie};
use super::{Learner, Rule};
use crate::base::{Budget, Name};
use crate::heaps::grammar::{Folding, HeapNode, Hyperedge, MergePattern, Selector};
use crate::heaps::java::code::Value;
use crate::heaps::java::machine::End;
use crate::heaps::java::shapes::{Binder, Shapes};
use crate::heaps::normal_forms::{Piece, assemble};
use crate::{Error, Heap, Place};

impl Learner<'_> {
    /// The given grammar and the learned rules, compiled for the next round.
    pub fn shapes(&mut self, budget: &Budget) -> Result<Shapes, Error> {
        let given = self.task.shapes.grammar.as_ref();
        let mut count = 0;
        for (grammar, (number, rule)) in given
            .into_iter()
            .flat_map(|own| own.rules().iter().enumerate().map(move |rule| (own, rule)))
        {
            count += 1;
            if self.pieces.len() < count {
                let merges =
                    if self.style.replaces_given { Vec::new() } else { grammar.merges(number)? };
                let folding =
                    if merges.is_empty() { Folding::Never } else { Folding::Only(merges) };
                self.pieces
                    .push((rule.nonterminal().into(), Piece { folding, ..Piece::from(rule) }));
            }
        }
        if self.names.is_empty() {
            self.names.extend(
                given.iter().flat_map(|own| own.nonterminals()).map(|own| own.name.clone()),
            );
        }
        while let Some(signature) =
            self.signatures.get_index(self.names.len() - self.given as usize)
        {
            self.names.push(self.name(signature));
        }
        while let Some(rule) = self.rules.get_index(self.pieces.len() - count) {
            self.pieces.push((self.names[rule.head as usize].clone(), self.piece(rule)));
        }
        if self.pieces.is_empty() {
            return Ok(Shapes::default().learning(self.elimination.clone()));
        }
        let pieces = self
            .pieces
            .iter()
            .sorted_by_cached_key(|own| self.names.iter().position(|name| *name == own.0));
        let grammar =
            assemble(given.map_or(&[], |own| own.nonterminals()), pieces.cloned(), Vec::new())?;
        let binder = Binder::new(
            self.task.code,
            &Vec::from_iter(grammar.rules().iter().map(|rule| &rule.body)),
        )?;
        Ok(Shapes::new(&grammar, &binder, self.task.code, budget)?
            .learning(self.elimination.clone()))
    }

    /// Such as `NodeNext` for all that lies behind a `next`, and `NodeNextTo` for a piece that leads on to another object.
    fn name(&self, signature: &Signature) -> Name {
        let code = self.task.code;
        let word = |text: &str| {
            let mut letters = text.chars().filter(|own| own.is_alphanumeric());
            String::from_iter(
                letters.next().into_iter().flat_map(char::to_uppercase).chain(letters),
            )
        };
        let ties = signature.tentacles.iter().flat_map(|own| &own.0);
        let fields = ties.filter_map(Tie::given).map(|field| word(&code.field(field).name));
        let leads_on = signature.sides().iter().filter(|side| !side.is_hub).count() > 1;
        let class = word(code.class(signature.tentacles[0].1).short_name());
        let stem =
            format!("{class}{}{}", fields.unique().join(""), if leads_on { "To" } else { "" });
        let mut names =
            (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}{number}") });
        names
            .find(|name| self.names.iter().all(|known| !known.eq_ignore_ascii_case(name)))
            .unwrap_or_default()
            .into()
    }

    fn piece(&self, rule: &Rule) -> Piece {
        let (binder, rank) = (&self.task.binder, rule.classes.len() - 1);
        let mut body = Heap { externals: (0..rank).collect(), ..Heap::default() };
        let name = |at: usize| if at == rank { "x".into() } else { Name::default() };
        body.nodes.extend(
            rule.classes
                .iter()
                .enumerate()
                .map(|(at, &class)| HeapNode { name: name(at), ty: binder.type_of_class(class) }),
        );
        let constants = body.add_constants();
        let mut node = |value: Value| match End::of(value) {
            Some(end) => {
                end.object().map_or_else(|| constants[end.0 as usize], |object| object as usize)
            }
            None => {
                body.nodes
                    .push(HeapNode { name: Name::default(), ty: binder.type_of_value(value) });
                body.nodes.len() - 1
            }
        };
        for &(source, field, value) in &rule.selectors {
            let label = self.task.code.field(field).name.clone();
            body.selectors.push(Selector {
                source: source as usize,
                label,
                target: node(value),
                annotation: None,
            });
        }
        for (nonterminal, ends) in &rule.edges {
            let label = self.names[*nonterminal as usize].clone();
            body.hyperedges
                .push(Hyperedge { label, nodes: ends.iter().map(|&end| node(end)).collect() });
        }
        // A rule that has `null` puts no other node on it.
        let tentacles = &self.signatures[(rule.head - self.given) as usize].tentacles;
        let has_free_end =
            tentacles.iter().any(|own| own.0.iter().all(|tie| tie.given().is_none()));
        let mut is_used = vec![false; body.nodes.len()];
        body.tentacles()
            .chain(has_free_end.then_some(constants[0]))
            .for_each(|own| is_used[own] = true);
        body.retain_nodes(|own| is_used[own]);
        body.name_nodes();
        let folding = if rank > 1 {
            Folding::Only(vec![MergePattern::of(&body.externals)])
        } else {
            Folding::All
        };
        Piece {
            body,
            folding,
            place: Place { file: "<learned>".into(), line: 1 + self.pieces.len(), column: 1 },
        }
    }
}
