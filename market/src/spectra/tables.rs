//! The tables of streams, with the fields that the simulated exchange fills and the trader reads.

use super::binding::TableSpec;
use super::names::Name::{self, *};

type Fields = &'static [(Name, &'static str)];

const REPLICATED: Fields = &[(ReplId, "i8"), (ReplRev, "i8"), (ReplAct, "i8")];

const ORDER: Fields = &[
    (OrderId, "i8"),
    (SessionId, "i4"),
    (IsinId, "i4"),
    (Amount, "i8"),
    (Rest, "i8"),
    (Status, "i8"),
    (Price, "d16.5"),
    (Moment, "t"),
    (MomentNs, "u8"),
    (Dir, "i1"),
    (Action, "i1"),
];

const FILL: Fields = &[(DealId, "i8"), (DealPrice, "d16.5")];

const INITIAL: Fields = &[(InitialMoment, "t"), (InitialAmount, "i8")];

const OWNER: Fields = &[
    (ClientCode, "c7"),
    (Comment, "c20"),
    (ExtId, "i4"),
    (Expiry, "t"),
    (FirstOrderId, "i8"),
    (PrivateOrderId, "i8"),
    (PrivateAmount, "i8"),
    (PrivateRest, "i8"),
    (PrivateAction, "i1"),
];

const TRADE: Fields = &[
    (SessionId, "i4"),
    (IsinId, "i4"),
    (DealId, "i8"),
    (Contracts, "i8"),
    (BuyOrderId, "i8"),
    (SellOrderId, "i8"),
    (Price, "d16.5"),
    (Moment, "t"),
    (MomentNs, "u8"),
    (OffBook, "i1"),
    (BuyStatus, "i8"),
    (SellStatus, "i8"),
];

pub const ORDERS_LOG: TableSpec = TableSpec { name: "orders_log", fields: &[REPLICATED, ORDER, FILL] };

pub const OWN_ORDERS_LOG: TableSpec = TableSpec { name: "orders_log", fields: &[REPLICATED, ORDER, FILL, OWNER] };

pub const ORDERS: TableSpec = TableSpec { name: "orders", fields: &[REPLICATED, ORDER, INITIAL] };

pub const OWN_ORDERS: TableSpec = TableSpec {
    name: "orders",
    fields: &[REPLICATED, ORDER, INITIAL, OWNER, &[(PrivateInitialMoment, "t"), (PrivateInitialAmount, "i8")]],
};

pub const ORDERS_INFO: TableSpec = TableSpec {
    name: "info",
    fields: &[
        REPLICATED,
        &[(InfoId, "i8"), (Moment, "t"), (PublicationState, "i1"), (LogRevision, "i8"), (LogLife, "i8")],
    ],
};

pub const DEAL: TableSpec = TableSpec { name: "deal", fields: &[REPLICATED, TRADE] };

pub const USER_DEAL: TableSpec = TableSpec {
    name: "user_deal",
    fields: &[
        REPLICATED,
        TRADE,
        &[
            (BuyExtId, "i4"),
            (SellExtId, "i4"),
            (BuyAccount, "c7"),
            (SellAccount, "c7"),
            (BuyComment, "c20"),
            (SellComment, "c20"),
            (BuyFee, "d26.2"),
            (SellFee, "d26.2"),
            (BuyPrivateOrderId, "i8"),
            (SellPrivateOrderId, "i8"),
        ],
    ],
};

pub const ORDERS_AGGR: TableSpec = TableSpec {
    name: "orders_aggr",
    fields: &[
        REPLICATED,
        &[
            (IsinId, "i4"),
            (Price, "d16.5"),
            (Volume, "i8"),
            (Moment, "t"),
            (MomentNs, "u8"),
            (Dir, "i1"),
            (SyntheticVolume, "i8"),
        ],
    ],
};

pub const POSITION: TableSpec = TableSpec {
    name: "position",
    fields: &[
        REPLICATED,
        &[
            (ClientCode, "c7"),
            (IsinId, "i4"),
            (Position, "i8"),
            (Bought, "i8"),
            (Sold, "i8"),
            (DayOpening, "i8"),
            (Opening, "i8"),
            (AveragePrice, "d16.5"),
            (Cash, "d26.2"),
            (LastDealId, "i8"),
            (AccountType, "i1"),
        ],
    ],
};

pub const POSITION_INFO: TableSpec =
    TableSpec { name: "info", fields: &[REPLICATED, &[(LogRevision, "i8"), (LogLife, "i8"), (ServerTime, "t")]] };

pub const COMMON: TableSpec = TableSpec {
    name: "common",
    fields: &[
        REPLICATED,
        &[
            (SessionId, "i4"),
            (IsinId, "i4"),
            (BestBid, "d16.5"),
            (BestBidVolume, "i8"),
            (BuyOrders, "i4"),
            (BuyVolume, "i8"),
            (BestAsk, "d16.5"),
            (BestAskVolume, "i8"),
            (SellOrders, "i4"),
            (SellVolume, "i8"),
            (OpenPrice, "d16.5"),
            (Price, "d16.5"),
            (Contracts, "i8"),
            (DealTime, "t"),
            (DealTimeNs, "u8"),
            (MinPrice, "d16.5"),
            (MaxPrice, "d16.5"),
            (MeanPrice, "d16.5"),
            (ContractCount, "i8"),
            (Turnover, "d26.2"),
            (DealCount, "i4"),
            (OpeningSettlementPrice, "d16.5"),
            (ChangeTime, "t"),
            (ChangeTimeNs, "u8"),
        ],
    ],
};

pub const SESSION_CONTENTS: TableSpec = TableSpec {
    name: "fut_sess_contents",
    fields: &[
        REPLICATED,
        &[
            (SessionId, "i4"),
            (IsinId, "i4"),
            (ShortTicker, "c25"),
            (Ticker, "c25"),
            (FullName, "c75"),
            (BaseContract, "c25"),
            (LimitUp, "d16.5"),
            (LimitDown, "d16.5"),
            (OpeningSettlementPrice, "d16.5"),
            (Places, "i4"),
            (MinStep, "d16.5"),
            (StepPrice, "d16.5"),
            (SettlementPrice, "d16.5"),
            (State, "i4"),
        ],
    ],
};

pub const SESSION: TableSpec =
    TableSpec { name: "session", fields: &[REPLICATED, &[(SessionId, "i4"), (Begin, "t"), (End, "t"), (State, "i4")]] };

pub const SESSION_STATE: TableSpec =
    TableSpec { name: "session_state", fields: &[REPLICATED, &[(SessionId, "i4"), (PublicState, "i4")]] };

pub const INSTRUMENT_STATE: TableSpec =
    TableSpec { name: "instrument_state", fields: &[REPLICATED, &[(IsinId, "i4"), (PublicState, "i4")]] };

pub const SYS_EVENTS: TableSpec = TableSpec {
    name: "sys_events",
    fields: &[
        REPLICATED,
        &[(EventId, "i8"), (SessionId, "i4"), (EventType, "i4"), (Message, "c64"), (ServerTime, "t")],
    ],
};

pub const HEARTBEAT: TableSpec = TableSpec { name: "heartbeat", fields: &[REPLICATED, &[(ServerTime, "t")]] };
