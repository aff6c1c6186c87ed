//! Writing results: whole or not at all, and only when they change.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub fn to_stdout(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    unless_closed(stdout.write_all(bytes).and_then(|()| stdout.flush())).context("cannot write to standard output")
}

/// Prints text whose ANSI styles are kept only on a terminal, and without `NO_COLOR`.
pub fn styled(text: &str) -> Result<()> {
    match anstream::AutoStream::choice(&io::stdout()) {
        anstream::ColorChoice::Never => to_stdout(anstream::adapter::strip_str(text).to_string().as_bytes()),
        _ => unless_closed(anstream::stdout().write_all(text.as_bytes())).context("cannot write to standard output"),
    }
}

/// A reader that has seen enough, as `head` has, is no error.
pub fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

pub fn is_current(path: &Path, bytes: &[u8]) -> Result<bool> {
    let same = fs::metadata(path)
        .and_then(|file| Ok(file.is_file() && file.len() == bytes.len() as u64 && fs::read(path)? == bytes));
    match same {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        other => other.with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Returns whether anything was written.
pub fn to_file(path: &Path, bytes: &[u8]) -> Result<bool> {
    let is_stale = !is_current(path, bytes)?;
    if is_stale {
        replace(path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(is_stale)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A device or a pipe, such as /dev/null, must not be renamed over.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return unless_closed(fs::write(path, bytes));
    }
    let target = through_links(path);
    let create = |draft: &Path| fs::File::create_new(draft);
    let mut draft = tempfile::Builder::new().make_in(target.parent().unwrap_or(Path::new(".")), create)?;
    draft.as_file_mut().write_all(bytes)?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.persist(target).map(drop).map_err(|failure| failure.error)
}

/// Where a link leads, even if nothing is there yet. A loop has already failed in `is_current`.
fn through_links(path: &Path) -> PathBuf {
    match fs::read_link(path) {
        Ok(target) => through_links(&path.with_file_name(target)),
        Err(_) => path.into(),
    }
}
