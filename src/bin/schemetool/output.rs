//! Writing results: whole or not at all, and only when they change.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use schemetool_recording::file::NewFolders;
use tempfile::NamedTempFile;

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

/// Whether it is a folder, or ends as a folder's path does.
pub fn names_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

pub fn is_current(path: &Path, bytes: &[u8]) -> Result<bool> {
    schemetool::output::is_current(path, bytes).with_context(|| format!("cannot read {}", path.display()))
}

/// Returns whether anything was written.
pub fn to_file(path: &Path, bytes: &[u8]) -> Result<bool> {
    let is_stale = descriptor(path).is_some() || is_device(path) || !is_current(path, bytes)?;
    if is_stale {
        let mut file = Destination::open(path)?;
        unless_closed(file.write_all(bytes)).with_context(|| format!("cannot write {}", path.display()))?;
        file.finish()?;
    }
    Ok(is_stale)
}

/// A file that appears only at [`finish`](Self::finish), or else a device, pipe or open descriptor.
pub enum Destination {
    Draft { draft: NamedTempFile, target: PathBuf, _folders: NewFolders },
    Stream(Box<dyn Write + Send>),
}

impl Destination {
    pub fn open(path: &Path) -> Result<Self> {
        Self::try_open(path).with_context(|| format!("cannot write {}", path.display()))
    }

    fn try_open(path: &Path) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        let appending = || Ok(Self::Stream(Box::new(fs::File::options().append(true).open(path)?)));
        match descriptor(path) {
            Some(1) => return Ok(Self::Stream(Box::new(io::stdout()))),
            Some(2) => return Ok(Self::Stream(Box::new(io::stderr()))),
            Some(_) => return appending(),
            None if is_device(path) || old.as_ref().is_some_and(|old| !old.is_file()) => return appending(),
            None => {}
        }
        let target = links(path).last().unwrap_or_else(|| path.into());
        let folders = NewFolders::for_file(&target)?;
        schemetool::output::make_room(&target)?;
        let create = |draft: &Path| fs::File::create_new(draft);
        let draft = tempfile::Builder::new().make_in(target.parent().unwrap_or(Path::new(".")), create)?;
        if let Some(old) = old {
            draft.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self::Draft { draft, target, _folders: folders })
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Stream(mut stream) => unless_closed(stream.flush()).context("cannot write the output"),
            Self::Draft { draft, target, _folders } => {
                let mut draft = draft.into_temp_path();
                schemetool::output::replace(&draft, &target)
                    .with_context(|| format!("cannot write {}", target.display()))?;
                draft.disable_cleanup(true);
                Ok(())
            }
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Draft { draft, .. } => draft.as_file_mut(),
            Self::Stream(stream) => stream,
        }
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// The path, and each place that it leads to as a link, even if nothing is there yet.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    const MAX_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(link.with_file_name(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS)
}

/// A name such as `NUL`, which on Windows has no metadata to tell that it is no file.
fn is_device(path: &Path) -> bool {
    cfg!(windows) && std::path::absolute(path).is_ok_and(|path| path.to_string_lossy().starts_with(r"\\.\"))
}

/// The open descriptor that a path such as `/dev/stdout` stands for. The file behind it is not ours to replace.
fn descriptor(path: &Path) -> Option<u32> {
    links(path).find_map(|link| {
        let folder = link.parent()?.canonicalize().ok()?;
        let lists_descriptors =
            folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"));
        link.file_name()?.to_str()?.parse().ok().filter(|_| lists_descriptors)
    })
}
