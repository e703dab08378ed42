//! Labels with variables, and how the labels of a rule match them.

use crate::base::Name;
use crate::kernel::smt::Poly;
use crate::rules::gp2::Labelled;
use crate::rules::gp2::syntax::{Int, Label, Marking, Sort, Term, split_pattern};
use crate::rules::symbolic::{All, Facts, Halt, Piece, Pieces, Prover, Reply, Split, is_many};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sym {
    pub(super) list: Pieces,
    pub(super) mark: Poly,
    /// 1 or 0.
    pub(super) root: Poly,
}

impl Labelled<Sym> {
    /// With all that has been learnt of its variables put in.
    pub(super) fn resolved(&self, facts: &Facts) -> Self {
        let mut graph = self.clone();
        for Sym { list, mark, root } in graph.labels.nodes.iter_mut().chain(&mut graph.labels.edges)
        {
            facts.resolve(list);
            facts.resolve_number(mark);
            facts.resolve_number(root);
        }
        graph
    }
}

/// The sorts of a rule's variables, and the values of those that have one.
pub(super) struct Values<'a> {
    pub sorts: &'a [(Name, Sort)],
    pub values: Vec<Option<Pieces>>,
}

impl<'a> Values<'a> {
    pub fn new(sorts: &'a [(Name, Sort)]) -> Self {
        Self { sorts, values: vec![None; sorts.len()] }
    }
}

impl Prover<'_> {
    pub(super) fn same_label(&mut self, a: &Sym, b: &Sym) -> Reply {
        let mut all = All::default();
        Ok(all.and(self.same(&a.mark, &b.mark))?
            && all.and(self.same(&a.root, &b.root))?
            && all.and(self.equal(&a.list, &b.list))?
            && all.end()?)
    }

    pub(super) fn has_mark(&mut self, label: &Sym, mark: Marking) -> Reply {
        match mark {
            Marking::Fixed(mark) => self.same(&label.mark, &Poly::constant(mark)),
            // Only `any` has variables for marks.
            _ => Ok(label.mark != Poly::default()),
        }
    }

    pub(super) fn has_root(&mut self, label: &Sym, root: Option<bool>) -> Reply {
        root.map_or(Ok(true), |root| self.same(&label.root, &Poly::constant(root)))
    }

    /// Whether `label` fits a left label, given the variables that have values. The others get one.
    pub(super) fn fit(&mut self, pattern: &Label, label: &Sym, values: &mut Values) -> Reply {
        let mut all = All::default();
        Ok(all.and(self.has_mark(label, pattern.mark))?
            && all.and(self.has_root(label, pattern.root))?
            && all.and(self.bind(&pattern.list, &label.list, values))?
            && all.end()?)
    }

    pub(super) fn bind(
        &mut self,
        pattern: &[Term],
        mut pieces: &[Piece],
        values: &mut Values,
    ) -> Reply {
        self.budget.charge(4 + pieces.len())?;
        let (front, many, back) = split_pattern(pattern, values.sorts);
        if many.is_none() && pieces.iter().filter(|piece| !is_many(piece)).count() > front.len() {
            return Ok(false);
        }
        let mut all = All::default();
        for (term, is_first) in
            front.iter().map(|term| (term, true)).chain(back.iter().rev().map(|term| (term, false)))
        {
            let reply =
                match if is_first { pieces.split_off_first() } else { pieces.split_off_last() } {
                    None => return Ok(false),
                    Some(&Piece::Many(variable)) => {
                        return Err(Halt::Split(Split::Narrow(variable, is_first)));
                    }
                    Some(piece) => self.bind_one(term, piece, values),
                };
            if !all.and(reply)? {
                return Ok(false);
            }
        }
        let rest = match many {
            Some(variable) => self.assign(variable, pieces, values),
            None => self.equal(pieces, &[]),
        };
        Ok(all.and(rest)? && all.end()?)
    }

    fn bind_one(&mut self, term: &Term, piece: &Piece, values: &mut Values) -> Reply {
        match (term, piece) {
            (&Term::Variable(variable), _)
            | (&Term::Int(Int::Variable(variable)), Piece::Int(_)) => {
                self.assign(variable, std::slice::from_ref(piece), values)
            }
            (_, Piece::Atom(variable)) => Err(Halt::Split(Split::Sort(*variable))),
            (&Term::Int(Int::Constant(number)), Piece::Int(poly)) => {
                self.same(poly, &Poly::constant(number))
            }
            (&Term::Letter(letter), Piece::Int(poly)) => {
                self.same(poly, &Poly::constant(u32::from(letter)))
            }
            (Term::Text(pattern), Piece::Text(letters)) => self.bind(pattern, letters, values),
            _ => Ok(false),
        }
    }

    fn assign(&mut self, variable: usize, pieces: &[Piece], values: &mut Values) -> Reply {
        self.equal(values.values[variable].get_or_insert_with(|| pieces.to_vec()), pieces)
    }
}
