//! What a cohort's pay comes to by the hour.

use serde::Serialize;
use tacit_forms::definition::{Cohort, hourly_pay};

/// A median of fewer times says little.
pub(super) const FEWEST_TIMES: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PayRate {
    /// Of the base pay alone, as the services count it.
    pub hourly: f64,
    /// The least that the service allows, if the rate is below that.
    pub below_least: Option<f64>,
    pub in_words: String,
}

impl PayRate {
    /// `None` unless the cohort states its pay, and someone has finished.
    pub fn measured(cohort: &Cohort, median_minutes: Option<f64>, finished: usize) -> Option<Self> {
        let minutes = median_minutes?;
        let few =
            if finished < FEWEST_TIMES { format!(", of only {finished} so far") } else { String::new() };
        Self::at(cohort, minutes, &format!("the median time of {minutes:.1} minutes{few}"))
    }

    /// Before anyone has.
    pub fn estimated(cohort: &Cohort, minutes: u32) -> Option<Self> {
        Self::at(cohort, minutes.into(), &format!("the estimated time of {minutes} minutes"))
    }

    fn at(cohort: &Cohort, minutes: f64, time: &str) -> Option<Self> {
        let pay = cohort.pay?;
        let hourly = hourly_pay(pay, minutes)?;
        let least = cohort.entry.least_hourly_pay(cohort.currency.as_deref()?);
        // To the cent, as it is shown.
        let below_least = least.filter(|&least| hourly + 0.005 < least);

        let mut in_words = format!("{} is {} an hour at {time}.", cohort.money(pay), cohort.money(hourly));
        if let Some((least, service)) = below_least.zip(cohort.entry.service()) {
            let enough = cohort.money((least * minutes / 0.6).ceil() / 100.0);
            in_words +=
                &format!(" {service} asks for {} at least, which would take {enough}.", cohort.money(least));
        }
        Some(Self { hourly, below_least, in_words })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_below_the_services_least_says_what_would_be_enough() {
        let cohort: Cohort = toml::from_str("entry = 'prolific'\npay = 1.0\ncurrency = 'GBP'").unwrap();
        assert_eq!(
            PayRate::measured(&cohort, Some(12.5), 40).unwrap().in_words,
            "1.00 GBP is 4.80 GBP an hour at the median time of 12.5 minutes. Prolific asks for 6.00 GBP at least, \
             which would take 1.25 GBP."
        );
        assert_eq!(PayRate::estimated(&cohort, 10).unwrap().below_least, None);
        assert_eq!(PayRate::measured(&cohort, Some(0.0), 1), None);
    }
}
