//! Windows-1251, in which every byte is a character.

use crate::ValueError;

/// Bytes 0x80 to 0xBF. Below them is ASCII, and above them the alphabet in Unicode's order.
const IRREGULAR: [char; 64] = [
    '\u{0402}', '\u{0403}', '\u{201a}', '\u{0453}', '\u{201e}', '\u{2026}', '\u{2020}', '\u{2021}', '\u{20ac}',
    '\u{2030}', '\u{0409}', '\u{2039}', '\u{040a}', '\u{040c}', '\u{040b}', '\u{040f}', '\u{0452}', '\u{2018}',
    '\u{2019}', '\u{201c}', '\u{201d}', '\u{2022}', '\u{2013}', '\u{2014}', '\u{0098}', '\u{2122}', '\u{0459}',
    '\u{203a}', '\u{045a}', '\u{045c}', '\u{045b}', '\u{045f}', '\u{00a0}', '\u{040e}', '\u{045e}', '\u{0408}',
    '\u{00a4}', '\u{0490}', '\u{00a6}', '\u{00a7}', '\u{0401}', '\u{00a9}', '\u{0404}', '\u{00ab}', '\u{00ac}',
    '\u{00ad}', '\u{00ae}', '\u{0407}', '\u{00b0}', '\u{00b1}', '\u{0406}', '\u{0456}', '\u{0491}', '\u{00b5}',
    '\u{00b6}', '\u{00b7}', '\u{0451}', '\u{2116}', '\u{0454}', '\u{00bb}', '\u{0458}', '\u{0405}', '\u{0455}',
    '\u{0457}',
];

const ALPHABET_SHIFT: u32 = 'А' as u32 - 0xc0;

#[inline]
pub(crate) fn decode(byte: u8) -> char {
    match byte {
        ..0x80 => byte.into(),
        0x80..0xc0 => IRREGULAR[usize::from(byte - 0x80)],
        0xc0.. => char::from_u32(u32::from(byte) + ALPHABET_SHIFT).unwrap_or(char::REPLACEMENT_CHARACTER),
    }
}

/// Gives how much of `room` the text takes.
#[inline]
pub(crate) fn to_utf8(bytes: &[u8], room: &mut [u8]) -> usize {
    let mut length = 0;
    for &byte in bytes {
        if byte.is_ascii() {
            room[length] = byte;
            length += 1;
        } else {
            length += decode(byte).encode_utf8(&mut room[length..]).len();
        }
    }
    length
}

/// NUL is refused, since it would end the text early.
pub(crate) fn encode(c: char) -> Result<u8, ValueError> {
    match c {
        '\u{1}'..='\u{7f}' => Ok(c as u8),
        'А'..='я' => Ok((c as u32 - ALPHABET_SHIFT) as u8),
        _ => (0x80..)
            .zip(IRREGULAR)
            .find_map(|(byte, known)| (known == c).then_some(byte))
            .ok_or(ValueError::Unencodable(c)),
    }
}

/// The bytes of `text`, if there are at most `capacity`.
pub(crate) fn encode_all(
    text: &str,
    capacity: usize,
) -> Result<impl Iterator<Item = Result<u8, ValueError>>, ValueError> {
    match text.chars().count() {
        length if length > capacity => Err(ValueError::TooLong { capacity, length }),
        _ => Ok(text.chars().map(encode)),
    }
}
