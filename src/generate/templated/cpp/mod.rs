//! A header for C++17.

mod field;
mod names;
mod values;
mod view;

use indexmap::IndexSet;
use minijinja::{Value, context};

pub(super) use self::values::constant;
use super::scopes::fingerprint;
use super::template::{Template, origin};
use crate::generate::Generator;
use crate::generate::lists::Lists;
use crate::{Error, Scheme, parallel};

macro_rules! texts {
    ($($name:literal),+) => { concat!($(include_str!(concat!("../../../../templates/cpp/", $name))),+) };
}

/// Of several headers, only the first gives this to a program. So once it is released, it may only be added to,
/// under a new guard.
const SHARED: &str =
    texts!("error.hpp", "decimal.hpp", "time.hpp", "text.hpp", "values.hpp", "wire.hpp", "record.hpp", "verify.hpp");

pub(super) fn generate(schemes: &[Scheme], generator: &Generator) -> Result<String, Error> {
    let defines = &generator.templated.defines;
    let namespace = names::namespace(schemes, defines.get("cpp-namespace"), generator.output_stem().as_deref());
    let (named, mut scope) = names::name_all(schemes);
    let lists = Lists::new(schemes, |uses| values::ListNames::new(uses, &mut scope));

    let list_views = Value::from_iter(lists.iter().map(|(list, names)| values::view(list, names)));
    let mut text = Template::new(texts!("values.j2"))?.render(context! { lists => list_views })?;
    let template = Template::new(texts!("scheme.j2"))?;
    let has_string = defines.wants_scheme_string();
    parallel::append(&mut text, &named, |names| template.render(view::scheme(names, &lists, has_string)))?;

    let of_lists = lists.iter().flat_map(|(_, names)| names.constants.iter().chain([&names.name]));
    let of_schemes = named.iter().flat_map(|names| names.classes.iter().chain(&names.namespace));
    let fields = schemes.iter().flat_map(Scheme::tables).flat_map(|table| table.fields()).map(|field| field.name());
    let all_names = of_lists.chain(of_schemes).map(String::as_str).chain(fields).chain(namespace.split("::"));
    let shielded: IndexSet<_> = all_names.filter(|name| names::needs_shield(name)).collect();
    let version = fingerprint(&text) ^ fingerprint(&namespace);
    let frame = context! {
        origin => origin(schemes),
        guard => format!("SCHEMETOOL_{version:016X}_HPP"),
        version => format!("schemetool_{version:016x}"),
        namespace => &namespace,
        shared => SHARED,
        adaptor => texts!("cgate.hpp"),
        shielded => Value::from_iter(shielded),
    };
    Template::new(texts!("header.j2"))?.render_around(text, frame)
}
