use schemetool_runtime::Layout;

use crate::Error;

/// What a listener receives.
#[cfg_attr(not(feature = "recording"), expect(dead_code, reason = "a fetch looks only at the opening"))]
pub(super) enum Event<'a> {
    Open(Layout),
    Row {
        table: usize,
        rev: i64,
        data: &'a [u8],
        nulls: &'a [u8],
    },
    /// Any other message, with its type and data.
    Other(u32, &'a [u8]),
}

/// Takes a listener's events, over any number of reopenings.
pub(super) trait Consumer {
    /// The settings with which to open the listener now.
    fn open_settings(&mut self) -> Result<String, Error>;

    fn on_event(&mut self, event: Event<'_>) -> Result<(), Error>;

    /// Called between the library's calls, with or without events. Returns whether it is done.
    fn poll(&mut self) -> Result<bool, Error>;
}
