use schemetool_runtime::Layout;

use crate::Error;

/// What a listener receives.
pub(crate) enum Event {
    Open(Layout),
    Other,
}

/// Takes a listener's events, over any number of reopenings.
pub(crate) trait Consumer {
    /// The settings with which to open the listener now.
    fn open_settings(&mut self) -> String;

    fn on_event(&mut self, event: Event) -> Result<(), Error>;

    fn is_done(&self) -> bool;
}
