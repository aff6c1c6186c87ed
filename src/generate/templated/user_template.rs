//! A user's own template over the documented model.

use std::path::Path;

use heck::{ToKebabCase, ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use minijinja::value::Serde;
use minijinja::{ErrorKind, Value, context};
use schemetool_model::internal::{Locator, decode_text, open_file, read_bounded};

use super::defines::Defines;
use super::document::Document;
use super::template::environment;
use crate::{Diagnostic, Error, Scheme};

#[derive(Clone, Debug)]
pub(super) struct UserTemplate {
    name: String,
    source: String,
}

impl UserTemplate {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let source = decode_text(&name, &read_bounded(&name, open_file(path)?)?)?;
        match source.find(char::REPLACEMENT_CHARACTER) {
            Some(at) => Err(Diagnostic::error("the template is not valid UTF-8")
                .at(Locator::new(&name, &source).locate(at..at))
                .into()),
            None => Ok(Self { name, source }),
        }
    }

    pub fn render(&self, schemes: &[Scheme], defines: &Defines) -> Result<String, Error> {
        let document = Document::new(schemes);
        let all = Value::from(Serde(&document.schemes));
        let render = || {
            let mut environment = environment()?;
            environment.set_debug(true);
            environment.set_fuel(Some(most_steps(schemes)));
            environment.add_filter("snake_case", |name: &str| name.to_snake_case());
            environment.add_filter("upper_snake_case", |name: &str| name.to_shouty_snake_case());
            environment.add_filter("camel_case", |name: &str| name.to_lower_camel_case());
            environment.add_filter("pascal_case", |name: &str| name.to_upper_camel_case());
            environment.add_filter("kebab_case", |name: &str| name.to_kebab_case());
            // With several schemes it stays undefined, so that a template for one cannot drop the rest.
            if schemes.len() == 1 {
                environment.add_global("scheme", all.get_item_by_index(0)?);
            }
            let model = context! { format_version => document.format_version, schemes => &all, defines => Value::from_pairs(defines.pairs()) };
            environment.render_named_str(&self.name, &self.source, model)
        };
        render().map_err(|cause| self.diagnose(&cause).into())
    }

    fn diagnose(&self, cause: &minijinja::Error) -> Diagnostic {
        let detail = cause.detail().map(|detail| format!(": {detail}")).unwrap_or_default();
        let fault = Diagnostic::error(match cause.kind() {
            ErrorKind::OutOfFuel => "the template takes too many steps, and is stopped here".to_owned(),
            kind => format!("{kind}{detail}"),
        });
        let line_start =
            || self.source.split_inclusive('\n').take(cause.line().unwrap_or(1).saturating_sub(1)).map(str::len).sum();
        let span = cause
            .range()
            .filter(|span| self.source.get(span.clone()).is_some())
            .unwrap_or_else(|| line_start()..line_start());
        fault.at(Locator::new(&self.name, &self.source).locate(span))
    }
}

/// Far more than honest work needs, and a few seconds of an endless loop.
fn most_steps(schemes: &[Scheme]) -> u64 {
    let fields: usize = schemes.iter().flat_map(Scheme::tables).map(|table| table.fields().len()).sum();
    20_000_000 + 100_000 * fields as u64
}
