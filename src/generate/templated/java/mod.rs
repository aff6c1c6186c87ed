//! A Java class, with a nested class for each table.

mod access;
mod javadoc;
mod values;

use std::collections::HashMap;

use minijinja::{Value, context};
use schemetool_model::internal::Quoted;
use schemetool_model::internal::is_identifier;

use self::access::{access, integer_bytes, literal};
use self::javadoc::{javadoc, to_ascii};
use self::values::ListNames;
use super::defines::Accessors;
use super::initial;
use super::template::{Template, origin, scheme_string_lines};
use crate::generate::Generator;
use crate::generate::clashes::alone;
use crate::generate::documentation::{self, Answers};
use crate::generate::lists::Lists;
use crate::generate::naming::{Rules, Scope, Words};
use crate::generate::templated::comments;
use crate::generate::templated::scopes::tables_clash;
use crate::{Diagnostic, Error, Field, FieldType, Scheme, Table};

static KEYWORDS: Words = Words::new(
    "_ abstract assert boolean break byte case catch char class const continue default do double else enum extends false
    final finally float for goto if implements import instanceof int interface long native new null package private
    protected public return short static strictfp super switch synchronized this throw throws transient true try void
    volatile while",
);

/// What no class may be called, and what the file itself refers to.
static NOT_FOR_CLASSES: Words = Words::new(
    "permits record sealed var yield BigDecimal ByteBuffer ByteOrder Codec Date P2TypeComposer P2TypeParser String java",
);

/// A nested class becomes a file, whose name has those of the classes around it.
const CLASSES: Rules =
    Rules { max_length: 72, ..Rules::reserving(|name| KEYWORDS.contains(name) || NOT_FOR_CLASSES.contains(name)) };

/// An expression would take these for the variables of those names.
const LISTS: Rules =
    Rules { is_reserved: |name| (CLASSES.is_reserved)(name) || ["data", "offset"].contains(&name), ..CLASSES };

/// The most that one constant of a class file holds, less a margin.
const MAX_CONSTANT_LENGTH: usize = 65_000;

pub(super) fn generate(schemes: &[Scheme], generator: &Generator) -> Result<String, Error> {
    let defines = &generator.templated.defines;
    let style = defines.accessors("java");
    let outer = class_name(schemes, generator)?;
    let package = defines.get("java-user-package");
    if let Some(keyword) = package.and_then(|package| package.split('.').find(|part| KEYWORDS.contains(part))) {
        return Err(Error::new(format!("a Java package cannot have the keyword {}", Quoted(keyword))));
    }
    let inside = |enclosing: &[&str]| {
        let mut scope = Scope::new(CLASSES);
        enclosing.iter().for_each(|name| scope.reserve(name));
        scope
    };
    let mut shared = inside(&[&outer]);
    let is_nested = tables_clash(schemes, CLASSES);
    let name_scheme = |scheme: &Scheme| {
        let wrapper = is_nested.then(|| shared.claim(scheme.name()));
        let mut own = wrapper.as_ref().map(|wrapper| inside(&[&outer, wrapper]));
        (own.as_mut().unwrap_or(&mut shared).claim_all(scheme.tables().map(Table::name), str::to_owned), wrapper)
    };
    let names: Vec<_> = schemes.iter().map(name_scheme).collect();
    // A list must not hide behind a table, nor share a file with one where case is ignored.
    let mut visible = Scope::new(Rules { ignores_case: true, ..Rules::reserving(|_| false) });
    let classes = names.iter().flat_map(|(classes, wrapper)| classes.iter().chain(wrapper));
    classes.chain([&outer]).for_each(|class| visible.reserve(class));
    let lists =
        Lists::new(schemes, |uses| ListNames::new(uses, visible.claim(Scope::new(LISTS).claim(uses.list.name()))));
    let views = schemes.iter().zip(names).map(|(scheme, (classes, wrapper))| {
        let lines = defines.wants_scheme_string().then(|| scheme_string_lines(scheme));
        let answers = Answers::new(scheme);
        let tables = scheme.tables().zip(classes);
        context! {
            name => scheme.name(),
            doc => scheme_doc(std::slice::from_ref(scheme)),
            pad => if is_nested { "    " } else { "" },
            wrapper,
            string_is_constant => lines.iter().flatten().map(String::len).sum::<usize>() <= MAX_CONSTANT_LENGTH,
            string_lines => lines,
            tables => Value::from_iter(tables.map(|(table, class)| table_view(table, class, style, &answers, &lists))),
        }
    });
    let views = Value::from_iter(views);
    let types = || schemes.iter().flat_map(Scheme::tables).flat_map(Table::fields).map(Field::field_type);
    let has_decimals = types().any(|kind| kind.decimal().is_some());
    let has_mantissas = has_decimals && style.long_decimals;
    let has_times = types().any(|kind| kind == FieldType::Time);
    let calls_sdk =
        !style.standalone && (has_decimals || has_times || types().any(|kind| matches!(kind, FieldType::Text(_))));
    let imports = [
        ("java.math.BigDecimal", has_decimals || style.standalone),
        ("java.nio.ByteBuffer", true),
        ("java.nio.ByteOrder", true),
        ("java.util.Date", has_times || style.standalone),
        ("ru.micexrts.cgate.P2TypeComposer", calls_sdk),
        ("ru.micexrts.cgate.P2TypeParser", calls_sdk),
    ];
    let needs_codec = |kind| {
        !matches!(
            kind,
            FieldType::Signed(_) | FieldType::Unsigned(8) | FieldType::Float | FieldType::Time | FieldType::Text(_)
        ) && kind.decimal().is_none()
    };
    let code = Template::new(include_str!("../../../../templates/java.j2"))?.render(context! {
        origin => origin(schemes),
        imports => Value::from_iter(imports.into_iter().filter_map(|(name, is_used)| is_used.then_some(name))),
        standalone => style.standalone,
        has_mantissas,
        has_codec => style.standalone || has_mantissas || types().any(needs_codec),
        schemes => views,
        doc => scheme_doc(if is_nested { &[] } else { schemes }),
        lists => Value::from_iter(lists.iter().map(|(list, names)| values::view(list, names))),
        package,
        outer,
    })?;
    Ok(if defines.get("java-encoding") == Some("utf-8") { code } else { to_ascii(code) })
}

