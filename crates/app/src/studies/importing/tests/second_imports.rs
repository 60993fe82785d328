use super::*;
use crate::studies::fieldwork::answering;
use crate::studies::fieldwork::answering::SittingStage;

const PAYS: &str = "\"(Mr Okafor, pays, Zoë)\",\"(Zoë, bakes, lemon cake)\"";

/// How many responses of a file with these `own` columns are new, known and changed.
async fn counts(lab: &ImportFixture, cohort: &str, own: &str, rows: &[&str]) -> [usize; 3] {
    let file = format!("{own},{PAYS}\n{}", rows.join("\n"));
    let report = lab.try_import(cohort, Some(FORM), file.as_bytes(), "").await.unwrap();
    assert_eq!(
        report.stored,
        report.responses.changes() + report.responses.known > 0,
        "{:?}",
        report.problems
    );
    [report.responses.new, report.responses.known, report.responses.changed]
}

#[tokio::test]
async fn without_ids_a_response_is_known_by_its_content_in_any_date_format() {
    let lab = ImportFixture::new().await;
    let import = async |rows: &[&str]| counts(&lab, "class", "Timestamp", rows).await;
    let first = "2025/03/02 1:05:10 PM GMT+1,Wrong,Factual";
    let twin = "2025/03/02 1:05:40 PM GMT+1,Wrong,Factual";
    assert_eq!(import(&[first, twin, first]).await, [2, 1, 0]);
    assert_eq!(import(&["3/2/25 12:05,wrong,factual"; 3]).await, [1, 2, 0]);
    assert_eq!(import(&["2025/03/09 9:41:07 AM GMT+1,Wrong,Factual"]).await, [1, 0, 0]);
    assert_eq!(import(&["02.03.2025 13:05:10,Factual,Factual"]).await, [0, 0, 1]);
    assert_eq!(import(&["9/3/25 9:41,Factual,Factual"]).await, [0, 0, 1]);
    assert_eq!(lab.answers().await, ["wrong", "factual"].repeat(4));
}

#[tokio::test]
async fn a_second_class_is_new_whatever_it_shares_with_the_first_and_a_file_in_another_zone_is_not() {
    let lab = ImportFixture::new().await;
    let class = |hour: usize, seed: u64| -> Vec<String> {
        let mut lot = tacit_base::seeded::Seeded::new(seed, "class");
        let mut answer = move || ["Wrong", "Factual", "Deducible"][lot.below(3)];
        (0..40).map(|at| format!("2026-03-16 {hour}:0{},{},{}", at / 10, answer(), answer())).collect()
    };
    let import = async |cohort, rows: Vec<String>| {
        counts(&lab, cohort, "Timestamp", &rows.iter().map(String::as_str).collect::<Vec<_>>()).await
    };
    assert_eq!(import("morning", class(10, 1)).await, [40, 0, 0]);
    assert_eq!(import("morning", class(12, 1)).await, [0, 40, 0]);
    assert_eq!(import("mistyped", class(10, 1)).await, [0, 40, 0]);
    assert_eq!(import("afternoon", class(14, 2)).await, [40, 0, 0]);
    assert_eq!(import("next-door", class(10, 3)).await, [40, 0, 0]);
    assert_eq!(import("next-door", class(10, 3)).await, [0, 40, 0]);
}

#[tokio::test]
async fn a_lone_response_at_another_time_is_another_persons() {
    let lab = ImportFixture::new().await;
    let import =
        async |cohort, time| counts(&lab, cohort, "Timestamp", &[&format!("{time},Wrong,Factual")]).await;
    assert_eq!(import("morning", "2026/03/02 9:00:05 AM EET").await, [1, 0, 0]);
    assert_eq!(import("afternoon", "2026/03/02 2:45:06 PM EET").await, [1, 0, 0]);
    assert_eq!(import("morning", "2026/04/02 9:00:05 AM EET").await, [1, 0, 0]);
}

#[tokio::test]
async fn microsoft_ids_tell_responses_apart_only_within_a_cohort() {
    let lab = ImportFixture::new().await;
    let import = async |cohort, row| counts(&lab, cohort, "ID,Start time,Completion time", &[row]).await;
    let first = "1,,2025-03-02 10:05:10,Wrong,Factual";
    let other = "1,,2025-04-07 16:31:44,Wrong,Wrong";
    assert_eq!(import("class", first).await, [1, 0, 0]);
    assert_eq!(import("second", first).await, [0, 1, 0]);
    assert_eq!(import("class", other).await, [0, 0, 1]);
    assert_eq!(import("second", other).await, [1, 0, 0]);
}

#[tokio::test]
async fn an_unfinished_response_is_completed_by_a_later_export() {
    let lab = ImportFixture::new().await;
    let import = async |rows: &[&str]| counts(&lab, "class", "ResponseId,Finished", rows).await;
    assert_eq!(import(&["R_1,False,Wrong,", "R_2,True,Wrong,Factual"]).await, [2, 0, 0]);
    assert_eq!(lab.export("class", false, &["standing"]).await, ["unfinished", "included", "included"]);
    assert_eq!(import(&["R_1,True,Wrong,Deducible", "R_2,True,Wrong,Wrong"]).await, [0, 0, 1]);
    let rows = lab.export("class", false, &["included", "answer"]).await;
    assert_eq!(rows, ["true wrong", "true deducible", "true wrong", "true factual"]);
}

#[tokio::test]
async fn one_person_takes_part_once_with_their_first_finished_response() {
    let lab = ImportFixture::new().await;
    let import = async |cohort, rows: &[&str]| counts(&lab, cohort, "ResponseId,RecipientEmail", rows).await;
    let rows = [
        "R_1,ana@example.org,Factual,",
        "R_2,Ana@Example.org,Wrong,Factual",
        "R_3,ana@example.org,Wrong,Wrong",
    ];
    assert_eq!(import("class", &rows).await, [1, 0, 0]);
    assert_eq!(import("second", &["R_4,ANA@example.org,Wrong,Wrong"]).await, [0, 0, 0]);
    assert_eq!(lab.answers().await, ["wrong", "factual"]);
}

#[tokio::test]
async fn two_imports_at_once_store_each_response_once() {
    let lab = ImportFixture::new().await;
    let import =
        async || counts(&lab, "class", "ResponseId", &["R_1,Wrong,Factual", "R_2,Wrong,Wrong"]).await;
    let (one, other) = tokio::join!(import(), import());
    assert_eq!((one[0] + other[0], lab.answers().await.len()), (2, 4));
}

#[tokio::test]
async fn an_unfinished_sitting_tells_its_tool_and_cannot_be_continued() {
    let lab = ImportFixture::new().await;
    counts(&lab, "class", "ResponseId,Finished", &["R_1,False,Wrong,"]).await;
    let pseudonym = lab.export("class", false, &["participant"]).await.remove(0);
    let mut db = lab.store.read().await.unwrap();
    let study = db.study(STUDY).await.unwrap().id;
    let token = db.sitting_by_pseudonym(study, &pseudonym).await.unwrap().0.token;
    drop(db);
    let desk = answering::open(&lab.store, &token).await.unwrap();
    assert_eq!(
        (desk.sheet.imported_from(), desk.stage(desk.sitting.last_seen_at)),
        (Some("Qualtrics"), SittingStage::TooLate)
    );
}
