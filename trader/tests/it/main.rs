//! The trader, on the simulated exchange and on rows that are written out from the exchange's manual.

mod books;
mod desk;
mod free_run;
mod limits;
mod orders;
mod positions;
mod random_strategies;
mod real_data;
mod script;
mod stops;

mod commands {
    schemetool_macros::scheme!("../schemes/exchange/FORTS_SRV.ini");
}

#[test]
fn the_example_has_at_most_80_lines_before_its_test() {
    let example = include_str!("../../../examples/market_maker.rs");
    assert!(example.lines().position(|line| line == "#[test]").unwrap() <= 80);
}
