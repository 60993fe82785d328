//! Whose answers count, who is paid, and what is pointed out.

use crate::studies::participants::inspection;
use tacit_forms::definition::EntryMethod;
use tacit_forms::observations::Standing;

use super::*;
use crate::studies::participants::flags::QualityFlag;
use crate::studies::participants::inspection::IdentityAccess;
use crate::studies::participants::review::ReviewDecision;

/// Careful, but for the checks on the first context of each form.
fn failing_one_check(subject: &QuestionSubject) -> String {
    if subject.is_check() && subject.context == Some(0) { carelessly(subject) } else { carefully(subject) }
}

#[tokio::test]
async fn exclusion_and_payment_are_separate_decisions() {
    let field = StudyFixture::new(vec![Cohort {
        entry: EntryMethod::WorkerId,
        bonus: Some(0.5),
        ..Cohort::named("main")
    }])
    .await;
    let sit = async |id, answer: fn(&QuestionSubject) -> String| {
        field.finish(&field.enter("main", id).await.unwrap(), answer).await
    };
    let good = sit("good", carefully).await;
    let _ = sit("=slip,99", failing_one_check).await;
    let careless = sit("careless", carelessly).await;
    field.enter("main", "unfinished").await.unwrap();
    let lists = async || {
        let payments = field.ledger().await.payments;
        (
            payments.iter().map(|payment| payment.included).collect::<Vec<_>>(),
            field.list(PaymentList::Approvals).await,
            field.list(PaymentList::Bonuses).await,
        )
    };
    let (included, approvals, bonuses) = lists().await;
    assert_eq!(included, [true, false, false, false]);
    assert_eq!(
        (approvals.as_str(), bonuses.as_str()),
        ("good\n\"'=slip,99\"\n", "good,0.50\n\"'=slip,99\",0.50\n")
    );

    field
        .decide(&good, ReviewDecision::Include { include: Some(false), reason: "knew the texts".into() })
        .await;
    field.decide(&good, ReviewDecision::Bonus(Some(2.0))).await;
    field.decide(&careless, ReviewDecision::Approve(Some(true))).await;
    let (included, approvals, bonuses) = lists().await;
    assert_eq!(included, [false; 4]);
    assert!(approvals.starts_with("good\n"));
    assert!(approvals.ends_with("careless\n"));
    assert!(bonuses.starts_with("good,2.00\n"));
}

#[tokio::test]
async fn speed_straight_lining_and_pasting_are_flagged_and_reject_nobody() {
    let mut field = StudyFixture::new(vec![Cohort::named("main")]).await;
    let all_wrong = |subject: &QuestionSubject| {
        if subject.measure == "comment" { "pasted words" } else { "wrong" }.to_owned()
    };
    field.finish(&field.enter("main", "").await.unwrap(), all_wrong).await;
    let unhurried = field.enter("main", "").await.unwrap();
    field.wait(3);
    field.finish(&unhurried, carefully).await;
    let sittings =
        inspection::list(&field.store, field.study().await.id, &[], IdentityAccess::Shown, field.now)
            .await
            .unwrap();
    assert_eq!(sittings[0].flags, [QualityFlag::Fast, QualityFlag::StraightLining, QualityFlag::Pasted]);
    assert_eq!(sittings[1].flags, []);
    assert!(sittings.iter().all(|sitting| sitting.standing == Standing::Included && sitting.approved));
    assert_eq!(field.progress().await.total.median_minutes, Some(1.5));
}

#[tokio::test]
async fn a_check_that_otherwise_careful_people_fail_is_pointed_out() {
    let field = StudyFixture::new(vec![Cohort::named("main")]).await;
    for round in 0..5 {
        // Excluded people free their places, so all five are in before any finishes.
        let mut tokens = Vec::new();
        for _ in 0..5 {
            tokens.push(field.enter("main", "").await.unwrap());
        }
        for token in tokens {
            let trips =
                |subject: &QuestionSubject| subject.is_check() && subject.item.starts_with("example-a/3/");
            let answer = |subject: &QuestionSubject| {
                if round < 3 && trips(subject) { carelessly(subject) } else { carefully(subject) }
            };
            field.finish(&token, answer).await;
        }
    }
    field.finish(&field.enter("main", "").await.unwrap(), carelessly).await;
    let doubtful = field.progress().await.doubtful_checks;
    assert_eq!(doubtful.len(), 1);
    assert!(doubtful[0].item.starts_with("example-a/3/check"), "{doubtful:?}");
    assert!(doubtful[0].failed >= 3, "{doubtful:?}");
}

#[tokio::test]
async fn hidden_identities_leave_neither_an_id_nor_a_way_into_the_sitting() {
    let field =
        StudyFixture::new(vec![Cohort { entry: EntryMethod::WorkerId, ..Cohort::named("main") }]).await;
    let pseudonym = field.finish(&field.enter("main", "A1B2").await.unwrap(), carefully).await;
    let study = field.study().await.id;
    let inspect = async |identities| {
        inspection::inspect(&field.store, study, &pseudonym, identities, field.now).await.unwrap()
    };
    assert_eq!(inspect(IdentityAccess::Shown).await.summary.recruitment_id.as_deref(), Some("A1B2"));
    let hidden = inspect(IdentityAccess::Hidden).await;
    assert_eq!((hidden.summary.recruitment_id, hidden.token), (None, None));
}

#[tokio::test]
async fn someone_who_came_before_the_cohort_asked_for_ids_is_still_listed_by_their_code() {
    let mut field = StudyFixture::new(vec![Cohort::named("main")]).await;
    field.finish(&field.enter("main", "").await.unwrap(), carefully).await;
    let listed = field.list(PaymentList::Approvals).await;
    field.draft.definition.cohorts[0].entry = EntryMethod::WorkerId;
    field.publish().await;
    assert_eq!((listed.lines().count(), field.list(PaymentList::Approvals).await), (1, listed));
}
