use std::fmt;

use schemetool_runtime::{Time, TypeError, Value, ValueError};

use super::{Doc, Meaning, ValueList, check_name, check_text};
use crate::diagnostic::Quoted;
use crate::{Diagnostic, FieldType, suggest};

/// A field of a [`Table`](crate::Table).
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    name: Box<str>,
    field_type: FieldType,
    pub(super) offset: usize,
    third: Box<str>,
    default: Option<Box<(DefaultValue, Vec<u8>)>>,
    pub(crate) doc: Doc,
    pub(crate) meaning: Meaning,
}

impl Field {
    pub(crate) fn new(name: &str, field_type: FieldType) -> Result<Self, Diagnostic> {
        check_name("field", name)?;
        Ok(Self {
            name: name.into(),
            field_type,
            offset: 0,
            third: Box::default(),
            default: None,
            doc: Doc::default(),
            meaning: Meaning::default(),
        })
    }

    pub(crate) fn parse_type(spelling: &str) -> Result<FieldType, Diagnostic> {
        spelling.parse().map_err(|cause| {
            let guess = suggest::field_type(spelling).map(|guess| format!("did you mean `{guess}`?"));
            let all = || "the types are i1 i2 i4 i8, u1 u2 u4 u8, f, t, a, cN, bN, dN.M, sN.M, zN and wN".to_owned();
            match cause {
                TypeError::Unknown => {
                    Diagnostic::error(format!("unknown type {}", Quoted(spelling))).with_help(guess.unwrap_or_else(all))
                }
                TypeError::Nested => Diagnostic::error(cause.to_string()),
                _ => Diagnostic::error(format!("impossible type {}: {cause}", Quoted(spelling))).with_help(guess),
            }
        })
    }

    pub(crate) fn set_third(&mut self, text: &str) -> Result<(), Diagnostic> {
        check_text(text).map(|()| self.third = text.into())
    }

    /// Empty text is a default only for a text field; for any other it is none.
    pub(crate) fn set_default(&mut self, text: &str) -> Result<(), Diagnostic> {
        check_text(text)?;
        if text.is_empty() && !self.is_text() {
            return Ok(());
        }
        let encoded =
            self.field_type.encode(text).and_then(|bytes| Ok((DefaultValue::new(self.field_type, &bytes)?, bytes)));
        let (value, mut bytes) = encoded.map_err(|cause| {
            Diagnostic::error(format!("the default {} does not fit `{}`: {cause}", Quoted(text), self.field_type))
        })?;
        bytes.truncate(significant_length(&bytes));
        self.default = Some(Box::new((value, bytes)));
        Ok(())
    }

    /// Its name, an identifier.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its documentation: lines of plain text, or nothing.
    pub fn doc(&self) -> &str {
        self.doc.as_str()
    }

    /// Its type.
    pub fn field_type(&self) -> FieldType {
        self.field_type
    }

    /// Where it starts in the record.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// How many bytes it takes.
    pub fn size(&self) -> usize {
        self.field_type.size()
    }

    /// The third item of its `field=` line, which is empty in every known file.
    pub fn third(&self) -> &str {
        &self.third
    }

    /// Its default, if it has one.
    pub fn default(&self) -> Option<&DefaultValue> {
        self.default.as_deref().map(|(value, _)| value)
    }

    /// The names of its values, if they have any.
    pub fn values(&self) -> Option<&ValueList> {
        self.meaning.0.as_deref()
    }

    /// How the field starts in a new record: with its default, or a decimal's header. The rest
    /// of the field is zero.
    pub fn initial_bytes(&self) -> Vec<u8> {
        match (self.default.as_deref(), self.field_type.decimal()) {
            (Some((_, bytes)), _) => bytes.clone(),
            (None, Some((digits, scale))) => vec![scale, digits],
            (None, None) => Vec::new(),
        }
    }

    /// Its bytes in a whole record of its table.
    #[doc(hidden)]
    #[inline]
    pub fn bytes<'a>(&self, record: &'a [u8]) -> &'a [u8] {
        &record[self.offset..self.end()]
    }

    /// Hands on its value in a whole record of its table.
    #[doc(hidden)]
    #[inline(always)]
    pub fn with_value<'a, R>(&self, record: &'a [u8], take: impl FnOnce(Result<Value<'a>, ValueError>) -> R) -> R {
        self.field_type.with_value(&record[self.offset..], take)
    }

    #[doc(hidden)]
    #[inline]
    pub fn end(&self) -> usize {
        self.offset + self.size()
    }

    #[doc(hidden)]
    pub fn is_text(&self) -> bool {
        matches!(self.field_type, FieldType::Text(_) | FieldType::Char | FieldType::WideText(_))
    }

    #[doc(hidden)]
    pub fn has_unconfirmed_layout(&self) -> bool {
        matches!(self.field_type, FieldType::Blob(_) | FieldType::WideText(_))
    }
}

fn significant_length(bytes: &[u8]) -> usize {
    bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)
}

/// A field's default, which is known to fit the field. It prints in canonical form.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum DefaultValue {
    /// For `iN`.
    Signed(i64),
    /// For `uN`.
    Unsigned(u64),
    /// For `f`. It is finite.
    Float(f64),
    /// For `t`.
    Time(Time),
    /// For `cN`, `wN` and `a`.
    Text(String),
    /// For `dN.M` and `sN.M`: the exact number, without trailing zeros after the point.
    Decimal(String),
    /// For `bN`, without trailing zeros, and for `zN`.
    Bytes(Vec<u8>),
}

impl DefaultValue {
    /// `start` is the start of a field of this type.
    fn new(field_type: FieldType, start: &[u8]) -> Result<Self, ValueError> {
        let mut bytes = start.to_vec();
        bytes.resize(field_type.size(), 0);
        Ok(match (field_type.value(&bytes)?, field_type) {
            (Value::Signed(number), _) => Self::Signed(number),
            (Value::Unsigned(number), _) => Self::Unsigned(number),
            (Value::Float(number), _) if number.is_finite() => Self::Float(number),
            (Value::Float(_), _) => return Err(ValueError::Overflow),
            (Value::Time(time), _) => Self::Time(time),
            (Value::Bytes(bytes), FieldType::Bytes(_)) => Self::Bytes(bytes[..significant_length(bytes)].into()),
            (Value::Bytes(bytes), _) => Self::Bytes(bytes.into()),
            (number @ Value::Decimal(_), FieldType::Decimal(_, 0) | FieldType::SDecimal(_, 0)) => {
                Self::Decimal(number.to_string())
            }
            (number @ Value::Decimal(_), _) => {
                Self::Decimal(number.to_string().trim_end_matches('0').trim_end_matches('.').into())
            }
            (text, _) => Self::Text(text.to_string()),
        })
    }
}

impl fmt::Display for DefaultValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signed(value) => write!(f, "{value}"),
            Self::Unsigned(value) => write!(f, "{value}"),
            Self::Float(value) => f.write_str(format!("{value:?}").trim_end_matches(".0")),
            Self::Time(value) => write!(f, "{value}"),
            Self::Text(text) | Self::Decimal(text) => f.write_str(text),
            Self::Bytes(bytes) => write!(f, "{}", Value::Bytes(bytes)),
        }
    }
}
