//! Two releases, file by file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use schemetool::{Diff, Scheme, SchemeFile, Selection};
use schemetool_model::internal::{Encoding, open_file};

use super::report::{Compared, Fate};
use crate::report;

/// A faulty file is reported, and does not stop the rest.
pub fn compare(diff: &Diff, old: &Path, new: &Path, encoding: Encoding) -> Result<Vec<Compared>> {
    let mut by_name = BTreeMap::<String, [Vec<Scheme>; 2]>::new();
    let mut faulty = Vec::new();
    for (side, folder) in [old, new].into_iter().enumerate() {
        let paths = ini_files(folder).with_context(|| format!("cannot read {}", folder.display()))?;
        ensure!(!paths.is_empty(), "{} has no .ini file", folder.display());
        for path in paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            match read(&path, encoding) {
                Ok(schemes) => by_name.entry(name).or_default()[side] = schemes,
                Err(error) => {
                    report::diagnostics(error.diagnostics());
                    by_name.entry(name.clone()).or_default();
                    faulty.push(name);
                }
            }
        }
    }
    // A release's folder may also hold settings and values.
    by_name.retain(|name, sides| faulty.contains(name) || sides.iter().any(|schemes| !schemes.is_empty()));
    faulty.iter().for_each(|name| _ = by_name.insert(name.clone(), Default::default()));
    let changes = diff.compare_files(&Vec::from_iter(by_name.values().map(|[old, new]| [&old[..], &new[..]])))?;
    let compared = by_name.into_iter().zip(changes).map(|((name, [old, new]), changes)| {
        let fate = match (old.is_empty(), new.is_empty()) {
            (true, true) => Fate::Faulty,
            (true, false) => Fate::Added,
            (false, true) => Fate::Removed,
            (false, false) => Fate::Kept,
        };
        Compared { file: Some((name, fate)), changes, names_schemes: old.len() > 1 }
    });
    Ok(compared.collect())
}

fn ini_files(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("ini")) && !path.is_dir());
    paths.sort();
    Ok(paths)
}

fn read(path: &Path, encoding: Encoding) -> Result<Vec<Scheme>, schemetool::Error> {
    let file = SchemeFile::from_encoded(&path.display().to_string(), open_file(path)?, encoding.name())?;
    if file.scheme_names().is_empty() {
        return Ok(Vec::new());
    }
    let selected = file.select(&Selection::new().all_schemes())?;
    report::diagnostics(&selected.warnings);
    Ok(selected.schemes)
}
