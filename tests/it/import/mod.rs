//! `schemetool import`

mod order_logs;
mod qsh;
mod tables;

use std::fs;

use crate::support::Work;

/// The names in a folder, in order.
fn listing(work: &Work, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(work.path(folder)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
