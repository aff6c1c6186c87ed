//! The file under a writer.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use schemetool_model::{Error, ErrorKind};

/// A file that no other writer has.
pub struct Locked {
    pub path: PathBuf,
    pub(super) file: File,
    pub(super) is_new: bool,
}

impl Locked {
    /// It makes the file and its folder if there are none.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let is_new = !path.exists();
        let cannot = |cause| unwritable(path, cause);
        if !is_new && !path.is_file() {
            let message = format!("cannot write {}: it is not a regular file", path.display());
            return Err(Error::new(message).with_kind(ErrorKind::NotARecording));
        }
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(cannot)?;
        let file = open_alone(path).map_err(|cause| match cause {
            TryLockError::WouldBlock => {
                Error::new(format!("another process is recording to {}", path.display())).with_kind(ErrorKind::Locked)
            }
            TryLockError::Error(cause) => cannot(cause),
        })?;
        Ok(Self { path: path.into(), file, is_new })
    }
}

#[cfg(not(windows))]
fn open_alone(path: &Path) -> Result<File, TryLockError> {
    let file = File::options().write(true).create(true).truncate(false).open(path).map_err(TryLockError::Error)?;
    file.try_lock().map(|()| file)
}

/// A lock there would keep readers out too. So the file is shared for reading and renaming, but not for writing.
#[cfg(windows)]
fn open_alone(path: &Path) -> Result<File, TryLockError> {
    use std::os::windows::fs::OpenOptionsExt;

    const FILE_SHARE_READ: u32 = 1;
    const FILE_SHARE_DELETE: u32 = 4;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let opened = File::options()
        .write(true)
        .create(true)
        .truncate(false)
        .share_mode(FILE_SHARE_READ | FILE_SHARE_DELETE)
        .open(path);
    opened.map_err(|cause| match cause.raw_os_error() {
        Some(ERROR_SHARING_VIOLATION) => TryLockError::WouldBlock,
        _ => TryLockError::Error(cause),
    })
}

/// Closing the file would not do it while a child process that another thread is starting has a copy.
#[cfg(not(windows))]
impl Drop for Locked {
    fn drop(&mut self) {
        _ = self.file.unlock();
    }
}

pub(super) fn unwritable(path: &Path, cause: io::Error) -> Error {
    Error::io(format!("cannot write {}", path.display()), cause)
}
