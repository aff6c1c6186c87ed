//! What the C template prints for one scheme.

use std::collections::HashSet;
use std::fmt::{self, Write};

use minijinja::{Value, context};

use super::comment::comment;
use super::lists::HeaderLists;
use super::names::{self, SchemeNames, Style, TableNames};
use crate::generate::documentation::{self, Answers};
use crate::generate::naming::Scope;
use crate::generate::templated::defines::Defines;
use crate::generate::templated::template::scheme_string_lines;
use crate::{Field, FieldType, Scheme, Table};

pub(super) struct Viewer<'a> {
    wide_type: &'a str,
    scheme_string: bool,
    /// Members that are spelt like a constant, which then must not be a macro.
    constant_like_members: HashSet<String>,
    lists: &'a HeaderLists<'a>,
}

impl<'a> Viewer<'a> {
    pub fn new(schemes: &[Scheme], defines: &'a Defines, lists: &'a HeaderLists<'a>) -> Self {
        let fields = schemes.iter().flat_map(Scheme::tables).flat_map(Table::fields).map(Field::name);
        let alike =
            fields.filter(|name| name.starts_with("sizeof_") || name.contains("_index") || name.contains("_msgid"));
        Self {
            lists,
            wide_type: defines.get("c-wchar-type").unwrap_or("unsigned short"),
            scheme_string: defines.wants_scheme_string(),
            // `msg_index` is a member of the messages in `cgate.h`.
            constant_like_members: alike
                .chain(["msg_index"])
                .flat_map(|name| [names::own(name), names::own(name) + "_"])
                .collect(),
        }
    }

    /// The standard header that declares the element type of wide text, if it needs one.
    pub fn wide_header(&self) -> Option<&'static str> {
        match self.wide_type {
            "char16_t" => Some("uchar.h"),
            standard if standard.ends_with("16_t") => Some("stdint.h"),
            _ => None,
        }
    }

    pub fn scheme(&self, names: &SchemeNames<'_>, style: Style) -> Value {
        let tables = || names.scheme.tables().zip(&names.tables);
        let answers = Answers::new(names.scheme);
        context! {
            name => names.scheme.name(),
            doc => comment(documentation::lines(names.scheme.doc())),
            namespace => names.namespace.as_deref(),
            typedefs => style.typedefs,
            verify => names.verify.as_deref(),
            constants => Value::from_iter(tables().flat_map(|(table, names)| self.constants(table, names))),
            tables => Value::from_iter(tables().map(|(table, names)| self.table(table, names, &answers))),
            string_name => &names.scheme_string,
            string_lines => self.scheme_string.then(|| scheme_string_lines(names.scheme)),
        }
    }

    fn constants(&self, table: &Table, names: &TableNames) -> impl Iterator<Item = Value> {
        let constant = |name: &str, c_type: &str, value: usize| {
            let in_c = match (self.constant_like_members.contains(name), c_type) {
                (false, "int") => format!("#define {name} {value}"),
                (false, _) => format!("#define {name} (({c_type}){value})"),
                (true, "unsigned int") => format!("static const {c_type} {name} = {value};"),
                (true, _) => format!("enum {{ {name} = {value} }};"),
            };
            context! { name, c_type, value, in_c }
        };
        let msg_id = names.msg_id.as_ref().zip(table.msg_id());
        let msg_id = msg_id.map(|(name, id)| {
            constant(name, if i32::try_from(id).is_ok() { "int" } else { "unsigned int" }, id as usize)
        });
        [constant(&names.size, "size_t", table.size()), constant(&names.index, "size_t", table.index())]
            .into_iter()
            .chain(msg_id)
    }

    fn table(&self, table: &Table, names: &TableNames, answers: &Answers<'_>) -> Value {
        let mut scope = Scope::new(names::MEMBERS);
        for taken in [table.name(), &names.tag, self.wide_type] {
            scope.reserve(taken);
        }
        let members = scope.claim_all(table.fields().map(Field::name), names::own);
        // The compiler pads only to the largest alignment in the struct, which may be below 4.
        let alignment = table.fields().map(|field| field.field_type().align()).max().unwrap_or(1);
        let needs_tail = table.unpadded_size().next_multiple_of(alignment) != table.size();
        context! {
            tag => &names.tag,
            doc => comment(answers.table(table)),
            size => table.size(),
            helpers => names.helpers.as_ref().map(|names| super::helpers::view(table, &members, names, self.lists)),
            members => lines(table, &members, |field, name, out| self.member(field, name, out)),
            checks => lines(table, &members, |field, name, out| writeln!(out, "SCHEMETOOL_FIELD({}, {name}, {}, {});", names.tag, field.offset(), field.size())),
            tail => needs_tail.then(|| format!("char {}[{}]", scope.claim("_pad"), table.size() - table.unpadded_size())),
        }
    }

    fn member(&self, field: &Field, name: &str, out: &mut String) -> fmt::Result {
        comment(documentation::lines(field.doc())).iter().try_for_each(|line| writeln!(out, "    {line}"))?;
        *out += "    ";
        self.declaration(field, name, out)?;
        if let Some(list) = self.lists.own.of(field) {
            write!(out, " /* {} */", list.family())?;
        }
        writeln!(out)
    }

    fn declaration(&self, field: &Field, name: &str, out: &mut String) -> fmt::Result {
        let integer = |size| match size {
            1 => "char",
            2 => "short",
            4 => "int",
            _ => "long long",
        };
        match field.field_type() {
            FieldType::Signed(size) => write!(out, "signed {} {name};", integer(size)),
            FieldType::Unsigned(size) => write!(out, "unsigned {} {name};", integer(size)),
            FieldType::Float => write!(out, "double {name};"),
            FieldType::Time => write!(out, "struct cg_time_t {name};"),
            FieldType::Char => write!(out, "char {name};"),
            wide @ FieldType::WideText(_) => {
                write!(out, "{} {name}[{}]; /* {wide} */", self.wide_type, field.size() / 2)
            }
            blob @ FieldType::Blob(_) => {
                write!(out, "struct {{ unsigned int length; char data[{}]; }} {name}; /* {blob} */", field.size() - 4)
            }
            bytes => write!(out, "char {name}[{}]; /* {bytes} */", field.size()),
        }
    }
}

/// The lines of all fields as one text, since each value that the template engine gets costs two allocations.
fn lines(table: &Table, members: &[String], write: impl Fn(&Field, &str, &mut String) -> fmt::Result) -> String {
    let mut text = String::with_capacity(64 * members.len());
    // Writing to a `String` cannot fail.
    _ = table.fields().zip(members).try_for_each(|(field, name)| write(field, name, &mut text));
    text
}
