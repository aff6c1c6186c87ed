//! A feed table of any size.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use schemetool_model::internal::Encoding;
use schemetool_model::{Diagnostic, Error, Scheme};

use super::files::{Input, Output};
use crate::feed::{TableText, record_table};

/// Writes what the gateway would play from the table. Returns the warnings.
pub fn import_table(
    scheme: &Scheme,
    input: &dyn Input,
    encoding: Encoding,
    mut output: Output<'_>,
) -> Result<Vec<Diagnostic>, Error> {
    let warnings = record_table(scheme, &Encoded { input, encoding }, |bytes| output.write(bytes))?;
    Ok(warnings.into_iter().map(Diagnostic::warning).collect())
}

struct Encoded<'a> {
    input: &'a dyn Input,
    encoding: Encoding,
}

impl TableText for Encoded<'_> {
    fn name(&self) -> &str {
        self.input.name()
    }

    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn open(&self) -> Result<Box<dyn Read + '_>, Error> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        Ok(Box::new(decoder.encoding(Some(self.encoding.codec())).bom_override(true).build(self.input.open()?)))
    }
}
