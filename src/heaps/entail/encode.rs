//! Grammars and heaps as formulas with exactly their models.
//!
//! Each selector has a slot of its own. Each inner node has one more cell, which gives its type and
//! keeps it apart from every other node.

use indexmap::{IndexMap, IndexSet};
use smol_str::format_smolstr;

use super::tentacles::{Demand, Making, Tentacles};
use crate::base::{Name, limits};
use crate::heaps::grammar::{CONSTANTS as CONSTANT_NODES, NULL, Selector, is_constant};
use crate::heaps::logic::{
    Atom, CONSTANTS, Case, Cell, Claim, Formula, NIL, Notation, Predicate, Symbol, System, Term,
    Terms,
};
use crate::{Error, Heap};

pub(super) const NODE_SLOT: u32 = 0;

pub(super) const NOTATION: Notation = Notation {
    constants: ["null", "bool", "zero", "one", "minus_one"],
    cell: |name, terms| match terms {
        [source, target] => format!("{source}.{name}={target}"),
        _ => format!("{}:{name}", terms[0]),
    },
};

/// The constant that has this type, if there is one.
pub(super) fn constant(ty: &str) -> Option<Term> {
    (0..).zip(CONSTANT_NODES).find(|(_, (own, _))| *own == ty).map(|(term, _)| term)
}

/// Whether this is the cell that makes a node.
pub(super) fn is_node(cell: &Cell) -> bool {
    cell.slot == NODE_SLOT
}

/// A grammar, and what proofs put before the names of its nonterminals.
pub(super) struct Source<'g> {
    pub tentacles: Tentacles<'g>,
    prefix: &'static str,
    /// Those of each nonterminal.
    rules: Vec<Vec<usize>>,
}

impl<'g> Source<'g> {
    pub fn new(grammar: &'g crate::Grammar, prefix: &'static str) -> Self {
        Self { tentacles: Tentacles::new(grammar), prefix, rules: grammar.rules_by_head() }
    }
}

/// A node as a formula has it: its term, and what it asks of the edges on it.
pub(super) type Image = (Term, Demand);

/// Builds a system with just the nonterminals that its formulas reach.
pub(super) struct Encoder<'g> {
    sources: &'g [Source<'g>],
    pub system: System,
    /// Whether each cell is a node's, and its type or selector.
    cells: IndexSet<(bool, Name)>,
    /// The predicate for each source, nonterminal and list of demands.
    predicates: IndexMap<(usize, usize, Vec<Demand>), usize>,
}

