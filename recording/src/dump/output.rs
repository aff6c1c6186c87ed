//! Text on its way out.

use std::io::{self, Write};

use schemetool_model::Error;

use super::text_buffer::TextBuffer;

pub(super) struct BufferedOutput<W> {
    pub buffer: TextBuffer,
    out: W,
    /// Of what has been flushed.
    pub size: usize,
    failure: Option<io::Error>,
}

impl<W: Write> BufferedOutput<W> {
    pub fn new(out: W, header: &str) -> Self {
        let mut buffer = TextBuffer::default();
        buffer.push(header.as_bytes());
        Self { buffer, out, size: 0, failure: None }
    }

    /// To be called after each line. False once nothing more can be written.
    #[inline]
    pub fn flush_if_full(&mut self) -> bool {
        if self.buffer.text().len() >= 64 << 10 {
            self.flush();
        }
        self.failure.is_none()
    }

    fn flush(&mut self) {
        if self.failure.is_none() {
            self.failure = self.out.write_all(self.buffer.text()).and_then(|()| self.out.flush()).err();
        }
        self.size += self.buffer.text().len();
        self.buffer.clear();
    }

    /// A pipe that has closed is no error. Nothing may be written after this.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.flush();
        match self.failure.take().filter(|cause| cause.kind() != io::ErrorKind::BrokenPipe) {
            Some(cause) => Err(Error::io("cannot write the records", cause)),
            None => Ok(()),
        }
    }
}
