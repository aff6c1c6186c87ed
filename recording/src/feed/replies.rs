//! A service's table of replies.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::time::Duration;

use schemetool_model::internal::Quoted;
use schemetool_model::{Diagnostic, Error, Scheme};

use super::directive::ForService;
use super::sheet::{MAX_RECORDS_SIZE, Sheet, Text, find_table};
use crate::sheet_syntax::REQUEST;

/// What a request gets.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// The reply's table and record. With none, the request times out.
    pub reply: Option<(usize, Vec<u8>)>,
    pub delay: Option<Duration>,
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
            let reply = record.map(|(table, data, _)| (table.index(), data));
            size += size_of::<Answer>() + reply.as_ref().map_or(0, |(_, data)| data.len());
            if size > MAX_RECORDS_SIZE {
                return Err(Error::new(format!("{}: a service's replies are limited to 256 MiB", text.name)));
            }
            let answer = Answer { reply, delay: sheet.delay_cell(&line, delay)? };
            replies.answers.entry(request.name().into()).or_default().push(answer);
        }
        Ok(replies)
    }

    /// The answer to a request that has had so many. The last one repeats.
    pub fn answer(&self, request: &str, earlier: usize) -> Option<&Answer> {
        let answers = self.answers.get(request)?;
        answers.get(earlier).or(answers.last())
    }
}
