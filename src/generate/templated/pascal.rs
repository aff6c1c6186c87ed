//! A unit for Free Pascal, in syntax that Delphi shares.

use minijinja::{Value, context};
use schemetool_model::internal::is_identifier;
use schemetool_model::internal::{ListUses, Quoted};

use super::template::{Template, origin, scheme_string_lines};
use crate::generate::Generator;
use crate::generate::clashes::alone;
use crate::generate::documentation::{self, Answers};
use crate::generate::lists::{Lists, TopBit};
use crate::generate::naming::{Rules, Scope, Words};
use crate::generate::templated::comments::xml_summary;
use crate::generate::templated::scopes::tables_clash;
use crate::{DefaultValue, Error, Field, FieldType, Scheme, Table, ValueList};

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

/// What the implementation calls. It names their units, since its own name may be one of these.
static CALLED: Words = Words::new(
    "boolean copy decodedate decodetime delete econverterror encodedate encodetime exit fillchar format high inc insert
    inttostr length move odd ord sizeof stringofchar stringreplace strtoint strtoint64 val",
);

/// The unit's own name would hide these from itself.
static NOT_FOR_UNITS: Words = Words::new(
    "ansichar boolean byte cardinal cgdecimaltodouble cgdecimaltoint64 cgdecimaltostr cghasheader cgint64todecimal
    cgstrtodecimal cgtimeisnone cgtimetodatetime datetimetocgtime double econverterror exit int64 integer pcgtime setbytes
    shortint sizeof smallint system sysutils tcgtime tdatetime uint64 widechar word",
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
    let prefixed = generator.templated.defines.flag("gen-table-prefix") || tables_clash(schemes, MEMBERS);
    let name_scheme = |scheme: &Scheme| {
        let stem =
            |table: &Table| if prefixed { format!("{}_{}", scheme.name(), table.name()) } else { table.name().into() };
        let tables = Vec::from_iter(scheme.tables().map(|table| table_names(table, &stem(table), &mut scope)));
        (tables, scope.claim(format!("{}_scheme_string", scheme.name())))
    };
    let names: Vec<_> = schemes.iter().map(name_scheme).collect();
    let lists = Lists::new(schemes, |uses| ListNames::new(uses, &mut scope));
    let list_views = Value::from_iter(lists.iter().map(|(list, names)| list_view(list, names, &mut scope)));
    let views = schemes.iter().zip(names).map(|(scheme, (tables, string_name))| {
        let answers = Answers::new(scheme);
        context! {
            name => scheme.name(),
            doc => documentation::lines(scheme.doc()),
            tables => Value::from_iter(scheme.tables().zip(tables).map(|(table, names)| table_view(table, names, &answers, &lists))),
            string_name,
            string_lines => generator.templated.defines.wants_scheme_string().then(|| scheme_string_lines(scheme)),
        }
    });
    Template::new(include_str!("../../../templates/pascal.j2"))?.render(context! {
        origin => origin(schemes),
        unit => unit.split('.').map(escaped).collect::<Vec<_>>().join("."),
        schemes => Value::from_iter(views),
        lists => list_views,
        has_flags => lists.iter().any(|(list, _)| list.is_flags()),
    })
}

struct ListNames {
    constants: Vec<String>,
    to_string: String,
    top_bit: TopBit,
}

impl ListNames {
    fn new(uses: &ListUses<'_>, globals: &mut Scope) -> Self {
        let mut claim = |suffix: &str| globals.claim(format!("{}_{suffix}", uses.list.name()));
        let constants = uses.list.values().iter().map(|value| claim(value.name())).collect();
        Self { constants, to_string: claim("ToStr"), top_bit: TopBit::of(uses) }
    }
}

/// The names that this takes from `globals` give way to those of all lists, which were released first.
fn list_view(list: &ValueList, names: &ListNames, globals: &mut Scope) -> Value {
    // Every flag has 64 bits, or `not` would clear the upper ones.
    let literal = |number: i128| match list.is_flags() || number == i64::MIN.into() {
        true => format!("Int64(${:X})", number as u64),
        false => number.to_string(),
    };
    let values = list.values().iter().zip(&names.constants).map(|(value, constant)| {
        context! {
            constant,
            name => value.name(),
            literal => literal(value.number()),
            mask => value.mask().map(|mask| literal(mask.into())),
            doc => xml_summary(&documentation::value(value)),
        }
    });
    context! {
        name => list.name(),
        doc => documentation::lines(list.doc()),
        is_flags => list.is_flags(),
        to_string => &names.to_string,
        number_type => if names.top_bit == TopBit::Digit { "UInt64" } else { "Int64" },
        unsigned_to_string => (names.top_bit == TopBit::Either).then(|| globals.claim(format!("{}_UnsignedToStr", list.name()))),
        values => Value::from_iter(values),
    }
}

/// The compiler finds a unit by its file's name, so that name cannot be adjusted.
fn unit_name(schemes: &[Scheme], generator: &Generator) -> Result<String, Error> {
    let is_usable = |part: &str| {
        is_identifier(part) && part.len() <= MAX_LENGTH && !NOT_FOR_UNITS.contains(&part.to_ascii_lowercase())
    };
    match generator.output_stem() {
        None => Ok(Scope::new(GLOBALS).claim(schemes[0].name())),
        Some(stem) if stem.split('.').all(is_usable) => Ok(stem.into()),
        Some(stem) => {
            Err(Error::new(format!("a Pascal unit is named after its file, and cannot be named {}", Quoted(&stem))))
        }
    }
}

fn table_names(table: &Table, stem: &str, globals: &mut Scope) -> Value {
    let mut claim = |name: String| escaped(&globals.claim(name));
    context! {
        record => claim(format!("T{stem}")),
        pointer => claim(format!("P{stem}")),
        size_name => claim(format!("sizeof_{stem}")),
        index_name => claim(format!("{stem}_index")),
        msg_id_name => table.msg_id().map(|_| claim(format!("{stem}_msgid"))),
        init_name => claim(format!("{stem}_init")),
    }
}

fn table_view(table: &Table, global_names: Value, answers: &Answers<'_>, lists: &Lists<'_, ListNames>) -> Value {
    let mut scope = Scope::new(MEMBERS);
    let names = scope.claim_all(table.fields().map(Field::name), str::to_owned);
    let mut members = Vec::new();
    let mut defaults = Vec::new();
    let mut paddings = 0..;
    for ((field, padding), name) in table.fields_with_padding().zip(names) {
        let name = escaped(&name);
        let constant = lists.of(field).filter(|_| field.values().is_some_and(|list| !list.is_flags()));
        defaults.extend(match constant.zip(documentation::named_default(field)) {
            Some((list, (at, _))) => Some(format!("Rec.{name} := {};", list.constants[at])),
            None => initialisation(field, &name),
        });
        let family = field.values().map(|list| format!(": {}_*", list.name())).unwrap_or_default();
        members.extend(xml_summary(&documentation::lines(field.doc())));
        members.push(format!(
            "{name}: {}; // {} at {}{family}",
            pascal_type(field),
            field.field_type(),
            field.offset()
        ));
        if let Some(number) = (padding > 0).then(|| paddings.next()).flatten() {
            members.push(format!("{}: array[0..{}] of Byte;", scope.claim(format!("_pad{number}")), padding - 1));
        }
    }
    context! {
        doc => xml_summary(&answers.table(table)),
        size => table.size(),
        index => table.index(),
        msg_id => table.msg_id(),
        members,
        defaults,
        ..global_names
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

pub(in crate::generate) fn constant(list: &str, value: &str) -> String {
    alone(GLOBALS, format!("{list}_{value}"))
}
