//! The languages that need the feature `templates`, and their part of [`Generator`].

mod c;
mod comments;
mod cpp;
mod csharp;
mod defines;
mod document;
mod initial;
mod java;
mod pascal;
mod python;
mod scopes;
mod template;
mod user_template;

use std::borrow::Cow;
use std::path::Path;

use self::defines::Defines;
use self::document::Document;
use self::user_template::UserTemplate;
use super::clashes::{self, Constant};
use super::{Format, Generator};
use crate::{Diagnostic, Error, Scheme};

#[derive(Clone, Debug, Default)]
pub(super) struct Settings {
    defines: Defines,
    template: Option<UserTemplate>,
}

impl Settings {
    /// A user's template takes any option.
    pub fn check(&self) -> Vec<Diagnostic> {
        if self.template.is_some() { Vec::new() } else { self.defines.check() }
    }
}

impl Generator {
    /// A generator that renders your minijinja template over the model that [`Format::Json`] writes.
    ///
    /// # Errors
    /// If the file cannot be read as text.
    pub fn from_template(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut generator = Self::new(Format::Json);
        generator.templated.template = Some(UserTemplate::open(path.as_ref())?);
        Ok(generator)
    }

    /// Sets an option, as `-Dkey=value` does.
    pub fn define(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.templated.defines.set(key.into(), value.into());
        self
    }

    fn output_stem(&self) -> Option<Cow<'_, str>> {
        Some(self.output.as_ref()?.file_stem()?.to_string_lossy())
    }

    pub(super) fn templated_warnings(&self, schemes: &[Scheme]) -> Vec<Diagnostic> {
        let (constant, mut warnings): (Constant, _) = match self.format {
            Format::C => (c::constant, c::warnings(schemes, &self.templated.defines)),
            Format::Cpp => (cpp::constant, Vec::new()),
            Format::Pascal => (pascal::constant, Vec::new()),
            Format::Java => (java::constant, java::warnings(schemes)),
            Format::CSharp => (csharp::constant, Vec::new()),
            Format::Python => (python::constant, Vec::new()),
            _ => return Vec::new(),
        };
        warnings.extend(clashes::warnings(schemes, constant));
        warnings
    }

    pub(super) fn render(&self, schemes: &[Scheme]) -> Result<String, Error> {
        let Settings { defines, template } = &self.templated;
        match (self.format, template) {
            (_, Some(template)) => template.render(schemes, defines),
            (Format::C, _) => c::generate(schemes, defines),
            (Format::Cpp, _) => cpp::generate(schemes, self),
            (Format::Pascal, _) => pascal::generate(schemes, self),
            (Format::Java, _) => java::generate(schemes, self),
            (Format::CSharp, _) => csharp::generate(schemes, self),
            (Format::Python, _) => python::generate(schemes, defines),
            _ => Document::new(schemes).to_json(),
        }
    }
}
