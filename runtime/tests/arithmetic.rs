//! The arithmetic of decimals against integers of any size.

use num_bigint::BigInt;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use schemetool_runtime::rounding::Rounding;
use schemetool_runtime::{Decimal, ValueError};

const ROUNDINGS: [Rounding; 6] = [
    Rounding::Floor,
    Rounding::Ceiling,
    Rounding::TowardZero,
    Rounding::AwayFromZero,
    Rounding::HalfAwayFromZero,
    Rounding::HalfEven,
];

fn scales() -> impl Strategy<Value = u8> {
    prop_oneof![4 => 0..3u8, 4 => 0..45u8, 1 => any::<u8>()]
}

/// Small mantissas give exact quotients and halves; the others have every length.
fn decimals() -> impl Strategy<Value = Decimal> {
    let mantissas = prop_oneof![
        3 => -20..=20i128,
        4 => (any::<i128>(), 0..128u32).prop_map(|(bits, shift)| bits >> shift),
        1 => (-9..=9i128, 0..38u32).prop_map(|(digit, zeros)| digit * 10i128.pow(zeros)),
        1 => prop::sample::select(vec![i128::MIN, i128::MIN + 1, i128::MAX - 1, i128::MAX]),
    ];
    (mantissas, scales()).prop_map(|(mantissa, scale)| Decimal::new(mantissa, scale))
}

fn shifted(number: Decimal, places: u32) -> BigInt {
    BigInt::from(number.mantissa()) * BigInt::from(10).pow(places)
}

/// Finds the two neighbours of the exact quotient, and picks one by its distance.
fn quotient(a: Decimal, b: Decimal, scale: u8, rounding: Rounding) -> BigInt {
    let top = shifted(a, u32::from(scale) + u32::from(b.scale())) * b.mantissa().signum();
    let bottom = shifted(b, a.scale().into()) * b.mantissa().signum();
    let below = (&top % &bottom + &bottom) % &bottom;
    let low = (&top - &below) / &bottom;
    let high = if below == BigInt::ZERO { low.clone() } else { &low + 1 };
    let above = &bottom - &below;
    let is_positive = top > BigInt::ZERO;
    let takes_high = match rounding {
        Rounding::Floor => false,
        Rounding::Ceiling => true,
        Rounding::TowardZero => !is_positive,
        Rounding::AwayFromZero => is_positive,
        _ if above != below => above < below,
        Rounding::HalfAwayFromZero => is_positive,
        _ => low.bit(0),
    };
    if takes_high { high } else { low }
}

fn parts(number: Decimal) -> (i128, u8) {
    (number.mantissa(), number.scale())
}

fn fitted(mantissa: BigInt, scale: u8) -> Result<(i128, u8), ValueError> {
    Ok((mantissa.try_into().map_err(|_| ValueError::Overflow)?, scale))
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(23), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_quotient_is_rounded_once_and_fails_only_if_it_does_not_fit(a in decimals(), b in decimals(), scale in scales()) {
        for rounding in ROUNDINGS {
            let expected = match b.mantissa() {
                0 => Err(ValueError::DivisionByZero),
                _ => fitted(quotient(a, b, scale, rounding), scale),
            };
            prop_assert_eq!(a.div_rounded(b, scale, rounding).map(parts), expected, "{:?}", rounding);
        }
    }

    #[test]
    fn a_price_goes_to_a_multiple_of_its_step(price in decimals(), step in decimals()) {
        let expected = |rounding| match step.mantissa() {
            ..=0 => Err(ValueError::BadStep),
            units => fitted(quotient(price, step, 0, rounding) * units, step.scale()),
        };
        prop_assert_eq!(price.floor_to_step(step).map(parts), expected(Rounding::Floor));
        prop_assert_eq!(price.ceil_to_step(step).map(parts), expected(Rounding::Ceiling));
        for rounding in ROUNDINGS {
            prop_assert_eq!(price.round_to_step(step, rounding).map(parts), expected(rounding));
        }
    }

    #[test]
    fn the_operators_are_exact(a in decimals(), b in decimals()) {
        let scale = a.scale().max(b.scale());
        let [first, second] = [a, b].map(|number| shifted(number, (scale - number.scale()).into()));
        let operands_fit = fitted(first.clone(), scale).and(fitted(second.clone(), scale)).is_ok();
        let sum = fitted(&first + &second, scale).ok().filter(|_| operands_fit);
        let difference = fitted(&first - &second, scale).ok().filter(|_| operands_fit);
        let product = a.scale().checked_add(b.scale()).and_then(|scale| fitted(shifted(a, 0) * b.mantissa(), scale).ok());
        let negated = fitted(-shifted(a, 0), a.scale()).ok();
        prop_assert_eq!(a.checked_add(b).map(parts), sum);
        prop_assert_eq!(a.checked_sub(b).map(parts), difference);
        prop_assert_eq!(a.checked_mul(b).map(parts), product);
        prop_assert_eq!(a.checked_neg().map(parts), negated);
        prop_assert_eq!(sum.map(|_| parts(a + b)), sum);
        prop_assert_eq!(difference.map(|_| parts(a - b)), difference);
        prop_assert_eq!(product.map(|_| parts(a * b)), product);
        prop_assert_eq!(negated.map(|_| parts(-a)), negated);
    }
}

#[test]
fn each_rounding_is_as_its_table_says() {
    let rows = [[2, -3, 3, 2], [3, -2, 4, 3], [2, -2, 3, 2], [3, -3, 4, 3], [3, -3, 4, 2], [2, -2, 4, 2]];
    for (rounding, row) in ROUNDINGS.into_iter().zip(rows) {
        let round = |tenths| Decimal::new(tenths, 1).round_to_step(1.into(), rounding).unwrap().mantissa();
        assert_eq!([25, -25, 35, 21].map(round), row, "{rounding:?}");
    }
}

#[test]
fn assignments_and_sums_keep_the_finest_scale() {
    let mut total: Decimal = [Decimal::new(15, 1), Decimal::new(-25, 2)].iter().sum();
    total += 2.into();
    total -= Decimal::new(1, 3);
    total *= Decimal::new(-2, 1);
    assert_eq!(total.to_string(), "-0.6498");
}

#[test]
fn an_operator_panics_at_overflow() {
    const MOST: Decimal = Decimal::new(i128::MAX, 0);
    const LEAST: Decimal = Decimal::new(i128::MIN, 0);
    let operations: [fn() -> Decimal; 5] =
        [|| MOST + MOST, || LEAST - MOST, || MOST * MOST, || -LEAST, || [MOST, MOST].into_iter().sum()];
    for operation in operations {
        let panic = std::panic::catch_unwind(operation).unwrap_err();
        assert!(panic.downcast_ref::<String>().unwrap().ends_with(" overflows a Decimal"));
    }
}
