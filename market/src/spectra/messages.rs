//! The commands of the service `FORTS_SRV`, and their replies.

use super::binding::TableSpec;
use super::names::Name::*;

pub const SERVICE: &str = "FORTS_SRV";
pub const CATEGORY: &str = "FORTS_MSG";

const ADD: TableSpec = TableSpec {
    name: "AddOrder",
    fields: &[&[
        (BrokerCode, r#"c4,,"""#),
        (IsinId, "i4"),
        (ClientCode, "c3"),
        (Dir, "i4"),
        (Kind, "i4"),
        (CommandAmount, "i4"),
        (Price, "c17"),
        (Comment, r#"c20,,"""#),
        (ExtId, "i4,,0"),
        (Expiry, r#"c8,,"""#),
    ]],
};

const CANCEL: TableSpec = TableSpec {
    name: "DelOrder",
    fields: &[&[(BrokerCode, r#"c4,,"""#), (CommandOrderId, "i8"), (ClientCode, "c3"), (IsinId, "i4")]],
};

const MOVE: TableSpec = TableSpec {
    name: "MoveOrder",
    fields: &[&[
        (BrokerCode, r#"c4,,"""#),
        (Regime, "i4"),
        (OrderId1, "i8"),
        (Amount1, "i4"),
        (Price1, "c17"),
        (ExtId1, "i4"),
        (OrderId2, "i8"),
        (Amount2, "i4"),
        (Price2, "c17"),
        (ExtId2, "i4"),
        (ClientCode, "c3"),
        (IsinId, "i4"),
    ]],
};

const CANCEL_ALL: TableSpec = TableSpec {
    name: "DelUserOrders",
    fields: &[&[
        (BrokerCode, r#"c4,,"""#),
        (BuySell, "i4"),
        (NonSystem, "i4"),
        (Code, "c3"),
        (BaseContract, "c25"),
        (ExtId, "i4,,0"),
        (IsinId, "i4"),
        (InstrumentMask, "i1"),
    ]],
};

pub const HEARTBEAT: TableSpec = TableSpec { name: "CODHeartbeat", fields: &[&[(SequenceNumber, "i4,,0")]] };

/// Every field that any command is read by. The built-in scheme leaves some out.
pub const ANY_COMMAND: TableSpec = TableSpec {
    name: "",
    fields: &[&[
        (BrokerCode, "c4"),
        (ClientCode, "c3"),
        (IsinId, "i4"),
        (Ticker, "c25"),
        (Dir, "i4"),
        (Kind, "i4"),
        (CommandAmount, "i4"),
        (Price, "c17"),
        (Comment, "c20"),
        (ExtId, "i4"),
        (Expiry, "c8"),
        (BrokerTo, "c20"),
        (MatchRef, "c10"),
        (CommandOrderId, "i8"),
        (Regime, "i4"),
        (OrderId1, "i8"),
        (Amount1, "i4"),
        (Price1, "c17"),
        (ExtId1, "i4"),
        (OrderId2, "i8"),
        (Amount2, "i4"),
        (Price2, "c17"),
        (ExtId2, "i4"),
        (BuySell, "i4"),
        (NonSystem, "i4"),
        (Code, "c3"),
        (BaseContract, "c25"),
        (InstrumentMask, "i1"),
    ]],
};

/// Every field that any reply is read by.
pub const ANY_REPLY: TableSpec =
    TableSpec { name: "", fields: &[&[(Code, "i4"), (Message, "c255"), (CommandOrderId, "i8"), (OrderId1, "i8")]] };

const ADDED: TableSpec =
    TableSpec { name: "FORTS_MSG179", fields: &[&[(Code, "i4"), (Message, "c255"), (CommandOrderId, "i8")]] };

const CANCELLED: TableSpec =
    TableSpec { name: "FORTS_MSG177", fields: &[&[(Code, "i4"), (Message, "c255"), (CommandAmount, "i4")]] };

const MOVED: TableSpec = TableSpec {
    name: "FORTS_MSG176",
    fields: &[&[(Code, "i4"), (Message, "c255"), (OrderId1, "i8"), (OrderId2, "i8")]],
};

const CANCELLED_ALL: TableSpec =
    TableSpec { name: "FORTS_MSG186", fields: &[&[(Code, "i4"), (Message, "c255"), (OrderCount, "i4")]] };

const FLOOD_CONTROL: TableSpec =
    TableSpec { name: "FORTS_MSG99", fields: &[&[(QueueSize, "i4"), (Penalty, "i4"), (Message, "c128")]] };

pub const SYSTEM_ERROR: TableSpec = TableSpec { name: "FORTS_MSG100", fields: &[&[(Code, "i4"), (Message, "c255")]] };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandKind {
    Add,
    Cancel,
    Move,
    CancelAll,
}

/// A command and its reply, with their ids of 2024.
pub struct MessageSpec {
    pub kind: CommandKind,
    pub request: &'static TableSpec,
    pub id: u32,
    pub reply: &'static TableSpec,
    pub reply_id: u32,
    /// Of its twin of 2020, whose name starts with `Fut`.
    pub old_reply_id: u32,
}

/// In the order of [`CommandKind`].
pub const MESSAGES: [MessageSpec; 4] = [
    MessageSpec { kind: CommandKind::Add, request: &ADD, id: 474, reply: &ADDED, reply_id: 179, old_reply_id: 101 },
    MessageSpec {
        kind: CommandKind::Cancel,
        request: &CANCEL,
        id: 461,
        reply: &CANCELLED,
        reply_id: 177,
        old_reply_id: 102,
    },
    MessageSpec { kind: CommandKind::Move, request: &MOVE, id: 476, reply: &MOVED, reply_id: 176, old_reply_id: 105 },
    MessageSpec {
        kind: CommandKind::CancelAll,
        request: &CANCEL_ALL,
        id: 466,
        reply: &CANCELLED_ALL,
        reply_id: 186,
        old_reply_id: 103,
    },
];

impl MessageSpec {
    /// With the id of the usual reply to a command of that name.
    pub fn named(name: &str) -> Option<(&'static Self, u32)> {
        let old = name.strip_prefix("Fut");
        let spec = MESSAGES.iter().find(|spec| spec.request.name == old.unwrap_or(name))?;
        Some((spec, if old.is_some() { spec.old_reply_id } else { spec.reply_id }))
    }
}

/// The built-in scheme, as a scheme file.
pub fn scheme_file() -> String {
    let mut tables = Vec::new();
    for spec in &MESSAGES {
        tables.push((spec.request, format!("msgid={}\nrequest=1\nreplies={},99,100\n", spec.id, spec.reply_id)));
        tables.push((spec.reply, format!("msgid={}\nreply=1\n", spec.reply_id)));
    }
    tables.push((&HEARTBEAT, "msgid=10000\nrequest=1\n".into()));
    tables.push((&FLOOD_CONTROL, "msgid=99\n".into()));
    tables.push((&SYSTEM_ERROR, "msgid=100\n".into()));
    let mut text = format!(
        "; Written for the simulated exchange. The real commands have more fields, so never send these to it.\n[dbscheme:{SERVICE}]\n"
    );
    text.extend(tables.iter().map(|(table, _)| format!("table={}\n", table.name)));
    text.extend(tables.iter().map(|(table, keys)| table.section(SERVICE) + keys));
    text
}
