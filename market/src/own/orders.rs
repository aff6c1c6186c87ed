//! What replies, rows and time do to the orders. The order log has the last word.

use super::shown::Shown;
use super::tracked::{Pending, Request, Resting, Role, Stage, Target, Tracked, Wish};
use crate::command::Refusal;
use crate::depth::Depth;
use crate::order::{Action, LogRow, status};
use crate::price::Price;
use crate::side::Side;

/// Ticks after which a wish that could not be sent is outdated, and for which nothing follows a refusal.
const SHORT_WAIT: u8 = 2;

/// Ticks for which the log may show a command in doubt by itself, before anything is done about it.
pub(super) const DOUBT_WAIT: u8 = 2;

/// Ticks within which a log that is online shows what the exchange has done. That is our guess.
const LOG_WAIT: u8 = 5;

/// The time of a change that no row has dated.
const AT_ONCE: i64 = i64::MIN;

/// A row of one's own `orders_log`.
#[derive(Clone, Copy, Debug)]
pub struct OwnRow {
    pub row: LogRow,
    /// What the public book has left of it.
    pub visible: i64,
    pub ext_id: i32,
    /// By its comment.
    pub role: Role,
}

/// A command's outcome.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    /// With the new order's id, or 0.
    Done(i64),
    Refused(i64),
    NotExecuted,
    Unknown,
}

impl Answer {
    /// Whether the exchange no longer has the order that was to be cancelled or moved.
    pub fn is_order_gone(self) -> bool {
        [Refusal::NoOrderToCancel, Refusal::NoOrderToMove].map(|refusal| Self::Refused(refusal.code())).contains(&self)
    }
}

