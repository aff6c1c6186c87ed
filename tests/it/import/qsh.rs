//! Writes QScalp order logs. It shares no code with the reader.

pub const DELETED: u16 = 1;
pub const SESSION: u16 = 1 << 1;
pub const ADD: u16 = 1 << 2;
pub const FILL: u16 = 1 << 3;
pub const BUY: u16 = 1 << 4;
pub const SELL: u16 = 1 << 5;
pub const SNAPSHOT: u16 = 1 << 6;
pub const DAY: u16 = 1 << 7;
pub const END: u16 = 1 << 10;
pub const CANCEL: u16 = 1 << 13;

pub const HOUR: i64 = 3_600_000;

/// The start of 1 March 2024, in milliseconds since the year 1.
const MIDNIGHT: i64 = 63_844_848_000_000;

/// Times are milliseconds from the start of 1 March 2024 in Moscow.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub arrival: i64,
    pub moment: i64,
    pub flags: u16,
    pub id: i64,
    pub price: i64,
    pub amount: i64,
    pub rest: i64,
    pub deal: i64,
    pub deal_price: i64,
}

/// An order for 5 at 100, which arrives 2 ms late.
pub fn frame(moment: i64, flags: u16, id: i64) -> Frame {
    Frame { arrival: moment + 2, moment, flags, id, price: 100, amount: 5, ..Frame::default() }
}

fn leb128(mut value: i64, is_signed: bool) -> Vec<u8> {
    let last = if is_signed { -64..64 } else { 0..128 };
    let mut bytes = Vec::new();
    while !last.contains(&value) {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8 & 0x7f);
    bytes
}

fn signed(value: i64) -> Vec<u8> {
    leb128(value, true)
}

fn growing(change: i64) -> Vec<u8> {
    const ESCAPE: i64 = 268_435_455;
    if (0..ESCAPE).contains(&change) { leb128(change, false) } else { [leb128(ESCAPE, false), signed(change)].concat() }
}

fn text(text: &str) -> Vec<u8> {
    [leb128(text.len() as i64, false), text.into()].concat()
}

/// `instrument` is `ticker:code:isin_id:step`. A field that has not changed is left out.
pub fn log(instrument: &str, frames: &[Frame]) -> Vec<u8> {
    let start = ((MIDNIGHT - 3 * HOUR) * 10_000).to_le_bytes();
    let stream = text(&format!("Plaza2:{instrument}"));
    let mut out = [&b"QScalp History Data\x04"[..], &text("tests"), &text(""), &start, &[1, 0x70], &stream].concat();
    let mut last = Frame { moment: -MIDNIGHT, ..Frame::default() };
    for frame in frames {
        let (is_add, is_fill) = (frame.flags & ADD != 0, frame.flags & FILL != 0);
        let fill = if is_fill { *frame } else { last };
        let fields = [
            (frame.moment != last.moment, growing(frame.moment - last.moment)),
            (frame.id != last.id, if is_add { growing(frame.id - last.id) } else { signed(frame.id - last.id) }),
            (frame.price != last.price, signed(frame.price - last.price)),
            (frame.amount != last.amount, signed(frame.amount)),
            (fill.rest != last.rest, signed(fill.rest)),
            (fill.deal != last.deal, growing(fill.deal - last.deal)),
            (fill.deal_price != last.deal_price, signed(fill.deal_price - last.deal_price)),
            (fill.deal != last.deal, signed(2 * fill.amount)),
        ];
        out.extend(growing(frame.arrival - last.arrival));
        out.push((0..8).map(|bit| u8::from(fields[bit].0) << bit).sum());
        out.extend(frame.flags.to_le_bytes());
        out.extend(fields.into_iter().filter(|(is_present, _)| *is_present).flat_map(|(_, bytes)| bytes));
        let id = if is_add { frame.id } else { last.id };
        last = Frame { id, rest: fill.rest, deal: fill.deal, deal_price: fill.deal_price, ..*frame };
    }
    out
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let header = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
    let trailer = [crc32fast::hash(bytes), bytes.len() as u32].map(u32::to_le_bytes);
    [&header[..], &miniz_oxide::deflate::compress_to_vec(bytes, 6), trailer.as_flattened()].concat()
}
