//! A header for C and C++.

pub(super) mod comment;
pub(super) mod helpers;
mod lists;
pub(super) mod names;
pub(super) mod system;
mod values;
mod view;

use indexmap::IndexSet;
use minijinja::{Value, context};
use schemetool_model::internal::list_names;

pub(super) use self::lists::constant;
use self::lists::{HeaderLists, Place};
use self::names::{SchemeNames, Style};
use self::view::Viewer;
use super::defines::Defines;
use super::template::{Template, origin};
use crate::generate::templated::scopes;
use crate::{Diagnostic, Error, Field, FieldType, Scheme, Table, parallel};

/// The schemes once, under one style of names.
struct Part<'a> {
    opening: &'static str,
    style: Style,
    names: Vec<SchemeNames<'a>>,
    closing: &'static str,
}

fn parts<'a>(schemes: &'a [Scheme], defines: &Defines) -> Vec<Part<'a>> {
    let style = Style {
        namespaces: defines.flag("gen-namespaces"),
        prefix: defines.flag("gen-table-prefix"),
        helpers: defines.flag("gen-helpers"),
        typedefs: defines.flag("gen-typedef"),
    };
    let part = |style, each_apart| Part {
        opening: "",
        style,
        names: names::name_all(schemes, style, each_apart),
        closing: "",
    };
    let prefixed = Style { prefix: true, ..style };
    if style.prefix || !scopes::tables_clash(schemes, names::GLOBALS) {
        vec![part(style, false)]
    } else if style.namespaces {
        // C has no namespaces, so it gets the prefix.
        let in_c = part(Style { namespaces: false, ..prefixed }, false);
        vec![
            Part { opening: "\n#ifdef __cplusplus\n", ..part(style, true) },
            Part { opening: "\n#else /* C */\n", closing: "\n#endif\n", ..in_c },
        ]
    } else {
        vec![part(prefixed, false)]
    }
}

fn fields(schemes: &[Scheme]) -> impl Iterator<Item = &Field> {
    schemes.iter().flat_map(Scheme::tables).flat_map(Table::fields)
}

pub(super) fn generate(schemes: &[Scheme], defines: &Defines) -> Result<String, Error> {
    let parts = parts(schemes, defines);
    let lists = name_lists(schemes, &parts, defines)?;
    let viewer = Viewer::new(schemes, defines, &lists);
    let template = Template::new(include_str!("../../../../templates/c_scheme.j2"))?;
    let mut text = String::new();
    for part in &parts {
        text += part.opening;
        parallel::append(&mut text, &part.names, |names| template.render(viewer.scheme(names, part.style)))?;
        text += part.closing;
    }

    let has_helpers = parts[0].style.helpers;
    let values = values::text(&lists, has_helpers)?;
    let tags =
        parts.iter().flat_map(|part| &part.names).flat_map(|names| &names.tables).map(|table| table.tag.as_str());
    // Any other reserved name is changed, and so must keep its macro.
    let members = fields(schemes).map(Field::name).filter(|name| system::may_be_macro(name) && names::stays(name));
    let windows_tags = tags.filter(|tag| system::is_windows_name(tag));
    let shielded: IndexSet<_> = members.chain(windows_tags).chain(values::foreign_macros(&lists)).collect();
    let frame = context! {
        origin => origin(schemes),
        guard => format!("SCHEMETOOL_{}_{:016X}_H", schemes[0].name().to_ascii_uppercase(), scopes::fingerprint(&text)),
        wide_header => fields(schemes).any(|field| matches!(field.field_type(), FieldType::WideText(_))).then(|| viewer.wide_header()).flatten(),
        helpers => if has_helpers { include_str!("../../../../templates/c_helpers.h") } else { "" },
        has_values_namespace => !values.is_empty() && matches!(lists.place, Place::Namespace(_)),
        values,
        shielded => Value::from_iter(shielded),
    };
    Template::new(include_str!("../../../../templates/c_header.j2"))?.render_around(text, frame)
}

fn name_lists<'a>(schemes: &'a [Scheme], parts: &[Part<'_>], defines: &'a Defines) -> Result<HeaderLists<'a>, Error> {
    let named = || parts.iter().flat_map(|part| &part.names);
    let globals = Vec::from_iter(named().flat_map(SchemeNames::all).map(String::as_str));
    match defines.get("c-values-namespace") {
        None => Ok(HeaderLists::global(schemes, &globals)),
        Some(namespace) => {
            let is_reopened = named().any(|names| names.namespace.as_deref() == Some(namespace));
            HeaderLists::in_namespace(schemes, &globals, namespace, is_reopened)
        }
    }
}

/// The names that cannot be used beside `windows.h`.
pub(super) fn warnings(schemes: &[Scheme], defines: &Defines) -> Vec<Diagnostic> {
    [table_warning(schemes, defines), values_warning(schemes, defines)].into_iter().flatten().collect()
}

fn table_warning(schemes: &[Scheme], defines: &Defines) -> Option<Diagnostic> {
    let tables = schemes.iter().flat_map(Scheme::tables).map(Table::name);
    let clashing: IndexSet<_> = tables.filter(|name| system::is_windows_name(name)).collect();
    if clashing.is_empty() || parts(schemes, defines)[0].style.prefix {
        return None;
    }
    let message = format!("windows.h also has the name of table {}", list_names(clashing.into_iter()));
    Some(Diagnostic::warning(message).with_help("to use both, add -Dgen-table-prefix=1".to_owned()))
}

fn values_warning(schemes: &[Scheme], defines: &Defines) -> Option<Diagnostic> {
    let namespace = defines.get("c-values-namespace");
    let names = lists::like_windows_names(schemes, namespace);
    if names.is_empty() {
        return None;
    }
    let message =
        format!("windows.h may also have these names of values: {}", list_names(names.iter().map(String::as_str)));
    let help = if namespace.is_some() { "choose another namespace" } else { "add -Dc-values-namespace=NAME" };
    Some(Diagnostic::warning(message).with_help(format!("to use both, {help}")))
}
