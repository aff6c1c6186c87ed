//! Generated code, beside what users write by hand.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use schemetool_runtime::{Bcd, Message};

use crate::input::Random;
use crate::measure::medians;

pub mod trades {
    schemetool_macros::scheme!("schemes/trades.ini");
}

use trades::{Deal, Heartbeat, OrdersLog, Record};

/// Few enough to stay in the cache, where a check's cost is not hidden by waiting for memory.
const COUNT: usize = 2048;

pub fn run() {
    println!("| what | schemetool, ns | by hand, ns | ratio |\n| --- | --: | --: | --: |");
    decode();
    mantissas();
}

pub static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[allow(unsafe_code)]
// SAFETY: it only counts, and leaves the work to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        // SAFETY: the caller's promise, passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise, passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Both sides must give the same sum, and neither may allocate.
fn race<T>(what: &str, items: &[T], sides: [fn(&[T]) -> i64; 2]) {
    const PASSES: usize = 500;
    let allocations = ALLOCATIONS.load(Ordering::Relaxed);
    assert_eq!(sides[0](items), sides[1](items));
    assert_eq!(ALLOCATIONS.load(Ordering::Relaxed), allocations);
    let times = medians(2, 101, |side| {
        let started = Instant::now();
        (0..PASSES).for_each(|_| _ = black_box(sides[side](black_box(items))));
        started.elapsed().as_secs_f64() * 1e9 / (PASSES * items.len()) as f64
    });
    println!("| {what} | {:.2} | {:.2} | {:.2} |", times[0], times[1], times[0] / times[1]);
}

pub fn random_order(random: &mut Random) -> OrdersLog {
    let mut number = |limit| random.below(limit) as i64;
    let price = Bcd::from_mantissa(number(1 << 34), 5).unwrap();
    let moment = schemetool_runtime::Time::from_unix_millis(
        1_709_276_400_000 + number(1 << 25),
        schemetool_runtime::UtcOffset::MOSCOW,
    )
    .unwrap();
    let client_code = format!("A{:06}", number(999_999)).parse().unwrap();
    let comment = ["", "hedge", "заявка 17"][number(3) as usize].parse().unwrap();
    let id_ord = number(1 << 60);
    let isin_id = number(1 << 22) as i32;
    let amount = number(1000);
    let status = number(1 << 44);
    let moment_ns = 1_709_276_400_000_000_000 + number(1 << 45) as u64;
    OrdersLog {
        id_ord,
        isin_id,
        amount,
        status,
        price,
        deal_price: price,
        moment,
        moment_ns,
        client_code,
        comment,
        dir: 1,
        sess_id: 7042,
        ..OrdersLog::default()
    }
}

fn decode() {
    let mut random = Random(3);
    let orders: Vec<_> = (0..COUNT).map(|_| random_order(&mut random)).collect();
    let deals: Vec<_> =
        orders.iter().map(|order| Deal { id_deal: order.id_ord, amount: order.amount, ..Deal::default() }).collect();
    let beat = Heartbeat { repl_rev: 5, ..Heartbeat::default() };
    let message = |at: usize| match random.below(20) {
        0 => (2, beat.as_bytes()),
        1..5 => (1, deals[at].as_bytes()),
        _ => (0, orders[at].as_bytes()),
    };
    race(
        "decode and read three fields",
        &Vec::from_iter((0..COUNT).map(message)),
        [|all| through_record(all), |all| through_casts(all)],
    );
}

#[inline(never)]
fn through_record(messages: &[(usize, &[u8])]) -> i64 {
    let read = |&(index, bytes): &(usize, &[u8])| match Record::decode(index, bytes) {
        Ok(Record::OrdersLog(order)) => order.id_ord() + order.amount() + i64::from(order.isin_id()),
        Ok(Record::Deal(deal)) => deal.id_deal() + deal.amount() + i64::from(deal.isin_id()),
        Ok(Record::Heartbeat(beat)) => beat.repl_id() + beat.repl_rev() + beat.repl_act(),
        Err(error) => panic!("{error}"),
    };
    messages.iter().map(read).fold(0, i64::wrapping_add)
}

#[inline(never)]
#[allow(unsafe_code)]
fn through_casts(messages: &[(usize, &[u8])]) -> i64 {
    fn cast<T>(bytes: &[u8]) -> &T {
        assert_eq!(bytes.len(), size_of::<T>());
        // SAFETY: each message here is the bytes of a record of its table.
        unsafe { &*bytes.as_ptr().cast() }
    }
    let read = |&(index, bytes): &(usize, &[u8])| match index {
        0 => Some(cast::<OrdersLog>(bytes)).map_or(0, |order| order.id_ord + order.amount + i64::from(order.isin_id)),
        1 => Some(cast::<Deal>(bytes)).map_or(0, |deal| deal.id_deal + deal.amount + i64::from(deal.isin_id)),
        2 => Some(cast::<Heartbeat>(bytes)).map_or(0, |beat| beat.repl_id + beat.repl_rev + beat.repl_act),
        _ => panic!("no table at {index}"),
    };
    messages.iter().map(read).fold(0, i64::wrapping_add)
}

type Price = Bcd<16, 5, 11>;

fn mantissas() {
    let mut random = Random(4);
    let mut price = || {
        let limit = 10u64.pow(1 + random.below(16) as u32);
        Price::from_mantissa(random.below(limit) as i64 * if random.below(8) == 0 { -1 } else { 1 }, 5).unwrap()
    };
    let ours = |prices: &[Price]| prices.iter().map(|price| price.mantissa().unwrap()).fold(0, i64::wrapping_add);
    let by_loop = |prices: &[Price]| {
        prices.iter().map(|price| mantissa_by_loop(&price.to_bytes()).unwrap()).fold(0, i64::wrapping_add)
    };
    race("d16.5 to a validated mantissa", &Vec::from_iter((0..COUNT).map(|_| price())), [ours, by_loop]);
}

/// Takes N and M from the bytes, as a decoder for any decimal must.
fn mantissa_by_loop(bytes: &[u8]) -> Option<i64> {
    let scale = usize::from(bytes[0]);
    let digits = usize::from(bytes[1]);
    let mut magnitude = 0i64;
    for pair in bytes.get(2..2 + digits.checked_sub(scale)?.div_ceil(2) + scale.div_ceil(2))? {
        magnitude = magnitude.wrapping_mul(100) + i64::from(Some(pair & 0x7f).filter(|&pair| pair <= 99)?);
    }
    if scale % 2 == 1 {
        magnitude /= 10;
    }
    Some(if bytes[2] < 0x80 { magnitude } else { -magnitude })
}
