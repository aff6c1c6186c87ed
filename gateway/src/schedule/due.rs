use std::time::Instant;

/// The time that a feed gives to a row that has none.
pub const UNDATED: i64 = 0;

/// When a listener's next step is due. Times are the feeds', in nanoseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u64)]
pub enum Due {
    Now,
    /// In order, but not paced.
    Snapshot(i64),
    /// In a snapshot that its feed does not mark. It is paced, unless a script waits.
    Unmarked(i64),
    At(i64),
    /// The same, where the stream's own time steps back.
    Rewound(i64),
    Reply(Delay),
    /// The clock stops here until the program posts a command.
    Waiting(i64),
    Never,
}

/// When a delayed reply comes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Delay {
    /// Nanoseconds from the clock's start, since a command may be posted before any feed has given it a time.
    pub elapsed: i64,
    /// If no stream moves the clock that far.
    pub latest: Instant,
}

impl Due {
    /// Stops the clock where it is.
    pub const HOLD: Self = Self::Waiting(i64::MIN);

    /// The lowest goes first. `origin` is the feeds' time at the clock's start.
    #[inline]
    pub fn rank(&self, origin: i64) -> (i64, u8) {
        match *self {
            Self::Now => (i64::MIN, 0),
            Self::Reply(delay) => (origin.saturating_add(delay.elapsed), 0),
            Self::Snapshot(time) | Self::Unmarked(time) | Self::At(time) | Self::Rewound(time) => (time, 1),
            Self::Waiting(time) => (time, 2),
            Self::Never => (i64::MAX, 3),
        }
    }
}

/// The place of the first among those that are wanted. Of equals, the listener that was made first.
#[inline]
pub fn earliest(dues: &[Due], origin: i64, is_wanted: impl Fn(&Due) -> bool) -> Option<usize> {
    let mut best = None;
    for (at, due) in dues.iter().enumerate() {
        if is_wanted(due) && best.is_none_or(|best: usize| due.rank(origin) < dues[best].rank(origin)) {
            best = Some(at);
        }
    }
    best
}
