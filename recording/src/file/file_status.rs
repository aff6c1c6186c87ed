//! What the system knows of a file, in one call.

use std::fs::File;
use std::io;
use std::path::Path;

pub(super) struct FileStatus {
    /// The device, and the file's number on it.
    pub id: (u64, u64),
    /// How many names it has.
    pub links: u64,
}

#[cfg(unix)]
impl FileStatus {
    pub fn of(file: &File) -> io::Result<Self> {
        file.metadata().map(Self::from_metadata)
    }

    pub fn at(path: &Path) -> io::Result<Self> {
        path.metadata().map(Self::from_metadata)
    }

    fn from_metadata(metadata: std::fs::Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;

        Self { id: (metadata.dev(), metadata.ino()), links: metadata.nlink() }
    }
}

#[cfg(windows)]
impl FileStatus {
    pub fn of(file: &File) -> io::Result<Self> {
        let found = winapi_util::file::information(file)?;
        let id = (found.volume_serial_number(), found.file_index());
        Ok(Self { id, links: found.number_of_links() })
    }

    pub fn at(path: &Path) -> io::Result<Self> {
        Self::of(&File::open(path)?)
    }
}
