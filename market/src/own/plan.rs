//! What to send next. An order has one command in flight, and so has a quote.

use super::orders::{DOUBT_WAIT, OwnOrders, Want};
use super::tracked::{Pending, Request, Role, Stage, Target, Tracked, Wish};
use crate::order::OrderKind;
use crate::price::Price;
use crate::side::Side;

/// For a buy and for a sell: how many contracts the position limit allows, before any order is counted.
pub type Room = [i64; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Task {
    Add(Target, OrderKind),
    /// This and the next two have the exchange's id of the order.
    Move(i64, Target),
    Resize(i64, Target),
    Cancel(i64),
    /// Cancels whatever a command in doubt has placed, by its `ext_id`. The exchange advises that.
    Revoke(i32),
}

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub task: Task,
    pub side: Side,
    pub role: Role,
    /// `None` for a quote that has no order yet.
    at: Option<usize>,
}

impl OwnOrders {
    /// What is left of the room, with every order of the account that may yet trade.
    #[inline]
    pub fn free_room(&self, side: Side, room: Room) -> i64 {
        let exposure: i64 = self.orders.iter().filter(|order| order.side == side).map(Tracked::exposure).sum();
        room[side as usize].saturating_sub(exposure)
    }

    /// The exchange would refuse such an order.
    #[inline]
    fn meets_own_order(&self, side: Side, price: Price) -> bool {
        self.orders.iter().filter(|order| order.side != side).any(|order| {
            order.resting.is_some_and(|resting| side.reaches(price, resting.price))
                || order.target().is_some_and(|target| side.reaches(price, target.price))
        })
    }

    /// Gives cancels first. With `may_place` false, an order that is not as its quote wants is cancelled.
    #[inline]
    pub fn plan(&self, room: Room, may_place: bool) -> Option<Plan> {
        let quotes = Side::BOTH.map(|side| self.plan_quote(side, room, may_place));
        let mut placing = None;
        let others = (0..self.orders.len()).filter_map(|at| self.plan_order(at, room, may_place));
        for plan in others.chain(quotes.into_iter().flatten()) {
            if !plan.places() {
                return Some(plan);
            }
            placing.get_or_insert(plan);
        }
        placing
    }

    #[inline]
    fn plan_order(&self, at: usize, room: Room, may_place: bool) -> Option<Plan> {
        let order = &self.orders[at];
        let task = match (order.pending, order.wish, order.resting) {
            (Some(Pending { request, ext_id, stage: Stage::InDoubt }), ..)
                if request != Request::Cancel && order.stage_age >= DOUBT_WAIT =>
            {
                Task::Revoke(ext_id)
            }
            (None, Wish::Cancel, Some(resting)) if order.pause == 0 => Task::Cancel(resting.id),
            (None, Wish::Place(target, kind), _) if may_place && self.free_room(order.side, room) >= 0 => {
                Task::Add(target, kind)
            }
            (None, Wish::Move(target), Some(resting)) if may_place => {
                Task::Move(resting.id, Target { size: resting.rest, ..target })
            }
            (None, Wish::Resize(target), Some(resting))
                if may_place && target.size <= self.free_room(order.side, room) =>
            {
                Task::Resize(resting.id, target)
            }
            _ => return None,
        };
        Some(Plan { task, side: order.side, role: order.role, at: Some(at) })
    }

    #[inline]
    fn plan_quote(&self, side: Side, room: Room, may_place: bool) -> Option<Plan> {
        let quote = &self.quotes[side as usize];
        let plan = |task, at| Some(Plan { task, side, role: Role::Quote, at });
        let cancel = |at: usize| {
            let order = &self.orders[at];
            plan(Task::Cancel(order.resting.filter(|_| order.pause == 0)?.id), Some(at))
        };
        let mut current = None;
        let mut is_busy = false;
        for (at, order) in
            self.orders.iter().enumerate().filter(|(_, order)| (order.side, order.role) == (side, Role::Quote))
        {
            if order.pending.is_some() || order.wish == Wish::Cancel {
                is_busy = true;
            } else if quote.want == Want::Nothing || current.replace(at).is_some() {
                return cancel(at);
            }
        }
        let (Want::At(wanted), false) = (quote.want, is_busy) else { return None };
        let resting = current.and_then(|at| self.orders[at].resting);
        let free = self.free_room(side, room);
        let target =
            Target { size: wanted.size.min(free.saturating_add(resting.map_or(0, |resting| resting.rest))), ..wanted };
        let may_place = may_place && quote.pause == 0 && target.size > 0;
        let task = match resting {
            Some(resting) if (resting.price, resting.rest) == (target.price, target.size) => return None,
            // The old order may trade before the new size takes its place, so there must be room for both.
            Some(resting) if !may_place || (resting.rest != target.size && free < target.size) => {
                return cancel(current?);
            }
            _ if !may_place || self.meets_own_order(side, target.price) => return None,
            Some(resting) if resting.rest == target.size => Task::Move(resting.id, target),
            Some(resting) => Task::Resize(resting.id, target),
            None => Task::Add(target, OrderKind::Day),
        };
        plan(task, current)
    }

    /// The plan has been posted as the command with this number. An add or a move has used the `ext_id`.
    pub fn on_sent(&mut self, plan: &Plan, number: u32, ext_id: i32) {
        let at = plan.at.unwrap_or_else(|| self.track(plan.side, plan.role, Wish::Keep));
        let order = &mut self.orders[at];
        let request = match plan.task {
            Task::Revoke(_) => return order.set_stage(Stage::Revoking(number)),
            Task::Cancel(_) => Request::Cancel,
            Task::Add(target, _) => Request::Add(target),
            Task::Move(_, target) => Request::Move(target),
            Task::Resize(_, target) => Request::Resize(target),
        };
        if plan.places() {
            order.wish = Wish::Keep;
        }
        order.pending = Some(Pending { request, ext_id, stage: Stage::Sent(number) });
        order.stage_age = 0;
    }

    /// The plan will not be sent: its price is no longer within the limits, or its `ext_id` is also someone else's.
    pub fn on_abandoned(&mut self, plan: &Plan) {
        match (plan.task, plan.at) {
            (Task::Revoke(_), Some(at)) => self.orders[at].set_stage(Stage::Revoked),
            (_, Some(at)) if plan.role != Role::Quote => self.drop_wish(at),
            _ => _ = self.quote(plan.side, Want::Nothing),
        }
        self.forget_ended();
    }
}

impl Plan {
    #[inline]
    pub fn target(&self) -> Option<Target> {
        match self.task {
            Task::Add(target, _) | Task::Move(_, target) | Task::Resize(_, target) => Some(target),
            Task::Cancel(_) | Task::Revoke(_) => None,
        }
    }

    #[inline]
    pub fn places(&self) -> bool {
        self.target().is_some()
    }
}
