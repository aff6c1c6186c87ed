//! Times, text and raw data.

use schemetool_runtime::{Blob, Char, FieldType, Text, Time, UtcOffset, ValueError, WideText};

#[test]
fn unix_time_agrees_with_chrono_across_all_years() {
    for millis in (-62_135_596_800_000..253_402_300_800_000).step_by(1_999_999_937) {
        let time = Time::from_unix_millis(millis, UtcOffset::UTC).unwrap();
        let expected = chrono::DateTime::from_timestamp_millis(millis).unwrap().naive_utc();
        assert_eq!(format!("{expected:?}").parse(), Ok(time));
        assert_eq!(time.to_unix_millis(UtcOffset::MOSCOW), Ok(Some(millis - 3 * 3_600_000)));
        assert_eq!(time.to_string().parse(), Ok(time));
    }
    for outside in [i64::MIN, -62_135_596_800_001, 253_402_300_800_000, i64::MAX] {
        assert_eq!(Time::from_unix_millis(outside, UtcOffset::UTC), Err(ValueError::BadTime));
    }
}

#[test]
fn times_are_validated() {
    for bad in ["2024-00-10", "2024-13-01", "1900-02-29", "2024-04-31", "2024-01-01T24:00", "2024-01-01T00:00:60"] {
        assert_eq!(bad.parse::<Time>(), Err(ValueError::BadTime), "{bad}");
    }
    assert_eq!("2024-01-01T00:00:00.0001".parse::<Time>(), Err(ValueError::LostDigits));
    assert!("01/02/2024".parse::<Time>().is_err());
    assert_eq!(FieldType::Time.decode(&[0xff; 10], &mut String::new()), Err(ValueError::BadTime));
    assert_eq!((Time::NONE.to_string().as_str(), Time::NONE.validate()), ("none", Ok(None)));
}

#[test]
fn a_zone_needs_an_explicit_offset() {
    let moscow = "2024/03/01 10:00".parse();
    assert!("2024-03-01T07:00:00Z".parse::<Time>().is_err());
    assert!(Time::parse_at("2024-03-01T10:00:00+99:99", UtcOffset::MOSCOW).is_err());
    for text in [
        "2024-03-01T07:00:00Z",
        "2024-03-01T11:00+04",
        "2024-03-01T10:30+0330",
        "2024-03-01T02:00:00-05:00",
        "2024-03-01T10:00:00",
    ] {
        assert_eq!(Time::parse_at(text, UtcOffset::MOSCOW), moscow, "{text}");
    }
}

#[test]
fn windows_1251_agrees_with_encoding_rs() {
    let bytes: [u8; 256] = std::array::from_fn(|at| (at + 1) as u8);
    let expected = encoding_rs::WINDOWS_1251.decode(&bytes[..255]).0;
    assert_eq!(Text::from_bytes(bytes).to_string(), expected);
    assert_eq!(Text::<256>::new(&expected).unwrap().as_bytes(), &bytes[..255]);
}

#[test]
fn text_is_never_cut_or_replaced() {
    assert_eq!(Text::<4>::new("abcd"), Err(ValueError::TooLong { capacity: 3, length: 4 }));
    assert_eq!(Text::<4>::new("é"), Err(ValueError::Unencodable('é')));
    assert_eq!(Text::<4>::new("a\0b"), Err(ValueError::Unencodable('\0')));
    assert_eq!(Char::new('é'), Err(ValueError::Unencodable('é')));
    assert_eq!(WideText::<3>::new("a😀"), Err(ValueError::TooLong { capacity: 2, length: 3 }));
    assert_eq!(Blob::<3, 4>::new(&[0; 4]), Err(ValueError::TooLong { capacity: 3, length: 4 }));
}

#[test]
fn text_ends_at_its_nul_or_its_last_byte() {
    assert_eq!(Text::from_bytes(*b"abcd").as_ascii(), Some("abcd"));
    assert_eq!(Text::from_bytes(*b"a\0cd"), Text::from_bytes(*b"a\0\0\0"));
    assert!(FieldType::Blob(3).decode(&[4, 0, 0, 0, 1, 2, 3, 4], &mut String::new()).is_err());
}
