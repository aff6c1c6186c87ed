//! Decimals against a plain reference that works on strings of digits.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use schemetool_runtime::{Bcd, Decimal, FieldType, ValueError};

type Price = Bcd<16, 5, 11>;

/// The bytes, the text and the mantissa of the number whose last `n` digits are given.
fn reference(n: u8, m: u8, negative: bool, digits: &str) -> (Vec<u8>, String, Option<i128>) {
    let digits = &digits[digits.len() - usize::from(n)..];
    let (whole, fraction) = digits.split_at((n - m).into());
    let padded = format!("{}{whole}{fraction}{}", "0".repeat(whole.len() % 2), "0".repeat(fraction.len() % 2));
    let mut bytes = vec![m, n];
    bytes.extend((0..padded.len()).step_by(2).map(|at| padded[at..at + 2].parse::<u8>().unwrap()));
    let sign = if negative && digits.contains(|digit| digit != '0') { "-" } else { "" };
    bytes[2] |= if sign.is_empty() { 0 } else { 0x80 };
    let text = format!("{sign}{:0>1}{}{fraction}", whole.trim_start_matches('0'), if m > 0 { "." } else { "" });
    (bytes, text, format!("{sign}{digits}").parse().ok())
}

fn check<const N: u8, const M: u8, const LEN: usize>(negative: bool, digits: &str, damage: (usize, u8)) {
    let (bytes, text, mantissa) = reference(N, M, negative, digits);
    let field = Bcd::<N, M, LEN>::from_bytes(bytes.clone().try_into().unwrap());
    assert_eq!(field.mantissa_i128(), mantissa.ok_or(ValueError::Overflow), "d{N}.{M} {text}");
    assert_eq!(field.mantissa(), mantissa.and_then(|wide| wide.try_into().ok()).ok_or(ValueError::Overflow));
    assert_eq!(field.to_f64(), Ok(text.parse().unwrap()));
    if let Some(mantissa) = mantissa {
        assert_eq!(Bcd::<N, M, LEN>::from_mantissa(mantissa, M).unwrap().to_bytes()[..], bytes);
    }
    // The word-at-a-time path must accept exactly what the digit-by-digit one does.
    let mut damaged = field.to_bytes();
    damaged[damage.0 % LEN] = damage.1;
    let mut text = String::new();
    let slow = FieldType::Decimal(N, M).decode(&damaged, &mut text);
    let slow = slow.and_then(|()| text.replace('.', "").parse().map_err(|_| ValueError::Overflow));
    assert_eq!(Bcd::<N, M, LEN>::from_bytes(damaged).mantissa(), slow, "{damaged:?}");
}

/// `Bcd` needs its shape at compile time: every shape of the fast path, and samples of the wide one.
macro_rules! check_shapes {
    ($arguments:expr; $($n:literal: $($m:literal)*;)*) => {$($(
        check::<$n, $m, { FieldType::Decimal($n, $m).size() }>($arguments.0, $arguments.1, $arguments.2);
    )*)*};
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn arithmetic_is_exact_across_scales(a: i32, b: i32, first_scale in 0..9u8, second_scale in 0..9u8) {
        let (first, second) = (Decimal::new(a.into(), first_scale), Decimal::new(b.into(), second_scale));
        let in_billionths = |number: Decimal| number.mantissa() * 10i128.pow(9 - u32::from(number.scale()));
        let (a, b) = (in_billionths(first), in_billionths(second));
        prop_assert_eq!(first.checked_add(second), Some(Decimal::new(a + b, 9)));
        prop_assert_eq!(first.checked_sub(second), Some(Decimal::new(a - b, 9)));
        prop_assert_eq!(first.checked_mul(second), Some(Decimal::new(a * b, 18)));
        prop_assert_eq!(first.cmp(&second), a.cmp(&b));
        prop_assert_eq!(first.to_text::<18>().unwrap().to_string(), first.normalize().to_string());
    }

    #[test]
    fn every_shape_agrees_with_the_reference(negative: bool, digits in "0{63}[0-9]{0,63}|9{63}") {
        for (n, m) in (1..=63).flat_map(|n| (0..=n).map(move |m| (n, m))) {
            let (bytes, text, _) = reference(n, m, negative, &digits);
let mut decoded = String::new();
            FieldType::Decimal(n, m).decode(&bytes, &mut decoded).unwrap();
            prop_assert_eq!(&decoded, &text);
            prop_assert_eq!(FieldType::Decimal(n, m).encode(&text), Ok(bytes));
        }
    }

    #[test]
    fn mantissas_agree_with_the_reference(negative: bool, digits in "0{63}[0-9]{0,63}|9{63}", damage: (usize, u8)) {
        check_shapes!((negative, &digits, damage);
            1: 0 1;
            2: 0 1 2;
            3: 0 1 2 3;
            4: 0 1 2 3 4;
            5: 0 1 2 3 4 5;
            6: 0 1 2 3 4 5 6;
            7: 0 1 2 3 4 5 6 7;
            8: 0 1 2 3 4 5 6 7 8;
            9: 0 1 2 3 4 5 6 7 8 9;
            10: 0 1 2 3 4 5 6 7 8 9 10;
            11: 0 1 2 3 4 5 6 7 8 9 10 11;
            12: 0 1 2 3 4 5 6 7 8 9 10 11 12;
            13: 0 1 2 3 4 5 6 7 8 9 10 11 12 13;
            14: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14;
            15: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15;
            16: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16;
            17: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17;
            18: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18;
            19: 0 1 19; 20: 15; 26: 2; 38: 0 7; 39: 0 38; 63: 0 31 63;
        );
    }

    #[test]
    fn order_follows_value(a: i32, b: i32, scale_a in 0..6u8, scale_b in 0..6u8) {
        let exact = |mantissa: i32, scale: u8| i64::from(mantissa) * 10i64.pow((5 - scale).into());
        let expected = exact(a, scale_a).cmp(&exact(b, scale_b));
        prop_assert_eq!(Decimal::new(a.into(), scale_a).cmp(&Decimal::new(b.into(), scale_b)), expected);
        prop_assert_eq!(Price::from_mantissa(a, scale_a).unwrap().cmp(&Price::from_mantissa(b, scale_b).unwrap()), expected);
    }

    #[test]
    fn a_decimal_survives_text(mantissa: i128, scale: u8) {
        let read: Decimal = Decimal::new(mantissa, scale).to_string().parse().unwrap();
        prop_assert_eq!((read.mantissa(), read.scale()), (mantissa, scale));
    }
}

