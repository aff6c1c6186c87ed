use base64::Engine;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::PREFIX;
use crate::diagnostic::Quoted;
use crate::model::check_name;
use crate::model::hint::parse_msg_id;
use crate::{Diagnostic, Error, Field, Hint, Index, IndexField, MAX_FILE_SIZE, Scheme, Table};

impl Scheme {
    /// Reads `|STRING|X…`. A scheme string carries no name, so the scheme gets `name`.
    ///
    /// # Errors
    /// If it is no valid scheme, or inflates past [`MAX_FILE_SIZE`].
    pub fn from_scheme_string(name: &str, text: &str) -> Result<Self, Error> {
        check_name("scheme", name)?;
        let scheme = inflate(text).and_then(|xml| read_xml(name, &xml));
        scheme.map_err(|fault| {
            Diagnostic::error(format!("the scheme string is invalid: {}", fault.message()))
                .with_help(fault.help().map(String::from))
                .into()
        })
    }
}

fn fault(cause: impl ToString) -> Diagnostic {
    Diagnostic::error(cause.to_string())
}

fn inflate(text: &str) -> Result<String, Diagnostic> {
    let encoded = text.strip_prefix(PREFIX).ok_or_else(|| fault(format_args!("it does not start with `{PREFIX}`")))?;
    let compressed = base64::engine::general_purpose::URL_SAFE.decode(encoded).map_err(fault)?;
    let xml = decompress_to_vec_zlib_with_limit(&compressed, MAX_FILE_SIZE).map_err(|cause| match cause.status {
        TINFLStatus::HasMoreOutput => fault("its XML is limited to 64 MiB"),
        _ => fault(cause),
    })?;
    String::from_utf8(xml).map_err(fault)
}

fn read_xml(name: &str, xml: &str) -> Result<Scheme, Diagnostic> {
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut builder = Builder { scheme: Scheme::new(name), table: None, index: None, depth: 0 };
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event().map_err(fault)? {
            Event::Start(element) => builder.start(&element)?,
            Event::End(_) => builder.end()?,
            Event::Eof if builder.depth > 0 => return Err(fault("its XML ends early")),
            Event::Eof if builder.scheme.tables().len() == 0 => return Err(fault("it has no tables")),
            Event::Eof => return Ok(builder.scheme),
            _ => {}
        }
    }
}

struct Builder {
    scheme: Scheme,
    table: Option<Table>,
    /// The name, uniqueness and fields so far.
    index: Option<(String, bool, Vec<IndexField>)>,
    depth: usize,
}

impl Builder {
    fn start(&mut self, element: &BytesStart<'_>) -> Result<(), Diagnostic> {
        let tag = element.name().0;
        let optional = |key: &str| {
            let attribute = element.try_get_attribute(key).map_err(fault)?;
            attribute
                .map(|found| found.normalized_value(XmlVersion::Explicit1_0).map(String::from).map_err(fault))
                .transpose()
        };
        let required = |key: &str| optional(key)?.ok_or_else(|| fault(format_args!("a `{tag}` has no `{key}`")));
        let hint = || Hint::from_reported(&required("name")?, &optional("value")?.unwrap_or_default());
        match (self.depth, tag, &mut self.table, &mut self.index) {
            (0, "scheme", ..) => {}
            (1, "extra", ..) => self.scheme.hints.push(hint()?),
            (1, "table", table, _) => {
                let name = required("name")?;
                check_name("table", &name)?;
                table.insert(Table::new(&name)).msg_id = optional("msgid")?.map(|id| parse_msg_id(&id)).transpose()?;
            }
            (2, "extra", Some(table), _) => table.push_hint(hint()?),
            (2, "field", Some(table), _) => {
                let mut field = Field::new(&required("name")?, Field::parse_type(&required("type")?)?)?;
                optional("default")?.map_or(Ok(()), |default| field.set_default(&default))?;
                table.push_field(field)?;
            }
            (2, "index", Some(_), index) => {
                *index =
                    Some((required("name")?, optional("unique")?.is_some_and(|unique| unique == "true"), Vec::new()))
            }
            (3, "indexfield", _, Some((.., fields))) => {
                fields.push(IndexField {
                    name: required("name")?,
                    descending: optional("order")?.is_some_and(|order| order == "desc"),
                });
            }
            _ => return Err(fault(format_args!("the element {} is unknown or out of place", Quoted(tag)))),
        }
        self.depth += 1;
        Ok(())
    }

    fn end(&mut self) -> Result<(), Diagnostic> {
        self.depth = self.depth.saturating_sub(1);
        if let (Some((name, unique, fields)), Some(table)) = (self.index.take_if(|_| self.depth == 2), &mut self.table)
        {
            table.push_index(Index::new(&name, unique, fields)?)?;
        }
        match self.table.take_if(|_| self.depth == 1) {
            Some(table) if table.fields().len() == 0 => Err(table.no_fields()),
            Some(table) => self.scheme.push_table(table),
            None => Ok(()),
        }
    }
}
