//! The public books of the strategy's instruments.

use schemetool_market::depth::Depth;
use schemetool_market::log_books::LogReader;
use schemetool_market::slots::SlotReader;
use schemetool_market::spectra::streams::Stream;
use schemetool_market::{Price, Side};

/// Where the books come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Books {
    /// The 5 best prices of each side, from `FORTS_AGGR5_REPL`.
    Top5,
    /// The 20 best, from `FORTS_AGGR20_REPL`.
    #[default]
    Top20,
    /// The 50 best, from `FORTS_AGGR50_REPL`.
    Top50,
    /// Every price, from the anonymous order log `FORTS_ORDLOG_REPL` and its snapshot.
    OrderLog,
}

impl Books {
    pub(crate) fn stream(self) -> Stream {
        match self {
            Self::Top5 => Stream::Levels(5),
            Self::Top20 => Stream::Levels(20),
            Self::Top50 => Stream::Levels(50),
            Self::OrderLog => Stream::OrderLog,
        }
    }
}

/// Whether the rows that have come are the present books.
#[derive(Clone, Copy, PartialEq)]
pub enum Validity {
    /// Price levels count only after the event that their session's data is ready.
    AwaitsEvent,
    /// From that event, of this session.
    Declared(i32),
    /// An order log starts where its snapshot was taken, which may be minutes ago.
    CatchingUp,
    Valid,
}

/// How far the stream of the books has come.
pub struct Progress {
    /// The latest moment in the stream.
    time: i64,
    /// The levels that have changed at that moment, each with its book.
    levels: Vec<(usize, Side, Price)>,
}

impl Progress {
    /// Past this, as in a stream with no times, every level counts as changed.
    const MAX_LEVELS: usize = 256;

    #[inline]
    pub fn time(&self) -> i64 {
        self.time
    }

    #[inline]
    pub fn advance(&mut self, time: i64) {
        if time > self.time {
            self.time = time;
            self.levels.clear();
        }
    }

    #[inline]
    pub fn note_level(&mut self, book: usize, side: Side, price: Price) {
        if self.levels.len() < Self::MAX_LEVELS {
            self.levels.push((book, side, price));
        }
    }

    #[inline]
    pub fn has_changed(&self, book: usize, side: Side, price: Price) -> bool {
        self.levels.len() == Self::MAX_LEVELS || self.levels.contains(&(book, side, price))
    }
}

pub struct PublicBooks {
    /// By instrument.
    pub depths: Vec<Depth>,
    pub slots: SlotReader,
    pub log: LogReader,
    pub validity: Validity,
    pub progress: Progress,
    /// Whether the log's last row left a step open.
    pub is_within_step: bool,
}

impl PublicBooks {
    pub fn new(instruments: usize, validity: Validity) -> Self {
        Self {
            depths: vec![Depth::default(); instruments],
            slots: SlotReader::default(),
            log: LogReader::default(),
            validity,
            progress: Progress { time: i64::MIN, levels: Vec::with_capacity(Progress::MAX_LEVELS) },
            is_within_step: false,
        }
    }

    #[inline]
    pub fn are_valid(&self, session: i32) -> bool {
        match self.validity {
            Validity::Valid => true,
            Validity::Declared(declared) => declared >= session,
            Validity::AwaitsEvent | Validity::CatchingUp => false,
        }
    }
}
