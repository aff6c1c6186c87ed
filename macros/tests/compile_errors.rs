//! Each mistake is a compile error in the right place. Accept changes with `TRYBUILD=overwrite`.

use std::fs;
use std::path::Path;

#[test]
fn compile_errors() {
    // trybuild compiles the cases in a crate of its own, and the macros' paths start there.
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tests/trybuild").join(env!("CARGO_PKG_NAME"));
    fs::create_dir_all(&project).unwrap();
    for name in ["trades.ini", "broken.ini", "values.ini"] {
        fs::copy(Path::new("tests").join(name), project.join(name)).unwrap();
    }
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
