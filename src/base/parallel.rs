//! Work on all threads of the current rayon pool, with results that never show how many there were.
//!
//! Starting threads takes longer than checking a small grammar, so small jobs stay on the caller's.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rayon::prelude::*;

/// Fewer items than this, at a few microseconds each, are not worth a second thread.
const SMALL: usize = 512;

/// Maps `items` in order.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map_from(SMALL, items, map)
}

/// Maps, in order, items that take some hundred microseconds each.
pub(crate) fn map_slow<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map_from(16, items, map)
}

/// Maps, in order, items that may take any time.
pub(crate) fn map_each<T: Sync, R: Send>(items: &[T], map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map_from(2, items, map)
}

/// Uses other threads if there are at least `least` items.
fn map_from<T: Sync, R: Send>(least: usize, items: &[T], map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() < least {
        return items.iter().map(map).collect();
    }
    let results = Vec::from_iter(items.iter().map(|_| Mutex::new(None)));
    let slot = |at: usize| results[at].lock().expect("no task panics");
    for_each(items.len(), &|at| *slot(at) = Some(map(&items[at])));
    (0..items.len()).map(|at| slot(at).take().expect("each task has run")).collect()
}

/// It is not generic, as each use of rayon's iterators is much code to compile.
fn for_each(count: usize, task: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().for_each(task);
}

/// Maps the items that `produce` hands over, about `expected` of them, while it is still running.
/// Returns its result, and theirs in order.
pub(crate) fn stream<T: Send, R: Send, P>(
    expected: usize,
    produce: impl FnOnce(&mut dyn FnMut(T)) -> P,
    map: impl Fn(T) -> R + Sync,
) -> (P, impl Iterator<Item = R>) {
    const BATCH: usize = 128;
    let finished = Mutex::new(Vec::new());
    let run = |number: usize, batch: Vec<T>| {
        let results: Vec<R> = batch.into_iter().map(&map).collect();
        finished.lock().expect("no task panics").push((number, results));
    };
    let mut batch = Vec::new();
    let product = if expected < SMALL {
        produce(&mut |item| batch.push(item))
    } else {
        let mut number = 0;
        rayon::in_place_scope(|scope| {
            produce(&mut |item| {
                batch.push(item);
                if batch.len() == BATCH {
                    let (run, batch) = (&run, std::mem::take(&mut batch));
                    scope.spawn(move |_| run(number, batch));
                    number += 1;
                }
            })
        })
    };
    run(usize::MAX, batch);
    (product, in_order(finished))
}

fn in_order<R>(batches: Mutex<Vec<(usize, Vec<R>)>>) -> impl Iterator<Item = R> {
    let mut batches = batches.into_inner().expect("no task panics");
    batches.sort_unstable_by_key(|(number, _)| *number);
    batches.into_iter().flat_map(|(_, results)| results)
}

/// Runs two jobs that each look at `items` items.
pub(crate) fn join<A: Send, B: Send>(
    items: usize,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if items < SMALL { (a(), b()) } else { rayon::join(a, b) }
}

/// Runs the tasks `0..count`, each of which gives a result and its weight, and returns the results
/// in order, up to and including the one that brings the total weight to `capacity`.
///
/// Tasks start in order and all that start also finish, so that prefix is the same on any number
/// of threads. `scratch` makes the working memory of one thread.
pub(crate) fn prefix<S, R: Send>(
    count: usize,
    capacity: u64,
    scratch: impl Fn() -> S + Sync,
    task: impl Fn(&mut S, usize) -> (R, u64) + Sync,
) -> Vec<R> {
    let (next, load) = (AtomicUsize::new(0), AtomicU64::new(0));
    let unfinished = || load.load(Relaxed) < capacity && next.load(Relaxed) < count;
    let finished = Mutex::new(Vec::new());
    // Threads claim several tasks at a time where there are many, to stay off each other's caches.
    let stride = 1 + count / 1024;
    let work = |until: Option<Instant>| {
        let mut scratch = scratch();
        while unfinished() && until.is_none_or(|until| Instant::now() < until) {
            let first = next.fetch_add(stride, Relaxed);
            let (mut results, mut weight) = (Vec::with_capacity(stride), 0);
            for index in first..count.min(first + stride) {
                let result = task(&mut scratch, index);
                weight += result.1;
                results.push(result);
                if weight >= capacity {
                    break;
                }
            }
            load.fetch_add(weight, Relaxed);
            finished.lock().expect("no task panics").push((first, results));
        }
    };
    work(Some(Instant::now() + Duration::from_millis(1)));
    if unfinished() {
        rayon::in_place_scope(|scope| {
            for _ in 1..rayon::current_num_threads() {
                scope.spawn(|_| work(None));
            }
            work(None);
        });
    }

    let mut total = 0;
    let within = |(result, weight)| {
        let before = total;
        total += weight;
        (before < capacity).then_some(result)
    };
    in_order(finished).map_while(within).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_prefix_is_the_same_on_any_number_of_threads() {
        for threads in [1, 2, 5] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let task = |_: &mut (), index: usize| {
                std::thread::sleep(std::time::Duration::from_micros(index as u64 % 7));
                (index, 2)
            };
            let results = pool.install(|| super::prefix(5000, 999, || (), task));
            assert_eq!(results, (0..500).collect::<Vec<_>>());
        }
    }
}
