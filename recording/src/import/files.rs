//! What an import reads and writes.

use std::io::{Read, Write};

use schemetool_model::Error;

/// A file that can be read more than once.
pub trait Input {
    /// What messages call it.
    fn name(&self) -> &str;

    /// Reads it from its start.
    fn open(&self) -> Result<Box<dyn Read + '_>, Error>;
}

/// A name and the bytes.
impl Input for (&str, &[u8]) {
    fn name(&self) -> &str {
        self.0
    }

    fn open(&self) -> Result<Box<dyn Read + '_>, Error> {
        Ok(Box::new(self.1))
    }
}

/// Where a recording goes. After an error, what has been written is of no use.
pub struct Output<'a> {
    /// What messages call it.
    pub name: &'a str,
    pub file: &'a mut dyn Write,
}

impl Output<'_> {
    pub(super) fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.file.write_all(bytes).map_err(|cause| Error::io(format!("cannot write {}", self.name), cause))
    }
}
