//! How a study's votes were collected: where people came from, their pay and time, and the votes an item.

use tacit_base::text::words::{counted, listed};
use tacit_forms::definition::{CohortKind, hourly_pay, money};
use tacit_stats::{extremes, median};

use crate::analysis::people::participants::CohortCounts;
use crate::analysis::{Assessment, Metric, Results};

/// A shorter time would be shown as 0.0.
const LEAST_MINUTES: f64 = 0.05;

/// To follow the sentence that names the cohort.
pub fn recruitment(cohort: &CohortCounts) -> Vec<String> {
    if cohort.kind != CohortKind::People {
        return Vec::new();
    }
    let terms = &cohort.recruitment;
    let amount = |amount: f64| money(amount, terms.currency.as_deref());
    let bonus = terms.bonus.filter(|&bonus| bonus > 0.0);

    let offer =
        listed(terms.pay.map(amount).into_iter().chain(bonus.map(|it| format!("a bonus of {}", amount(it)))));
    let mut facts = Vec::from_iter(terms.entry.map(|entry| format!("recruited {}", entry.in_words())));
    if !offer.is_empty() {
        facts.push(format!("offered {offer} each"));
    }

    let mut sentences = Vec::new();
    if !facts.is_empty() {
        sentences.push(format!("Its participants were {}.", listed(facts)));
    }
    if let Some(minutes) = cohort.estimates.value(Metric::MedianMinutes).filter(|&it| it >= LEAST_MINUTES) {
        let rate =
            terms.pay.filter(|&pay| pay > 0.0).and_then(|pay| hourly_pay(pay, minutes)).map(|hourly| {
                let aside = if bonus.is_some() { " before the bonus" } else { "" };
                format!(", at which the pay comes to {} an hour{aside}", amount(hourly))
            });
        let minutes = Metric::MedianMinutes.format().show(minutes);
        sentences
            .push(format!("Those included took a median of {minutes} minutes{}.", rate.unwrap_or_default()));
    }
    sentences
}

pub fn approval(approval: &str) -> Option<String> {
    let words: Vec<&str> = approval.trim().trim_end_matches('.').split_whitespace().collect();
    (!words.is_empty()).then(|| format!("Ethics approval: {}.", words.join(" ")))
}

pub fn votes_an_item(results: &Results) -> Option<String> {
    // Measures with the same counts are named together.
    let mut groups: Vec<(String, Vec<String>)> = Vec::new();
    for same_measure in results.by_measure() {
        let Some(votes) = votes_in_words(same_measure) else { continue };
        let title = format!("“{}”", same_measure[0].measure().title);
        match groups.iter_mut().find(|(known, _)| *known == votes) {
            Some((_, titles)) => titles.push(title),
            None => groups.push((votes, vec![title])),
        }
    }

    let votes = match &groups[..] {
        [] => return None,
        [(votes, _)] => votes.clone(),
        _ => Vec::from_iter(groups.iter().map(|(votes, titles)| format!("{votes} on {}", listed(titles))))
            .join("; "),
    };
    Some(format!("From those included, each rated item had {votes}."))
}

fn votes_in_words(same_measure: &[Assessment]) -> Option<String> {
    let tallies = same_measure.iter().flat_map(|it| it.panel.ratings.tallies());
    let votes: Vec<f64> = tallies.filter(|it| it.total > 0).map(|it| f64::from(it.total)).collect();
    let (fewest, most) = extremes(votes.iter().copied())?;
    if fewest == most {
        return Some(counted(most as usize, "vote"));
    }
    Some(format!("{fewest} to {most} votes (median {})", median(votes).ok()?))
}

#[cfg(test)]
mod tests {
    use tacit_forms::definition::{CohortKind, EntryMethod};
    use tacit_forms::observations::{Recruitment, Standing};

    use crate::analysis::fixture::{Analysed, Fixture};

    fn study() -> Fixture {
        let mut fixture = Fixture::new(4);
        fixture.item("classification", ("a", 0), "wrong", &["wrong", "wrong", "factual"]);
        fixture.item("classification", ("a", 1), "wrong", &["wrong", "wrong"]);
        fixture
    }

    fn paid() -> Fixture {
        let mut fixture = study();
        fixture.0.cohorts[0].recruitment = Recruitment {
            entry: Some(EntryMethod::Prolific),
            pay: Some(1.5),
            bonus: Some(0.25),
            currency: Some("GBP".into()),
        };
        fixture
    }

    #[test]
    fn the_methods_give_the_platform_pay_time_approval_flags_and_votes() {
        let mut fixture = paid();
        fixture.0.approval = "Board 12/3.\n".into();
        fixture.0.raters[3].standing = Standing::Returned;
        fixture.0.raters[0].is_flagged = true;
        fixture.0.raters.iter_mut().for_each(|rater| rater.is_activity_counted = true);
        fixture.item("removal", ("a", 0), "keep", &["keep"]);

        let methods = fixture.results().prose.methods;
        for part in [
            "0 did not finish and 1 returned their submission, leaving 3.",
            "were recruited on Prolific and offered 1.50 GBP and a bonus of 0.25 GBP each.",
            "a median of 10.0 minutes, at which the pay comes to 9.00 GBP an hour before the bonus.",
            "Ethics approval: Board 12/3. ",
            "this flagged 1 of the 3 included participants, and excluded nobody.",
            "had 2 to 3 votes (median 2.5) on “Triplet classification”; 1 vote on",
        ] {
            assert!(methods.contains(part), "{part}: {methods}");
        }
    }

    #[test]
    fn the_methods_say_nothing_that_is_not_known() {
        let mut simulated = paid();
        simulated.0.cohorts[0].kind = CohortKind::Simulated;
        assert!(!simulated.results().prose.methods.contains("minutes"));

        for methods in [study(), simulated].map(|fixture| fixture.results().prose.methods) {
            for word in ["recruited", "offered", "an hour", "Ethics", "flagged", "returned"] {
                assert!(!methods.contains(word), "{word}: {methods}");
            }
        }
    }
}
