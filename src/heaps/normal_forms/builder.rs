//! Makes a grammar from the rules of another.

use indexmap::IndexMap;

use super::bounds;
use super::set::HeapSet;
use crate::base::{Name, Namer};
use crate::heaps::grammar::{Draft, Folding, MergePattern, Nonterminal};
use crate::{Error, Grammar, Heap, Place, Rule};

/// A right-hand side, with what it inherits from the rules that it was made from.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub body: Heap,
    pub folding: Folding,
    pub place: Place,
}

impl From<&Rule> for Piece {
    fn from(rule: &Rule) -> Self {
        Self { body: rule.body.clone(), folding: rule.folding.clone(), place: rule.place().clone() }
    }
}

impl Piece {
    /// One that puts no limit on folding.
    pub fn new(body: Heap, place: &Place) -> Self {
        Self { body, folding: Folding::All, place: place.clone() }
    }

    /// This piece with `inner` in place of an edge, as in [`Heap::replace`].
    pub fn replace(&self, edge: usize, inner: &Self) -> Option<Self> {
        let body = self.body.replace(edge, &inner.body)?;
        Some(Self { body, folding: self.folding.clone(), place: self.place.clone() }.within(inner))
    }

    /// Lets this piece fold only where `source` does. The merge patterns of `source` are about
    /// other externals, so only that with no merge carries over.
    pub fn within(mut self, source: &Self) -> Self {
        if source.folding != Folding::All {
            self.folding = match self.unmerged().zip(source.unmerged()) {
                Some((pattern, _)) => Folding::Only(vec![pattern]),
                None => Folding::Never,
            };
        }
        self
    }

    /// The pattern that merges nothing, if it may fold.
    fn unmerged(&self) -> Option<MergePattern> {
        let pattern = MergePattern((0..self.body.externals.len() as u8).collect());
        match &self.folding {
            Folding::All => Some(pattern),
            Folding::Never => None,
            Folding::Only(patterns) => patterns.contains(&pattern).then_some(pattern),
        }
    }
}

/// The names that nonterminals have or have had.
#[derive(Clone)]
pub(crate) struct Names(Namer);

impl Names {
    pub fn new(grammar: &Grammar) -> Self {
        Self::of(grammar.nonterminals())
    }

    pub fn of(nonterminals: &[Nonterminal]) -> Self {
        Self(nonterminals.iter().map(|x| x.name.clone()).collect())
    }

    /// A new nonterminal, such as `L_1` for the stem `L`.
    pub fn fresh(&mut self, stem: &str, rank: usize, place: &Place) -> Nonterminal {
        let name = self.0.numbered(stem, '_', 1);
        Nonterminal { name, rank, declared: None, place: place.clone() }
    }
}

/// The grammar has its nonterminals in the order of their first mention, each with its rules.
#[derive(Default)]
pub(crate) struct Builder {
    entries: IndexMap<Name, (Nonterminal, Vec<Piece>)>,
    known: HeapSet,
    added: usize,
}

impl Builder {
    /// Starts with these nonterminals of `grammar`, and those of their rules that `keeps` accepts.
    pub fn with(
        grammar: &Grammar,
        nonterminals: impl IntoIterator<Item = usize>,
        keeps: impl Fn(usize) -> bool,
    ) -> Self {
        let (mut this, rules) = (Self::default(), grammar.rules_by_head());
        for x in nonterminals {
            let head = &grammar.nonterminals()[x];
            this.declare(head);
            let kept = rules[x].iter().filter(|&&rule| keeps(rule));
            kept.for_each(|&rule| this.keep(head, Piece::from(&grammar.rules()[rule])));
        }
        this
    }

    /// Starts with all of `grammar`.
    pub fn copy(grammar: &Grammar) -> Self {
        Self::with(grammar, 0..grammar.nonterminals().len(), |_| true)
    }

    pub fn declare(&mut self, head: &Nonterminal) -> usize {
        let entry = self.entries.entry(head.name.clone());
        let number = entry.index();
        entry.or_insert_with(|| (head.clone(), Vec::new()));
        number
    }

    /// Adds a rule as it is.
    pub fn keep(&mut self, head: &Nonterminal, piece: Piece) {
        let number = self.declare(head);
        self.known.insert(number, &piece.body);
        self.entries[number].1.push(piece);
    }

    /// Adds a derived rule, unless `head` has one like it.
    pub fn add(&mut self, head: &Nonterminal, mut piece: Piece) -> Result<(), Error> {
        let number = self.declare(head);
        if !self.known.insert(number, &piece.body).1 {
            return Ok(());
        }
        if piece.body.validate().is_err() {
            let message = format!(
                "a heap of `{}` has one constant at two tentacles; no rule can say so, and a \
                 normal form that needs one is not supported",
                head.name
            );
            return Err(Error::unsupported(message).at(piece.place));
        }
        self.added += 1;
        bounds::NEW_RULES.check(self.added).map_err(|error| error.at(piece.place.clone()))?;
        piece.body.name_nodes();
        self.entries[number].1.push(piece);
        Ok(())
    }

    /// The number of derived rules.
    pub fn added(&self) -> usize {
        self.added
    }

    pub fn finish(self) -> Result<Grammar, Error> {
        let (heads, pieces): (Vec<_>, Vec<_>) = self.entries.into_values().unzip();
        let rules = heads
            .iter()
            .zip(pieces)
            .flat_map(|(head, own)| own.into_iter().map(|piece| (head.name.clone(), piece)));
        assemble(&heads, rules, Vec::new())
    }
}

/// The grammar with just these rules, in this order. Each comes with the name of its head.
pub(crate) fn assemble(
    nonterminals: &[Nonterminal],
    rules: impl IntoIterator<Item = (Name, Piece)>,
    blocked: Vec<Heap>,
) -> Result<Grammar, Error> {
    let (mut draft, mut places) = (Draft::default(), Vec::new());
    for Nonterminal { name, rank, declared, place } in nonterminals {
        let head = draft.declare(name, *rank, place)?;
        draft.nonterminals[head].declared = *declared;
    }
    for (name, Piece { body, folding, place }) in rules {
        let head = draft.declare(&name, body.externals.len(), &place)?;
        let added = draft.add_rule(head, body, folding, place.clone());
        added.map_err(|flaw| flaw.error.at(place.clone()))?;
        places.push(place);
    }
    draft.blocked = blocked;
    // A blocked heap has no place of its own.
    draft.finish(|rule, _| places.get(rule).unwrap_or_else(|| &nonterminals[0].place).clone())
}

impl Grammar {
    /// The nonterminals that derivations from these can call, in order.
    pub(crate) fn reachable(&self, from: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let (rules, mut seen) = (self.rules_by_head(), vec![false; self.nonterminals().len()]);
        let mut stack = Vec::from_iter(from);
        while let Some(x) = stack.pop() {
            if !std::mem::replace(&mut seen[x], true) {
                let calls = rules[x].iter().flat_map(|&rule| &self.rules()[rule].body.hyperedges);
                stack.extend(calls.map(|edge| self.callee(edge)));
            }
        }
        (0..seen.len()).filter(|&x| seen[x]).collect()
    }
}
