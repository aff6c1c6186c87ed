//! One instrument's orders, each in the queue of its price.

use crate::id_map::IdMap;
use crate::ladder::Ladder;
use crate::order::Order;
use crate::price::Price;
use crate::side::Side;

/// Where an order joins the queue of its price.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Queueing {
    #[default]
    Back,
    Front,
    /// Behind the orders with lower ids, which are older.
    ById,
}

/// The end of a queue.
const NONE: usize = usize::MAX;

struct Node {
    order: Order,
    ahead: usize,
    behind: usize,
}

struct Queue {
    volume: i64,
    first: usize,
    last: usize,
}

/// Of one side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub orders: i64,
    pub volume: i64,
}

pub struct Book {
    nodes: Vec<Node>,
    free: Vec<usize>,
    by_id: IdMap<usize>,
    sides: [Ladder<Queue>; 2],
    totals: [Totals; 2],
}

impl Default for Book {
    fn default() -> Self {
        Self {
            nodes: Vec::new(),
            free: Vec::new(),
            by_id: IdMap::default(),
            sides: Ladder::both(),
            totals: Default::default(),
        }
    }
}

impl Book {
    #[inline]
    pub fn get(&self, id: i64) -> Option<&Order> {
        self.by_id.get(&id).map(|&at| &self.nodes[at].order)
    }

    /// The order that trades next.
    #[inline]
    pub fn first(&self, side: Side) -> Option<&Order> {
        self.sides[side as usize].levels.last().map(|(_, queue)| &self.nodes[queue.first].order)
    }

    /// The order that trades last at this price.
    pub fn last_at(&self, side: Side, price: Price) -> Option<&Order> {
        let ladder = &self.sides[side as usize];
        ladder.search(price).ok().map(|at| &self.nodes[ladder.levels[at].1.last].order)
    }

    pub fn volume_at(&self, side: Side, price: Price) -> i64 {
        let ladder = &self.sides[side as usize];
        ladder.search(price).map_or(0, |at| ladder.levels[at].1.volume)
    }

    /// Prices and volumes, from the best.
    #[inline]
    pub fn levels(&self, side: Side) -> impl Iterator<Item = (Price, i64)> {
        self.sides[side as usize].levels.iter().rev().map(|(price, queue)| (*price, queue.volume))
    }

    /// In the order in which they would trade.
    pub fn orders(&self, side: Side) -> impl Iterator<Item = &Order> {
        let queues = self.sides[side as usize].levels.iter().rev();
        let nodes = queues.flat_map(|(_, queue)| {
            std::iter::successors(self.nodes.get(queue.first), |node| self.nodes.get(node.behind))
        });
        nodes.map(|node| &node.order)
    }

    pub fn totals(&self, side: Side) -> Totals {
        self.totals[side as usize]
    }

    /// The book does not have its id, and it has something left.
    pub fn insert(&mut self, order: Order, queueing: Queueing) {
        let ladder = &mut self.sides[order.side as usize];
        let level = ladder.search(order.price).unwrap_or_else(|level| {
            ladder.levels.insert(level, (order.price, Queue { volume: 0, first: NONE, last: NONE }));
            level
        });
        let queue = &mut ladder.levels[level].1;
        let mut ahead = if queueing == Queueing::Front { NONE } else { queue.last };
        while queueing == Queueing::ById && ahead != NONE && self.nodes[ahead].order.id > order.id {
            ahead = self.nodes[ahead].ahead;
        }
        let behind = if ahead == NONE { queue.first } else { self.nodes[ahead].behind };
        let node = Node { order, ahead, behind };
        let at = self.free.pop().unwrap_or(self.nodes.len());
        if at == self.nodes.len() {
            self.nodes.push(node)
        } else {
            self.nodes[at] = node
        }
        if ahead == NONE {
            queue.first = at
        } else {
            self.nodes[ahead].behind = at
        }
        if behind == NONE {
            queue.last = at
        } else {
            self.nodes[behind].ahead = at
        }
        queue.volume += order.rest;
        self.by_id.insert(order.id, at);
        let totals = &mut self.totals[order.side as usize];
        totals.orders += 1;
        totals.volume += order.rest;
    }

    pub fn remove(&mut self, id: i64) -> Option<Order> {
        let at = self.by_id.remove(&id)?;
        let Node { order, ahead, behind } = self.nodes[at];
        let ladder = &mut self.sides[order.side as usize];
        let level = ladder.search(order.price).ok()?;
        let queue = &mut ladder.levels[level].1;
        if ahead == NONE {
            queue.first = behind
        } else {
            self.nodes[ahead].behind = behind
        }
        if behind == NONE {
            queue.last = ahead
        } else {
            self.nodes[behind].ahead = ahead
        }
        queue.volume -= order.rest;
        if queue.first == NONE {
            ladder.levels.remove(level);
        }
        self.free.push(at);
        let totals = &mut self.totals[order.side as usize];
        totals.orders -= 1;
        totals.volume -= order.rest;
        Some(order)
    }

    /// The order keeps its place. With nothing left, it goes.
    pub fn set_rest(&mut self, id: i64, rest: i64) {
        if rest == 0 {
            self.remove(id);
        } else if let Some(&at) = self.by_id.get(&id) {
            let order = &mut self.nodes[at].order;
            let change = rest - std::mem::replace(&mut order.rest, rest);
            let ladder = &mut self.sides[order.side as usize];
            if let Ok(level) = ladder.search(order.price) {
                ladder.levels[level].1.volume += change;
            }
            self.totals[order.side as usize].volume += change;
        }
    }
}
