//! Shares independent work among the machine's cores. Results keep their order.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

pub fn both<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        (first.join().unwrap_or_else(|panic| resume_unwind(panic)), second)
    })
}

/// A core takes the next input when it is free, since inputs differ in their work and cores in their speed.
pub fn in_parallel<'a, T: Sync, R: Send>(inputs: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    if inputs.len() < 2 {
        return inputs.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_turns = || -> Vec<(usize, R)> {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        places.map_while(|place| Some((place, work(inputs.get(place)?)))).collect()
    };

    let cores = thread::available_parallelism().map_or(1, usize::from).min(inputs.len());
    let mut results = thread::scope(|scope| {
        let others = Vec::from_iter((1..cores).map(|_| scope.spawn(take_turns)));
        let mut results = take_turns();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|&(place, _)| place);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_the_order_of_the_inputs() {
        for count in [0, 1, 2, 10_000] {
            let inputs = Vec::from_iter(0..count);
            assert_eq!(super::in_parallel(&inputs, |&input| input), inputs);
        }
    }
}
