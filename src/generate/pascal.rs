//! A unit for Free Pascal, in syntax that Delphi shares.

use minijinja::{Value, context};
use schemetool_model::internal::Quoted;
use schemetool_model::internal::is_identifier;

use super::Generator;
use super::naming::{Rules, Scope, Words, tables_clash};
use super::template::{Template, origin, scheme_string_lines};
use crate::{DefaultValue, Error, Field, FieldType, Scheme, Table};

/// These are escaped with `&`. They include the directives that can end a field list.
static KEYWORDS: Words = Words::new(
    "absolute and array as asm automated begin bitpacked case class const constref constructor cppclass cvar deprecated
    destructor dispinterface div do downto else end except experimental export exports external file final finalization
    finally for function generic goto helper if implementation in inherited initialization inline interface is label
    library mod nil not object of on operator or otherwise out packed platform private procedure program property
    protected public published raise record repeat resourcestring set shl shr specialize static strict string then
    threadvar to try type unimplemented unit until uses var weakexternal while with xor",
);

/// What the unit itself declares or uses, and everyday names that a `T…` or `P…` would hide.
static USED: Words = Words::new(
    "ansichar byte cardinal integer widechar cgdecimaltodouble cgdecimaltoint64 cgdecimaltostr cghasheader cgint64todecimal cgstrtodecimal cgtimeisnone
    cgtimetodatetime datetimetocgtime double int64 pansichar pbyte pchar pcgtime pi pointer pos pred
    ptrint ptruint setbytes shortint smallint system sysutils tcgtime tdatetime tobject trim true trunc uint64 word",
);

/// The unit's own name would hide these from its implementation.
static CALLED: Words = Words::new(
    "boolean copy decodedate decodetime delete econverterror encodedate encodetime exit fillchar format high inc insert
    inttostr length move odd ord sizeof stringofchar stringreplace strtoint strtoint64 val",
);

/// Free Pascal tells identifiers apart by their first 127 characters.
const MAX_LENGTH: usize = 110;
const MEMBERS: Rules = Rules { is_reserved: |_| false, ignores_case: true, max_length: MAX_LENGTH };
const GLOBALS: Rules = Rules { is_reserved: |name| USED.contains(name) || CALLED.contains(name), ..MEMBERS };

fn escaped(name: &str) -> String {
    if KEYWORDS.contains(&name.to_ascii_lowercase()) { format!("&{name}") } else { name.into() }
}

pub(super) fn generate(schemes: &[Scheme], generator: &Generator) -> Result<String, Error> {
    let unit = unit_name(schemes, generator)?;
    let mut scope = Scope::new(GLOBALS);
    unit.split('.').for_each(|part| scope.reserve(part));
    let prefixed = generator.defines.flag("gen-table-prefix") || tables_clash(schemes, MEMBERS);
    let views = schemes.iter().map(|scheme| {
        let stem =
            |table: &Table| if prefixed { format!("{}_{}", scheme.name(), table.name()) } else { table.name().into() };
        context! {
            name => scheme.name(),
            tables => Value::from_iter(scheme.tables().map(|table| table_view(table, &stem(table), &mut scope))),
            string_name => scope.claim(format!("{}_scheme_string", scheme.name())),
            string_lines => generator.defines.wants_scheme_string().then(|| scheme_string_lines(scheme)),
        }
    });
    Template::new(include_str!("../../templates/pascal.j2"))?.render(context! {
        origin => origin(schemes),
        unit => unit.split('.').map(escaped).collect::<Vec<_>>().join("."),
        schemes => Value::from_iter(views),
    })
}

/// The compiler finds a unit by its file's name, so that name cannot be adjusted.
fn unit_name(schemes: &[Scheme], generator: &Generator) -> Result<String, Error> {
    let is_usable = |part: &str| {
        is_identifier(part) && part.len() <= MAX_LENGTH && !(GLOBALS.is_reserved)(&part.to_ascii_lowercase())
    };
    match generator.output_stem() {
        None => Ok(Scope::new(GLOBALS).claim(schemes[0].name())),
        Some(stem) if stem.split('.').all(is_usable) => Ok(stem.into()),
        Some(stem) => {
            Err(Error::new(format!("a Pascal unit is named after its file, and cannot be named {}", Quoted(&stem))))
        }
    }
}

fn table_view(table: &Table, stem: &str, globals: &mut Scope) -> Value {
    let mut scope = Scope::new(MEMBERS);
    let names = scope.claim_all(table.fields().map(Field::name), str::to_owned);
    let mut members = Vec::new();
    let mut defaults = Vec::new();
    for (position, ((field, padding), name)) in table.fields_with_padding().zip(names).enumerate() {
        let name = escaped(&name);
        defaults.extend(initialisation(field, &name));
        members.push(format!("{name}: {}; // {} at {}", pascal_type(field), field.field_type(), field.offset()));
        if padding > 0 {
            let name = scope.claim(format!("_pad{}", members.len() - position - 1));
            members.push(format!("{name}: array[0..{}] of Byte;", padding - 1));
        }
    }
    let mut claim = |name: String| escaped(&globals.claim(name));
    context! {
        record => claim(format!("T{stem}")),
        pointer => claim(format!("P{stem}")),
        size_name => claim(format!("sizeof_{stem}")),
        index_name => claim(format!("{stem}_index")),
        msg_id_name => table.msg_id().map(|_| claim(format!("{stem}_msgid"))),
        init_name => claim(format!("{stem}_init")),
        size => table.size(),
        index => table.index(),
        msg_id => table.msg_id(),
        members,
        defaults,
    }
}

fn pascal_type(field: &Field) -> String {
    let integer = |names: [&str; 4]| names[field.size().ilog2() as usize].to_owned();
    match field.field_type() {
        FieldType::Signed(_) => integer(["ShortInt", "SmallInt", "Integer", "Int64"]),
        FieldType::Unsigned(_) => integer(["Byte", "Word", "Cardinal", "UInt64"]),
        FieldType::Float => "Double".into(),
        FieldType::Time => "TCgTime".into(),
        FieldType::Char => "AnsiChar".into(),
        FieldType::Text(length) => format!("array[0..{length}] of AnsiChar"),
        FieldType::WideText(length) => format!("array[0..{length}] of WideChar"),
        FieldType::Blob(_) => {
            format!("packed record Length: Cardinal; Data: array[0..{}] of Byte; end", field.size() - 5)
        }
        _ => format!("array[0..{}] of Byte", field.size() - 1),
    }
}

/// Text goes in as bytes, which no compiler setting or code page can change.
fn initialisation(field: &Field, name: &str) -> Option<String> {
    let bytes = field.initial_bytes();
    match field.default() {
        _ if bytes.is_empty() => None,
        Some(DefaultValue::Signed(value)) if *value != i64::MIN => Some(format!("Rec.{name} := {value};")),
        Some(DefaultValue::Unsigned(value)) => Some(format!("Rec.{name} := {value};")),
        _ => {
            let lines = bytes.chunks(20).map(|line| line.iter().map(u8::to_string).collect::<Vec<_>>().join(", "));
            Some(format!("SetBytes(Rec.{name}, [{}]);", lines.collect::<Vec<_>>().join(",\n    ")))
        }
    }
}
