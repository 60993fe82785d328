//! A seeded mutation fuzzer for the parsers. `docs/reference/limits.md` says how to run it for longer.
//!
//! A parser that is private to its module has a `fuzz` module beside it. What is found becomes an example
//! test beside the parser.

mod mutation;

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tacit_base::seeded::Seeded;

/// Gives `check` each sample, and `cases` mutations of them for every round in `TACIT_FUZZ_ROUNDS`.
/// `check` panics at a fault, and says whether the input was understood.
pub fn run(cases: usize, samples: &[impl AsRef<[u8]>], check: impl Fn(&[u8]) -> bool) {
    let setting = |name| std::env::var(name).map_or(1, |value| value.parse::<u64>().expect(name));
    let mut lots = Seeded::new(setting("TACIT_FUZZ_SEED"), "fuzz");
    let is_understood = |input: &[u8]| {
        catch_unwind(AssertUnwindSafe(|| check(input)))
            .unwrap_or_else(|_| panic!("the input was b\"{}\"", input.escape_ascii()))
    };
    let mut pool: Vec<Vec<u8>> = samples.iter().map(|sample| sample.as_ref().to_vec()).collect();
    for sample in &pool {
        assert!(is_understood(sample), "a sample is refused: {}", sample.escape_ascii());
    }
    for _ in 0..cases as u64 * setting("TACIT_FUZZ_ROUNDS") {
        let input = mutation::mutate_one(&pool, &mut lots);
        // What still reads is mutated further, which leads past a parser's first checks.
        if is_understood(&input) && input.len() < 1 << 14 {
            pool.push(input);
            if pool.len() > 8 * samples.len() {
                pool.swap_remove(samples.len() + lots.below(7 * samples.len()));
            }
        }
    }
}

/// As [`run`], for a parser of text.
pub fn run_text(cases: usize, samples: &[&str], check: impl Fn(&str) -> bool) {
    run(cases, samples, |bytes| check(&String::from_utf8_lossy(bytes)));
}

/// The name of every file that is fuzzed.
pub const FILE: &str = "the-file";

/// The value, unless it was refused by a message that names the file.
pub fn placed<T>(result: Result<T, impl Display>) -> Option<T> {
    result.map_err(|error| assert!(error.to_string().contains(FILE), "no place is named in: {error}")).ok()
}
