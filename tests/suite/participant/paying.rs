//! The code that someone was shown stays theirs, and the lists pay nobody who is held back.

use tacit_harness::tacit::Tacit;

use super::{PilotFixture, rows};

fn list(tacit: &Tacit, list: &str) -> String {
    tacit.ok(&["study", "payments", "pilot", "--cohort", "main", "--list", list])
}

fn listed(tacit: &Tacit, column: &str) -> Vec<String> {
    rows(&list(tacit, "all")).into_iter().map(|row| row[column].clone()).collect()
}

/// `settings` are added to the cohort's.
fn change_cohort(tacit: &Tacit, settings: &str) {
    tacit.write("pilot.toml", format!("{}{settings}\n", tacit.read("pilot.toml")));
    tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
}

/// About the participant who started as number `index`, from 0.
fn decide(pilot: &PilotFixture, decision: &str, index: usize, rest: &[&str]) {
    let participant = listed(&pilot.tacit, "participant").remove(index);
    pilot.tacit.ok(&[&["sitting", decision, "pilot", &participant], rest].concat());
}

#[tokio::test]
async fn a_code_that_is_set_later_is_for_those_who_finish_later() {
    let pilot = PilotFixture::new("").await;
    let early = pilot.finish(pilot.start().await, "").await;
    let own_code = early.completion_code().unwrap();
    let under_way = pilot.start().await;

    change_cohort(&pilot.tacit, "completion_code = 'LATER'");
    let late = pilot.finish(under_way, "").await;

    assert_eq!(late.completion_code().unwrap(), "LATER");
    assert_eq!(pilot.visitor.get(&early.url).await.completion_code().unwrap(), own_code);
    assert_eq!(listed(&pilot.tacit, "completion_code"), [&own_code, "LATER"]);
    assert_eq!(list(&pilot.tacit, "approvals"), format!("{own_code}\nLATER\n"));
}

#[tokio::test]
async fn neither_a_new_rule_nor_a_decision_changes_a_code_that_was_shown() {
    let pilot = PilotFixture::new("completion_code = 'DONE'\nfailed_checks_code = 'FAIL'").await;
    let careful = pilot.finish(pilot.start().await, "").await;
    let careless = pilot.finish_carelessly(pilot.start().await).await;

    change_cohort(&pilot.tacit, "withhold_after = 0");
    decide(&pilot, "withhold", 0, &[]);

    assert_eq!(listed(&pilot.tacit, "approved"), ["false", "true"]);
    assert_eq!(listed(&pilot.tacit, "completion_code"), ["DONE", "FAIL"]);
    assert_eq!(pilot.visitor.get(&careful.url).await.completion_code().unwrap(), "DONE");
    assert_eq!(pilot.visitor.get(&careless.url).await.completion_code().unwrap(), "FAIL");
}

#[cfg(unix)]
#[tokio::test]
async fn an_upgrade_stores_the_codes_of_those_who_had_finished() {
    const AS_BEFORE: &str = "ALTER TABLE sittings DROP COLUMN shown_code;
        DELETE FROM _sqlx_migrations WHERE description LIKE 'shown_codes%'";
    for settings in ["", "completion_code = 'DONE'\nfailed_checks_code = 'FAIL'"] {
        let pilot = PilotFixture::new(settings).await;
        let careful = pilot.finish(pilot.start().await, "").await.completion_code().unwrap();
        let careless = pilot.finish_carelessly(pilot.start().await).await.completion_code().unwrap();
        pilot.start().await;
        let PilotFixture { tacit, server, .. } = pilot;
        drop(server);
        crate::operating::sql::execute(&tacit, AS_BEFORE).await;

        tacit.write("pilot.toml", tacit.read("pilot.toml").replace(&format!("'main'\n{settings}"), "'main'"));
        change_cohort(&tacit, "completion_code = 'LATER'");

        assert_eq!(listed(&tacit, "completion_code"), [&careful, &careless, ""]);
    }
}

#[tokio::test]
async fn a_bonus_waits_while_its_participant_is_held_back() {
    let pilot = PilotFixture::new("entry = 'worker_id'\nbonus = 0.5").await;
    let start = async |id: &str| pilot.start_at(&format!("{}?worker_id={id}", pilot.link())).await;
    pilot.finish(start("careful").await, "").await;
    pilot.finish_carelessly(start("careless").await).await;
    start("unfinished").await;
    for index in 0..3 {
        decide(&pilot, "bonus", index, &["2"]);
    }
    assert_eq!(list(&pilot.tacit, "bonuses"), "careful,2.00\nunfinished,2.00\n");

    decide(&pilot, "withhold", 0, &[]);
    decide(&pilot, "approve", 1, &[]);
    decide(&pilot, "withhold", 2, &[]);
    assert_eq!(list(&pilot.tacit, "bonuses"), "careless,2.00\n");
}
