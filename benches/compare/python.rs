//! Generated Python: `from_bytes` and whole columns, beside ctypes. The generator, beside flatc.

use std::path::Path;

use crate::generate::language_against_flatc;
use crate::measure::Folder;

pub fn run(file: Option<&Path>) {
    let folder = Folder::new("python");
    folder.write("records.py", include_str!("records.py"));
    folder.run("schemetool makesrc -O python -o trades.py @/schemes/trades.ini");
    print!("{}", folder.run(&format!("{} records.py", std::env::var("PYTHON").unwrap_or("python3".into()))));
    language_against_flatc(&folder, "python", file);
}
