//! Lines other than plain black ones. They differ in form as well as in colour.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ink {
    DashedBlue,
    ThickGreen,
    ThickDashedGreen,
    ThickDashedRed,
    DottedBrown,
    Faint,
}

/// An ink in numbers, for all media. Lengths are in pixels.
pub(super) struct Nib {
    /// In SVG, by which a dark page can give it another colour.
    pub class: &'static str,
    pub color: [u8; 3],
    pub width: f32,
    /// The lengths of a dash and of a gap.
    pub dashes: Option<[f32; 2]>,
}

impl Ink {
    pub(super) fn nib(self) -> Nib {
        let (class, color, width, dashes) = match self {
            Self::DashedBlue => ("blue", [21, 55, 224], 1.5, Some([5.0, 3.0])),
            Self::ThickGreen => ("green", [6, 122, 31], 2.8, None),
            Self::ThickDashedGreen => ("green", [6, 122, 31], 3.0, Some([8.0, 2.0])),
            Self::ThickDashedRed => ("red", [208, 22, 22], 3.0, Some([3.0, 2.0])),
            Self::DottedBrown => ("brown", [138, 75, 22], 1.3, Some([1.5, 3.0])),
            Self::Faint => ("faint", [170, 177, 186], 1.0, None),
        };
        Nib { class, color, width, dashes }
    }
}

impl Nib {
    /// As in `#1537e0`.
    pub fn hex(&self) -> String {
        let [red, green, blue] = self.color;
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}
