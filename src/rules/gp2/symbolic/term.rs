//! Labels with variables.

use crate::kernel::smt::{Poly, Variable};

/// A part of a list or of a string. In a polynomial, a variable for many parts is their number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Piece {
    /// Any number of parts.
    Many(Variable),
    /// An integer or a string.
    Atom(Variable),
    /// In a string, the code of a letter.
    Int(Poly),
    Text(Vec<Piece>),
}

pub(super) type Pieces = Vec<Piece>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sym {
    pub(super) list: Pieces,
    pub(super) mark: Poly,
    /// 1 or 0.
    pub(super) root: Poly,
}

pub(super) fn is_many(piece: &Piece) -> bool {
    matches!(piece, Piece::Many(_))
}

/// The number of parts.
pub(super) fn length(pieces: &[Piece]) -> Poly {
    let each = |piece: &Piece| match piece {
        Piece::Many(variable) => Poly::variable(*variable),
        _ => Poly::constant(1),
    };
    pieces.iter().fold(Poly::default(), |sum, piece| &sum + &each(piece))
}

pub(super) fn mentions(pieces: &[Piece], variable: Variable) -> bool {
    pieces.iter().any(|piece| match piece {
        Piece::Many(other) | Piece::Atom(other) => *other == variable,
        Piece::Int(poly) => poly.variables().any(|other| other == variable),
        Piece::Text(inner) => mentions(inner, variable),
    })
}

pub(super) fn weight(pieces: &[Piece]) -> usize {
    let each = |piece: &Piece| match piece {
        Piece::Int(poly) => 1 + poly.weight(),
        Piece::Text(inner) => 1 + weight(inner),
        _ => 1,
    };
    pieces.iter().map(each).sum()
}

/// The value of a variable.
#[derive(Clone, Debug)]
pub(super) struct Binding {
    pub variable: Variable,
    /// For a variable that is no integer.
    pub pieces: Pieces,
    /// What takes its place in polynomials.
    pub number: Poly,
}

impl Binding {
    pub fn of_pieces(variable: Variable, pieces: Pieces) -> Self {
        Self { variable, number: length(&pieces), pieces }
    }

    pub fn of_number(variable: Variable, number: Poly) -> Self {
        Self { variable, pieces: Vec::new(), number }
    }

    pub fn poly(&self, poly: &mut Poly) {
        if poly.variables().any(|other| other == self.variable) {
            *poly = poly.substitute(|v| {
                if v == self.variable { self.number.clone() } else { Poly::variable(v) }
            });
        }
    }

    pub fn list(&self, pieces: &mut Pieces) {
        for mut piece in std::mem::take(pieces) {
            match &mut piece {
                Piece::Many(variable) | Piece::Atom(variable) if *variable == self.variable => {
                    pieces.extend_from_slice(&self.pieces);
                    continue;
                }
                Piece::Int(poly) => self.poly(poly),
                Piece::Text(inner) => self.list(inner),
                _ => {}
            }
            pieces.push(piece);
        }
    }

    pub fn label(&self, label: &mut Sym) {
        self.list(&mut label.list);
        self.poly(&mut label.mark);
        self.poly(&mut label.root);
    }
}
