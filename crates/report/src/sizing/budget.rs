//! From judgments to participants, minutes and money.

use serde::Serialize;
use tacit_base::error::Result;

use super::{check_number, check_share};

/// What participants do, as far as it is known.
#[derive(Clone, Copy, Debug, Default)]
pub struct ParticipantEffort {
    /// How many items one participant judges.
    pub items: Option<f64>,
    /// How long that takes them, with instructions, checks and other questions.
    pub minutes: Option<f64>,
    /// The share of those who finish whose answers do not count.
    pub excluded: Option<f64>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Pay {
    /// In any currency.
    pub hourly_rate: f64,
    /// The platform's, as a share of the pay.
    pub fee: f64,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct StudyBudget {
    pub items_per_participant: f64,
    pub minutes_per_participant: f64,
    pub excluded: f64,
    #[serde(flatten)]
    pub pay: Pay,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Spending {
    /// Those that count.
    pub judgments: usize,
    /// Participants who count: a cohort's quota.
    pub included: usize,
    /// With those who will be excluded, who are paid too.
    pub participants: usize,
    pub minutes: f64,
    pub cost: f64,
}

impl Pay {
    pub const USUAL: Self = Self { hourly_rate: 12.0, fee: 0.33 };
}

impl StudyBudget {
    const USUAL_ITEMS: f64 = 50.0;
    const USUAL_MINUTES: f64 = 12.0;
    const USUAL_EXCLUDED: f64 = 0.15;
    const MAX_EXCLUDED: f64 = 0.95;

    /// With more or fewer items than were `observed`, the time goes in proportion.
    pub(super) fn new(given: ParticipantEffort, observed: ParticipantEffort, pay: Pay) -> Result<Self> {
        check_number("the items for a participant", given.items.unwrap_or(1.0), 1.0..=100_000.0)?;
        check_number("a participant's minutes", given.minutes.unwrap_or(1.0), 0.1..=10_000.0)?;
        check_share("the share excluded", given.excluded.unwrap_or(0.0), 0.0..=Self::MAX_EXCLUDED)?;
        check_number("the hourly rate", pay.hourly_rate, 0.0..=1_000_000.0)?;
        check_share("the platform's fee", pay.fee, 0.0..=1.0)?;

        let items = given.items.or(observed.items).unwrap_or(Self::USUAL_ITEMS);
        let timed = observed.minutes.zip(observed.items).unwrap_or((Self::USUAL_MINUTES, Self::USUAL_ITEMS));
        let excluded = given.excluded.or(observed.excluded).unwrap_or(Self::USUAL_EXCLUDED);
        Ok(Self {
            items_per_participant: items,
            minutes_per_participant: given.minutes.unwrap_or(items * timed.0 / timed.1),
            excluded: excluded.min(Self::MAX_EXCLUDED),
            pay,
        })
    }

    /// How many judgments that count `money` pays for, in whole forms.
    pub(super) fn items_for(&self, money: f64) -> f64 {
        let of_form = self.minutes_per_participant / 60.0 * self.pay.hourly_rate * (1.0 + self.pay.fee);
        if of_form == 0.0 {
            return f64::INFINITY;
        }
        let participants = (money / of_form + 1e-9).floor();
        (participants * (1.0 - self.excluded) + 1e-9).floor() * self.items_per_participant
    }

    /// Where forms are drawn one by one, the last is short and is paid like the others.
    pub(super) fn in_full_forms(&self, judgments: usize) -> Spending {
        let forms = (judgments as f64 / self.items_per_participant).ceil();
        Self { items_per_participant: 1.0, ..*self }.spending(forms as usize, 1)
    }

    /// Nobody judges an item twice, so each form needs `raters` people of its own.
    pub(super) fn spending(&self, items: usize, raters: usize) -> Spending {
        let full_forms = items as f64 / self.items_per_participant;
        let included = full_forms.ceil() * raters as f64;
        let participants = (included / (1.0 - self.excluded) - 1e-9).ceil();
        let minutes = participants * self.minutes_per_participant * full_forms / full_forms.ceil();
        Spending {
            judgments: items.saturating_mul(raters),
            included: included as usize,
            participants: participants as usize,
            minutes,
            cost: minutes / 60.0 * self.pay.hourly_rate * (1.0 + self.pay.fee),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_excluded_and_the_platform_are_paid_too() {
        let given = ParticipantEffort { items: Some(40.0), minutes: Some(15.0), excluded: Some(0.2) };
        let budget =
            StudyBudget::new(given, ParticipantEffort::default(), Pay { hourly_rate: 10.0, fee: 0.5 })
                .unwrap();
        let spending = budget.spending(400, 4);
        assert_eq!((spending.judgments, spending.included, spending.participants), (1600, 40, 50));
        assert_eq!((spending.minutes, spending.cost), (750.0, 187.5));
    }

    #[test]
    fn twice_the_pilots_items_take_twice_its_time() {
        let observed = ParticipantEffort { items: Some(20.0), minutes: Some(7.0), excluded: Some(0.0) };
        let given = ParticipantEffort { items: Some(40.0), ..ParticipantEffort::default() };
        assert_eq!(StudyBudget::new(given, observed, Pay::USUAL).unwrap().minutes_per_participant, 14.0);
    }
}
