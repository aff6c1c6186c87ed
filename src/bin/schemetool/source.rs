//! Where schemes come from, and which parts of them to take.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use same_file::Handle;
use schemetool::{Scheme, SchemeFile, Selection};
use schemetool_runtime::cgate::url::FileReference;

use crate::report;

/// A SOURCE operand: a path, `-`, or `|FILE|path|name`.
pub struct Source {
    /// `None` is standard input.
    path: Option<PathBuf>,
    scheme: Option<String>,
}

impl Source {
    pub fn file(path: &Path) -> Self {
        Self { path: Some(path.into()), scheme: None }
    }

    pub fn parse(operand: &Path) -> Result<Self> {
        let text = operand.to_str().unwrap_or_default();
        if let Some(FileReference { path, scheme }) = FileReference::parse(text) {
            return Ok(Self { path: Some(path.into()), scheme: scheme.map(String::from) });
        } else if text.contains("://") {
            // It is not repeated, since it may hold a password.
            bail!("the source is a URL; a router's goes after --conn");
        } else if text.starts_with('|') {
            bail!("a source is a path, `-` or `|FILE|path|name`");
        }
        Ok(Self { path: (text != "-").then(|| operand.into()), scheme: None })
    }

    pub fn scheme(&self) -> Option<&str> {
        self.scheme.as_deref()
    }

    pub fn open(&self) -> Result<SchemeFile> {
        Ok(match &self.path {
            Some(path) => SchemeFile::open(path)?,
            None => SchemeFile::from_reader("<stdin>", io::stdin().lock())?,
        })
    }

    /// Reads the selected schemes, and prints their warnings.
    pub fn read(&self, selection: Selection) -> Result<Vec<Scheme>> {
        let selected = self.open()?.select(&self.scheme.iter().fold(selection, Selection::scheme))?;
        report::diagnostics(&selected.warnings);
        Ok(selected.schemes)
    }

    /// Whether `other` is this very file, under any name.
    pub fn is_same_file(&self, other: &Path) -> bool {
        // Opening a pipe to compare it could block, and only a regular file can be overwritten.
        let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
        let own = self.path.as_deref().map_or_else(|| Handle::stdin().ok(), handle);
        own.is_some() && own == handle(other)
    }
}

#[derive(clap::Args)]
pub struct Subset {
    /// Only these tables, in this order, with indices from 0
    #[arg(short, long, value_name = "A,B", value_delimiter = ',')]
    pub tables: Vec<String>,

    /// Only these fields of a table, in this order (repeatable)
    #[arg(long, value_name = "TABLE=a,b", value_parser = parse_fields)]
    pub fields: Vec<(String, Vec<String>)>,
}

impl Subset {
    pub fn selection(&self) -> Selection {
        let mut selection = Selection::new();
        if !self.tables.is_empty() {
            selection = selection.tables(names(self.tables.iter().map(String::as_str)));
        }
        self.fields.iter().fold(selection, |selection, (table, fields)| selection.fields(table, fields))
    }
}

pub fn names<'a>(list: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    list.map(str::trim).filter(|name| !name.is_empty())
}

fn parse_fields(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let (table, fields) = text.split_once('=').ok_or("expected TABLE=FIELD,FIELD…")?;
    Ok((table.trim().into(), names(fields.split(',')).map(String::from).collect()))
}
