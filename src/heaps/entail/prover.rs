//! Inclusion between the languages of two right-hand sides.

use super::decode::Decoder;
use super::encode::{self, Encoder, Source};
use crate::base::{Budget, Name};
use crate::heaps::grammar::is_constant;
use crate::heaps::logic::{
    self, CONSTANTS, Case, Claim, Decision, Formula, Model, Notation, Shown, System, Term, Theory,
};
use crate::{Error, Grammar, Heap};

#[derive(Clone, Debug)]
pub(crate) enum Inclusion {
    Holds(Shown),
    /// With a concrete heap that only the left side derives.
    Fails(Heap),
    Unknown(String),
}

impl Inclusion {
    pub(super) fn decide(
        (system, claim): (System, &Claim),
        private_slot: Option<u32>,
        notation: &Notation,
        budget: &mut Budget,
        decode: impl FnOnce(&System, &Model) -> Heap,
    ) -> Self {
        let theory = match Theory::new(system, budget) {
            Ok(theory) => theory.with_private_slot(private_slot),
            Err(spent) => return Self::Unknown(logic::reason(spent)),
        };
        match theory.decide(claim, budget) {
            Decision::Valid(proof) => Self::Holds(proof.show(&theory.system, claim, notation)),
            Decision::Invalid(model) => Self::Fails(decode(&theory.system, &model)),
            Decision::Unknown(reason) => Self::Unknown(reason),
        }
    }

    /// For a claim about heaps. `pin` gives a counterexample its externals and variables.
    pub(super) fn of_heaps(
        encoder: Encoder,
        claim: &Claim,
        budget: &mut Budget,
        pin: impl FnOnce(&mut Decoder, &Model),
    ) -> Self {
        let decode = |system: &System, model: &Model| {
            let mut decoder = Decoder::new(model, &claim.names);
            pin(&mut decoder, model);
            decoder.finish(system, encode::is_node)
        };
        Self::decide(
            (encoder.system, claim),
            Some(encode::NODE_SLOT),
            &encode::NOTATION,
            budget,
            decode,
        )
    }

    /// Whether all of them hold. It asks for none after the first that fails.
    pub(super) fn all(
        inclusions: impl Iterator<Item = Result<Self, Error>>,
    ) -> Result<Self, Error> {
        let (mut proofs, mut doubt) = (Vec::new(), None);
        for inclusion in inclusions {
            match inclusion? {
                Self::Holds(proof) => proofs.push(proof.text),
                unknown @ Self::Unknown(_) => doubt = Some(unknown),
                fails => return Ok(fails),
            }
        }
        Ok(doubt
            .unwrap_or(Self::Holds(Shown { text: proofs.join("\n"), method: "cases".to_owned() })))
    }
}

pub(crate) struct Prover<'g> {
    /// Left sides are over the first, and right sides over the last.
    pub(super) sources: Vec<Source<'g>>,
}

impl<'g> Prover<'g> {
    pub fn new(grammar: &'g Grammar) -> Self {
        Self { sources: vec![Source::new(grammar, "")] }
    }

    /// Whether `right` derives every heap that `left` does, wherever their externals are attached:
    /// also to one node, or to NULL.
    pub fn includes(&self, left: &Heap, right: &Heap, budget: &mut Budget) -> Inclusion {
        assert_eq!(left.externals.len(), right.externals.len());
        self.decide(left, Some(right), budget).unwrap_or_else(|e| Inclusion::Unknown(e.to_string()))
    }

    /// With no right side, whether `left` derives no heap.
    pub(super) fn decide(
        &self,
        left: &Heap,
        right: Option<&Heap>,
        budget: &mut Budget,
    ) -> Result<Inclusion, Error> {
        // To encode a large grammar takes long, and a caller may have many questions.
        if let Err(spent) = budget.check_time() {
            return Ok(Inclusion::Unknown(logic::reason(spent)));
        }
        let (mut encoder, mut left) = (Encoder::new(&self.sources), left.clone());
        left.name_nodes();
        let mut claim = Claim { names: encode::external_names(&left), ..Claim::default() };
        claim.left = side(&mut encoder, (0, "left"), &left, &mut claim.names)?;
        claim.first_existential = CONSTANTS + claim.names.len() as Term;
        let last = (self.sources.len() - 1, "right");
        match right {
            Some(right) => claim.right = side(&mut encoder, last, right, &mut claim.names)?,
            None => claim.right.unequal.push([logic::NIL; 2]),
        }
        encoder.define()?;
        encoder.share(&mut claim);
        Ok(Inclusion::of_heaps(encoder, &claim, budget, |decoder, model| {
            for (&value, &external) in model.values.iter().zip(&left.externals) {
                let node = decoder.node(value);
                if !is_constant(&decoder.heap.nodes[node].ty) {
                    decoder.heap.nodes[node].ty = left.nodes[external].ty.clone();
                }
                decoder.heap.externals.push(node);
            }
        }))
    }
}

/// The one case of `heap`, or else a call of a predicate that has them all.
fn side(
    encoder: &mut Encoder,
    (source, name): (usize, &str),
    heap: &Heap,
    names: &mut Vec<Name>,
) -> Result<Formula, Error> {
    Ok(match <[Case; 1]>::try_from(encoder.cases(source, heap, None, names)?) {
        Ok([case]) => {
            *names = case.names;
            case.formula
        }
        Err(cases) => {
            let call = encoder.call(name.into(), cases, (CONSTANTS..).take(names.len()).collect());
            Formula::from_iter([call])
        }
    })
}
