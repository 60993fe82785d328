//! A study's file undoes no edit that it has not seen.

use serde_json::Value;
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::tacit::Tacit;

use super::{ReviewsFixture, ferries};
use crate::participant::{PilotFixture, write_study};

const PUBLISH: [&str; 4] = ["study", "publish", "pilot.toml", "--yes"];
const SETTINGS: &str = "/study/pilot/cohort/main/settings";

fn stored(pilot: &PilotFixture) -> Value {
    pilot.tacit.json(&["study", "show", "pilot"])
}

fn retitle(pilot: &PilotFixture, from: &str, to: &str, title: &str) {
    let line = |line: &str| {
        if line.starts_with("title") { format!("title = '{title}'\n") } else { format!("{line}\n") }
    };
    pilot.tacit.write(to, pilot.tacit.read(from).lines().map(line).collect::<String>());
}

#[tokio::test]
async fn a_file_from_before_an_edit_in_the_console_is_refused_with_what_it_would_undo() {
    let pilot = PilotFixture::new("").await;
    let console = ConsoleClient::set_up(&pilot.server).await;
    console.change(SETTINGS, &[("entry", "prolific"), ("completion_code", "C0DE"), ("quota", "40")]).await;
    console.change("/study/pilot/wording", &[("consent", "As the board approved it.")]).await;
    let edited = stored(&pilot);

    // Under its own name, and as a copy that Tacit has never seen.
    for file in ["pilot.toml", "copy.toml"] {
        retitle(&pilot, "pilot.toml", file, "Renamed");
        let refusal = pilot.tacit.fails(&["study", "publish", file, "--yes"]);
        for words in ["cohort.main.entry", "cohort.main.quota", "As the board approved it.", "--overwrite"] {
            assert!(refusal.contains(words), "{refusal}");
        }
        assert_eq!(refusal.contains("title"), file == "copy.toml", "{refusal}");
    }
    assert_eq!(stored(&pilot), edited);

    pilot.tacit.ok(&[&PUBLISH[..], &["--overwrite"]].concat());
    assert_eq!(stored(&pilot)["cohort"][0]["entry"], "open");
    pilot.tacit.write("pilot.toml", pilot.tacit.read("pilot.toml") + "quota = 7\n");
    pilot.tacit.ok(&PUBLISH);
}

#[tokio::test]
async fn a_printed_file_may_change_all_that_it_has_seen_and_nothing_later() {
    let pilot = PilotFixture::new("").await;
    let console = ConsoleClient::set_up(&pilot.server).await;
    console.change(SETTINGS, &[("quota", "40")]).await;
    let printed = pilot.tacit.ok(&["study", "show", "pilot"]);
    assert_eq!(console.get("/study/pilot/definition").await.body, printed);
    pilot.tacit.write("fresh.toml", printed.replace("quota = 40", "quota = 50"));
    pilot.tacit.ok(&["study", "publish", "fresh.toml", "--yes"]);

    console.change(SETTINGS, &[("bonus", "1.50")]).await;
    let refusal = pilot.tacit.fails(&["study", "publish", "fresh.toml", "--yes"]);
    assert!(refusal.contains("cohort.main.bonus"), "{refusal}");
    assert!(!refusal.contains("quota"), "{refusal}");
}

#[tokio::test]
async fn a_copy_from_before_the_first_publication_does_not_open_a_paid_cohort() {
    let pilot = PilotFixture::new("entry = 'prolific'\ncompletion_code = 'C0DE'\nquota = 40").await;
    let (paid, file) = (stored(&pilot), pilot.tacit.read("pilot.toml"));
    pilot.tacit.write("old.toml", &file[..file.find("entry").unwrap()]);
    let refusal = pilot.tacit.fails(&["study", "publish", "old.toml", "--yes"]);
    assert!(refusal.contains("cohort.main.entry"), "{refusal}");
    assert!(refusal.contains("cohort.main.quota"), "{refusal}");
    assert_eq!(stored(&pilot), paid);
}

#[tokio::test]
async fn of_two_copies_each_may_change_what_the_other_has_not() {
    let study = ReviewsFixture::from_csv(&ferries()).await;
    let created = study.tacit.read("s.toml");
    study.edit("s.toml", "# quota = 60", "quota = 60");
    study.publish(&[]);

    let publish = ["study", "publish", "copy.toml", "--yes"];
    study.tacit.write("copy.toml", created.replace("# quota = 60", "quota = 500"));
    assert!(study.tacit.fails(&publish).contains("cohort.open.quota"));
    study.tacit.write("copy.toml", study.tacit.read("s.toml").replace("some texts", "a few texts"));
    study.tacit.ok(&publish);
}

#[tokio::test]
async fn a_file_that_moves_with_its_data_folder_is_the_same_file() {
    let tacit = Tacit::new().await.with_env("TACIT_DATABASE_URL", "");
    write_study(&tacit, "");
    tacit.ok(&PUBLISH);
    tacit.write("moved/pilot.toml", tacit.read("pilot.toml").replace("'Pilot'", "'Moved'"));
    std::fs::rename(tacit.folder().join("tacit-data"), tacit.folder().join("moved/tacit-data")).unwrap();
    tacit.ok(&["study", "publish", "moved/pilot.toml", "--yes", "--data", "moved/tacit-data"]);
}

#[tokio::test]
async fn one_file_may_change_its_mind_until_another_takes_over() {
    let pilot = PilotFixture::new("").await;
    for title in ["Second", "Pilot"] {
        retitle(&pilot, "pilot.toml", "pilot.toml", title);
        pilot.tacit.ok(&PUBLISH);
    }
    retitle(&pilot, "pilot.toml", "other.toml", "Third");
    pilot.tacit.ok(&["study", "publish", "other.toml", "--yes", "--overwrite"]);
    assert!(pilot.tacit.fails(&PUBLISH).contains("Third"));
}
