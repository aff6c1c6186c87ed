mod trades {
    schemetool_macros::scheme!("trades.ini", values = "values.ini");
}

#[derive(schemetool_macros::FromMessage)]
#[scheme(file = "trades.ini", table = "orders_log", values = "values.ini")]
struct MixedUp {
    id_ord: Option<trades::Kind>,
}

mod absent {
    schemetool_macros::scheme!("trades.ini", values = "spectrum");
}

fn main() {}
