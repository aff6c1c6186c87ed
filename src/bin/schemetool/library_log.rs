//! Keeps the client library's log, which it writes to standard output, out of ours.

use std::io::{self, BufRead, BufReader};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::Result;
use schemetool::Live;

use crate::report;

/// While this lives, standard output goes to standard error, without the secrets.
pub struct LibraryLog {
    stdout: system::Stdout,
    drained: Receiver<()>,
}

impl LibraryLog {
    pub fn divert(live: &Live) -> Result<Self> {
        let (reader, writer) = io::pipe()?;
        let (done, drained) = mpsc::channel();
        let live = live.clone();
        std::thread::Builder::new().spawn(move || {
            for line in BufReader::new(reader).split(b'\n').map_while(Result::ok) {
                report::note(live.redact(String::from_utf8_lossy(&line).trim_end_matches('\r')));
            }
            drop(done);
        })?;
        Ok(Self { stdout: system::Stdout::replace(writer)?, drained })
    }
}

impl Drop for LibraryLog {
    fn drop(&mut self) {
        flush_c_streams();
        self.stdout.restore();
        // A child of the library could hold the pipe open for ever.
        _ = self.drained.recv_timeout(Duration::from_secs(1));
    }
}

/// Writes out the library's buffered log now, rather than at exit, into our own output.
#[allow(unsafe_code)]
fn flush_c_streams() {
    unsafe extern "C" {
        fn fflush(stream: *mut std::ffi::c_void) -> std::ffi::c_int;
    }
    // SAFETY: a null stream means every open one.
    unsafe { fflush(std::ptr::null_mut()) };
}

#[cfg(unix)]
mod system {
    use std::io::{self, PipeWriter};
    use std::os::fd::{AsFd, OwnedFd};

    use rustix::stdio::dup2_stdout;

    pub struct Stdout(OwnedFd);

    impl Stdout {
        pub fn replace(pipe: PipeWriter) -> io::Result<Self> {
            let own = io::stdout().as_fd().try_clone_to_owned()?;
            dup2_stdout(pipe)?;
            Ok(Self(own))
        }

        pub fn restore(&self) {
            _ = dup2_stdout(&self.0);
        }
    }
}

/// Through the C runtime, which also sets the process's handle. Any other runtime that the library
/// brings along takes that handle when it loads.
#[cfg(windows)]
#[allow(unsafe_code)]
mod system {
    use std::ffi::c_int;
    use std::io::{self, PipeWriter};
    use std::os::windows::io::IntoRawHandle;

    const STDOUT: c_int = 1;

    // SAFETY: their documented signatures. They take no pointer, and only `Stdout` owns the descriptors.
    unsafe extern "C" {
        safe fn _dup(descriptor: c_int) -> c_int;
        safe fn _dup2(from: c_int, to: c_int) -> c_int;
        safe fn _close(descriptor: c_int) -> c_int;
        safe fn _open_osfhandle(handle: isize, flags: c_int) -> c_int;
    }

    pub struct Stdout(c_int);

    impl Stdout {
        pub fn replace(pipe: PipeWriter) -> io::Result<Self> {
            let own = Self(_dup(STDOUT));
            let pipe = Self(_open_osfhandle(pipe.into_raw_handle().addr().cast_signed(), 0));
            pipe.restore();
            Ok(own)
        }

        /// A process with no standard output has none to put back.
        pub fn restore(&self) {
            if self.0 >= 0 {
                _dup2(self.0, STDOUT);
                _close(self.0);
            }
        }
    }
}
