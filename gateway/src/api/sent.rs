use schemetool_runtime::Message;

/// A command that was posted to a [`Gateway`](crate::Gateway).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sent {
    pub(crate) service: String,
    pub(crate) name: String,
    pub(crate) data: Vec<u8>,
}

impl Sent {
    /// The service that it went to.
    pub fn service(&self) -> &str {
        &self.service
    }

    /// Its table's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The command, if it has the name and the size of an `M`.
    pub fn read<M: Message>(&self) -> Option<M> {
        M::read_from_bytes(&self.data).ok().filter(|_| self.name == M::NAME)
    }
}
