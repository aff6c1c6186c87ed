//! The two replies that any command may get.

use std::time::Duration;

use schemetool_runtime::cgate::api::{Data, reply};
use schemetool_runtime::{FieldType, Layout, Value};

use super::failure::{Failure, MaybeExecuted, NotExecuted};

/// Where the publisher's scheme has the field; or, if it lacks the message, where the exchange documents it.
fn field<'a>(layout: &Layout, reply: &Data<'a>, name: &str, documented: (usize, FieldType)) -> Option<Value<'a>> {
    let (offset, field_type) = match layout.tables.iter().find(|table| table.msg_id == Some(reply.id)) {
        None => documented,
        Some(table) => {
            let field = table.fields.iter().find(|field| field.name == name)?;
            (field.offset, field.type_name.parse().ok()?)
        }
    };
    field_type.value(reply.bytes.get(offset..)?.get(..field_type.size())?).ok()
}

/// `None` for a reply that is the command's own.
pub fn common_failure(layout: &Layout, reply: &Data<'_>) -> Option<Failure> {
    let number = |name, offset| match field(layout, reply, name, (offset, FieldType::Signed(4))) {
        Some(Value::Signed(number)) => i32::try_from(number).ok(),
        _ => None,
    };
    let message = |offset, length| {
        field(layout, reply, "message", (offset, FieldType::Text(length)))
            .map(|text| text.to_string())
            .unwrap_or_default()
    };
    let read = match reply.id {
        reply::FLOOD_CONTROL => number("penalty_remain", 4).map(|millis| {
            NotExecuted::FloodControl {
                penalty: Duration::from_millis(millis.try_into().unwrap_or(0)),
                message: message(8, 128),
            }
            .into()
        }),
        reply::SYSTEM_ERROR => {
            number("code", 0).map(|code| MaybeExecuted::SystemError { code, message: message(4, 255) }.into())
        }
        _ => return None,
    };
    Some(read.unwrap_or_else(|| MaybeExecuted::Unreadable(format!("reply {} is not as documented", reply.id)).into()))
}
