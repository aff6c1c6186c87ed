//! The schemes in which the simulated exchange writes.

use schemetool_market::spectra::streams::Stream;
use schemetool_model::{Scheme, SchemeFile, Selection};
use schemetool_recording::file::ListenerIdentity;

use crate::error::FeedError;
use crate::feeds::catalog::Catalog;
use crate::feeds::view::View;
use crate::log;

pub fn built_in_scheme(file: &str) -> Scheme {
    let selected = SchemeFile::from_bytes("", file.as_bytes()).and_then(|file| file.select(&Selection::new()));
    selected.expect("the built-in schemes are valid").schemes.swap_remove(0)
}

/// That of `NAME.ini`, or else the listener's own, or else that of `NAME.rec`, or else the built-in one.
pub fn of_stream(stream: Stream, name: &str, view: &View, catalog: &mut Catalog) -> Result<Scheme, FeedError> {
    if let Some(scheme) = catalog.scheme(name)? {
        if stream.tables().iter().all(|table| scheme.table(table.name).is_none()) {
            let wanted = stream.tables()[0].name;
            log::warn(&format!("{name}.ini has none of that stream's tables, such as `{wanted}`, so it gives no rows"));
        }
        return Ok(scheme);
    } else if let View::Client(scheme) = view {
        return Ok(scheme.clone());
    } else if catalog.has_recording(name)
        && let Some(recorded) = catalog.stream(name)?.last_scheme()?
        && !ListenerIdentity::of(&recorded).is_order_book()
    {
        return Ok(with_usual_tables(
            &ListenerIdentity::unmarked(&recorded),
            &built_in_scheme(&stream.scheme_file(name)),
        )?);
    }
    Ok(built_in_scheme(&stream.scheme_file(name)))
}

/// A recording may have been made of some tables only.
fn with_usual_tables(recorded: &Scheme, usual: &Scheme) -> Result<Scheme, schemetool_model::Error> {
    let mut layout = recorded.to_layout();
    layout.tables.extend(usual.to_layout().tables.into_iter().filter(|table| recorded.table(&table.name).is_none()));
    Scheme::from_layout(recorded.name(), &layout, &Selection::new())
}
