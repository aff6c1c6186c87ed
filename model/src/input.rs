//! Users' text files: bounded in size, and decoded in one way.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;

/// The most bytes that a scheme file or a template may have: 64 MiB.
pub const MAX_FILE_SIZE: usize = 64 << 20;

/// The error names the file.
pub fn open_file(path: &Path) -> Result<File, Error> {
    File::open(path).map_err(|cause| Error::io(format!("cannot read {}", path.display()), cause))
}

/// Stops one byte past the limit, which `decode_text` then refuses.
pub fn read_bounded(name: &str, reader: impl Read) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read = reader.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|cause| Error::io(format!("cannot read {name}"), cause))
}

/// UTF-8, or whatever a byte order mark says. Other bytes become U+FFFD.
pub fn decode_text(name: &str, bytes: &[u8]) -> Result<String, Error> {
    Encoding::default().decode(name, bytes)
}

/// The encoding that a user named. By default it is UTF-8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(encoding_rs::UTF_8)
    }
}

impl std::str::FromStr for Encoding {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        known
            .map(Self)
            .ok_or_else(|| format!("`{name}` is not the name of an encoding; for example, write `windows-1251`"))
    }
}

impl Encoding {
    /// Its usual name.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// For a reader that decodes as it goes.
    pub fn codec(self) -> &'static encoding_rs::Encoding {
        self.0
    }

    /// A byte order mark overrides it. Bytes that are no text become U+FFFD.
    pub fn decode(self, name: &str, bytes: &[u8]) -> Result<String, Error> {
        if bytes.len() > MAX_FILE_SIZE {
            return Err(Error::new(format!("{name} is too large: a file is limited to 64 MiB")));
        }
        Ok(self.0.decode(bytes).0.into_owned())
    }
}
