//! The simulated exchange, as a program meets it through the client.

mod desk;
mod faults;
mod first_trade;
mod history;
mod levels;
mod order_log;
mod orders;
mod properties;
mod recordings;
mod replies;
mod scheme_files;
mod streams;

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

/// A second instrument, with no limits.
pub const SECOND_INSTRUMENT: &str = "[instrument:RIH4]\nisin_id=8\nmin_step=1\nstep_price=2\nsettlement_price=100\n";

/// Strict, with these lines after [`ONE_INSTRUMENT`].
pub fn exchange(more: &str) -> cgate::Builder {
    Gateway::builder().file("exchange.ini", format!("{ONE_INSTRUMENT}{more}")).strict()
}
