//! What the database counts and finds is what the rules of a sitting say.

use crate::studies::fieldwork::answering;
use crate::studies::participants::inspection;
use tacit_forms::definition::EntryMethod;
use tacit_forms::observations::Standing;
use tacit_store::fieldwork::sitting_queries::StandingFilter;

use super::*;
use crate::studies::participants::inspection::{IdentityAccess, SittingFilter, SittingSummary};
use crate::studies::participants::review::ReviewDecision;

/// Every way of ending under every decision, in a cohort that excludes and in one that does not.
async fn varied() -> StudyFixture {
    let cohort =
        |name, exclude_after| Cohort { entry: EntryMethod::WorkerId, exclude_after, ..Cohort::named(name) };
    let mut field = StudyFixture::new(vec![cohort("strict", 1), cohort("lenient", 0)]).await;
    for number in 0..24 {
        let id = format!("Zoë_{number}%");
        let token = field.enter(["strict", "lenient"][number / 12], &id).await.unwrap();
        field.wait(number as i64 % 5 + 1);
        let pseudonym = match number % 4 {
            0 => field.answer(&token, 1, carefully).await,
            1 => field.finish(&token, carelessly).await,
            _ => field.finish(&token, carefully).await,
        };
        let include =
            [None, Some(true), Some(false)][number % 3].filter(|&include| !include || number % 4 > 0);
        let reason = include.map(|_| "A test".to_owned()).unwrap_or_default();
        field.decide(&pseudonym, ReviewDecision::Include { include, reason }).await;
        if number % 4 == 3 {
            answering::withdraw(&field.store, &token, field.now).await.unwrap();
        }
    }
    field
}

fn is_among(sitting: &SittingSummary, among: StandingFilter) -> bool {
    let own = match sitting.standing {
        Standing::Included | Standing::IncludedByOrganiser { .. } => StandingFilter::Included,
        Standing::FailedChecks | Standing::ExcludedByOrganiser { .. } => StandingFilter::Excluded,
        Standing::Unfinished => StandingFilter::Unfinished,
        Standing::Withdrawn | Standing::Returned => StandingFilter::Withdrawn,
    };
    among == own || among == StandingFilter::Everyone
}

#[tokio::test]
async fn the_dashboard_and_every_page_of_sittings_agree_with_the_whole_list() {
    let field = varied().await;
    let study = field.study().await.id;
    let mut all = inspection::list(&field.store, study, &[], IdentityAccess::Shown, field.now).await.unwrap();
    all.sort_by_key(|sitting| std::cmp::Reverse(sitting.started_at));
    let find = async |among, only_flagged, name: &str, identities| {
        let filter = SittingFilter { cohorts: Vec::new(), among, only_flagged, name: name.to_owned() };
        let all_but_first = |total: usize| total.min(1)..total;
        let page = inspection::page(&field.store, study, &filter, all_but_first, identities, field.now);
        let (rows, total) = page.await.unwrap();
        (rows.into_iter().map(|row| row.participant).collect::<Vec<_>>(), total)
    };
    let expected = |keep: &dyn Fn(&SittingSummary) -> bool| {
        let kept: Vec<_> = all.iter().filter(|it| keep(it)).map(|it| it.participant.clone()).collect();
        (kept[1..].to_vec(), kept.len())
    };
    for among in [
        StandingFilter::Everyone,
        StandingFilter::Included,
        StandingFilter::Excluded,
        StandingFilter::Unfinished,
        StandingFilter::Withdrawn,
    ] {
        assert_eq!(find(among, false, "", IdentityAccess::Shown).await, expected(&|it| is_among(it, among)));
    }
    assert_eq!(
        find(StandingFilter::Everyone, true, "", IdentityAccess::Shown).await,
        expected(&|it| !it.flags.is_empty())
    );

    let count =
        async |name: &str, identities| find(StandingFilter::Everyone, false, name, identities).await.1;
    assert_eq!(count("OË_2", IdentityAccess::Shown).await, 5);
    assert_eq!(count("_2%", IdentityAccess::Shown).await, 1);
    assert_eq!(count("zoë", IdentityAccess::Hidden).await, 0);
    assert_eq!(count(&all[3].participant.to_uppercase(), IdentityAccess::Hidden).await, 1);

    let strict = || all.iter().filter(|sitting| sitting.cohort == "strict");
    let among = |among| strict().filter(|sitting| is_among(sitting, among)).count();
    let total = field.progress().await.total;
    assert_eq!(
        [total.started, total.included, total.excluded, total.active + total.timed_out, total.withdrawn],
        [
            StandingFilter::Everyone,
            StandingFilter::Included,
            StandingFilter::Excluded,
            StandingFilter::Unfinished,
            StandingFilter::Withdrawn
        ]
        .map(among)
    );
    assert_eq!(total.median_minutes, tacit_stats::median(strict().filter_map(|it| it.minutes)).ok());
}
