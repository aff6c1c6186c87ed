//! Finds the client library.

use std::env;
use std::error::Error as _;
use std::path::{Path, PathBuf};

use super::client::{Library, Loaded};
use crate::{Diagnostic, Error};

const FILE_NAMES: &[&str] = if cfg!(windows) { &["cgate64.dll", "cgate.dll"] } else { &["libcgate.so"] };
const USUAL_HOME: &str = "/opt/moex/cgate";

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    FILE_NAMES.iter().map(|name| folder.join(name)).collect()
}

fn files_under(home: &Path) -> Vec<PathBuf> {
    [files_in(&home.join("lib")), files_in(&home.join("bin")), files_in(home)].concat()
}

/// The library, and a warning if it is not the one that was asked for.
pub(super) fn load(chosen: Option<&Path>) -> Result<(Library, Option<Diagnostic>), Error> {
    let chosen = match chosen.map(PathBuf::from).or_else(|| variable("CGATE_LIB")) {
        Some(folder) if folder.is_dir() => files_in(&folder),
        // The loader would look for a bare name only on its own search path.
        Some(file) if file.is_file() => vec![Path::new(".").join(file)],
        other => Vec::from_iter(other),
    };
    let home = variable("CGATE_HOME").map(|home| files_under(&home)).unwrap_or_default();
    let usual = files_under(Path::new(USUAL_HOME)).into_iter().filter(|path| path.exists()).collect();
    let mut tried = Vec::new();
    for path in [chosen.clone(), home, files_in(Path::new("")), usual].concat() {
        match Loaded::open(&path).map(Library::bind) {
            Ok(Ok(library)) => {
                let is_other = !chosen.is_empty() && !chosen.contains(&path);
                return Ok((
                    library,
                    is_other.then(|| Diagnostic::warning(format!("using {}, after {}", path.display(), tried[0]))),
                ));
            }
            Ok(Err(function)) => {
                let fault = Diagnostic::error(format!("library: {} has no function `{function}`", path.display()));
                return Err(fault.with_help("it is not the CGate client library, or is too old".to_owned()).into());
            }
            Err(cause) => {
                let place = if path.parent() == Some(Path::new("")) { " on the system's search path" } else { "" };
                let cause = cause.source().map_or_else(|| cause.to_string(), ToString::to_string);
                tried.push(format!(
                    "{}{place}: {}",
                    path.display(),
                    cause.trim_start_matches(&format!("{}: ", path.display()))
                ));
            }
        }
    }
    let help = format!("pass --cgate-lib PATH, or set CGATE_LIB or CGATE_HOME. Looked at:\n{}", tried.join("\n"));
    Err(Diagnostic::error("library: cannot load the CGate client library").with_help(help).into())
}
