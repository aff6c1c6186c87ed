//! The options that choose rows and their form.

use anyhow::Result;
use schemetool::{Dump, DumpFormat};

use crate::source::{self, ValuesFiles};

#[derive(clap::Args)]
pub struct RowOptions {
    /// Write only the rows of these tables
    #[arg(short, long, value_name = "A,B", value_delimiter = ',')]
    tables: Vec<String>,

    #[command(flatten)]
    pub values: ValuesFiles,

    /// The type of decimals in JSON
    #[arg(long, value_name = "TYPE", default_value = "exact")]
    decimals: Decimals,

    /// Give each row the number of its transaction
    #[arg(long)]
    commit_numbers: bool,

    /// In JSON, also print the stream's events: commits, ONLINE, new life numbers, CLEARDELETED and schemes
    #[arg(long)]
    events: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Decimals {
    /// In JSON, a decimal is a string
    Exact,
    /// In JSON, a decimal is a number
    Float,
}

impl RowOptions {
    pub fn dump(&self, format: DumpFormat) -> Result<Dump> {
        let mut dump = Dump::new(format).values(self.values.read()?.into_files());
        if !self.tables.is_empty() {
            dump = dump.tables(source::names(self.tables.iter().map(String::as_str)));
        }
        if self.decimals == Decimals::Float {
            dump = dump.float_decimals();
        }
        if self.commit_numbers {
            dump = dump.commit_numbers();
        }
        Ok(if self.events { dump.events() } else { dump })
    }
}
