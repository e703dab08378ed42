//! Entailment between two heaps over a grammar, whose nodes correspond by name.

use indexmap::IndexSet;

use super::encode::{Encoder, Image, Source, constant};
use super::tentacles::{Demand, Making};
use super::twins::twins;
use super::{Entailment, Inclusion, ProveOptions};
use crate::base::{Budget, DEFAULT_TYPE};
use crate::heaps::grammar::{HeapNode, NULL, Variable, is_constant};
use crate::heaps::logic::{CONSTANTS, Case, Claim, Formula, NIL, Term, Terms};
use crate::{Error, Grammar, Heap};

impl Grammar {
    /// Whether `right` derives every concrete heap that `left` derives.
    ///
    /// Distinct nodes of `left` are distinct. A name or a variable on both sides is the same node.
    /// A node only on the left may be folded away, unless it has a variable. A node only on the
    /// right stands for any node.
    ///
    /// ```
    /// use grafold::entail::{ProveOptions, Validity};
    /// use grafold::{Format, Grammar};
    ///
    /// let rules = "L(a,b) -> a.next=b \n L(a,b) -> a.next=x L(x,b)";
    /// let grammar = Grammar::parse(rules, Format::Hrg, "list.hrg")?;
    /// let heap = |text| grammar.parse_heap(text, Format::Hrg, "heap");
    /// let (left, right) = (heap("L(a,b) L(b,c)")?, heap("L(a,c)")?);
    /// assert_eq!(grammar.entails(&left, &right, &ProveOptions::new())?.verdict(), Validity::Valid);
    /// # Ok::<(), grafold::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a heap is not over this grammar, a variable is only on the right, the two sides give one
    /// node different types, or the question is past a limit. Also in place of a "valid" that would
    /// rest on a slip, such as an edge on a node of the wrong type.
    pub fn entails(
        &self,
        left: &Heap,
        right: &Heap,
        options: &ProveOptions,
    ) -> Result<Entailment, Error> {
        [left, right]
            .into_iter()
            .try_for_each(|heap| self.admit(heap).map_err(|flaw| flaw.error))?;
        let sources = [Source::new(self, "")];
        let (mut left, twins) = (left.clone(), twins(left, right)?);
        require_same_types(self, [&left, right], &twins)?;
        for (node, twin) in
            right.nodes.iter().zip(&twins).flat_map(|(n, all)| all.iter().map(move |&t| (n, t)))
        {
            if is_untyped(self, &left.nodes[twin].ty) && !is_constant(&node.ty) {
                left.nodes[twin].ty = node.ty.clone();
            }
        }
        let left = &left;
        let question = Question { sources: &sources, left, right, twins };
        let (ways, mut budget) =
            (sources[0].tentacles.makings(left, |_| true, &[])?, options.budget());
        let inclusion = Inclusion::all(ways.iter().map(|made| question.decide(made, &mut budget)))?;
        if matches!(inclusion, Inclusion::Holds(_)) {
            self.require_no_slip().and_then(|()| require_fitting_types(self, left))?;
        }
        let warnings =
            IndexSet::<_>::from_iter([left, right].map(|heap| self.strangers(heap)).concat());
        Ok(Entailment { inclusion, warnings: warnings.into_iter().collect() })
    }
}

/// Whether a node has this type only because nothing says what it is.
fn is_untyped(grammar: &Grammar, ty: &str) -> bool {
    ty == DEFAULT_TYPE && !grammar.alphabet().has_type(ty)
}

/// For each node, whether its type is not the one that it would get if none were written.
fn written(grammar: &Grammar, heap: &Heap) -> Vec<bool> {
    let types = heap.nodes.iter().map(|node| &node.ty).zip(grammar.expected_types(heap));
    types.map(|(ty, expected)| expected != Ok(ty) && ty != DEFAULT_TYPE).collect()
}

/// An edge on a node of a type that none of its rules has there stands for no heap, and so would
/// entail anything.
fn require_fitting_types(grammar: &Grammar, heap: &Heap) -> Result<(), Error> {
    for edge in &heap.hyperedges {
        let tentacles = &grammar.typing().tentacles[grammar.callee(edge)];
        for (types, &node) in tentacles.iter().zip(&edge.nodes) {
            let (HeapNode { name, ty }, label) = (&heap.nodes[node], &edge.label);
            if let Some(expected) = types.first().filter(|_| ty != NULL && !types.contains(ty)) {
                return Err(Error::invalid(format!(
                    "type clash: `{name}` is `{ty}` on the left side, but `{label}` takes `{expected}` there"
                )));
            }
        }
    }
    Ok(())
}

fn require_same_types(
    grammar: &Grammar,
    [left, right]: [&Heap; 2],
    twins: &[Vec<usize>],
) -> Result<(), Error> {
    for ((HeapNode { name, ty }, twins), is_written) in
        right.nodes.iter().zip(twins).zip(written(grammar, right))
    {
        let mut others = twins.iter().map(|&twin| &left.nodes[twin].ty);
        if let Some(other) = others.find(|&other| {
            other != ty && other != NULL && !is_untyped(grammar, other) && is_written && ty != NULL
        }) {
            return Err(Error::invalid(format!(
                "node `{name}` has the type `{other}` on the left side, but `{ty}` on the right"
            )));
        }
    }
    Ok(())
}

