//! Lists, strings and integers with variables.

use crate::kernel::smt::{Poly, Variable};

/// A part of a list or of a string. In a polynomial, a variable for many parts is their number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Piece {
    /// Any number of parts.
    Many(Variable),
    /// An integer or a string.
    Atom(Variable),
    /// In a string, the code of a letter.
    Int(Poly),
    Text(Vec<Piece>),
}

pub(crate) type Pieces = Vec<Piece>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Int,
    Char,
    String,
    Atom,
    List,
}

pub(crate) fn is_many(piece: &Piece) -> bool {
    matches!(piece, Piece::Many(_))
}

/// The number of parts.
pub(crate) fn length(pieces: &[Piece]) -> Poly {
    let each = |piece: &Piece| match piece {
        Piece::Many(variable) => Poly::variable(*variable),
        _ => Poly::constant(1),
    };
    pieces.iter().fold(Poly::default(), |sum, piece| &sum + &each(piece))
}

pub(crate) fn mentions(pieces: &[Piece], variable: Variable) -> bool {
    pieces.iter().any(|piece| match piece {
        Piece::Many(other) | Piece::Atom(other) => *other == variable,
        Piece::Int(poly) => poly.variables().any(|other| other == variable),
        Piece::Text(inner) => mentions(inner, variable),
    })
}

pub(crate) fn weight(pieces: &[Piece]) -> usize {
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
}
