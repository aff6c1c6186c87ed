//! The start of a QScalp file.

use schemetool_model::internal::Quoted;
use schemetool_model::{Diagnostic, Error, FieldType};
use schemetool_runtime::Decimal;

use super::bytes::Bytes;
use super::row::Price;

const MAGIC: &[u8] = b"QScalp History Data";
const VERSION: u8 = 4;
const ORDER_LOG: u8 = 0x70;
const TICKS_PER_MILLI: i64 = 10_000;

#[derive(Clone, PartialEq)]
pub struct Instrument {
    /// Safe as the name of a section of `exchange.ini`.
    pub ticker: String,
    pub isin_id: i32,
    pub step: Decimal,
}

pub struct Header {
    /// Milliseconds since the year 1, UTC.
    pub start: i64,
    pub instrument: Instrument,
}

impl Header {
    pub fn read(bytes: &mut Bytes<'_>) -> Result<Self, Error> {
        if !bytes.take_magic(MAGIC)? {
            let help = "`import` takes QScalp order logs, plain or gzipped, and feed tables whose names end in `.tsv`";
            let fault = Diagnostic::error(format!("{} is not a QScalp file", bytes.name));
            return Err(fault.with_help(help.to_owned()).into());
        }
        let [version] = bytes.array()?;
        if version != VERSION {
            return Err(bytes.fault(format!("the file has version {version}, and only version {VERSION} is read")));
        }
        let (_program, _comment) = (bytes.text()?, bytes.text()?);
        let start = i64::from_le_bytes(bytes.array()?) / TICKS_PER_MILLI;
        let [streams] = bytes.array()?;
        if streams != 1 {
            return Err(bytes.fault(format!("the file has {streams} streams, and only a file with one is read")));
        }
        let [kind] = bytes.array()?;
        if kind != ORDER_LOG {
            return Err(bytes.fault(format!("the stream has the type {kind:#04x}, and is not an order log (OrdLog)")));
        }
        let instrument = Instrument::parse(&bytes.text()?).map_err(|cause| bytes.fault(cause))?;
        Ok(Self { start, instrument })
    }
}

impl Instrument {
    fn parse(text: &str) -> Result<Self, String> {
        let [_connector, ticker, _code, isin_id, step] = text.split(':').collect::<Vec<_>>()[..] else {
            return Err(format!("the instrument {} is not `connector:ticker:code:isin_id:step`", Quoted(text)));
        };
        if !is_ticker(ticker) {
            return Err(format!(
                "the ticker {} must be 1 to 25 characters of Windows-1251, with no `]`, `;`, `#` or control character, and no space at an end",
                Quoted(ticker)
            ));
        }
        let Ok(isin_id @ 1..) = isin_id.parse() else {
            return Err(format!("the `isin_id` {} is not a number from 1 to {}", Quoted(isin_id), i32::MAX));
        };
        match step.parse::<Price>().and_then(|step| step.to_decimal()) {
            Ok(step) if step > Decimal::ZERO => Ok(Self { ticker: ticker.into(), isin_id, step: step.normalize() }),
            _ => Err(format!("the price step {} is not a positive number that fits `d16.5`", Quoted(step))),
        }
    }
}

fn is_ticker(text: &str) -> bool {
    let is_syntax = |c: char| matches!(c, ']' | ';' | '#') || c.is_control();
    !text.is_empty() && text == text.trim() && !text.contains(is_syntax) && FieldType::Text(25).encode(text).is_ok()
}