struct Question<'a> {
    sources: &'a [Source<'a>; 1],
    left: &'a Heap,
    right: &'a Heap,
    twins: Vec<Vec<usize>>,
}

impl Question<'_> {
    /// For the heaps of the left side in which its edges have `made` some nodes constants.
    fn decide(&self, made: &[Making], budget: &mut Budget) -> Result<Inclusion, Error> {
        let (mut encoder, mut claim, left) =
            (Encoder::new(self.sources), Claim::default(), self.left);
        let images;
        (images, claim.left.atoms) = encoder.nodes(left, made, false, &mut claim.names);
        claim.left.atoms.extend(encoder.edges(0, left, &images, made));
        claim.first_existential = CONSTANTS + claim.names.len() as Term;
        let kept = IndexSet::<_>::from_iter(left.pins().chain(self.twins.concat()));
        let mut kept = Vec::from_iter(kept.into_iter().map(|node| images[node].clone()));
        kept.retain(|(term, _)| *term >= CONSTANTS);
        kept.sort_by_key(|(term, _)| *term);
        for (term, demand) in &kept {
            if let Demand::Typed(ty) = demand {
                claim.right.atoms.push(encoder.node(ty, *term));
            }
        }
        let nodes = self.right_nodes(&images, &mut claim);
        claim.right.atoms.extend(encoder.edges(0, self.right, &nodes, &[]));
        encoder.define()?;
        // Typed nodes come first, so that an untyped one can be any of them.
        let mut loose =
            Vec::from_iter(nodes.into_iter().filter(|n| n.0 >= claim.first_existential));
        loose.sort_by_key(|(_, demand)| *demand == Demand::None);
        for node in loose {
            any_node(&mut encoder, &mut claim, &node, &kept);
            kept.push(node);
        }
        Ok(Inclusion::of_heaps(encoder, &claim, budget, |decoder, _| {
            let nodes = Vec::from_iter(images.iter().map(|&(term, _)| decoder.node(term)));
            let Heap { externals, variables, .. } = &mut decoder.heap;
            externals.extend(left.externals.iter().map(|&node| nodes[node]));
            // A node that has become a constant is shown as a variable on that.
            let constants = made.iter().map(|&(node, ..)| (&left.nodes[node].name, node));
            for (name, node) in left.variables.iter().map(|v| (&v.name, v.target)).chain(constants)
            {
                if !name.is_empty() && variables.iter().all(|known| known.name != *name) {
                    variables.push(Variable { name: name.clone(), target: nodes[node] });
                }
            }
        }))
    }

    /// A node that is only on the right gets a new variable. It keeps its type if that is written,
    /// or if an edge asks for one.
    fn right_nodes(&self, left: &[Image], claim: &mut Claim) -> Vec<Image> {
        let tentacles = &self.sources[0].tentacles;
        let (written, mut images) = (written(tentacles.grammar, self.right), Vec::new());
        for (number, (HeapNode { name, ty }, twins)) in
            self.right.nodes.iter().zip(&self.twins).enumerate()
        {
            let known = constant(ty).map(|term| (term, Demand::Typed(ty.clone())));
            let image =
                known.or(twins.first().map(|&twin| left[twin].clone())).unwrap_or_else(|| {
                    let edges = tentacles.grammar.tentacles_on(self.right, number);
                    let mut types =
                        edges.iter().flat_map(|&(_, tentacle)| tentacles.types(tentacle));
                    let is_typed = written[number] || types.any(|ty| !is_constant(ty));
                    claim.names.push(if name.is_empty() { "z".into() } else { name.clone() });
                    let demand = if is_typed { Demand::Typed(ty.clone()) } else { Demand::None };
                    (CONSTANTS + claim.names.len() as Term - 1, demand)
                });
            let equal = twins.iter().map(|&twin| [image.0, left[twin].0]).filter(|[a, b]| a != b);
            claim.right.equal.extend(equal);
            images.push(image);
        }
        images
    }
}

/// Says that no rule makes `node`: it is a node of its own, one that is `kept`, or a constant.
fn any_node(encoder: &mut Encoder, claim: &mut Claim, (term, demand): &Image, kept: &[Image]) {
    let fits = |other: &Demand| *demand == Demand::None || other == demand;
    let others = kept.iter().filter(|(_, other)| fits(other)).map(|(term, _)| *term);
    let terms = Terms::from_iter([*term].into_iter().chain(others));
    let names = Vec::from_iter(terms.iter().map(|t| claim.names[(t - CONSTANTS) as usize].clone()));
    let types = encoder.types().into_iter().filter(|ty| fits(&Demand::Typed(ty.clone())));
    let own = types.map(|ty| (vec![encoder.node(&ty, CONSTANTS)], vec![]));
    let constants = if *demand == Demand::None { NIL..CONSTANTS } else { NIL..NIL + 1 };
    let aliases = constants.chain((CONSTANTS..).take(terms.len()).skip(1));
    let cases = own.chain(aliases.map(|other| (vec![], vec![[CONSTANTS, other]])));
    let case = |(atoms, equal)| Case {
        formula: Formula { atoms, equal, unequal: vec![] },
        names: names.clone(),
    };
    let cases = cases.map(case).collect();
    claim.right.atoms.push(encoder.call("any".into(), cases, terms));
}
