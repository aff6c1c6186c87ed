//! A C# class for each table.

mod access;
mod names;
mod values;

use minijinja::{Value, context};

use self::access::{Access, Accessor};
use self::names::{CLASSES, Members, escaped};
use self::values::ListNames;
pub(super) use self::values::constant;
use super::initial;
use super::template::{Template, origin, scheme_string_lines};
use crate::generate::Generator;
use crate::generate::documentation::{self, Answers};
use crate::generate::lists::{Lists, Width};
use crate::generate::naming::Scope;
use crate::generate::templated::comments::{self, xml_summary};
use crate::generate::templated::scopes::{fingerprint, tables_clash};
use crate::{Error, Field, Scheme, Table};

/// Schemes that share a namespace.
struct Space<'a> {
    name: String,
    schemes: &'a [Scheme],
    /// Those of each scheme.
    classes: Vec<Vec<String>>,
    lists: Lists<'a, ListNames>,
    /// One for each list.
    text_classes: Vec<String>,
}

fn spaces<'a>(schemes: &'a [Scheme], generator: &Generator) -> Vec<Space<'a>> {
    let defines = &generator.templated.defines;
    let are_apart = defines.flag("gen-namespaces") || tables_clash(schemes, CLASSES);
    let user_namespace = defines.get("net-user-namespace").into_iter().flat_map(|path| path.split('.')).map(escaped);
    let mut namespaces = Scope::new(CLASSES);
    let space = |schemes: &'a [Scheme]| {
        let own = are_apart.then(|| escaped(&namespaces.claim(schemes[0].name())));
        let mut types = Scope::new(CLASSES);
        let classes = schemes.iter().map(|scheme| types.claim_all(scheme.tables().map(Table::name), str::to_owned));
        let classes = classes.collect();
        let lists = Lists::new(schemes, |uses| {
            types.reserve("View");
            ListNames::new(uses, &mut types)
        });
        Space {
            name: Vec::from_iter(user_namespace.clone().chain(own)).join("."),
            schemes,
            classes,
            text_classes: lists.iter().map(|(_, names)| values::text_class(names, &mut types)).collect(),
            lists,
        }
    };
    schemes.chunks(if are_apart { 1 } else { schemes.len() }).map(space).collect()
}

pub(super) fn generate(schemes: &[Scheme], generator: &Generator) -> Result<String, Error> {
    let defines = &generator.templated.defines;
    let spaces = spaces(schemes, generator);
    // Two files in one program cannot have the same classes, so this tells their helpers apart.
    let identity = spaces
        .iter()
        .flat_map(|space| space.classes.iter().map(|classes| format!("{} {}", space.name, classes.join(" "))));
    let codec = format!("Codec{:016X}", fingerprint(&Vec::from_iter(identity).join("\n")));
    let accessor = Accessor {
        style: defines.accessors("net"),
        codec: format!("global::Schemetool_Generated.{codec}"),
        has_views: defines.flag("net-span"),
    };
    let space_view = |space: &Space<'_>| {
        let schemes = space.schemes.iter().zip(&space.classes).map(|(scheme, classes)| {
            let answers = Answers::new(scheme);
            let tables = scheme.tables().zip(classes).map(|(table, class)| table_view(table, class, space, &accessor, &answers));
            context! { name => scheme.name(), doc => documentation::lines(scheme.doc()), tables => Value::from_iter(tables) }
        });
        context! {
            name => &space.name,
            pad => if space.name.is_empty() { "" } else { "    " },
            lists => Value::from_iter(space.lists.iter().zip(&space.text_classes).map(|((list, names), class)| values::view(list, names, class))),
            schemes => Value::from_iter(schemes),
        }
    };
    let strings = schemes.iter().filter(|_| defines.wants_scheme_string());
    Template::new(include_str!("../../../../templates/csharp.j2"))?.render(context! {
        origin => origin(schemes),
        standalone => accessor.style.standalone,
        has_views => accessor.has_views,
        codec,
        codec_path => &accessor.codec,
        spaces => Value::from_iter(spaces.iter().map(space_view)),
        strings => Value::from_iter(strings.map(|scheme| (scheme.name(), scheme_string_lines(scheme)))),
    })
}

/// The list whose enumeration is the field's type.
fn typed<'a>(field: &Field, space: &'a Space<'_>) -> Option<&'a ListNames> {
    space.lists.of(field).filter(|_| field.values().is_some_and(|list| !list.is_reported()))
}

fn table_view(table: &Table, class: &str, space: &Space<'_>, accessor: &Accessor, answers: &Answers<'_>) -> Value {
    let Members { properties, scales, mut scope } = names::members(table, class);
    let bytes = scope.claim("_bytes");
    let fields = table.fields().zip(&properties).zip(scales).map(|((field, name), scale)| {
        let Access { net_type, read, write } = match typed(field, space) {
            Some(list) => accessor.named(field, &list.type_name, list.width),
            None => accessor.access(field),
        };
        context! {
            name, net_type, read, write,
            in_span => accessor.has_views.then(|| accessor.in_span(field, &bytes, typed(field, space).map(|list| list.type_name.as_str()))),
            scale => scale.map(|name| (name, accessor.scale(field))),
            doc => xml_summary(&comments::field(field)),
        }
    });
    let assign = |position: usize, field: &Field, number: i128| {
        // In full, since a property may be named like the type.
        let path = |list: &ListNames| {
            format!("global::{}", format!("{}.{}", space.name, list.type_name).trim_start_matches('.'))
        };
        let value = match (typed(field, space), documentation::named_default(field)) {
            (Some(list), Some((at, _))) => format!("{}.{}", path(list), list.constants[at]),
            (Some(list), None) if Width::of(field).is_signed => format!("({})({number})", path(list)),
            (Some(list), None) => format!("({}){}", path(list), documentation::default_number(field).unwrap_or(number)),
            (None, _) => number.to_string(),
        };
        format!("this.{} = {value};", properties[position])
    };
    let defaults = initial::statements(table, assign, |offset, digits| {
        format!("{}.WriteHex(WriterAt({offset}), \"{digits}\");", accessor.codec)
    });
    let msg_id = table.msg_id().unwrap_or(0);
    context! {
        class => escaped(class),
        doc => xml_summary(&comments::table(table, answers)),
        index => table.index(),
        size => (scope.claim("MSG_SIZE"), table.size()),
        msg_id => (scope.claim("MSG_ID"), msg_id, if i32::try_from(msg_id).is_ok() { "int" } else { "uint" }),
        string_name => scope.claim("SCHEME_STRING"),
        defaults_name => scope.claim("WriteDefaults"),
        view => scope.claim("View"),
        bytes => &bytes,
        unpadded_size => table.unpadded_size(),
        turn => scope.claim("TakeTurn"),
        defaults => defaults.concat(),
        fields => Value::from_iter(fields),
    }
}
