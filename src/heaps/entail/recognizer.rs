//! Parses many concrete heaps by one grammar. Its answers guide a search, and are not confirmed.

use hashbrown::HashMap;

use super::encode::{Encoder, Source, constant, is_node};
use crate::base::{Budget, Name};
use crate::heaps::grammar::HeapNode;
use crate::heaps::logic::{Atom, CONSTANTS, Formula, Language, Symbol, Term, Theory};
use crate::{Grammar, Heap};

pub(crate) struct Recognizer<'g> {
    sources: [Source<'g>; 1],
    /// For a nonterminal and the types of its externals.
    languages: HashMap<(usize, Vec<Name>), Encoded>,
}

struct Encoded {
    language: Language,
    /// The number of each kind of cell, by whether it is a node's and its type or selector.
    cells: HashMap<(bool, Name), u32>,
}

impl<'g> Recognizer<'g> {
    pub fn new(grammar: &'g Grammar) -> Self {
        Self { sources: [Source::new(grammar, "")], languages: HashMap::new() }
    }

    /// Whether the nonterminal `x` derives `heap`, which has no nonterminal edge. `None` at a limit.
    pub fn derives(&mut self, x: usize, heap: &Heap, budget: &mut Budget) -> Option<bool> {
        let key = (x, Vec::from_iter(heap.external_nodes().map(|node| node.ty)));
        if !self.languages.contains_key(&key) {
            self.languages.insert(key.clone(), self.encode(x, &key.1, budget)?);
        }
        let Encoded { language, cells } = &self.languages[&key];
        let term = |node: usize| constant(&heap.nodes[node].ty).unwrap_or(CONSTANTS + node as Term);
        let cell = |is_node, name: &Name, terms: &[Term]| {
            Some(Atom {
                symbol: Symbol::Cell(*cells.get(&(is_node, name.clone()))?),
                terms: terms.into(),
            })
        };
        let inner = (0..heap.nodes.len()).filter(|&node| heap.is_inner(node));
        let nodes = inner.map(|node| cell(true, &heap.nodes[node].ty, &[term(node)]));
        let selectors =
            heap.selectors.iter().map(|s| cell(false, &s.label, &[term(s.source), term(s.target)]));
        let Some(atoms) = nodes.chain(selectors).collect() else { return Some(false) };
        language.has(heap.externals.iter().map(|&node| term(node)).collect(), atoms, budget)
    }

    fn encode(&self, x: usize, types: &[Name], budget: &mut Budget) -> Option<Encoded> {
        let mut encoder = Encoder::new(&self.sources);
        let nodes = types.iter().map(|ty| HeapNode { name: Name::default(), ty: ty.clone() });
        let name = &self.sources[0].tentacles.grammar.nonterminals()[x].name;
        let handle = Heap::handle(name, nodes);
        let cases = encoder.cases(0, &handle, None, &vec![Name::default(); types.len()]).ok()?;
        let call = encoder.call(name.clone(), cases, (CONSTANTS..).take(types.len()).collect());
        encoder.define().ok()?;
        let kinds = encoder.system.cells.iter().map(|cell| (is_node(cell), cell.name.clone()));
        let cells = kinds.zip(0..).collect();
        let theory = Theory::new(encoder.system, budget).ok()?;
        let theory = theory.with_private_slot(Some(super::encode::NODE_SLOT));
        Some(Encoded { language: Language::new(theory, Formula::from_iter([call])), cells })
    }
}
