//! Runs a user's template in a process of its own. The engine bounds neither stack nor memory, and a
//! process that runs out of either is aborted.

use std::env;
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::Outcome;

const MARK: &str = "SCHEMETOOL_IS_ISOLATED";
/// Sets the second process's own statuses apart from an abort's, which may be 0 under Wine.
const STATUS_OFFSET: u8 = 64;

pub fn exit_status(outcome: Outcome) -> u8 {
    outcome as u8 + if env::var_os(MARK).is_some() { STATUS_OFFSET } else { 0 }
}

/// Runs this command line again and gives its outcome; in that second process, gives `None`.
pub fn rerun() -> Result<Option<Outcome>> {
    if env::var_os(MARK).is_some() {
        return Ok(None);
    }
    let ran = env::current_exe().and_then(|own| Command::new(own).args(env::args_os().skip(1)).env(MARK, "1").status());
    let status = ran.context("cannot start a process for the template")?;
    let known = [Outcome::Done, Outcome::Differs, Outcome::Faulty];
    match known.into_iter().find(|&outcome| status.code() == Some((outcome as u8 + STATUS_OFFSET).into())) {
        None => bail!(
            "the template was aborted ({status}); check for a value that contains itself, or that grows without end"
        ),
        outcome => Ok(outcome),
    }
}

/// Keeps a runaway template from taking the machine's memory, or leaving a core file.
pub fn limit_memory() {
    #[cfg(unix)]
    for (resource, most) in [(rustix::process::Resource::Data, 4 << 30), (rustix::process::Resource::Core, 0)] {
        let mut limit = rustix::process::getrlimit(resource);
        limit.current = Some(limit.current.map_or(most, |current| current.min(most)));
        _ = rustix::process::setrlimit(resource, limit);
    }
}
