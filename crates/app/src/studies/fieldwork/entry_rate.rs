//! How fast one network address may start sittings in one cohort.
//!
//! An address has an hour's entries in hand, and regains them evenly. Each server counts for itself, in
//! memory, so no address is ever stored.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tacit_base::id::CohortId;

const HOUR: Duration = Duration::from_secs(3600);
/// A few megabytes.
const MAX_REMEMBERED: usize = 50_000;

/// A cohort's id, and an address.
type RateLimitKey = (CohortId, IpAddr);

/// When each address will have all its entries in hand again.
#[derive(Default)]
pub struct EntryRateLimiter(Mutex<HashMap<RateLimitKey, Instant>>);

/// One entry, which goes back unless it is spent.
pub struct EntryPermit<'a> {
    rate: &'a EntryRateLimiter,
    key: RateLimitKey,
    cost: Duration,
}

impl EntryRateLimiter {
    /// The error is how long to wait. `per_hour` is 0 for no limit.
    pub fn take(
        &self,
        cohort: CohortId,
        address: IpAddr,
        per_hour: u32,
        now: Instant,
    ) -> Result<EntryPermit<'_>, Duration> {
        let key = (cohort, network(address));
        let Some(cost) = HOUR.checked_div(per_hour) else {
            return Ok(EntryPermit { rate: self, key, cost: Duration::ZERO });
        };
        let mut refilled_at = self.lock();
        if refilled_at.len() >= MAX_REMEMBERED {
            forget_the_quieter_half(&mut refilled_at);
        }
        let refilled_at = refilled_at.entry(key).or_insert(now);
        let owed = refilled_at.saturating_duration_since(now) + cost;
        if owed > HOUR {
            return Err(owed - HOUR);
        }
        *refilled_at = now + owed;
        Ok(EntryPermit { rate: self, key, cost })
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<RateLimitKey, Instant>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl EntryPermit<'_> {
    pub fn spend(mut self) {
        self.cost = Duration::ZERO;
    }
}

impl Drop for EntryPermit<'_> {
    fn drop(&mut self) {
        if let Some(refilled_at) = self.rate.lock().get_mut(&self.key) {
            *refilled_at = refilled_at.checked_sub(self.cost).unwrap_or(*refilled_at);
        }
    }
}

/// One household has a whole /64 of IPv6 addresses.
fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

fn forget_the_quieter_half(refilled_at: &mut HashMap<RateLimitKey, Instant>) {
    let mut times: Vec<Instant> = refilled_at.values().copied().collect();
    let (_, &mut median, _) = times.select_nth_unstable(refilled_at.len() / 2);
    refilled_at.retain(|_, time| *time > median);
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    fn enter(
        rate: &EntryRateLimiter,
        cohort: i64,
        address: &str,
        per_hour: u32,
        now: Instant,
    ) -> Option<Duration> {
        rate.take(CohortId(cohort), address.parse().unwrap(), per_hour, now).map(EntryPermit::spend).err()
    }

    #[test]
    fn a_hall_enters_at_once_and_the_next_waits_exactly_as_long_as_they_are_told() {
        for per_hour in [1, 7, 1000] {
            let rate = EntryRateLimiter::default();
            let now = Instant::now();
            assert!((0..per_hour).all(|_| enter(&rate, 1, "192.0.2.1", per_hour, now).is_none()));
            let wait = enter(&rate, 1, "192.0.2.1", per_hour, now).unwrap();
            assert!(wait <= HOUR / per_hour);
            assert!(enter(&rate, 1, "192.0.2.1", per_hour, now + wait - Duration::from_millis(1)).is_some());
            assert_eq!(enter(&rate, 1, "192.0.2.1", per_hour, now + wait), None);
        }
    }

    #[test]
    fn each_cohort_and_network_is_counted_apart_and_an_unspent_permit_not_at_all() {
        let rate = EntryRateLimiter::default();
        let now = Instant::now();
        drop(rate.take(CohortId(1), "192.0.2.1".parse().unwrap(), 1, now));
        for (cohort, address, may_enter) in [
            (1, "192.0.2.1", true),
            (1, "::ffff:192.0.2.1", false),
            (2, "192.0.2.1", true),
            (1, "192.0.2.2", true),
            (1, "2001:db8::1", true),
            (1, "2001:db8::2", false),
            (1, "2001:db8:0:1::1", true),
        ] {
            assert_eq!(enter(&rate, cohort, address, 1, now).is_none(), may_enter, "{cohort} {address}");
        }
        assert_eq!(enter(&rate, 1, "192.0.2.1", 0, now), None);
    }

    #[test]
    fn memory_is_bounded_and_the_busiest_address_is_the_last_forgotten() {
        let rate = EntryRateLimiter::default();
        let now = Instant::now();
        while enter(&rate, 1, "192.0.2.1", 5, now).is_none() {}
        for number in 0..2 * MAX_REMEMBERED as u32 {
            rate.take(CohortId(1), Ipv4Addr::from_bits(number).into(), 5, now).unwrap().spend();
        }
        assert!(rate.lock().len() <= MAX_REMEMBERED);
        assert!(enter(&rate, 1, "192.0.2.1", 5, now).is_some());
    }
}
