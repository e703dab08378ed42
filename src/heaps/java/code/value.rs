//! What a register or a field holds, or what is known of that.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Value {
    /// In a register, nothing that will be read. In a field, whatever a nonterminal gives it, or else anything.
    #[default]
    Absent,
    Null,
    Object(u32),
    /// A number of any type. Floating-point numbers are kept as their bits.
    Int(i64),
    /// An `int` from the first to the second, which is larger.
    Range(i32, i32),
    /// Any number, or any reference, `null` included.
    Any(Origin),
    /// Any reference but `null`.
    Something(Origin),
    /// An immutable object, with its class and content: the number of a string constant or of a class, the number
    /// in a box, or the ordinal of an enum's constant.
    Known(u32, i64),
    /// The same with any content.
    Opaque(u32),
    /// A method and an instruction of it, for messages.
    Site(u32, u32),
    /// In a field, one that a caller has kept. To read it gives anything, and it cannot be written.
    Withheld,
}

/// Why a value is not known: the field that it came from, or one of the constants. That tells what to
/// track if a proof fails for want of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Origin(pub u32);

impl Origin {
    /// No more precision would tell.
    pub const INPUT: Self = Self(0);
    /// It was a known number, but took too many values.
    pub const WIDENED: Self = Self(1);

    pub fn of_field(field: u32) -> Self {
        Self(field + 2)
    }

    pub fn field(self) -> Option<u32> {
        self.0.checked_sub(2)
    }
}

impl Value {
    pub const ANY: Self = Self::Any(Origin::INPUT);

    pub fn of_bool(value: bool) -> Self {
        Self::Int(value.into())
    }

    /// An `int` within these bounds, which are in order.
    pub fn within(low: i64, high: i64) -> Self {
        match (i32::try_from(low), i32::try_from(high)) {
            (Ok(_), Ok(_)) if low == high => Self::Int(low),
            (Ok(low), Ok(high)) => Self::Range(low, high),
            _ => Self::ANY,
        }
    }

    /// The least and the greatest `int` that it may be.
    pub fn bounds(self) -> (i64, i64) {
        match self {
            Self::Int(value) => (value, value),
            Self::Range(low, high) => (low.into(), high.into()),
            _ => (i32::MIN.into(), i32::MAX.into()),
        }
    }

    #[inline]
    pub fn object(self) -> Option<u32> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    /// Whether it is not worth keeping in an object that is folded away.
    #[inline]
    pub fn is_vague(self) -> bool {
        matches!(self, Self::Range(..) | Self::Any(_) | Self::Something(_))
    }

    pub fn origin(self) -> Option<Origin> {
        match self {
            Self::Any(origin) | Self::Something(origin) => Some(origin),
            _ => None,
        }
    }
}
