//! Users' text files: bounded in size, and decoded in one way.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;

/// The most bytes that a scheme file or a template may have: 64 MiB.
pub const MAX_FILE_SIZE: usize = 64 << 20;

/// The error names the file.
pub fn open_file(path: &Path) -> Result<File, Error> {
    File::open(path).map_err(|cause| Error::new(format!("cannot read {}: {cause}", path.display())))
}

/// Stops one byte past the limit, which `decode_text` then refuses.
pub fn read_bounded(name: &str, reader: impl Read) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read = reader.take(MAX_FILE_SIZE as u64 + 1).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|cause| Error::new(format!("cannot read {name}: {cause}")))
}

/// UTF-8, or whatever a byte order mark says. Other bytes become U+FFFD.
pub fn decode_text(name: &str, bytes: &[u8]) -> Result<String, Error> {
    if bytes.len() > MAX_FILE_SIZE {
        return Err(Error::new(format!("{name} is too large: a file is limited to 64 MiB")));
    }
    Ok(encoding_rs::UTF_8.decode(bytes).0.into_owned())
}
