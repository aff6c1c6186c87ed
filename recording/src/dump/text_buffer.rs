//! Text that is written into room set aside for it, so that no part of a line has to grow a buffer.

use schemetool_runtime::Value;

/// Text so far, and then room.
#[derive(Default)]
pub(super) struct TextBuffer {
    bytes: Vec<u8>,
    length: usize,
}

impl TextBuffer {
    /// Adds what `write` writes, which takes no more than `room` bytes at any time.
    #[inline(always)]
    pub fn add(&mut self, room: usize, write: impl FnOnce(&mut LineWriter<'_>)) {
        if self.bytes.len() < self.length + room {
            self.bytes.resize(self.length + room + 4096, 0);
        }
        let mut line = LineWriter { room: &mut self.bytes[self.length..][..room], at: 0 };
        write(&mut line);
        self.length += line.at;
    }

    #[inline]
    pub fn push(&mut self, text: &[u8]) {
        self.add(text.len(), |line| line.put(text));
    }

    #[inline]
    pub fn text(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    pub fn into_text(mut self) -> Vec<u8> {
        self.bytes.truncate(self.length);
        self.bytes
    }
}

/// Text that many lines have, padded so that it is copied in whole blocks.
#[derive(Debug)]
pub(super) struct PaddedText {
    first: [u8; Self::BLOCK],
    rest: Box<[u8]>,
    length: usize,
}

impl PaddedText {
    const BLOCK: usize = 32;

    pub fn new(text: &str) -> Self {
        let (start, rest) = text.as_bytes().split_at(text.len().min(Self::BLOCK));
        let mut first = [0; Self::BLOCK];
        first[..start.len()].copy_from_slice(start);
        Self { first, rest: rest.into(), length: text.len() }
    }

    pub fn room(&self) -> usize {
        Self::BLOCK + self.rest.len()
    }
}

/// Its methods are inlined, so that its position stays in a register.
pub(super) struct LineWriter<'a> {
    room: &'a mut [u8],
    at: usize,
}

impl LineWriter<'_> {
    /// For any 64-bit integer.
    pub const INTEGER_ROOM: usize = 20;

    #[inline(always)]
    pub fn put(&mut self, text: &[u8]) {
        self.room[self.at..][..text.len()].copy_from_slice(text);
        self.at += text.len();
    }

    #[inline(always)]
    pub fn padded(&mut self, padded: &PaddedText) {
        let room = &mut self.room[self.at..];
        room[..PaddedText::BLOCK].copy_from_slice(&padded.first);
        if padded.length > PaddedText::BLOCK {
            room[PaddedText::BLOCK..padded.length].copy_from_slice(&padded.rest);
        }
        self.at += padded.length;
    }

    /// What the value displays. It needs `room_for_text` of the value's type.
    #[inline(always)]
    pub fn value(&mut self, value: Value<'_>) {
        match value {
            Value::Signed(digit @ 0..10) => self.put(&[b'0' + digit as u8]),
            Value::Signed(number) => self.put(itoa::Buffer::new().format(number).as_bytes()),
            Value::Unsigned(number) => self.put(itoa::Buffer::new().format(number).as_bytes()),
            other => self.at += other.spell(&mut self.room[self.at..]),
        }
    }

    /// Lends the rest of the room to code that is not inlined.
    #[inline(always)]
    pub fn apart(&mut self, write: impl FnOnce(&mut LineWriter<'_>)) {
        let mut rest = LineWriter { room: &mut self.room[self.at..], at: 0 };
        write(&mut rest);
        self.at += rest.at;
    }

    /// A text value, or what `escape` makes of it if that is anything.
    #[inline(always)]
    pub fn text(&mut self, value: Value<'_>, escape: impl FnOnce(&[u8]) -> Option<String>) {
        let start = self.at;
        self.value(value);
        if let Some(escaped) = escape(&self.room[start..self.at]) {
            self.at = start;
            self.put(escaped.as_bytes());
        }
    }
}
