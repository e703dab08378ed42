//! SL-COMP's problems, whose cells are whole records.

use super::decode::Decoder;
use super::{Entailment, Inclusion, ProveOptions};
use crate::entail::Problem;
use crate::heap::Variable;
use crate::logic::Notation;

const NOTATION: Notation = Notation {
    constants: ["nil"; _],
    cell: |name, terms| format!("{}->{name}({})", terms[0], terms[1..].join(",")),
};

impl Problem {
    /// Whether the assertions entail the negated one. SL-COMP calls a valid problem `unsat`.
    ///
    /// In a counterexample, each record is a node with its constructor as its type.
    pub fn solve(&self, options: &ProveOptions) -> Entailment {
        let (question, names) = ((self.system.clone(), &self.claim), &self.claim.names);
        let inclusion =
            Inclusion::decide(question, None, &NOTATION, &mut options.budget(), |system, model| {
                let mut decoder = Decoder::new(model, names);
                for (name, &value) in names.iter().zip(&model.values) {
                    let (mut name, target) = (name.to_string(), decoder.node(value));
                    while decoder.heap.variables.iter().any(|variable| variable.name == name) {
                        name.push('_');
                    }
                    decoder.heap.variables.push(Variable { name: name.into(), target });
                }
                decoder.finish(system, |_| true)
            });
        inclusion.into()
    }
}
