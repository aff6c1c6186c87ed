use std::cell::RefCell;
use std::fmt::Write;

use base64::Engine;
use miniz_oxide::deflate::core::{CompressorOxide, TDEFLFlush, compress_to_output, create_comp_flags_from_zip_params};

use super::PREFIX;
use crate::model::hint::{LOCAL_TIME_FIELD, USERSTAMP};
use crate::{Hint, Scheme, Table};

const COMPRESSION_LEVEL: i32 = 2;

thread_local! {
    /// Setting one up costs more than compressing a usual scheme.
    static COMPRESSOR: RefCell<Box<CompressorOxide>> = RefCell::new(Box::new(CompressorOxide::new(create_comp_flags_from_zip_params(COMPRESSION_LEVEL, 1, 0))));
}

fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut compressed = Vec::new();
    COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.reset();
        compress_to_output(compressor, bytes, TDEFLFlush::Finish, |part| {
            compressed.extend_from_slice(part);
            true
        })
    });
    compressed
}

impl Scheme {
    /// The scheme as a listener's or publisher's URL takes it, after `scheme=`: `|STRING|X…`.
    pub fn to_scheme_string(&self) -> String {
        let mut xml = Xml("<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<scheme>".into());
        self.tables().for_each(|table| xml.table(table));
        xml.hints(self.hints());
        xml.0 += "</scheme>";
        let compressed = deflate(xml.0.as_bytes());
        let mut text = PREFIX.to_owned();
        base64::engine::general_purpose::URL_SAFE.encode_string(compressed, &mut text);
        text
    }
}

/// Quotes are those of the exchange's own strings: double for defaults, otherwise single.
struct Xml(String);

impl Xml {
    fn table(&mut self, table: &Table) {
        self.open("table", table.name());
        if let Some(id) = table.msg_id() {
            self.attribute("msgid", '\'', &id.to_string());
        }
        self.0 += ">";
        for field in table.fields() {
            self.open("field", field.name());
            _ = write!(self.0, " type='{}'", field.field_type());
            if let Some(default) = field.default().map(ToString::to_string).filter(|text| !text.is_empty()) {
                self.attribute("default", '"', &default);
            }
            self.0 += "/>";
        }
        for index in table.indices() {
            self.open("index", index.name());
            self.0 += if index.is_unique() { " unique='true'>" } else { ">" };
            for field in index.fields() {
                self.open("indexfield", field.name());
                self.0 += if field.is_descending() { " order='desc'/>" } else { "/>" };
            }
            self.0 += "</index>";
        }
        self.hints(table.hints());
        self.0 += "</table>";
    }

    fn hints(&mut self, hints: &[Hint]) {
        let is_stamp = |hint: &&Hint| hint.key() == LOCAL_TIME_FIELD;
        let others = hints.iter().filter(|hint| !is_stamp(hint)).map(|hint| (hint.key(), hint.value()));
        for (key, value) in others.chain(hints.iter().filter(is_stamp).map(|hint| (USERSTAMP, hint.value()))) {
            self.open("extra", key);
            self.attribute("value", '\'', value);
            self.0 += "/>";
        }
    }

    /// Names and keys have no character to escape.
    fn open(&mut self, element: &str, name: &str) {
        self.0.extend(["<", element, " name='", name, "'"]);
    }

    fn attribute(&mut self, name: &str, quote: char, value: &str) {
        self.0.extend([" ", name, "="]);
        self.0.push(quote);
        for c in value.chars() {
            match c {
                '&' => self.0 += "&amp;",
                '<' => self.0 += "&lt;",
                '>' => self.0 += "&gt;",
                '"' => self.0 += "&quot;",
                '\'' => self.0 += "&apos;",
                '\t' => self.0 += "&#9;",
                _ => self.0.push(c),
            }
        }
        self.0.push(quote);
    }
}
