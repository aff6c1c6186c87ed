//! The bytes of a `dN.M` field: M, N, then the magnitude in base 100 with the sign in its top bit.

use super::numeral::{Numeral, ShortText, two_digits};
use crate::ValueError;

const SIGN: u8 = 0x80;
const EVERY_BYTE: u64 = 0x0101_0101_0101_0101;

/// A valid decimal type. The slices given to its methods have the size of that type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub digits: u8,
    pub scale: u8,
}

impl Shape {
    #[inline(always)]
    fn whole_digits(self) -> u8 {
        self.digits - self.scale
    }

    #[inline(always)]
    fn has_header(self, bytes: &[u8]) -> bool {
        [bytes[0], bytes[1]] == [self.scale, self.digits]
    }

    #[inline]
    pub fn validate(self, bytes: &[u8]) -> Result<(), ValueError> {
        let pair = |at: usize| bytes[at] & !SIGN;
        let valid = self.has_header(bytes)
            && (2..bytes.len()).all(|at| pair(at) <= 99)
            && (self.whole_digits().is_multiple_of(2) || pair(2) <= 9)
            && (self.scale.is_multiple_of(2) || pair(bytes.len() - 1).is_multiple_of(10));
        if valid { Ok(()) } else { zero_or_bad(bytes) }
    }

    /// Inlined so that a constant shape leaves a few word operations and one branch.
    #[inline(always)]
    pub fn mantissa(self, bytes: &[u8]) -> Result<i64, ValueError> {
        let (pairs, half) = bytes[2..].split_at(bytes.len() - 2 - usize::from(self.scale % 2));
        let (high, low) = pairs.split_at(pairs.len().saturating_sub(8));
        let (mut magnitude, mut is_plain) = eight_pairs(low);
        is_plain &= self.has_header(bytes) & (self.whole_digits().is_multiple_of(2) | (bytes[2] & !SIGN <= 9));
        if let [zeros @ .., ninth] = high {
            is_plain &= zeros.iter().fold(0, |all, pair| all | pair) & !SIGN == 0;
            is_plain &= ninth & !SIGN <= if half.is_empty() { 99 } else { 9 };
            magnitude += u64::from(ninth & !SIGN) * 10u64.pow(16);
        }
        if let [last] = half {
            let digit = HALF_PAIRS[usize::from(*last)];
            magnitude = magnitude.wrapping_mul(10).wrapping_add(digit.into());
            is_plain &= digit <= 9;
        }
        if !is_plain {
            return self.unusual_mantissa(bytes);
        }
        let magnitude = magnitude.cast_signed();
        Ok(if bytes[2] & SIGN == 0 { magnitude } else { -magnitude })
    }

    /// Of bad bytes, a field never written, or more than 18 digits.
    #[cold]
    fn unusual_mantissa(self, bytes: &[u8]) -> Result<i64, ValueError> {
        self.wide_mantissa(bytes)?.try_into().map_err(|_| ValueError::Overflow)
    }

    #[inline]
    pub fn wide_mantissa(self, bytes: &[u8]) -> Result<i128, ValueError> {
        self.validate(bytes)?;
        let (pairs, half) = bytes[2..].split_at(bytes.len() - 2 - usize::from(self.scale % 2));
        let words = pairs.rchunks(8).rev().map(|chunk| (10u64.pow(16), eight_pairs(chunk).0));
        let last = half.iter().map(|&last| (10, HALF_PAIRS[usize::from(last)].into()));
        let magnitude = words
            .chain(last)
            .try_fold(0u128, |sum, (base, part)| sum.checked_mul(base.into())?.checked_add(part.into()));
        magnitude.and_then(|magnitude| with_sign(magnitude, bytes[2] & SIGN != 0)).ok_or(ValueError::Overflow)
    }

    /// The exact number, with all `scale` places.
    pub fn to_text(self, bytes: &[u8]) -> Result<ShortText, ValueError> {
        self.validate(bytes).map(|()| self.valid_to_text(bytes))
    }

    pub fn valid_to_text(self, bytes: &[u8]) -> ShortText {
        ShortText::filled_by(|room| self.spell(bytes, room))
    }

    /// Puts a valid field's text at the start of `room`, and gives its length. It needs a byte more than that.
    #[inline]
    pub fn spell(self, bytes: &[u8], room: &mut [u8]) -> usize {
        let body = &bytes[2..];
        let (whole, fraction) = body.split_at(self.whole_digits().div_ceil(2).into());
        let zeros = body.iter().take_while(|&pair| pair & !SIGN == 0).count();
        room[0] = b'-';
        let mut length = usize::from(body[0] & SIGN != 0 && zeros < body.len());
        let (&first, rest) = whole.get(zeros..).and_then(<[u8]>::split_first).unwrap_or((&0, &[]));
        let [tens, ones] = two_digits(first);
        room[length] = tens;
        length += usize::from(tens != b'0');
        room[length] = ones;
        length += 1 + spell_pairs(rest, &mut room[length + 1..]);
        room[length] = b'.';
        spell_pairs(fraction, &mut room[length + 1..]);
        length + usize::from(self.scale > 0) + usize::from(self.scale)
    }

