//! The simulated exchange, as a program meets it through the client.

mod first_trade;
mod scheme_files;

use cgate::Gateway;

mod commands {
    schemetool_macros::scheme!("schemes/exchange/FORTS_SRV.ini");
}

mod trade {
    schemetool_macros::scheme!("schemes/exchange/FORTS_TRADE_REPL.ini");
}

/// One instrument, with prices from 50 to 150. Keys of `[exchange]` may follow.
pub const ONE_INSTRUMENT: &str = "
[instrument:SiH4]
isin_id=7
min_step=1
step_price=1
settlement_price=100
limit_up=50
limit_down=50

[exchange]
date=2024-03-01
order_latency=2
feed_latency=1
";

/// Strict, with these lines after [`ONE_INSTRUMENT`].
pub fn exchange(more: &str) -> cgate::Builder {
    Gateway::builder().file("exchange.ini", format!("{ONE_INSTRUMENT}{more}")).strict()
}
