//! Generated Python: `from_bytes` and whole columns, beside ctypes.

use crate::measure::Folder;

pub fn run() {
    let folder = Folder::new("python");
    folder.write("records.py", include_str!("records.py"));
    folder.run("schemetool makesrc -O python -o trades.py @/schemes/trades.ini");
    print!("{}", folder.run(&format!("{} records.py", std::env::var("PYTHON").unwrap_or("python3".into()))));
}
