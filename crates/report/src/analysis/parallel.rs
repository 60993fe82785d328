//! Shares independent work among the machine's cores. Results keep their order.

use std::panic::resume_unwind;
use std::thread;

pub fn both<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        (first.join().unwrap_or_else(|panic| resume_unwind(panic)), second)
    })
}

pub fn in_parallel<'a, T: Sync, R: Send>(inputs: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    split(inputs, &work, cores)
}

fn split<'a, T: Sync, R: Send>(inputs: &'a [T], work: &(impl Fn(&'a T) -> R + Sync), cores: usize) -> Vec<R> {
    if cores < 2 || inputs.len() < 2 {
        return inputs.iter().map(work).collect();
    }
    let (first, second) = inputs.split_at(inputs.len() / 2);
    let (mut first, second) =
        both(|| split(first, work, cores / 2), || split(second, work, cores - cores / 2));
    first.extend(second);
    first
}
