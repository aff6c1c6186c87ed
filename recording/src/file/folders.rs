//! Folders that are made for an output, and go again if it never comes.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// Dropping it removes each folder that it made, if that is empty.
#[must_use]
pub struct NewFolders(Vec<PathBuf>);

impl NewFolders {
    /// Makes the folder, and those above it.
    pub fn create(folder: &Path) -> io::Result<Self> {
        let missing = folder.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists());
        let made = Self(missing.map(std::path::absolute).collect::<io::Result<_>>()?);
        fs::create_dir_all(folder).map(|()| made)
    }

    /// Makes the folder of a file.
    pub fn for_file(path: &Path) -> io::Result<Self> {
        Self::create(path.parent().unwrap_or(Path::new("")))
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        for folder in &self.0 {
            _ = fs::remove_dir(folder);
        }
    }
}
