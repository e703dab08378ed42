//! Numbers of any width, packed into words.

/// The bits that it takes to write `number`.
#[inline]
pub(super) fn width(number: u64) -> u32 {
    u64::BITS - number.leading_zeros()
}

pub(crate) struct Writer<'a> {
    words: &'a mut Vec<u64>,
    word: u64,
    used: u32,
}

impl<'a> Writer<'a> {
    pub fn new(words: &'a mut Vec<u64>) -> Self {
        Self { words, word: 0, used: 0 }
    }

    #[inline(always)]
    pub fn put(&mut self, number: u64, bits: u32) {
        debug_assert!(width(number) <= bits);
        self.word |= number << self.used;
        self.used += bits;
        if self.used >= 64 {
            self.words.push(self.word);
            self.used -= 64;
            self.word = number >> 1 >> (bits - self.used - 1);
        }
    }

    /// Writes a number below 2³² after its width.
    #[inline(always)]
    pub fn put_sized(&mut self, number: u64) {
        let bits = width(number);
        self.put(number << 6 | u64::from(bits), bits + 6);
    }

    #[inline(always)]
    pub fn finish(self) {
        if self.used > 0 {
            self.words.push(self.word);
        }
    }
}

pub(crate) struct Reader<'a> {
    words: &'a [u64],
    at: usize,
}

impl<'a> Reader<'a> {
    pub fn new(words: &'a [u64]) -> Self {
        Self { words, at: 0 }
    }

    #[inline(always)]
    pub fn take(&mut self, bits: u32) -> u64 {
        let word = |index: usize| u128::from(self.words.get(index).copied().unwrap_or(0));
        let both = word(self.at / 64) | word(self.at / 64 + 1) << 64;
        let number = (both >> (self.at % 64)) as u64 & ((1u128 << bits) - 1) as u64;
        self.at += bits as usize;
        number
    }

    #[inline(always)]
    pub fn take_sized(&mut self) -> u64 {
        let bits = self.take(6) as u32;
        self.take(bits)
    }
}
