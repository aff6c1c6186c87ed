//! A scheme as a stream reports it, to the model.

use schemetool_runtime::{FieldLayout, IndexLayout, Layout, TableLayout, Value, ValueLayout};

use crate::diagnostic::Quoted;
use crate::model::hint::REPLIES;
use crate::model::{Doc, Field, Hint, Index, IndexField, Scheme, Table, check_name};
use crate::{Diagnostic, Error, FieldType, Selected, Selection, ValueList};

impl Scheme {
    /// The model of a scheme that a stream reported, with the selected tables and fields.
    ///
    /// # Errors
    /// If it is no valid scheme, or any reported offset or size is not the one that its types give.
    pub fn from_layout(name: &str, layout: &Layout, selection: &Selection) -> Result<Self, Error> {
        Ok(select_from_layouts(&[(name, layout)], selection)?.schemes.swap_remove(0))
    }
}

/// The selected parts of several streams' schemes, each with its name.
pub fn select_from_layouts(layouts: &[(&str, &Layout)], selection: &Selection) -> Result<Selected, Error> {
    selection.check_tables(layouts.iter().flat_map(|(_, layout)| &layout.tables).map(|table| table.name.as_str()))?;
    let mut selected = Selected { schemes: Vec::new(), warnings: Vec::new() };
    for &(name, layout) in layouts {
        let scheme =
            scheme(name, layout, selection, &mut selected.warnings).map_err(|fault| fault.within("scheme", name))?;
        if scheme.tables().len() > 0 {
            selected.schemes.push(scheme);
        }
    }
    Ok(selected)
}

fn scheme(
    name: &str,
    layout: &Layout,
    selection: &Selection,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Scheme, Diagnostic> {
    check_name("scheme", name)?;
    if layout.tables.is_empty() {
        return Err(Diagnostic::error("it has no tables"));
    }
    let mut scheme = Scheme::new(name);
    scheme.hints = hints(&layout.hints, warnings);
    let mut table_hints = layout.tables.iter().flat_map(|table| &table.hints);
    scheme.source_lists_replies = table_hints.any(|(key, value)| key == REPLIES && !value.is_empty());
    let unselected = layout.tables.iter().filter(|table| !selection.takes_table(&table.name));
    scheme.unselected = unselected.filter_map(|table| Some((table.msg_id?, table.name.clone()))).collect();
    for reported in selection.pick(&layout.tables, |table| &table.name) {
        let table = table(reported, warnings).map_err(|fault| fault.within("table", &reported.name))?;
        selection.add_table(&mut scheme, table)?;
    }
    Ok(scheme)
}

fn table(reported: &TableLayout, warnings: &mut Vec<Diagnostic>) -> Result<Table, Diagnostic> {
    check_name("table", &reported.name)?;
    let mut table = Table::new(&reported.name);
    table.msg_id = reported.msg_id;
    table.doc = Doc::new(reported.doc.lines());
    for field in &reported.fields {
        push_field(&mut table, field, warnings).map_err(|fault| fault.within("field", &field.name))?;
    }
    if reported.fields.is_empty() {
        return Err(Diagnostic::error("it has no fields"));
    } else if !(table.unpadded_size()..=table.size()).contains(&reported.size) {
        return Err(differs(format!(
            "the library reports {} bytes, but the types give {}",
            reported.size,
            table.size()
        )));
    }
    reported.indices.iter().try_for_each(|reported| table.push_index(index(reported)?))?;
    hints(&reported.hints, warnings).into_iter().for_each(|hint| table.push_hint(hint));
    Ok(table)
}

fn push_field(table: &mut Table, reported: &FieldLayout, warnings: &mut Vec<Diagnostic>) -> Result<(), Diagnostic> {
    let field_type = Field::parse_type(&reported.type_name)?;
    let mut field = Field::new(&reported.name, field_type)?;
    if reported.size != field.size() {
        return Err(differs(format!(
            "the library reports {} bytes, but `{field_type}` has {}",
            reported.size,
            field.size()
        )));
    }
    if let Some(bytes) = &reported.default {
        let mut text = String::new();
        let decoded = field_type.decode(bytes, &mut text).map_err(|cause| Diagnostic::error(cause.to_string()));
        if let Err(fault) = decoded.and_then(|()| field.set_default(&text)) {
            warnings.push(Diagnostic::warning(format!(
                "the default of `{}.{}` is left out: {}",
                table.name(),
                field.name(),
                fault.message()
            )));
        }
    }
    field.doc = Doc::new(reported.doc.lines());
    if !reported.values.is_empty() {
        match value_list(table, &field, &reported.values) {
            Ok(list) => field.meaning.0 = Some(list.into()),
            Err(fault) => warnings.push(Diagnostic::warning(format!(
                "the values of `{}.{}` are left out: {}",
                table.name(),
                field.name(),
                fault.message()
            ))),
        }
    }
    table.push_field(field)?;
    match table.unpadded_size() - reported.size {
        offset if offset == reported.offset => Ok(()),
        offset => Err(differs(format!("the library reports offset {}, but the types give {offset}", reported.offset))),
    }
}

/// Values that each cover the whole field exclude each other; any others are flags.
fn value_list(table: &Table, field: &Field, reported: &[ValueLayout]) -> Result<ValueList, Diagnostic> {
    let is_partial = |mask: &Vec<u8>| mask.iter().any(|&byte| byte != 0xff) && mask.iter().any(|&byte| byte != 0);
    let is_flags = reported.iter().flat_map(|value| &value.mask).any(is_partial);
    let number = |bytes: &[u8]| {
        let read_as = match field.field_type() {
            FieldType::Signed(size) if is_flags => FieldType::Unsigned(size),
            other => other,
        };
        match (bytes.len() == field.size()).then(|| read_as.value(bytes)) {
            Some(Ok(Value::Signed(number))) => Ok(i128::from(number)),
            Some(Ok(Value::Unsigned(number))) => Ok(i128::from(number)),
            _ => Err(Diagnostic::error("they are not integers")),
        }
    };
    let mut list = ValueList::new(&format!("{}_{}", table.name(), field.name()), is_flags)?;
    list.is_reported = true;
    for value in reported {
        let mask = value.mask.as_deref().filter(|_| is_flags).map(number).transpose()?.filter(|&mask| mask != 0);
        list.push(&value.name, number(&value.value)?, mask.map(|mask| mask as u64), Doc::new(value.doc.lines()))?;
    }
    Ok(list)
}

fn differs(message: String) -> Diagnostic {
    Diagnostic::error(message)
        .with_help("generated code would read the wrong bytes, so the scheme is refused".to_owned())
}

fn index(reported: &IndexLayout) -> Result<Index, Diagnostic> {
    let fields =
        reported.fields.iter().map(|(name, descending)| IndexField { name: name.clone(), descending: *descending });
    Index::new(&reported.name, reported.unique, fields.collect())
}

/// A user cannot mend the exchange's hints, and none affects the layout, so a bad one is only a warning.
fn hints(pairs: &[(String, String)], warnings: &mut Vec<Diagnostic>) -> Vec<Hint> {
    let convert = |(key, value): &(String, String)| {
        let hint = Hint::from_reported(key, value);
        let left_out = |fault: Diagnostic| {
            Diagnostic::warning(format!("the hint {} is left out: {}", Quoted(key), fault.message()))
        };
        hint.map_err(|fault| warnings.push(left_out(fault))).ok()
    };
    pairs.iter().filter_map(convert).collect()
}