    pub fn encode_text(self, text: &str, out: &mut [u8]) -> Result<(), ValueError> {
        let numeral = Numeral::parse(text)?;
        self.encode(numeral.negative, numeral.digits(), out)
    }

    /// Inlined, so that a constant shape leaves a few multiplications.
    #[inline(always)]
    pub fn encode_mantissa(self, mantissa: i128, scale: u8, out: &mut [u8]) -> Result<(), ValueError> {
        if scale != self.scale || self.digits > 18 || mantissa.unsigned_abs() >= 10u64.pow(self.digits.into()).into() {
            return self.encode_any_mantissa(mantissa, scale, out);
        }
        let mut rest = mantissa.unsigned_abs() as u64 * if scale.is_multiple_of(2) { 1 } else { 10 };
        for pair in out[2..].iter_mut().rev() {
            *pair = (rest % 100) as u8;
            rest /= 100;
        }
        out[..2].copy_from_slice(&[self.scale, self.digits]);
        out[2] |= if mantissa < 0 { SIGN } else { 0 };
        Ok(())
    }

    fn encode_any_mantissa(self, mantissa: i128, scale: u8, out: &mut [u8]) -> Result<(), ValueError> {
        // Split once, since dividing 128 bits for every digit is slow.
        const BASE: u128 = 10u128.pow(19);
        let magnitude = mantissa.unsigned_abs();
        let parts = [((magnitude % BASE) as u64, 0), ((magnitude / BASE) as u64, 19)];
        let digits = parts.into_iter().flat_map(|(part, first_power)| {
            let rests = core::iter::successors(Some(part), |rest| Some(rest / 10)).take_while(|&rest| rest > 0);
            rests.map(|rest| (rest % 10) as u8).zip(first_power - isize::from(scale)..)
        });
        self.encode(mantissa < 0, digits.filter(|&(digit, _)| digit != 0), out)
    }

    /// Takes the digits other than zero, each with its power of ten.
    fn encode(
        self,
        negative: bool,
        digits: impl Iterator<Item = (u8, isize)>,
        out: &mut [u8],
    ) -> Result<(), ValueError> {
        out.fill(0);
        out[..2].copy_from_slice(&[self.scale, self.digits]);
        let point = 2 + isize::from(self.whole_digits().div_ceil(2));
        for (digit, power) in digits {
            if power >= self.whole_digits().into() {
                return Err(ValueError::Overflow);
            } else if power < -isize::from(self.scale) {
                return Err(ValueError::LostDigits);
            }
            out[(point - 1 - power.div_euclid(2)).cast_unsigned()] += if power % 2 == 0 { digit } else { digit * 10 };
            out[2] |= if negative { SIGN } else { 0 };
        }
        Ok(())
    }
}

#[inline(always)]
fn spell_pairs(pairs: &[u8], room: &mut [u8]) -> usize {
    let places = room[..2 * pairs.len()].as_chunks_mut().0;
    places.iter_mut().zip(pairs).for_each(|(place, &pair)| *place = two_digits(pair));
    2 * pairs.len()
}

pub(crate) fn with_sign(magnitude: u128, negative: bool) -> Option<i128> {
    if negative { 0i128.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
}

/// A field that was never written, header included, reads as zero.
#[cold]
fn zero_or_bad(bytes: &[u8]) -> Result<(), ValueError> {
    if bytes.iter().all(|&byte| byte == 0) { Ok(()) } else { Err(ValueError::BadDecimal) }
}

/// The value of up to eight base-100 digits, and whether each is below 100.
#[inline(always)]
fn eight_pairs(pairs: &[u8]) -> (u64, bool) {
    let by_byte = |_| pairs.iter().fold(0, |word, &pair| word >> 8 | u64::from(pair) << 56);
    let word = pairs.try_into().map_or_else(by_byte, u64::from_le_bytes) & (0x7f * EVERY_BYTE);
    let valid = (word + (128 - 100) * EVERY_BYTE) & (0x80 * EVERY_BYTE) == 0;
    // The more significant digit is the lower lane. Each step joins neighbours into a wider lane.
    let fours = (word & 0x00ff_00ff_00ff_00ff) * 100 + (word >> 8 & 0x00ff_00ff_00ff_00ff);
    let eights = (fours & 0x0000_ffff_0000_ffff) * 10_000 + (fours >> 16 & 0x0000_ffff_0000_ffff);
    ((eights & 0xffff_ffff) * 100_000_000 + (eights >> 32), valid)
}

/// The digit in the last byte of an odd scale, or 0xff where the byte is not one of 0, 10 … 90.
const HALF_PAIRS: [u8; 256] = {
    let mut digits = [0xff; 256];
    let mut digit = 0;
    while digit < 10 {
        digits[digit as usize * 10] = digit;
        digits[digit as usize * 10 + SIGN as usize] = digit;
        digit += 1;
    }
    digits
};
