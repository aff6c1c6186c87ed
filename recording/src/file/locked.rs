//! The file under a writer.

use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use schemetool_model::{Error, ErrorKind};

use super::file_status::FileStatus;
use super::folders::NewFolders;

/// Asking for a file's status takes longer than a store's whole commit, so a burst of commits does not ask for each.
const LOOK_UP_EVERY: Duration = Duration::from_micros(100);

/// A file that no other writer has.
pub struct Locked {
    pub path: PathBuf,
    pub(super) file: File,
    pub(super) is_new: bool,
    /// The program may change its current folder.
    absolute_path: PathBuf,
    looked_up: Option<Instant>,
    /// Whether it has another name now, and nothing has taken its place. Then nothing is lost by going on.
    pub(super) is_moved: bool,
    /// After the file, which Windows removes only when it is closed.
    _folders: NewFolders,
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
        let absolute_path = std::path::absolute(path).map_err(cannot)?;
        let folders = NewFolders::for_file(path).map_err(cannot)?;
        let file = open_alone(path).map_err(|cause| match cause {
            TryLockError::WouldBlock => {
                Error::new(format!("another process is recording to {}", path.display())).with_kind(ErrorKind::Locked)
            }
            TryLockError::Error(cause) => cannot(cause),
        })?;
        Ok(Self { path: path.into(), file, is_new, absolute_path, looked_up: None, is_moved: false, _folders: folders })
    }

    /// Fails if another program has removed or replaced the file, or it is not `length` bytes long.
    pub(super) fn verify(&mut self, length: u64) -> Result<(), Error> {
        if self.looked_up.is_none_or(|then| then.elapsed() >= LOOK_UP_EVERY) {
            self.look_up()?;
        }
        // This is the cheapest way to the length.
        let found = self.file.seek(SeekFrom::End(0)).map_err(|cause| unwritable(&self.path, cause))?;
        if found != length {
            let change = if found < length { "cut" } else { "extended" };
            return Err(self.lost(ErrorKind::Changed, &format!("{change} from {length} to {found} bytes")));
        }
        Ok(())
    }

    fn look_up(&mut self) -> Result<(), Error> {
        let own = FileStatus::of(&self.file).map_err(|cause| unwritable(&self.path, cause))?;
        self.is_moved = match FileStatus::at(&self.absolute_path) {
            Ok(named) if named.id == own.id => false,
            Ok(_) => return Err(self.lost(ErrorKind::Changed, "replaced by another file")),
            Err(_) if own.links == 0 => return Err(self.lost(ErrorKind::NotFound, "removed")),
            Err(_) => true,
        };
        self.looked_up = Some(Instant::now());
        Ok(())
    }

    /// The next [`verify`](Self::verify) looks at the path, however soon it comes.
    pub(super) fn forget_look_up(&mut self) {
        self.looked_up = None;
    }

    /// Removes the file, which has just been verified.
    pub(super) fn remove(&self) -> Result<(), Error> {
        if self.is_moved {
            return Ok(());
        }
        fs::remove_file(&self.absolute_path).map_err(|cause| unwritable(&self.path, cause))
    }

    #[cold]
    fn lost(&self, kind: ErrorKind, how: &str) -> Error {
        Error::new(format!("cannot write {}: it was {how} while it was open", self.path.display())).with_kind(kind)
    }
}

/// It appends, so that a cut just before a write shows in the length, and is not filled with zeros.
#[cfg(not(windows))]
fn open_alone(path: &Path) -> Result<File, TryLockError> {
    let file = File::options().append(true).create(true).open(path).map_err(TryLockError::Error)?;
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
