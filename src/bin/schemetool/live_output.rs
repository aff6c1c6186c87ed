//! Standard output for a live stream, whose reader may be slow or gone.

use std::fs::File;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Opening and closing a stream have time limits, which a slow reader must not use up. So text is held in
/// memory from the start until [`release`](Self::release), and again after [`hold`](Self::hold).
#[derive(Clone)]
pub struct LiveOutput(Arc<Shared>);

struct Shared {
    file: File,
    /// Its lock is also held while the file is written.
    held: Mutex<Vec<u8>>,
    is_holding: AtomicBool,
    has_lost_reader: AtomicBool,
}

impl LiveOutput {
    /// It goes on to where standard output is now, also when that is diverted.
    pub fn new() -> io::Result<Self> {
        #[cfg(unix)]
        let own = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
        #[cfg(windows)]
        let own = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
        let shared =
            Shared { file: own.into(), held: Mutex::default(), is_holding: true.into(), has_lost_reader: false.into() };
        Ok(Self(shared.into()))
    }

    fn held(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for a write that has begun.
    pub fn hold(&self) {
        self.0.is_holding.store(true, Ordering::Relaxed);
        drop(self.held());
    }

    pub fn release(&self) -> io::Result<()> {
        let mut held = self.held();
        self.0.is_holding.store(false, Ordering::Relaxed);
        self.send(&std::mem::take(&mut *held))
    }

    fn send(&self, text: &[u8]) -> io::Result<()> {
        (&self.0.file).write_all(text).inspect_err(|cause| {
            self.0.has_lost_reader.fetch_or(cause.kind() == io::ErrorKind::BrokenPipe, Ordering::Relaxed);
        })
    }

    /// On Unix this shows without a write, so also while the stream is silent.
    pub fn has_lost_reader(&self) -> bool {
        #[cfg(unix)]
        {
            use rustix::event::{PollFd, PollFlags, Timespec, poll};
            let mut polled = [PollFd::new(&self.0.file, PollFlags::OUT)];
            let is_closed = poll(&mut polled, Some(&Timespec::default())).is_ok()
                && polled[0].revents().intersects(PollFlags::ERR | PollFlags::HUP);
            self.0.has_lost_reader.fetch_or(is_closed, Ordering::Relaxed);
        }
        self.0.has_lost_reader.load(Ordering::Relaxed)
    }
}

impl Write for LiveOutput {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        let mut held = self.held();
        if self.0.is_holding.load(Ordering::Relaxed) {
            held.extend_from_slice(text);
        } else {
            self.send(text)?;
        }
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
