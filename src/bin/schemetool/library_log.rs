//! Keeps the client library's log, which it writes to standard output, out of ours.

#[cfg(unix)]
pub use unix::LibraryLog;

#[cfg(unix)]
mod unix {
    use std::io::{self, BufRead, BufReader};
    use std::os::fd::{AsFd, OwnedFd};
    use std::sync::mpsc::{self, Receiver};
    use std::time::Duration;

    use anyhow::Result;
    use rustix::stdio::dup2_stdout;
    use schemetool::Live;

    use crate::report;

    /// While this lives, standard output goes to standard error, without the secrets.
    pub struct LibraryLog {
        stdout: OwnedFd,
        drained: Receiver<()>,
    }

    impl LibraryLog {
        pub fn divert(live: &Live) -> Result<Self> {
            let (reader, writer) = io::pipe()?;
            let (done, drained) = mpsc::channel();
            let live = live.clone();
            let stdout = io::stdout().as_fd().try_clone_to_owned()?;
            std::thread::Builder::new().spawn(move || {
                for line in BufReader::new(reader).split(b'\n').map_while(Result::ok) {
                    report::note(live.redact(&String::from_utf8_lossy(&line)));
                }
                drop(done);
            })?;
            dup2_stdout(writer)?;
            Ok(Self { stdout, drained })
        }
    }

    impl Drop for LibraryLog {
        fn drop(&mut self) {
            _ = dup2_stdout(&self.stdout);
            // A child of the library could hold the pipe open for ever.
            _ = self.drained.recv_timeout(Duration::from_secs(1));
        }
    }
}

/// Elsewhere, `log=std` is refused instead.
#[cfg(not(unix))]
pub struct LibraryLog;

#[cfg(not(unix))]
impl LibraryLog {
    pub fn divert(_: &schemetool::Live) -> anyhow::Result<Self> {
        Ok(Self)
    }
}