impl<'g> Encoder<'g> {
    pub fn new(sources: &'g [Source<'g>]) -> Self {
        let (system, cells, predicates) = Default::default();
        Self { sources, system, cells, predicates }
    }

    fn cell(&mut self, is_node: bool, name: &Name, terms: &[Term]) -> Atom {
        let (number, is_new) = self.cells.insert_full((is_node, name.clone()));
        if is_new {
            let slot = if is_node { NODE_SLOT } else { 1 + number as u32 };
            let fields = Vec::from_iter((!is_node).then(|| name.clone()));
            self.system.cells.push(Cell { name: name.clone(), slot, fields });
        }
        Atom { symbol: Symbol::Cell(number as u32), terms: terms.into() }
    }

    /// The cell that makes `term` a node of its own.
    pub fn node(&mut self, ty: &Name, term: Term) -> Atom {
        self.cell(true, ty, &[term])
    }

    /// The types of the node cells so far.
    pub fn types(&self) -> Vec<Name> {
        self.cells.iter().filter(|(is_node, _)| *is_node).map(|(_, ty)| ty.clone()).collect()
    }

    /// A call of a new predicate.
    pub fn call(&mut self, name: Name, cases: Vec<Case>, terms: Terms) -> Atom {
        self.system.predicates.push(Predicate { name, rank: terms.len(), cases });
        Atom { symbol: Symbol::Predicate(self.system.predicates.len() as u32 - 1), terms }
    }

    /// The edges of a heap over a source.
    pub fn edges(
        &mut self,
        source: usize,
        heap: &Heap,
        nodes: &[Image],
        made: &[Making],
    ) -> Vec<Atom> {
        let selector =
            |s: &Selector| self.cell(false, &s.label, &[nodes[s.source].0, nodes[s.target].0]);
        let mut atoms = Vec::from_iter(heap.selectors.iter().map(selector));
        let Source { tentacles, .. } = &self.sources[source];
        for (number, edge) in heap.hyperedges.iter().enumerate() {
            let nonterminal = tentacles.grammar.callee(edge);
            let demand = |(at, &node): (usize, &usize)| {
                let making = made.iter().find(|making| making.2 == [number, at]);
                let demand = making.map_or(nodes[node].1.clone(), |m| Demand::Make(m.1.clone()));
                tentacles.needed([nonterminal, at], demand)
            };
            let key =
                (source, nonterminal, Vec::from_iter(edge.nodes.iter().enumerate().map(demand)));
            let terms = edge.nodes.iter().map(|&node| nodes[node].0).collect();
            atoms.push(Atom { symbol: Symbol::Predicate(self.predicate(key) as u32), terms });
        }
        atoms
    }

    /// For a source, a nonterminal and a list of demands. A new one has yet to be defined.
    fn predicate(&mut self, key: (usize, usize, Vec<Demand>)) -> usize {
        let Source { tentacles, prefix, .. } = &self.sources[key.0];
        *self.predicates.entry(key).or_insert_with_key(|(_, nonterminal, demands)| {
            let label = &tentacles.grammar.nonterminals()[*nonterminal].name;
            let name = format_smolstr!("{prefix}{label}{}", suffix(demands));
            self.system.predicates.push(Predicate { name, rank: demands.len(), cases: Vec::new() });
            self.system.predicates.len() - 1
        })
    }

    /// The image of each node of `heap`, and the cells of those that are new. The externals are the
    /// first variables if they are `parameters`. New variables are added to `names`.
    pub fn nodes(
        &mut self,
        heap: &Heap,
        made: &[Making],
        parameters: bool,
        names: &mut Vec<Name>,
    ) -> (Vec<Image>, Vec<Atom>) {
        let (mut images, mut atoms) = (Vec::new(), Vec::new());
        for (number, node) in heap.nodes.iter().enumerate() {
            let ty = made.iter().find(|making| making.0 == number).map_or(&node.ty, |m| &m.1);
            let position = heap.externals.iter().position(|&node| parameters && node == number);
            let term =
                constant(ty).or(position.map(|at| CONSTANTS + at as Term)).unwrap_or_else(|| {
                    let term = CONSTANTS + names.len() as Term;
                    names.push(if node.name.is_empty() { "x".into() } else { node.name.clone() });
                    atoms.push(self.node(ty, term));
                    term
                });
            images.push((term, Demand::Typed(ty.clone())));
        }
        (images, atoms)
    }

    /// The cases for a right-hand side that is to meet `demands`, or with `None` stands alone.
    /// `names` has its externals and any other variables that are in use.
    pub fn cases(
        &mut self,
        source: usize,
        heap: &Heap,
        demands: Option<&[Demand]>,
        names: &[Name],
    ) -> Result<Vec<Case>, Error> {
        let (mut null, mut must) = (Vec::new(), Vec::new());
        for (&node, demand) in heap.externals.iter().zip(demands.unwrap_or_default()) {
            let own = &heap.nodes[node].ty;
            match demand {
                Demand::None => {}
                Demand::Typed(ty) | Demand::Make(ty) if ty == own => {}
                Demand::Typed(_) if own == NULL || !is_constant(own) => null.push(node),
                Demand::Make(ty) if ty == NULL && !is_constant(own) => must.push(node),
                _ => return Ok(Vec::new()),
            }
        }
        let tentacles = &self.sources[source].tentacles;
        let ways = tentacles.makings(heap, |node| heap.is_inner(node), &must)?;
        let case = |made: &Vec<Making>| {
            let mut names = names.to_vec();
            let (mut nodes, mut atoms) = self.nodes(heap, made, true, &mut names);
            null.iter().for_each(|&node| nodes[node] = (NIL, Demand::None));
            for &node in heap.externals.iter().filter(|_| demands.is_none()) {
                // Nothing says what such an external is, so it may be any constant that a rule has.
                let attached = tentacles.grammar.tentacles_on(heap, node);
                let mut types =
                    attached.iter().flat_map(|&(_, tentacle)| tentacles.types(tentacle));
                if nodes[node].0 >= CONSTANTS && types.any(|ty| is_constant(ty) && ty != NULL) {
                    nodes[node].1 = Demand::None;
                }
            }
            atoms.extend(self.edges(source, heap, &nodes, made));
            let externals = (CONSTANTS..).zip(&heap.externals).map(|(own, &n)| [own, nodes[n].0]);
            let equal = externals.filter(|[own, term]| own != term).collect();
            Case { formula: Formula { atoms, equal, unequal: Vec::new() }, names }
        };
        Ok(ways.iter().map(case).collect())
    }

    /// Defines each nonterminal that has been used, and those that these use.
    pub fn define(&mut self) -> Result<(), Error> {
        for done in 0.. {
            let Some((key, &predicate)) = self.predicates.get_index(done) else { break };
            let (source, nonterminal, demands) = key.clone();
            limits::PREDICATES.check(self.predicates.len())?;
            // That the other grammar's nonterminal of this name has the same heaps may be a useful lemma.
            if let [first, second] = self.sources {
                let [own, other] = if source == 0 { [first, second] } else { [second, first] };
                let (own, other) = (own.tentacles.grammar, other.tentacles.grammar);
                let twin = other.nonterminal(&own.nonterminals()[nonterminal].name);
                if let Some(twin) = twin.filter(|&x| other.nonterminals()[x].rank == demands.len())
                {
                    self.predicate((1 - source, twin, demands.clone()));
                }
            }
            let Source { tentacles, rules, .. } = &self.sources[source];
            for rule in rules[nonterminal].iter().map(|&rule| &tentacles.grammar.rules()[rule]) {
                let mut body = rule.body.clone();
                body.name_nodes();
                let cases = self.cases(source, &body, Some(&demands), &external_names(&body))?;
                self.system.predicates[predicate].cases.extend(cases);
            }
        }
        Ok(())
    }

    /// Makes one predicate of a nonterminal that has the same rules in the first two sources.
    pub fn share(&mut self, claim: &mut Claim) {
        let [first, second] = self.sources else { return };
        let candidate = |((_, nonterminal, demands), &copy): (&(_, usize, Vec<Demand>), _)| {
            let name = &second.tentacles.grammar.nonterminals()[*nonterminal].name;
            let key = (0, first.tentacles.grammar.nonterminal(name)?, demands.clone());
            Some((copy, *self.predicates.get(&key)?))
        };
        let candidates = self.predicates.iter().filter(|(key, _)| key.0 == 1).filter_map(candidate);
        let candidates = std::collections::BTreeMap::from_iter(candidates);
        claim.hints = candidates.iter().map(|(&copy, &original)| [original, copy]).collect();
        for shared in self.system.merge_copies(candidates, claim) {
            claim.hints.retain(|hint| hint[0] != shared);
            let name = &mut self.system.predicates[shared].name;
            *name = name[first.prefix.len()..].into();
        }
    }
}

/// `[_,Tree,!NULL]`, or nothing if there are no demands.
fn suffix(demands: &[Demand]) -> String {
    let word = |demand: &Demand| match demand {
        Demand::None => "_".to_owned(),
        Demand::Typed(ty) => ty.to_string(),
        Demand::Make(ty) => format!("!{ty}"),
    };
    match demands.iter().all(|demand| *demand == Demand::None) {
        true => String::new(),
        false => format!("[{}]", Vec::from_iter(demands.iter().map(word)).join(",")),
    }
}

/// The externals of a heap whose nodes have names.
pub(super) fn external_names(heap: &Heap) -> Vec<Name> {
    heap.externals.iter().map(|&node| heap.nodes[node].name.clone()).collect()
}
