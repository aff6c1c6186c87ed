use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Maps the items on every core, and keeps their order. One item starts no thread, which a
/// procedural macro relies on: its tokens exist only on the compiler's thread.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        turns.map_while(|at| Some((at, work(items.get(at)?)))).collect::<Vec<_>>()
    };
    let mut done = thread::scope(|scope| {
        let threads = thread::available_parallelism().map_or(1, usize::from).min(items.len()).min(8);
        // A thread that cannot start leaves its share to the others.
        let helpers: Vec<_> =
            (1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, take_turns)).collect();
        let mut done = take_turns();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_unstable_by_key(|&(at, _)| at);
    done.into_iter().map(|(_, result)| result).collect()
}

/// Appends each item's text to `out`, a batch at a time, so that the parts are never all held at once.
pub(crate) fn append<T: Sync, E: Send>(
    out: &mut String,
    items: &[T],
    work: impl Fn(&T) -> Result<String, E> + Sync,
) -> Result<(), E> {
    items.chunks(128).flat_map(|batch| map(batch, &work)).try_for_each(|part| part.map(|part| out.push_str(&part)))
}
