use super::*;

const SECOND: Duration = Duration::from_secs(1);

fn pace(requests_per_minute: Option<u32>, tokens_per_minute: Option<u32>) -> (LimiterState, Instant) {
    (
        LimiterState::new(RateLimits { concurrency: Some(8), requests_per_minute, tokens_per_minute }),
        Instant::now(),
    )
}

/// Sends all that may leave at `now`, and gives their numbers.
fn burst(pace: &mut LimiterState, now: Instant) -> Vec<u64> {
    pace.in_flight = 0;
    std::iter::from_fn(|| pace.try_acquire(1, now).ok()).collect()
}

#[test]
fn requests_are_spread_evenly_over_the_minute() {
    let (mut pace, start) = pace(Some(30), None);
    assert_eq!(pace.try_acquire(1, start), Ok(1));
    assert_eq!(pace.try_acquire(1, start + SECOND), Err(start + 2 * SECOND));
    assert_eq!(pace.try_acquire(1, start + 2 * SECOND), Ok(2));
}

#[test]
fn a_request_counts_for_its_most_tokens_until_it_is_answered() {
    let (mut pace, start) = pace(None, Some(1000));
    assert_eq!(pace.try_acquire(600, start), Ok(1));
    assert_eq!(pace.try_acquire(600, start + SECOND), Err(start + MINUTE));
    pace.answered(1, 400);
    assert_eq!(pace.try_acquire(600, start + SECOND), Ok(2));
    assert_eq!(pace.try_acquire(5000, start + MINUTE), Err(start + SECOND + MINUTE));
    assert_eq!(pace.try_acquire(5000, start + SECOND + MINUTE), Ok(3), "too large, but not stuck for ever");
}

#[test]
fn a_rate_limit_pauses_everyone_and_halves_the_pace_until_replies_restore_it() {
    let (mut pace, start) = pace(None, None);
    let first = burst(&mut pace, start);
    assert_eq!(first.len(), 8);
    first.into_iter().for_each(|number| pace.record_rate_limit(number, start + SECOND));
    assert!(burst(&mut pace, start + SECOND / 2).is_empty());
    assert_eq!(burst(&mut pace, start + SECOND).len(), 4);
    (0..100).for_each(|number| pace.answered(number, 1));
    assert_eq!(burst(&mut pace, start + SECOND).len(), 8);
}