/// What the trader is to hear of, by an order's key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notice {
    /// The command with this `ext_id` is no longer open.
    Settled(i32),
    InDoubt(u64),
    /// An add or a move was not executed, and is not tried again.
    Dropped(u64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Want {
    /// An order that is there stays, as after a restart.
    #[default]
    Unstated,
    Nothing,
    At(Target),
}

#[derive(Default)]
pub(super) struct Quote {
    pub want: Want,
    /// Ticks for which nothing is placed, after a refusal.
    pub pause: u8,
}

#[derive(Default)]
pub struct OwnOrders {
    pub(super) orders: Vec<Tracked>,
    pub(super) quotes: [Quote; 2],
    pub notices: Vec<Notice>,
    shown: Shown,
    last_key: u64,
    /// The highest that the log has shown.
    session: i32,
}

impl OwnOrders {
    #[inline]
    pub fn all(&self) -> &[Tracked] {
        &self.orders
    }

    /// What the public book has of them.
    #[inline]
    pub fn shown(&self) -> &Depth {
        &self.shown.depth
    }

    /// Tells whether the book has yet to show some change.
    #[inline]
    pub fn follow_book(&mut self, book_time: i64, has_changed: impl Fn(Side, Price) -> bool) -> bool {
        self.shown.follow_book(book_time, has_changed)
    }

    /// Gives its place.
    pub(super) fn track(&mut self, side: Side, role: Role, wish: Wish) -> usize {
        self.last_key += 1;
        let key = self.last_key;
        self.orders.push(Tracked {
            key,
            side,
            role,
            resting: None,
            pending: None,
            wish,
            stage_age: 0,
            wish_age: 0,
            pause: 0,
        });
        self.orders.len() - 1
    }

    /// Tells whether that is a change.
    #[inline]
    pub fn quote(&mut self, side: Side, want: Want) -> bool {
        std::mem::replace(&mut self.quotes[side as usize].want, want) != want
    }

    /// Gives the new order's key.
    pub fn place(&mut self, side: Side, wish: Wish) -> u64 {
        let at = self.track(side, Role::Plain, wish);
        self.orders[at].key
    }

    /// A cancel is never taken back. An order that has not been sent takes the new target, or is never sent.
    pub fn wish(&mut self, key: u64, wish: Wish) {
        let Some(order) = self.orders.iter_mut().find(|order| order.key == key) else { return };
        order.wish_age = 0;
        order.wish = match (order.wish, wish) {
            (Wish::Cancel, _) => Wish::Cancel,
            (Wish::Place(_, kind), Wish::Move(target) | Wish::Resize(target)) => Wish::Place(target, kind),
            _ => wish,
        };
        self.forget_ended();
    }

    /// Other people's orders stay.
    pub fn cancel_all(&mut self) {
        for side in Side::BOTH {
            self.quote(side, Want::Nothing);
        }
        for order in self.orders.iter_mut().filter(|order| order.role != Role::Foreign) {
            order.wish = Wish::Cancel;
        }
        self.forget_ended();
    }

    /// What was wanted before a break is outdated after it. Cancels are not.
    pub fn drop_wishes(&mut self) {
        for quote in self.quotes.iter_mut().filter(|quote| quote.want != Want::Nothing) {
            quote.want = Want::Unstated;
        }
        for at in 0..self.orders.len() {
            self.orders[at].stage_age = 0;
            self.drop_wish(at);
        }
        self.forget_ended();
    }

    pub(super) fn drop_wish(&mut self, at: usize) {
        let order = &mut self.orders[at];
        if matches!(order.wish, Wish::Place(..) | Wish::Move(_) | Wish::Resize(_)) {
            order.wish = Wish::Keep;
            self.notices.push(Notice::Dropped(order.key));
        }
    }

    /// An add or a move that an earlier run journalled, and never heard of again.
    pub fn restore(&mut self, side: Side, role: Role, ext_id: i32, target: Target) {
        let at = self.track(side, role, Wish::Keep);
        self.orders[at].pending = Some(Pending { request: Request::Add(target), ext_id, stage: Stage::InDoubt });
    }

    #[inline]
    pub(super) fn forget_ended(&mut self) {
        self.orders.retain(|order| !order.is_over());
    }

    fn set_resting(&mut self, at: usize, resting: Option<Resting>, time: i64) {
        let order = &mut self.orders[at];
        self.shown.replace(time, order.side, std::mem::replace(&mut order.resting, resting), resting);
        if resting.is_none() && order.pending.is_some_and(|pending| pending.request == Request::Cancel) {
            order.pending = None;
        }
    }

    fn settle(&mut self, at: usize) {
        if let Some(pending) = self.orders[at].pending.take().filter(|pending| pending.request != Request::Cancel) {
            self.notices.push(Notice::Settled(pending.ext_id));
        }
    }

    pub fn key_of(&self, order_id: i64) -> Option<u64> {
        self.place_of(order_id).map(|at| self.orders[at].key)
    }

    fn place_of(&self, order_id: i64) -> Option<usize> {
        self.orders.iter().position(|order| order.resting.is_some_and(|resting| resting.id == order_id))
    }

    /// The log may repeat itself from its start: the rows then pass through old states, and end at the present one.
    pub fn on_row(&mut self, &OwnRow { row, visible, ext_id, role }: &OwnRow) {
        if row.has(status::OFF_BOOK) {
            return;
        }
        self.on_session_in_log(row.session);
        let is_live = row.action != Action::Cancel && row.rest > 0 && row.session >= self.session;
        let resting = is_live.then_some(Resting {
            id: row.order_id,
            ext_id,
            session: row.session,
            price: row.price,
            rest: row.rest,
            visible,
        });
        // Someone else may have used the same `ext_id`.
        let is_awaited = |order: &Tracked| {
            order.pending.is_some_and(|pending| {
                let Some(target) = pending.request.target() else { return false };
                pending.stage == Stage::Accepted(row.order_id)
                    || (pending.ext_id, order.side, target.price, order.role) == (ext_id, row.side, row.price, role)
            })
        };
        let at = match (self.place_of(row.order_id), self.orders.iter().position(is_awaited)) {
            (Some(known), _) => known,
            (None, Some(awaited)) => {
                self.settle(awaited);
                awaited
            }
            (None, None) if is_live => self.track(row.side, role, Wish::Keep),
            (None, None) => return,
        };
        self.set_resting(at, resting, row.time);
        self.forget_ended();
    }

    /// The log has shown all of the earlier sessions, whose orders end with no rows.
    #[inline]
    pub fn on_session_in_log(&mut self, session: i32) {
        if session <= self.session {
            return;
        }
        self.session = session;
        for at in 0..self.orders.len() {
            if self.orders[at].resting.is_some_and(|resting| resting.session < session) {
                self.set_resting(at, None, AT_ONCE);
            }
        }
        self.forget_ended();
    }

    /// Another stream has shown a new session. The log may still have fills of the old one to come.
    pub fn on_session_elsewhere(&mut self, session: i32) {
        for order in &mut self.orders {
            if order.pending.is_none() && order.resting.is_some_and(|resting| (1..session).contains(&resting.session)) {
                order.await_end();
            }
        }
    }

    /// Gives the order's key, unless the log has settled the command already.
    pub fn on_answer(&mut self, number: u32, answer: Answer) -> Option<u64> {
        let stages = [Stage::Sent(number), Stage::Revoking(number)];
        let at = self
            .orders
            .iter()
            .position(|order| order.pending.is_some_and(|pending| stages.contains(&pending.stage)))?;
        let Tracked { key, side, role, pending, .. } = self.orders[at];
        let Pending { request, stage, .. } = pending?;
        match (stage, answer) {
            (Stage::Revoking(_), Answer::Done(_) | Answer::Refused(_)) => self.orders[at].set_stage(Stage::Revoked),
            (Stage::Revoking(_), _) => self.orders[at].set_stage(Stage::InDoubt),
            (_, Answer::Unknown) => {
                self.orders[at].set_stage(Stage::InDoubt);
                self.notices.push(Notice::InDoubt(key));
            }
            (_, Answer::Done(order_id)) if order_id != 0 && request != Request::Cancel => self.accept(at, order_id),
            (_, Answer::Refused(_)) if !answer.is_order_gone() => {
                self.settle(at);
                if request == Request::Cancel {
                    self.orders[at].pause = SHORT_WAIT;
                } else if role == Role::Quote {
                    self.quotes[side as usize].pause = SHORT_WAIT;
                }
            }
            (_, Answer::Done(_) | Answer::Refused(_)) => {
                self.settle(at);
                self.orders[at].await_end();
            }
            (_, Answer::NotExecuted) => {
                self.settle(at);
                if role != Role::Quote && request != Request::Cancel {
                    self.notices.push(Notice::Dropped(key));
                }
            }
        }
        self.forget_ended();
        Some(key)
    }

    fn accept(&mut self, at: usize, order_id: i64) {
        self.orders[at].set_stage(Stage::Accepted(order_id));
        // Its rows came first, and were not known for this command's.
        if let Some(twin) = self.place_of(order_id).filter(|&twin| twin != at) {
            self.set_resting(at, None, AT_ONCE);
            self.orders[at].resting = self.orders[twin].resting.take();
            self.settle(at);
        }
    }

    /// A second has passed. Commands age only while the log `is_online`. Tells whether anything may have changed.
    pub fn tick(&mut self, is_online: bool) -> bool {
        let mut has_changed = false;
        let mut count_down = |pause: &mut u8| {
            has_changed |= *pause == 1;
            *pause = pause.saturating_sub(1);
        };
        for quote in &mut self.quotes {
            count_down(&mut quote.pause);
        }
        for order in &mut self.orders {
            count_down(&mut order.pause);
        }
        for at in 0..self.orders.len() {
            let order = &mut self.orders[at];
            order.stage_age = if is_online { order.stage_age.saturating_add(1) } else { 0 };
            order.wish_age = order.wish_age.saturating_add(1);
            has_changed |= order.pending.is_some() || order.wish != Wish::Keep;
            if order.wish_age >= SHORT_WAIT {
                self.drop_wish(at);
            }
            self.stop_waiting(at);
        }
        self.forget_ended();
        has_changed
    }

    /// Where the log has stayed silent for long enough, the replies count.
    fn stop_waiting(&mut self, at: usize) {
        let Tracked { key, stage_age, pending: Some(Pending { request, ext_id, stage }), .. } = self.orders[at] else {
            return;
        };
        match (stage, request.target()) {
            // A cancel that the log does not show was not done.
            (Stage::InDoubt, None) if stage_age >= DOUBT_WAIT => self.settle(at),
            (Stage::Accepted(id), target) if stage_age >= LOG_WAIT => {
                self.settle(at);
                let resting = target.map(|Target { price, size }| Resting {
                    id,
                    ext_id,
                    session: self.session,
                    price,
                    rest: size,
                    visible: size,
                });
                self.set_resting(at, resting, AT_ONCE);
            }
            (Stage::Revoked, _) if stage_age >= LOG_WAIT => {
                self.settle(at);
                self.notices.push(Notice::Dropped(key));
            }
            _ => {}
        }
    }
}