/// A public class must be named as its file is, so that name cannot be adjusted.
fn class_name(schemes: &[Scheme], generator: &Generator) -> Result<String, Error> {
    match generator.templated.defines.get("java-class-name").map(Into::into).or_else(|| generator.output_stem()) {
        None => Ok(Scope::new(CLASSES).claim(schemes[0].name())),
        Some(name) if is_identifier(&name) && !(CLASSES.is_reserved)(&name) => Ok(name.into()),
        Some(name) => Err(Diagnostic::error(format!("the Java class cannot be named {}", Quoted(&name)))
            .with_help("the class takes the output file's name, unless -Djava-class-name gives another name".to_owned())
            .into()),
    }
}

fn scheme_doc(schemes: &[Scheme]) -> Vec<String> {
    let each = schemes.iter().flat_map(|scheme| {
        [documentation::lines(scheme.doc()), vec![format!("The tables of scheme {}.", scheme.name())]]
    });
    let several = schemes.is_empty().then(|| vec!["The tables of several schemes.".to_owned()]);
    javadoc(&documentation::paragraphs(each.chain(several)), &[])
}

fn table_view(
    table: &Table,
    class: String,
    style: Accessors,
    answers: &Answers<'_>,
    lists: &Lists<'_, ListNames>,
) -> Value {
    let mut scope = Scope::new(Rules::reserving(|_| false));
    let names = scope.claim_all(table.fields().map(Field::name), str::to_owned);
    let fields = table.fields().zip(&names).map(|(field, name)| {
        let (java_type, read, write) = access(field, style);
        let scale = field.field_type().decimal().map(|(_, scale)| {
            let read = if style.standalone {
                scale.to_string()
            } else {
                format!("P2TypeParser.parseBCDAsScale(at({}))", field.offset())
            };
            (scope.claim(format!("{name}_scale")), read)
        });
        let text = comments::field(field);
        let values = lists.of(field).map(|list| format!(", as named in {{@link {}}}", list.class)).unwrap_or_default();
        context! {
            name, java_type, read, write, scale,
            read_doc => javadoc(&text, &[&format!("@return the value{values}")]),
            write_doc => javadoc(&text, &[&format!("@param value the new value{values}")]),
        }
    });
    let assign = |position: usize, field: &Field, number| {
        let is_enum = field.values().is_some_and(|list| !list.is_flags());
        let value = match lists.of(field).zip(documentation::named_default(field)).filter(|_| is_enum) {
            Some((list, (at, _))) => format!("{}.{}", list.class, list.constants[at]),
            None => literal(number, integer_bytes(field), false),
        };
        format!("set_{}({value});", names[position])
    };
    let defaults = initial::statements(table, assign, |offset, digits| format!("put({offset}, \"{digits}\");"));
    context! {
        class,
        doc => javadoc(&comments::table(table, answers), &[]),
        index => table.index(),
        size => table.size(),
        msg_id => table.msg_id().unwrap_or(0).cast_signed(),
        fields => Value::from_iter(fields),
        puts_bytes => defaults.iter().flatten().any(|statement| statement.starts_with("put(")),
        has_view => table.fields().any(|field| !matches!(field.field_type(), FieldType::Signed(_) | FieldType::Unsigned(_) | FieldType::Float)),
        defaults,
    }
}

/// Each nested class becomes a file. Those that were released cannot be renamed.
pub(super) fn warnings(schemes: &[Scheme]) -> Vec<Diagnostic> {
    let is_nested = tables_clash(schemes, CLASSES);
    let tables = schemes.iter().flat_map(|scheme| {
        scheme.tables().map(move |table| (if is_nested { scheme.name() } else { "" }, table.name()))
    });
    let wrappers = schemes.iter().filter(|_| is_nested).map(|scheme| ("", scheme.name()));
    let mut seen = HashMap::new();
    let twins = wrappers
        .chain(tables)
        .filter_map(|(scope, name)| Some((seen.insert((scope, name.to_ascii_lowercase()), name)?, name)));
    let warning = |(first, second)| {
        Diagnostic::warning(format!(
            "the classes `{first}` and `{second}` compile to one file where case is ignored, as on Windows"
        ))
        .with_help("generate them separately, choosing the tables with -t".to_owned())
    };
    twins.map(warning).collect()
}

pub(in crate::generate) fn constant(list: &str, value: &str) -> String {
    format!("{}.{}", alone(LISTS, list), values::shouted(value))
}
