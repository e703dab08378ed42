//! A grammar on its way to completion.
//!
//! Its *defining* rules give each nonterminal its language, whether they fold or not. The others
//! derive nothing new, and are there only to fold.

use std::rc::Rc;

use super::naming;
use crate::base::Name;
use crate::heaps::grammar::{Draft, Folding, Nonterminal};
use crate::heaps::normal_forms::{HeapSet, Piece, assemble};
use crate::{Error, Grammar, Heap};

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub head: usize,
    pub piece: Piece,
    pub is_defining: bool,
    /// How it was proved, if it is a lemma.
    pub proof: Option<String>,
    /// Why its folding was limited, if it was and no step says so.
    pub limit: Option<&'static str>,
}

impl Entry {
    pub fn defining(head: usize, piece: Piece) -> Self {
        Self { head, piece, is_defining: true, proof: None, limit: None }
    }

    /// One that derives nothing new.
    pub fn derived(head: usize, piece: Piece) -> Self {
        Self { is_defining: false, ..Self::defining(head, piece) }
    }

    pub fn folds(&self) -> bool {
        self.piece.folding != Folding::Never
    }
}

#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub nonterminals: Vec<Nonterminal>,
    /// In the order of their heads, as the rules of [`grammar`](Self::grammar) are.
    pub entries: Vec<Entry>,
    /// The steps that changed more than one rule.
    pub steps: Vec<String>,
    /// Whether rules were stopped with nothing in their place, so that it may abstract less.
    pub is_muted: bool,
    /// The names that no new nonterminal may have.
    pub reserved: Rc<[Name]>,
    /// Each a step, and the nonterminal that it brings in.
    pub introduced: Vec<(usize, usize)>,
}

impl Plan {
    pub fn new(grammar: &Grammar, reserved: &[Name]) -> Self {
        let entry = |rule: &crate::Rule| Entry::defining(rule.head, Piece::from(rule));
        let mut entries = Vec::from_iter(grammar.rules().iter().map(entry));
        entries.sort_by_key(|entry| entry.head);
        Self {
            nonterminals: grammar.nonterminals().to_vec(),
            entries,
            steps: Vec::new(),
            is_muted: false,
            reserved: reserved.into(),
            introduced: Vec::new(),
        }
    }

    pub fn grammar(&self) -> Result<Grammar, Error> {
        self.grammar_of(|_| true)
    }

    pub fn definitions(&self) -> Result<Grammar, Error> {
        self.grammar_of(|entry| entry.is_defining)
    }

    fn grammar_of(&self, takes: impl Fn(&Entry) -> bool) -> Result<Grammar, Error> {
        let taken = self.entries.iter().filter(|entry| takes(entry));
        let rules = taken.map(|entry| (self.name(entry.head).clone(), entry.piece.clone()));
        assemble(&self.nonterminals, rules, Vec::new())
    }

    pub fn name(&self, nonterminal: usize) -> &Name {
        &self.nonterminals[nonterminal].name
    }

    pub fn number(&self, name: &str) -> usize {
        self.nonterminals.iter().position(|x| x.name == name).expect("the plan defines its edges")
    }

    /// Adds a nonterminal, which the next step is to introduce.
    pub fn declare(&mut self, stem: &str, rank: usize) -> usize {
        let taken = self.nonterminals.iter().map(|x| &x.name).chain(&*self.reserved);
        let (name, place) = (naming::fresh(stem, taken), self.nonterminals[0].place.clone());
        self.introduced.push((self.steps.len(), self.nonterminals.len()));
        self.nonterminals.push(Nonterminal { name, rank, declared: None, place });
        self.nonterminals.len() - 1
    }

    /// Adds a rule. If there is one like it, that takes on what the new one is for.
    pub fn add(&mut self, mut entry: Entry) {
        let mut known = HeapSet::default();
        known.insert(0, &entry.piece.body);
        let is_like = |other: &&mut Entry| {
            other.head == entry.head
                && other.piece.body.edge_count() == entry.piece.body.edge_count()
                && known.insert(0, &other.piece.body).0 == 0
        };
        if let Some(twin) = self.entries.iter_mut().find(is_like) {
            twin.is_defining |= entry.is_defining;
            if !twin.folds() && entry.folds() {
                (twin.piece.folding, twin.limit) = (entry.piece.folding, None);
            }
            return;
        }
        entry.piece.body.name_nodes();
        let at = self.entries.partition_point(|other| other.head <= entry.head);
        self.entries.insert(at, entry);
    }

    /// With the rules of `grammar` too, which has the same languages. Those that are new never fold.
    pub fn with_rules_to_unfold(&self, grammar: &Grammar) -> Option<Self> {
        let mut plan = self.clone();
        for own in grammar.nonterminals() {
            match self.nonterminals.iter().find(|known| known.name == own.name) {
                Some(known) => (known.rank == own.rank).then_some(())?,
                None => plan.nonterminals.push(own.clone()),
            }
        }
        for rule in grammar.rules() {
            let head = plan.number(rule.nonterminal());
            let piece = Piece { folding: Folding::Never, ..Piece::from(rule) };
            let is_defining = head >= self.nonterminals.len();
            plan.add(Entry { is_defining, ..Entry::derived(head, piece) });
        }
        Some(plan)
    }

    pub fn is_plain(&self) -> bool {
        self.entries.iter().all(|entry| entry.piece.folding == Folding::All)
    }

    /// Stops folding with a rule. That may remove it, which renumbers the later ones.
    pub fn stop(&mut self, rule: usize, why: Option<&'static str>) {
        let entry = &mut self.entries[rule];
        (entry.piece.folding, entry.limit) = (Folding::Never, why);
        if !entry.is_defining {
            self.entries.remove(rule);
        }
    }

    /// `L(a,b) -> a.next=b`
    pub fn text(&self, head: usize, body: &Heap) -> String {
        let (Nonterminal { name, rank, place, .. }, mut draft) =
            (&self.nonterminals[head], Draft::default());
        let own = draft.declare(name, *rank, place).ok();
        let added =
            own.and_then(|own| draft.add_rule(own, body.clone(), Folding::All, place.clone()).ok());
        added.map_or(name.to_string(), |()| draft.rules[0].to_string())
    }

    /// Each step in a line. One that brings in a nonterminal shows its smallest heap.
    pub fn story(&self) -> Vec<String> {
        let mut steps = self.steps.clone();
        if !self.introduced.is_empty() {
            let rules = self.entries.iter().map(|entry| (entry.head, &entry.piece.body));
            let smallest = naming::smallest_heaps(self.nonterminals.len(), rules, |edge| {
                self.number(&edge.label)
            });
            for &(step, head) in &self.introduced {
                if let Some(heap) = &smallest[head] {
                    steps[step] +=
                        &format!("; its smallest heap is {}", self.text(head, &heap.named()));
                }
            }
        }
        steps.extend(self.notes());
        steps
    }

    /// The lines for single rules.
    pub fn notes(&self) -> Vec<String> {
        let text = |entry: &Entry| self.text(entry.head, &entry.piece.body);
        let added = self.entries.iter().filter_map(|entry| {
            Some(format!("added {}, proved by {}", text(entry), entry.proof.as_ref()?))
        });
        let limited = self.entries.iter().filter_map(|entry| {
            let verb = if entry.folds() { "limited the merges of" } else { "stopped folding with" };
            Some(format!("{verb} {}, {}", text(entry), entry.limit?))
        });
        added.chain(limited).collect()
    }
}
