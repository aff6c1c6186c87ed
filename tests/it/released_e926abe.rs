//! What users wrote, generated and stored with release e926abe. Neither this nor its fixtures may change.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::path::Path;

use parquet::file::reader::{FileReader, SerializedFileReader};

use crate::released::with_files;

const RELEASE: &str = "tests/fixtures/released/e926abe";

const MANIFEST: &str = "
    [dependencies]
    futures-lite = '2'
    schemetool = { path = '@', default-features = false }
    schemetool-client = { path = '@client', features = ['async'] }
    schemetool-gateway = { path = '@gateway', default-features = false }
    schemetool-macros = { path = '@macros' }
    schemetool-recording = { path = '@recording' }
    schemetool-runtime = { path = '@runtime' }";

/// The program also resumes the stores and the `offline-…` states, and plays the scripted feed.
#[test]
fn a_rust_program_runs_on_the_stored_files() {
    let work = with_files(RELEASE);
    for file in ["store.rec", "snapshot.rec", "day_snapshot.rec"] {
        assert!(String::from_utf8_lossy(&work.bytes(file)).contains("offline-"), "{file}");
    }
    work.make_crate("released_e926abe", 2024, MANIFEST);
    assert_eq!(work.cargo("run").ok(), "all as released\n");
}

#[test]
fn values_files_give_the_same_lists() {
    let work = with_files(RELEASE);
    for file in ["values.ini", "written.values.ini"] {
        let written = work.makesrc(&format!("-O ini --values {file} schemes/trades.ini")).quiet();
        let of_lists = |ini: &str| ini[ini.find("[enum:").unwrap()..].to_owned();
        assert_eq!(of_lists(&written), of_lists(&work.read("written.values.ini")));
    }
}

#[test]
fn parquet_has_the_same_schema_and_rows() {
    let open = |path: &Path| SerializedFileReader::new(File::open(path).unwrap()).unwrap();
    let rows = |file: &SerializedFileReader<File>| -> Vec<_> {
        file.get_row_iter(None).unwrap().map(Result::unwrap).collect()
    };
    let work = with_files(RELEASE);
    work.run("schemetool dump store.rec --format parquet -o now").quiet();
    for (name, count) in [("orders_log.parquet", 1), ("deal.parquet", 3)] {
        let (then, now) = (open(&work.path(name)), open(&work.path("now").join(name)));
        assert_eq!((rows(&now), rows(&then).len()), (rows(&then), count));
        let (then, now) = (then.metadata().file_metadata(), now.metadata().file_metadata());
        assert_eq!(now.schema(), then.schema());
        for entry in then.key_value_metadata().unwrap() {
            assert!(now.key_value_metadata().unwrap().contains(entry), "{entry:?}");
        }
    }
}
