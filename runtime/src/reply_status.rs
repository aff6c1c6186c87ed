//! The code and the message of any reply.
//!
//! The trait is not in the crate's root, where a glob import could make its methods clash with a program's own.

use crate::{Message, NoReply, TextRef, Value};

/// The fields `code` and `message`, of a record or of whichever record a command's reply holds.
///
/// ```
/// use schemetool_runtime::reply_status::ReplyStatus;
///
/// fn refusal(reply: &impl ReplyStatus) -> Option<String> {
///     let code = reply.code().filter(|code| *code != 0)?;
///     Some(format!("{code}: {}", reply.message()?))
/// }
/// ```
pub trait ReplyStatus {
    /// The integer field `code`, if there is one and an `i64` holds its value.
    ///
    /// `None` does not mean success: flood control (99) has a message, but usually no code.
    fn code(&self) -> Option<i64>;

    /// The text field `message`, if there is one.
    fn message(&self) -> Option<TextRef<'_>>;
}

impl<M: Message> ReplyStatus for M {
    fn code(&self) -> Option<i64> {
        match value(self, "code")? {
            Value::Signed(code) => Some(code),
            Value::Unsigned(code) => code.try_into().ok(),
            _ => None,
        }
    }

    fn message(&self) -> Option<TextRef<'_>> {
        match value(self, "message")? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }
}

impl ReplyStatus for NoReply {
    fn code(&self) -> Option<i64> {
        match *self {}
    }

    fn message(&self) -> Option<TextRef<'_>> {
        match *self {}
    }
}

fn value<'a, M: Message>(record: &'a M, name: &str) -> Option<Value<'a>> {
    let field = M::FIELDS.iter().find(|field| field.name == name)?;
    let bytes = record.as_bytes().get(field.offset..)?.get(..field.field_type.size())?;
    field.field_type.value(bytes).ok()
}
