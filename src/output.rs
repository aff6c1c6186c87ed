//! What `makesrc` and `Build` both hold to when they write a file of code.

use std::path::Path;
use std::{fs, io};

/// Whether the file has this code. Its lines may end in CRLF, as after a checkout on Windows.
///
/// # Errors
/// If it exists, but cannot be read.
pub fn is_current(path: &Path, code: &[u8]) -> io::Result<bool> {
    let could_be =
        |file: &fs::Metadata| file.is_file() && (code.len()..=2 * code.len()).contains(&(file.len() as usize));
    let is_same = |old: Vec<u8>| old == code || lines(&old).eq(lines(code));
    match fs::metadata(path).and_then(|file| Ok(could_be(&file) && is_same(fs::read(path)?))) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        other => other,
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line))
}

/// Makes the folder of a file that a draft will be renamed to.
///
/// # Errors
/// Also if the file is read-only, which a rename would not notice.
pub fn make_room(path: &Path) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Puts a draft in the file's place, or else leaves both as they are.
///
/// # Errors
/// On Windows, also if another program keeps the file open.
pub fn replace(draft: &Path, path: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use =
        |error: &io::Error| cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION));
    // A compiler, an indexer or a virus scanner lets go in a moment.
    for _ in 0..20 {
        match fs::rename(draft, path) {
            Err(error) if is_in_use(&error) => std::thread::sleep(std::time::Duration::from_millis(50)),
            other => return other,
        }
    }
    Err(io::Error::new(io::ErrorKind::ResourceBusy, "another program has it open, or access is denied"))
}
