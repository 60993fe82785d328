//! A study's file undoes no edit that it has not seen.

use serde_json::Value;

use crate::console::desk::Desk;
use crate::participant::Pilot;

const PUBLISH: [&str; 4] = ["study", "publish", "pilot.toml", "--yes"];
const SETTINGS: &str = "/study/pilot/cohort/main/settings";

fn stored(pilot: &Pilot) -> Value {
    pilot.tacit.json(&["study", "show", "pilot"])
}

fn retitle(pilot: &Pilot, from: &str, to: &str, title: &str) {
    let line = |line: &str| {
        if line.starts_with("title") { format!("title = '{title}'\n") } else { format!("{line}\n") }
    };
    pilot.tacit.write(to, pilot.tacit.read(from).lines().map(line).collect::<String>());
}

#[tokio::test]
async fn a_file_from_before_an_edit_in_the_console_is_refused_with_what_it_would_undo() {
    let pilot = Pilot::new("").await;
    let desk = Desk::set_up(&pilot.server).await;
    desk.change(SETTINGS, &[("entry", "prolific"), ("completion_code", "C0DE"), ("quota", "40")]).await;
    desk.change("/study/pilot/wording", &[("consent", "As the board approved it.")]).await;
    let edited = stored(&pilot);

    // Under its own name, and as a copy that Tacit has never seen.
    for file in ["pilot.toml", "copy.toml"] {
        retitle(&pilot, "pilot.toml", file, "Renamed");
        let refusal = pilot.tacit.fails(&["study", "publish", file, "--yes"]);
        for words in ["cohort.main.entry", "cohort.main.quota", "As the board approved it.", "--overwrite"] {
            assert!(refusal.contains(words), "{refusal}");
        }
        assert!(!refusal.contains("title"), "{refusal}");
    }
    assert_eq!(stored(&pilot), edited);

    pilot.tacit.ok(&[&PUBLISH[..], &["--overwrite"]].concat());
    assert_eq!(stored(&pilot)["cohort"][0]["entry"], "open");
    pilot.tacit.write("pilot.toml", pilot.tacit.read("pilot.toml") + "quota = 7\n");
    pilot.tacit.ok(&PUBLISH);
}

#[tokio::test]
async fn a_printed_file_may_change_all_that_it_has_seen_and_nothing_later() {
    let pilot = Pilot::new("").await;
    let desk = Desk::set_up(&pilot.server).await;
    desk.change(SETTINGS, &[("quota", "40")]).await;
    let printed = pilot.tacit.ok(&["study", "show", "pilot"]);
    assert_eq!(desk.get("/study/pilot/definition").await.body, printed);
    pilot.tacit.write("fresh.toml", printed.replace("quota = 40", "quota = 50"));
    pilot.tacit.ok(&["study", "publish", "fresh.toml", "--yes"]);

    desk.change(SETTINGS, &[("bonus", "1.50")]).await;
    let refusal = pilot.tacit.fails(&["study", "publish", "fresh.toml", "--yes"]);
    assert!(refusal.contains("cohort.main.bonus") && !refusal.contains("quota"), "{refusal}");
}

#[tokio::test]
async fn files_alone_need_no_option_unless_an_old_copy_puts_something_back() {
    let pilot = Pilot::new("").await;
    for (file, title) in [("pilot.toml", "Second"), ("pilot.toml", "Pilot"), ("moved/pilot.toml", "Third")] {
        retitle(&pilot, "pilot.toml", file, title);
        pilot.tacit.ok(&["study", "publish", file, "--yes"]);
    }
    assert!(pilot.tacit.fails(&PUBLISH).contains("Third"));
}
