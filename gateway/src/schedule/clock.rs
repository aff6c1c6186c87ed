//! The one clock of a connection: which of its listeners goes next, and when.

use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use crate::error::lock;

/// When a listener's next step is due. Times are the feeds', in nanoseconds; 0 is none.
#[derive(Clone, Copy)]
#[repr(u64)]
pub enum Due {
    Now,
    /// In order, but not paced.
    Snapshot(i64),
    /// In a snapshot that its feed does not mark. It is paced, unless the clock is held.
    Unmarked(i64),
    At(i64),
    /// The same, where the stream's own time steps back.
    Rewound(i64),
    /// If no stream moves the clock that far, it comes at the instant.
    Reply(i64, Instant),
    /// The clock stops here until the program posts a command.
    Waiting(i64),
    Never,
}

impl Due {
    /// The lowest goes first.
    #[inline]
    pub fn rank(&self) -> (i64, u8) {
        match *self {
            Self::Now => (i64::MIN, 0),
            Self::Reply(time, _) => (time, 0),
            Self::Snapshot(time) | Self::Unmarked(time) | Self::At(time) | Self::Rewound(time) => (time, 1),
            Self::Waiting(time) => (time, 2),
            Self::Never => (i64::MAX, 3),
        }
    }

    fn is_snapshot(&self) -> bool {
        matches!(self, Self::Snapshot(_))
    }
}

/// Nothing is due before this, or ever.
pub struct Idle(pub Option<Instant>);

pub struct Clock {
    /// `None` is as fast as possible.
    speed: Option<f64>,
    now: AtomicI64,
    /// The first time that any stream has had, or 0. Replies count from it, since one may be posted before that.
    origin: AtomicI64,
    since_origin: AtomicI64,
    /// A time in the feeds, and when it was played.
    anchor: Mutex<Option<(i64, Instant)>>,
}

/// Of equals, the listener that was made first.
#[inline]
fn earliest(dues: &[Due], is_wanted: impl Fn(&Due) -> bool) -> Option<usize> {
    let wanted = (0..dues.len()).filter(|&at| is_wanted(&dues[at]));
    wanted.reduce(|best, at| if dues[at].rank() < dues[best].rank() { at } else { best })
}

fn not_before(instant: Instant) -> Result<(), Idle> {
    if instant > Instant::now() { Err(Idle(Some(instant))) } else { Ok(()) }
}

impl Clock {
    pub fn new(speed: Option<f64>) -> Self {
        Self { speed, now: i64::MIN.into(), origin: 0.into(), since_origin: 0.into(), anchor: Mutex::default() }
    }

    /// The latest time that has been played.
    #[inline]
    pub fn now(&self) -> i64 {
        self.now.load(Ordering::Relaxed)
    }

    /// What comes next is not waited for.
    pub fn restart(&self) {
        *lock(&self.anchor) = None;
    }

    /// When a reply is due that takes so long from now. It has yet to be [placed](Self::place).
    pub fn after(&self, delay: Duration) -> Due {
        if delay.is_zero() {
            return Due::Now;
        }
        let wait = delay.div_f64(self.speed.unwrap_or(1.0).max(1.0));
        Due::Reply(
            self.since_origin.load(Ordering::Relaxed).saturating_add(delay.as_nanos() as i64),
            Instant::now() + wait,
        )
    }

    /// Makes a reply's time one of the feeds'. True if that has become another for every reply.
    #[inline]
    pub fn place(&self, due: &mut Due) -> bool {
        match (due, self.origin.load(Ordering::Relaxed)) {
            (Due::Reply(time, _), origin) => *time = time.saturating_add(origin),
            (&mut (Due::Snapshot(time) | Due::Unmarked(time) | Due::At(time) | Due::Waiting(time)), 0)
                if time != 0 && time != i64::MAX =>
            {
                self.origin.store(time, Ordering::Relaxed);
                return true;
            }
            _ => {}
        }
        false
    }

    /// The listener whose step is due.
    #[inline]
    pub fn choose(&self, dues: &[Due]) -> Result<usize, Idle> {
        let at = earliest(dues, |_| true).ok_or(Idle(None))?;
        let in_snapshot = || dues.iter().any(|due| due.is_snapshot());
        match dues[at] {
            Due::At(time) | Due::Unmarked(time) if self.speed.is_some() && time > self.now() && !in_snapshot() => {
                self.wait_for(time)?
            }
            Due::Reply(_, instant) => {
                let can_jump =
                    self.speed.is_none() && dues.iter().any(|due| matches!(due, Due::At(_) | Due::Rewound(_)));
                if !can_jump && !in_snapshot() {
                    not_before(instant)?;
                }
            }
            Due::Waiting(time) => return self.choose_while_held(time, dues),
            Due::Never => return Err(Idle(None)),
            _ => {}
        }
        Ok(at)
    }

    /// Snapshots and replies still come, since the program may need them before it posts.
    #[cold]
    fn choose_while_held(&self, time: i64, dues: &[Due]) -> Result<usize, Idle> {
        if self.wait_for(time).is_ok() {
            self.restart();
        }
        match earliest(dues, |due| matches!(due, Due::Snapshot(_) | Due::Unmarked(_)))
            .or_else(|| earliest(dues, |due| matches!(due, Due::Reply(..))))
            .map(|at| (at, dues[at]))
        {
            Some((at, Due::Reply(_, instant))) => not_before(instant).map(|()| at),
            Some((at, _)) => Ok(at),
            None => Err(Idle(None)),
        }
    }

    fn wait_for(&self, time: i64) -> Result<(), Idle> {
        let (Some(speed), Some((first, started))) = (self.speed, *lock(&self.anchor)) else { return Ok(()) };
        let delay = Duration::try_from_secs_f64(time.saturating_sub(first).max(0) as f64 / 1e9 / speed);
        not_before(delay.ok().and_then(|delay| started.checked_add(delay)).ok_or(Idle(None))?)
    }

    /// Moves to the step that was chosen.
    #[inline]
    pub fn pass(&self, due: &Due, dues: &[Due]) {
        let time = due.rank().0;
        let is_held = || dues.iter().any(|other| matches!(other, Due::Waiting(at) if *at < time));
        match due {
            Due::Rewound(_) => {}
            Due::At(_) if time != 0 && time >= self.now() => {}
            Due::Snapshot(_) | Due::Unmarked(_) | Due::Reply(..) if time != 0 && time >= self.now() && !is_held() => {}
            _ => return,
        }
        self.now.store(time, Ordering::Relaxed);
        self.since_origin.store(time.saturating_sub(self.origin.load(Ordering::Relaxed)), Ordering::Relaxed);
        if self.speed.is_some() && !matches!(due, Due::Reply(..)) {
            let anchor = &mut *lock(&self.anchor);
            if anchor.is_none() || matches!(due, Due::Rewound(_)) || dues.iter().any(|due| due.is_snapshot()) {
                *anchor = Some((time, Instant::now()));
            }
        }
    }
}
