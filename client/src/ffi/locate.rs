//! Finds the client library.

use std::env;
use std::error::Error as _;
use std::path::{Path, PathBuf};

use schemetool_runtime::cgate::api::{Global, Listening};

use super::library::Loaded;
use crate::error::{Error, ErrorKind};

const FILE_NAMES: &[&str] = match (cfg!(windows), cfg!(target_pointer_width = "64")) {
    (true, true) => &["cgate64.dll", "cgate.dll"],
    (true, false) => &["cgate.dll"],
    (false, _) => &["libcgate.so"],
};

/// Not for Windows, where any user could make that folder.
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

pub(super) struct FoundLibrary {
    pub loaded: Loaded,
    pub global: Global,
    pub listening: Listening,
    /// If it is not the one that was asked for.
    pub warning: Option<String>,
}

pub(super) fn load(chosen: Option<&Path>, may_fall_back: bool) -> Result<FoundLibrary, Error> {
    let chosen = match chosen.map(PathBuf::from).or_else(|| variable("CGATE_LIB")) {
        Some(folder) if folder.is_dir() => files_in(&folder),
        // The loader would look for a bare name only on its own search path.
        Some(file) if file.is_file() => vec![Path::new(".").join(file)],
        other => Vec::from_iter(other),
    };
    let home = variable("CGATE_HOME").map(|home| files_under(&home)).unwrap_or_default();
    let usual = files_under(Path::new(USUAL_HOME)).into_iter().filter(|path| cfg!(unix) && path.exists()).collect();
    let mut tried = Vec::new();
    let places = [chosen.clone(), home, [files_in(Path::new("")), usual].concat()];
    for path in places.into_iter().filter(|paths| !paths.is_empty()).take(if may_fall_back { 3 } else { 1 }).flatten() {
        match Loaded::open(&path) {
            Ok(loaded) => {
                let lacks = |function| {
                    Error::new(ErrorKind::Library, format!("library: {} has no function `{function}`", path.display()))
                        .with_help("it is not the CGate client library, or is too old")
                };
                let is_other = !chosen.is_empty() && !chosen.contains(&path);
                return Ok(FoundLibrary {
                    global: Global::find(&loaded).map_err(lacks)?,
                    listening: Listening::find(&loaded).map_err(lacks)?,
                    warning: is_other.then(|| format!("using {}, after {}", path.display(), tried[0])),
                    loaded,
                });
            }
            Err(cause) => {
                let place = if path.parent() == Some(Path::new("")) { " on the system's search path" } else { "" };
                // Windows says "module not found" of a dependency too.
                let place = if cfg!(windows) && path.is_file() { ", or a library that it needs" } else { place };
                let cause = cause.source().map_or_else(|| cause.to_string(), ToString::to_string);
                tried.push(format!(
                    "{}{place}: {}",
                    path.display(),
                    cause.trim_start_matches(&format!("{}: ", path.display()))
                ));
            }
        }
    }
    let help = format!("give its path, or set CGATE_LIB or CGATE_HOME. Looked at:\n{}", tried.join("\n"));
    Err(Error::new(ErrorKind::Library, "library: cannot load the CGate client library").with_help(help))
}
