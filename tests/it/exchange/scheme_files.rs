use schemetool_market::spectra::messages;
use schemetool_market::spectra::streams::Stream;

use crate::support::project_file;

/// After a change of the built-in schemes, `INSTA_UPDATE=always` writes the files.
#[test]
fn the_files_are_the_built_in_schemes() {
    let names =
        "TRADE ORDLOG DEALS AGGR5 AGGR20 AGGR50 POS COMMON ORDBOOK USERORDERBOOK REFDATA SESSIONSTATE INSTRUMENTSTATE";
    let mut schemes = vec![(messages::SERVICE.to_owned(), messages::scheme_file())];
    for name in names.split(' ').map(|middle| format!("FORTS_{middle}_REPL")) {
        schemes.push((name.clone(), Stream::named(&name).unwrap().scheme_file(&name)));
    }
    for (name, text) in schemes {
        let path = project_file(&format!("schemes/exchange/{name}.ini"));
        if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
            std::fs::write(&path, &text).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), text);
    }
}
