use std::path::{Path, PathBuf};
use std::{env, fs};

use schemetool_model::internal::{Quoted, open_file};

use crate::{Error, Format, Generator, SchemeFile, Selection, Values, output};

/// Generates Rust from a build script.
///
/// ```no_run
/// // build.rs
/// fn main() -> Result<(), schemetool::Error> {
///     schemetool::Build::new("schemes/trades.ini").scheme("FutTrade").write("trades")
/// }
/// ```
///
/// The crate then has `mod trades { schemetool_runtime::include_scheme!("trades"); }`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Build {
    /// A module of shared values has no scheme file.
    path: Option<PathBuf>,
    selection: Selection,
    generator: Generator,
    out_dir: Option<PathBuf>,
    values: Vec<PathBuf>,
    encoding: String,
}

impl Build {
    /// Starts from the scheme file at `path`. Cargo runs a build script beside its `Cargo.toml`.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self::with_source(Some(path.as_ref().into()))
    }

    /// Starts a module that has only named values: every list of this values file, or of the built-in `spectra`.
    ///
    /// [`values`](Self::values) adds more files, and [`derive`](Self::derive) applies to each list. The settings that
    /// are about a scheme have no effect.
    ///
    /// ```no_run
    /// use schemetool::Build;
    ///
    /// Build::shared_values("spectra").write("values")?;
    /// Build::new("schemes/trades.ini").values("spectra").values_module("crate::values").write("trades")?;
    /// # Ok::<(), schemetool::Error>(())
    /// ```
    pub fn shared_values(path: impl AsRef<Path>) -> Self {
        Self::with_source(None).values(path)
    }

    fn with_source(path: Option<PathBuf>) -> Self {
        Self {
            path,
            selection: Selection::new(),
            generator: Generator::new(Format::Rust),
            out_dir: None,
            values: Vec::new(),
            encoding: "UTF-8".into(),
        }
    }

    /// Takes this scheme; a file of one scheme needs no name. Of several, each gets a module.
    pub fn scheme(self, name: impl Into<String>) -> Self {
        Self { selection: self.selection.scheme(name), ..self }
    }

    /// Takes every scheme.
    pub fn all_schemes(self) -> Self {
        Self { selection: self.selection.all_schemes(), ..self }
    }

    /// Takes only these tables; see [`Selection::tables`].
    pub fn tables(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { selection: self.selection.tables(names), ..self }
    }

    /// Keeps only these fields of a table; see [`Selection::fields`].
    pub fn fields(self, table: impl Into<String>, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { selection: self.selection.fields(table, names), ..self }
    }

    /// Adds a derive, such as `Hash` or `serde::Serialize`, to every record.
    pub fn derive(self, path: impl Into<String>) -> Self {
        Self { generator: self.generator.derive(path), ..self }
    }

    /// Names the values of integer fields, from a values file or the built-in `spectra`; see [`Values`].
    pub fn values(mut self, path: impl AsRef<Path>) -> Self {
        self.values.push(path.as_ref().into());
        self
    }

    /// Takes the types of the [`values`](Self::values) from the module at `path`, such as `crate::values`, which
    /// [`shared_values`](Self::shared_values) wrote. If a list differs there, the crate does not compile.
    pub fn values_module(self, path: impl Into<String>) -> Self {
        Self { generator: self.generator.values_module(path), ..self }
    }

    /// Names the scheme file's encoding, such as `windows-1251`. Without it, a comment that is not UTF-8 is left out.
    pub fn encoding(self, name: impl Into<String>) -> Self {
        Self { encoding: name.into(), ..self }
    }

    /// Writes to this folder instead of `$OUT_DIR`.
    pub fn out_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { out_dir: Some(folder.into()), ..self }
    }

    /// Writes `$OUT_DIR/{name}.rs`, unless it is up to date. Tells cargo to run again when the
    /// scheme file or a values file changes, and passes on the warnings.
    ///
    /// # Errors
    /// The faults of the scheme file, which print as on the command line; or a failure to write.
    pub fn write(&self, name: &str) -> Result<(), Error> {
        for path in self.values.iter().filter(|path| !Values::is_built_in(path)).chain(&self.path) {
            println!("cargo::rerun-if-changed={}", path.display());
        }
        if name.is_empty() || name.contains(['/', '\\']) {
            return Err(Error::new(format!("{} is not a file name", Quoted(name))));
        }
        let folder = self.out_dir.clone().or_else(|| env::var_os("OUT_DIR").map(PathBuf::from));
        let folder =
            folder.ok_or_else(|| Error::new("OUT_DIR is not set: call this from a build script, or set `out_dir`"))?;
        let code = match &self.path {
            Some(path) => self.scheme_code(path)?,
            None => self.generator.generate_shared_values(&self.read_values()?)?,
        };
        let path = folder.join(format!("{name}.rs"));
        let draft = folder.join(format!("{name}.rs.draft"));
        if output::is_current(&path, code.as_bytes()).unwrap_or(false) {
            return Ok(());
        }
        let written = output::make_room(&path).and_then(|()| fs::write(&draft, code));
        written.and_then(|()| output::replace(&draft, &path)).map_err(|cause| {
            _ = fs::remove_file(&draft);
            Error::new(format!("cannot write {}: {cause}", path.display()))
        })
    }

    fn read_values(&self) -> Result<Values, Error> {
        self.values.iter().try_fold(Values::new(), Values::file)
    }

    fn scheme_code(&self, path: &Path) -> Result<String, Error> {
        if self.generator.has_values_module() && self.values.is_empty() {
            return Err(Error::new("`values_module` needs `values`, to know which fields use each list of values"));
        }
        let file = SchemeFile::from_encoded(&path.display().to_string(), open_file(path)?, &self.encoding)?;
        let mut selected = file.select(&self.selection)?;
        self.read_values()?.apply(&mut selected.schemes)?;
        for warning in selected.warnings.iter().chain(&self.generator.warnings(&selected.schemes)) {
            warning
                .to_string()
                .trim_start_matches("warning: ")
                .lines()
                .for_each(|line| println!("cargo::warning={line}"));
        }
        self.generator.generate(&selected.schemes)
    }
}