#[test]
fn known_bytes() {
    for (text, bytes) in [
        ("12.34567", [5, 16, 0, 0, 0, 0, 0, 12, 34, 56, 70]),
        ("-12.34567", [5, 16, 128, 0, 0, 0, 0, 12, 34, 56, 70]),
        ("99999999999.99999", [5, 16, 9, 99, 99, 99, 99, 99, 99, 99, 90]),
    ] {
        assert_eq!(text.parse::<Price>().unwrap().to_bytes(), bytes);
        assert_eq!(Price::from_bytes(bytes).to_string(), text);
    }
    let sizes = [(16, 5), (16, 2), (26, 2), (20, 15), (5, 3), (11, 0)].map(|(n, m)| FieldType::Decimal(n, m).size());
    assert_eq!(sizes, [11, 10, 15, 13, 5, 8]);
}

#[test]
fn unusual_bytes_are_zero_or_an_error() {
    assert_eq!(Price::from_bytes([0; 11]), Price::ZERO);
    assert_eq!(Price::from_bytes([5, 16, 128, 128, 0, 0, 0, 0, 0, 0, 128]).mantissa(), Ok(0));
    for bad in [
        [5, 16, 0, 0, 0, 0, 0, 100, 0, 0, 0],
        [5, 16, 10, 0, 0, 0, 0, 0, 0, 0, 0],
        [5, 16, 0, 0, 0, 0, 0, 0, 0, 0, 71],
        [4, 16, 0, 0, 0, 0, 0, 1, 0, 0, 0],
        [0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0],
    ] {
        assert_eq!(Price::from_bytes(bad).to_decimal(), Err(ValueError::BadDecimal));
        assert!(Price::from_bytes(bad).to_string().starts_with("<bad decimal"));
    }
}

#[test]
fn nothing_is_rounded_unless_asked() {
    assert_eq!("100000000000".parse::<Price>(), Err(ValueError::Overflow));
    assert_eq!(Price::from_f64(0.1 + 0.2), Err(ValueError::LostDigits));
    assert_eq!(Price::from_f64(f64::NAN), Err(ValueError::Overflow));
    assert_eq!(Price::try_from(Decimal::from_f64(0.1 + 0.2).unwrap().round(5)), "0.3".parse());
    assert!(["", "-", ".", "1,5", "1e", " 1"].iter().all(|text| text.parse::<Price>().is_err()));
    assert_eq!(format!("{0:.1}|{0:>8.3}|{0:.0}", Decimal::new(-125, 2)), "-1.3|  -1.250|-1");
    assert!(Decimal::new(i128::MAX, 0) > Decimal::new(1, 200) && Decimal::new(-1, 0) < Decimal::new(i128::MIN, 200));
}

#[test]
fn what_overflows_or_does_not_fit_is_refused() {
    let most = Decimal::new(i128::MAX, 0);
    assert_eq!(most.checked_add(1.into()), None);
    assert_eq!(most.checked_sub(Decimal::new(1, 1)), None);
    assert_eq!(most.checked_mul(2.into()), None);
    assert_eq!(Decimal::new(1, 200).checked_mul(Decimal::new(1, 200)), None);
    assert_eq!(Decimal::new(-12_345, 2).to_text::<7>(), Err(ValueError::TooLong { capacity: 6, length: 7 }));
    assert!(Decimal::new(1, 255).to_text::<18>().is_err());
}
