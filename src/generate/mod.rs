//! The model to text: one module per language.

mod casing;
mod clashes;
mod documentation;
mod lists;
mod naming;
pub(crate) mod rust;
#[cfg(feature = "templates")]
mod templated;

use std::collections::HashSet;
use std::path::PathBuf;

use schemetool_model::internal::{Quoted, write_ini};

use crate::{Diagnostic, Error, Scheme, Values};

/// A language to generate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A header for C and C++.
    #[cfg(feature = "templates")]
    C,
    /// A unit for Free Pascal and Delphi.
    #[cfg(feature = "templates")]
    Pascal,
    /// A Java class.
    #[cfg(feature = "templates")]
    Java,
    /// C# classes.
    #[cfg(feature = "templates")]
    CSharp,
    /// The whole model, with offsets and sizes.
    #[cfg(feature = "templates")]
    Json,
    /// Rust, for the crate `schemetool-runtime`.
    Rust,
    /// A canonical scheme file.
    Ini,
    /// A typed module for Python 3.10 and later.
    #[cfg(feature = "templates")]
    Python,
    /// A header for C++17 and later.
    #[cfg(feature = "templates")]
    Cpp,
}

/// Writes schemes as code. The result depends on nothing but the schemes and these settings.
#[derive(Clone, Debug)]
#[must_use]
pub struct Generator {
    format: Format,
    #[cfg(feature = "templates")]
    templated: templated::Settings,
    derives: Vec<String>,
    values_module: Option<String>,
    output: Option<PathBuf>,
}

impl Generator {
    /// A generator with default settings.
    pub fn new(format: Format) -> Self {
        Self {
            format,
            #[cfg(feature = "templates")]
            templated: templated::Settings::default(),
            derives: Vec::new(),
            values_module: None,
            output: None,
        }
    }

    /// Adds a derive, such as `Hash` or `serde::Serialize`, to every Rust record.
    pub fn derive(mut self, path: impl Into<String>) -> Self {
        self.derives.push(path.into());
        self
    }

    /// Makes Rust take the types of named values from the module at `path`, such as `crate::values`.
    /// [`generate_shared_values`](Self::generate_shared_values) writes that module.
    pub fn values_module(mut self, path: impl Into<String>) -> Self {
        self.values_module = Some(path.into());
        self
    }

    pub(crate) fn has_values_module(&self) -> bool {
        self.values_module.is_some()
    }

    /// Tells which file the code is for, since some languages name a unit or class after it.
    /// Nothing is written there.
    pub fn output_name(mut self, path: impl Into<PathBuf>) -> Self {
        self.output = Some(path.into());
        self
    }

    /// Checks the settings, and gives a warning for each option that is unknown. A template takes any.
    ///
    /// # Errors
    /// If an option has a value that it does not take.
    pub fn check(&self) -> Result<Vec<Diagnostic>, Error> {
        if self.values_module.is_some() {
            self.check_shares_values()?;
        }
        #[cfg(feature = "templates")]
        return Error::unless_warnings(self.templated.check());
        #[cfg(not(feature = "templates"))]
        Ok(Vec::new())
    }

    fn check_shares_values(&self) -> Result<(), Error> {
        match self.format {
            Format::Rust => Ok(()),
            _ => Err(Error::new("only Rust has a module of shared values")),
        }
    }

    /// A Rust module with a type for every list of `values`, for other modules to share;
    /// see [`values_module`](Self::values_module).
    ///
    /// # Errors
    /// If a setting is invalid, the format is not Rust, there is no list, or two lists have one name in Rust.
    pub fn generate_shared_values(&self, values: &Values) -> Result<String, Error> {
        self.check()?;
        self.check_shares_values()?;
        let lists = Vec::from_iter(values.lists());
        if lists.is_empty() {
            return Err(Error::new("there are no named values to generate code for"));
        }
        rust::generate_shared_values(&lists, &self.derives)
    }

    /// What the code for these schemes would lack, or clash with, though it can be generated.
    pub fn warnings(&self, schemes: &[Scheme]) -> Vec<Diagnostic> {
        match self.format {
            Format::Rust => [rust::warnings(schemes), clashes::warnings(schemes, rust::constant)].concat(),
            #[cfg(feature = "templates")]
            _ => self.templated_warnings(schemes),
            #[cfg(not(feature = "templates"))]
            _ => Vec::new(),
        }
    }

    /// One file of code for all of `schemes`. Where their names would clash, each scheme gets a
    /// scope of its own.
    ///
    /// # Errors
    /// If a setting is invalid, there is no scheme, or two have one name.
    pub fn generate(&self, schemes: &[Scheme]) -> Result<String, Error> {
        self.check()?;
        let mut names = HashSet::new();
        if let Some(repeated) = schemes.iter().find(|scheme| !names.insert(scheme.name())) {
            return Err(Error::new(format!("two schemes are named {}", Quoted(repeated.name()))));
        } else if schemes.is_empty() {
            return Err(Error::new("there is no scheme to generate code for"));
        }
        match self.format {
            #[cfg(feature = "templates")]
            Format::C | Format::Pascal | Format::Java | Format::CSharp | Format::Json => self.render(schemes),
            Format::Rust => rust::generate(schemes, &self.derives, self.values_module.as_deref()),
            Format::Ini => Ok(write_ini(schemes)),
            #[cfg(feature = "templates")]
            Format::Python | Format::Cpp => self.render(schemes),
        }
    }
}
