//! Some of the cells of a model, one bit each.

use super::model::MOST_CELLS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Cells([u64; MOST_CELLS / 64]);

impl Cells {
    pub fn one(cell: usize) -> Self {
        let mut cells = Self::default();
        cells.0[cell / 64] = 1 << (cell % 64);
        cells
    }

    pub fn has(&self, cell: usize) -> bool {
        self.0[cell / 64] >> (cell % 64) & 1 == 1
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn holds(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| b & !a == 0)
    }

    /// The union, unless they share a cell.
    pub fn beside(&self, other: &Self) -> Option<Self> {
        let is_apart = self.0.iter().zip(&other.0).all(|(a, b)| a & b == 0);
        is_apart.then(|| Self(std::array::from_fn(|i| self.0[i] | other.0[i])))
    }
}
