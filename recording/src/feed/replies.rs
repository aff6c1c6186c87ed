//! A service's table of replies.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::ops::Range;
use std::time::Duration;

use schemetool_model::internal::Quoted;
use schemetool_model::{Diagnostic, Error, Field, FieldType, Scheme, Table};

use super::directive::{ForService, echoed_field};
use super::lines::{TableText, Text};
use super::sheet::{MAX_RECORDS_SIZE, Sheet, find_table};
use crate::sheet_syntax::REQUEST;

/// What a request gets.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// The reply's table and record. With none, the request times out.
    pub reply: Option<(usize, Vec<u8>)>,
    pub delay: Option<Duration>,
    pub echoes: Vec<EchoedField>,
    /// If the simulated exchange is to execute the request.
    pub execution: Option<Execution>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Execution {
    Answered,
    ReplyLost,
}

/// A field of the reply that takes the value of a field of the request.
#[derive(Clone, Debug)]
pub struct EchoedField {
    request_field: String,
    /// Where it goes in the reply.
    place: Range<usize>,
}

impl EchoedField {
    /// The reply's field must hold every value of the request's, so that nothing can fail once a program runs.
    fn new(request: &Table, name: &str, target: &Field) -> Result<Self, Diagnostic> {
        let source = request.field(name).ok_or_else(|| request.no_such_field(name))?;
        let fits = match (source.field_type(), target.field_type()) {
            (FieldType::Signed(from), FieldType::Signed(to)) | (FieldType::Unsigned(from), FieldType::Unsigned(to)) => {
                from <= to
            }
            (FieldType::Text(from), FieldType::Text(to)) => from <= to,
            (from, to) => from == to,
        };
        if !fits {
            let cause = format!(
                "`{}.{name}` is `{}`, which does not fit `{}`",
                request.name(),
                source.field_type(),
                target.field_type()
            );
            return Err(Diagnostic::error(cause));
        }
        Ok(Self { request_field: name.into(), place: target.offset()..target.end() })
    }

    /// `request` is the posted table, as the program has it. A field that it leaves out is not copied.
    pub fn copy(&self, request: &Table, posted: &[u8], reply: &mut [u8]) {
        let Some(source) = request.field(&self.request_field) else { return };
        let value = source.bytes(posted);
        let is_negative = matches!(source.field_type(), FieldType::Signed(_))
            && value.last().is_some_and(|top| top.cast_signed() < 0);
        let target = &mut reply[self.place.clone()];
        target.fill(if is_negative { u8::MAX } else { 0 });
        target[..value.len()].copy_from_slice(value);
    }
}

#[derive(Debug, Default)]
pub struct Replies {
    answers: HashMap<String, Vec<Answer>>,
    /// The most commands in a second.
    pub rate: Option<NonZeroU32>,
}

fn delay(text: &str) -> Result<Option<Duration>, Diagnostic> {
    let millis = (!text.is_empty()).then(|| text.parse::<u32>()).transpose();
    let millis = millis.map_err(|_| Diagnostic::error(format!("{} is not a number of milliseconds", Quoted(text))))?;
    Ok(millis.map(|millis| Duration::from_millis(millis.into())))
}

impl Replies {
    pub fn parse(scheme: &Scheme, text: &Text) -> Result<Self, Error> {
        let mut sheet = Sheet::new(text, scheme, REQUEST)?;
        let mut replies = Self::default();
        let mut size = 0;
        while let Some(line) = sheet.next_line()? {
            let directive = sheet.topic_cell(&line, ForService::parse)?;
            if directive.is_some() {
                sheet.check_no_fields(&line)?;
            }
            if let Some(ForService::Rate(rate)) = directive {
                sheet.own_cell(&line, |request| match (request, replies.rate.replace(rate)) {
                    ("", None) => Ok(()),
                    _ => Err(Diagnostic::error("a service has one rate, for all of its requests")),
                })?;
                continue;
            }
            let request = sheet.own_cell(&line, |text| find_table(scheme, text))?;
            let record = directive.is_none().then(|| sheet.record(&line)).transpose()?;
            let mut echoes = Vec::new();
            for field in record.iter().flat_map(|(table, ..)| table.fields()) {
                if let Some(name) = echoed_field(sheet.field_cell(&line, field.name())) {
                    let echo = EchoedField::new(request, name, field);
                    echoes.push(echo.map_err(|fault| sheet.fault_in_field(&line, field.name(), fault))?);
                }
            }
            let reply = record.map(|(table, data, _)| (table.index(), data));
            size += size_of::<Answer>() + reply.as_ref().map_or(0, |(_, data)| data.len());
            if size > MAX_RECORDS_SIZE {
                return Err(Error::new(format!("{}: a service's replies are limited to 256 MiB", text.name())));
            }
            let execution = match directive {
                Some(ForService::Market) => Some(Execution::Answered),
                Some(ForService::ReplyLost) => Some(Execution::ReplyLost),
                _ => None,
            };
            let answer = Answer { reply, delay: sheet.delay_cell(&line, delay)?, echoes, execution };
            replies.answers.entry(request.name().into()).or_default().push(answer);
        }
        Ok(replies)
    }

    /// Whether any row asks for the simulated exchange.
    pub fn needs_market(&self) -> bool {
        self.answers.values().flatten().any(|answer| answer.execution.is_some())
    }

    /// The answer to a request that has had so many. The last one repeats.
    pub fn answer(&self, request: &str, earlier: usize) -> Option<&Answer> {
        let answers = self.answers.get(request)?;
        answers.get(earlier).or(answers.last())
    }
}
