//! Formulas over numbered propositions.

/// Propositions are below 32, and a formula has fewer than 64 operators.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Formula {
    Constant(bool),
    Proposition(u32),
    Not(Box<Self>),
    Next(Box<Self>),
    And(Box<[Self; 2]>),
    Or(Box<[Self; 2]>),
    Implies(Box<[Self; 2]>),
    Until(Box<[Self; 2]>),
    Release(Box<[Self; 2]>),
}

impl Formula {
    pub fn finally(self) -> Self {
        Self::Until(Box::new([Self::Constant(true), self]))
    }

    pub fn globally(self) -> Self {
        Self::Release(Box::new([Self::Constant(false), self]))
    }

    fn parts(&self) -> &[Self] {
        use Formula::*;
        match self {
            Constant(_) | Proposition(_) => &[],
            Not(part) | Next(part) => std::slice::from_ref(part),
            And(parts) | Or(parts) | Implies(parts) | Until(parts) | Release(parts) => &parts[..],
        }
    }

    fn parts_mut(&mut self) -> &mut [Self] {
        use Formula::*;
        match self {
            Constant(_) | Proposition(_) => &mut [],
            Not(part) | Next(part) => std::slice::from_mut(part),
            And(parts) | Or(parts) | Implies(parts) | Until(parts) | Release(parts) => {
                &mut parts[..]
            }
        }
    }

    /// The number of its operators.
    pub fn size(&self) -> usize {
        usize::from(!self.parts().is_empty()) + self.parts().iter().map(Self::size).sum::<usize>()
    }

    /// Without `X`, a formula cannot tell how often a letter is repeated.
    pub fn counts_steps(&self) -> bool {
        matches!(self, Self::Next(_)) || self.parts().iter().any(Self::counts_steps)
    }

    /// For each implication that is claimed and not assumed, the formula with `false` as its conclusion. If
    /// one of those holds, the conclusion plays no part.
    pub fn without_conclusions(&self) -> Vec<Self> {
        self.variants(true)
    }

    fn variants(&self, is_claimed: bool) -> Vec<Self> {
        let mut found = Vec::new();
        if let (Self::Implies(parts), true) = (self, is_claimed)
            && parts[1] != Self::Constant(false)
        {
            found.push(Self::Not(Box::new(parts[0].clone())));
        }
        for (at, part) in self.parts().iter().enumerate() {
            let flips = at == 0 && matches!(self, Self::Not(_) | Self::Implies(_));
            for variant in part.variants(is_claimed != flips) {
                let mut whole = self.clone();
                whole.parts_mut()[at] = variant;
                found.push(whole);
            }
        }
        found
    }
}
