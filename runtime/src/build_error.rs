//! The text of an error in a constant, where `panic!` cannot format.

/// Fails the build. `names` has the table's name and then its fields', each followed by a space.
pub(crate) const fn wrong_offset(names: &str, index: usize, actual: usize, expected: usize) -> ! {
    let mut text = Sentence { bytes: [0; _], length: 0 };
    text.push(b"field `");
    text.push(word(names.as_bytes(), index + 1));
    text.push(b"` of table `");
    text.push(word(names.as_bytes(), 0));
    text.push(b"` is at offset ");
    text.push_number(actual);
    text.push(b", but the scheme has it at ");
    text.push_number(expected);
    match str::from_utf8(text.bytes.split_at(text.length).0) {
        Ok(text) => panic!("{}", text),
        Err(_) => panic!("a field's offset is not the scheme's"),
    }
}

const fn word(mut words: &[u8], mut index: usize) -> &[u8] {
    let mut length = 0;
    while length < words.len() {
        if words[length] != b' ' {
            length += 1;
        } else if index == 0 {
            break;
        } else {
            words = words.split_at(length + 1).1;
            length = 0;
            index -= 1;
        }
    }
    words.split_at(length).0
}

/// It has room for two names of the greatest length. What does not fit is dropped.
struct Sentence {
    bytes: [u8; 640],
    length: usize,
}

impl Sentence {
    const fn push(&mut self, mut text: &[u8]) {
        while let [byte, rest @ ..] = text
            && self.length < self.bytes.len()
        {
            self.bytes[self.length] = *byte;
            self.length += 1;
            text = rest;
        }
    }

    const fn push_number(&mut self, number: usize) {
        if number >= 10 {
            self.push_number(number / 10);
        }
        self.push(&[b'0' + (number % 10) as u8]);
    }
}
