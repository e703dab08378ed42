//! Inlining: a rule stops folding, and each rule that calls its nonterminal gets variants with its
//! right-hand side in the place of the call. What folded to the nonterminal then stays as that side,
//! and still fits wherever the nonterminal did.

use super::plan::{Entry, Plan};
use crate::heaps::grammar::Folding;
use crate::heaps::normal_forms::is_increasing;

/// The most variants that one rule gets.
const MOST_VARIANTS: usize = 16;

impl Plan {
    /// `None` if the rule calls its own nonterminal, or there would be too many variants.
    pub fn inline(mut self, rule: usize) -> Option<Self> {
        let Entry { head, piece, .. } = self.entries[rule].clone();
        let label = self.name(head).clone();
        if piece.body.hyperedges.iter().any(|edge| edge.label == label) {
            return None;
        }
        self.stop(rule, None);
        let mut variants = Vec::new();
        for entry in self.entries.iter().filter(|entry| entry.folds()) {
            let mut bodies = vec![entry.piece.body.clone()];
            for (call, edge) in entry.piece.body.hyperedges.iter().enumerate().rev() {
                let more = bodies.iter().filter(|_| edge.label == label);
                bodies.extend(Vec::from_iter(
                    more.filter_map(|body| body.replace(call, &piece.body)),
                ));
                (bodies.len() <= MOST_VARIANTS).then_some(())?;
            }
            for mut body in bodies.into_iter().skip(1) {
                body.validate().ok()?;
                let piece = crate::heaps::normal_forms::Piece {
                    body: body.tidy(|_| true),
                    ..entry.piece.clone()
                };
                variants.push(Entry::derived(entry.head, piece));
            }
        }
        let text = self.text(head, &piece.body);
        self.steps.push(match variants.is_empty() {
            true => format!("stopped folding with {text}, which no rule builds on"),
            false => {
                format!("inlined {text}: it folds only as a part of the rules that call {label}")
            }
        });
        // A rule that is just a handle of its own nonterminal says nothing.
        variants.retain(|Entry { head, piece, .. }| {
            let [edge] = &piece.body.hyperedges[..] else { return true };
            is_increasing(&piece.body)
                || edge.label != *self.name(*head)
                || edge.nodes != piece.body.externals
        });
        variants.into_iter().for_each(|variant| self.add(variant));
        Some(self)
    }

    /// Inlines the rules that fold but are not increasing.
    pub fn without_stagnant_rules(mut self) -> Option<Self> {
        for _ in 0..=2 * self.entries.len() {
            let is_stagnant =
                |e: &Entry| e.piece.folding != Folding::Never && !is_increasing(&e.piece.body);
            let Some(rule) = self.entries.iter().position(is_stagnant) else { return Some(self) };
            self = self.inline(rule)?;
        }
        None
    }
}
