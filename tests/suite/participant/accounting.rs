//! What an organiser does once people have answered: flags, Prolific's export, bonuses and the appendix.

use serde_json::json;
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::tacit::Tacit;

use super::endings::from_prolific;
use super::{PilotFixture, answers, rows, write_study};

/// `keys` are the study's own. Two people have finished, and the export says that the second has returned.
async fn paid_study(keys: &str) -> PilotFixture {
    let tacit = Tacit::new().await;
    write_study(
        &tacit,
        "entry = 'prolific'\ncompletion_code = 'DONE'\npay = 2.0\ncurrency = 'GBP'\nbonus = 0.5",
    );
    tacit.write("pilot.toml", format!("contact = 'lab@uni.example'\n{keys}\n{}", tacit.read("pilot.toml")));
    let pilot = PilotFixture::publish(tacit);
    for (person, text) in [(1, "(Ana, likes, tea)"), (2, "(Bo, regrets, this)")] {
        pilot.finish(pilot.start_at(&from_prolific(&pilot, person, person)).await, text).await;
    }
    let export = format!(
        "Participant id,Status,Age\n{:024x},AWAITING REVIEW,31\n{:024x},RETURNED,CONSENT_REVOKED\n",
        1, 2
    );
    pilot.tacit.write("export.csv", export);
    pilot
}

fn of_cohort(tacit: &Tacit, command: &str, rest: &[&str]) -> String {
    tacit.ok(&[&["study", command, "pilot", "--cohort", "main"], rest].concat())
}

#[tokio::test]
async fn a_returned_submission_is_in_no_report_or_release_and_on_no_approval_list() {
    let pilot = paid_study("").await;
    let tacit = &pilot.tacit;
    let printed = of_cohort(tacit, "submissions", &["export.csv"]);
    assert!(printed.contains("Ask whether they meant to withdraw"), "{printed}");
    assert_eq!(of_cohort(tacit, "payments", &["--list", "approvals"]), format!("{:024x}\n", 1));
    assert_eq!(rows(&of_cohort(tacit, "payments", &["--list", "actions"]))[0]["case"], "returned");

    let screened = tacit.ok(&["screen", "pilot"]);
    assert!(screened.contains("likes") && !screened.contains("regrets"), "{screened}");
    tacit.ok(&["screen", "pilot", "--release-unflagged"]);
    tacit.ok(&["export", "pilot", "--release"]);
    tacit.ok(&["report", "pilot", "--out", "report"]);
    assert_eq!(rows(&tacit.read("pilot-release/participants.csv")).len(), 1);
    for file in ["pilot-release/answers.csv", "report/report.html"] {
        assert!(!tacit.read(file).contains("regrets"), "{file}");
    }
    let methods = tacit.read("report/methods.txt");
    for part in [
        "1 returned their submission",
        "recruited on Prolific and offered 2.00 GBP",
        "each rated item had 1 vote",
    ] {
        assert!(methods.contains(part), "{part}: {methods}");
    }
    assert!(pilot.export(&[]).iter().any(|row| row["standing"] == "returned" && row["included"] == "false"));
}

#[tokio::test]
async fn a_round_made_by_command_or_in_the_console_is_on_no_later_list() {
    let pilot = paid_study("").await;
    let (tacit, console) = (&pilot.tacit, ConsoleClient::set_up(&pilot.server).await);
    let both = format!("{:024x},0.50\n{:024x},0.50\n", 1, 2);
    assert_eq!(of_cohort(tacit, "payments", &["--list", "bonuses"]), both);
    assert_eq!(of_cohort(tacit, "bonuses", &["--pay"]), both);
    assert_eq!(of_cohort(tacit, "bonuses", &["--round", "1"]), both);
    assert_eq!(
        of_cohort(tacit, "payments", &["--list", "bonuses"]) + &of_cohort(tacit, "bonuses", &["--pay"]),
        ""
    );

    tacit.ok(&["sitting", "bonus", "pilot", &format!("{:024x}", 1), "0.8"]);
    for _double_click in 0..2 {
        let page = console.post("/study/pilot/cohort/main/bonuses", &[]).await;
        assert_eq!(page.texts("details[open] textarea"), [format!("{:024x},0.30", 1)]);
    }

    let page = console.post("/study/pilot/cohort/main/bonuses/1/cancel", &[]).await;
    assert!(page.says("1.00 GBP") && page.texts("#round-1").is_empty());
    assert!(
        tacit
            .fails(&["study", "bonuses", "pilot", "--cohort", "main", "--round", "1"])
            .contains("was cancelled")
    );
    assert_eq!(of_cohort(tacit, "bonuses", &["--pay"]), both);
}

#[tokio::test]
async fn the_cohorts_page_takes_the_export_and_has_all_that_prolific_asks_for() {
    let pilot = paid_study("count_activity = true").await;
    let console = ConsoleClient::set_up(&pilot.server).await;
    let upload = async |content: &str| {
        console.upload("/study/pilot/cohort/main/submissions", &[], "export.csv", content.as_bytes()).await
    };
    assert!(upload("Participant id\n").await.says("there is no column \"Status\""));

    let page = upload(&pilot.tacit.read("export.csv")).await;
    assert!(page.says("They finished, and then returned the submission.") && page.says("within 21 days"));
    assert!(page.says("GBP an hour at the") && page.says("Prolific accepts only instructed ones"));
    assert_eq!(page.attributes("#completion-code, #service-title", "value"), ["Pilot", "DONE"]);
    assert!(page.texts("#service-description").concat().contains("We count how often you copy text"));
}

#[tokio::test]
async fn activity_is_counted_only_for_those_whose_consent_said_so_and_excludes_nobody() {
    let pilot = PilotFixture::new("").await;
    let busy = async || {
        let consent = pilot.visitor.get(pilot.link()).await;
        let page = pilot.start().await;
        let mut fields = answers(&page, "");
        fields.extend(
            [("copied", "2"), ("left_tab", "3")].map(|(name, count)| (name.to_owned(), count.to_owned())),
        );
        let has_fields = !page.texts("[name=left_tab]").is_empty();
        pilot.finish(pilot.visitor.submit(&page, &fields).await, "").await;
        (consent.says("We count how often"), has_fields)
    };
    assert_eq!(busy().await, (false, false));
    pilot.tacit.write("pilot.toml", format!("count_activity = true\n{}", pilot.tacit.read("pilot.toml")));
    pilot.tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
    assert_eq!(busy().await, (true, true));

    let [before, after] = &pilot.sittings()[..] else { panic!() };
    assert_eq!(
        (&before["activity"], &after["activity"]),
        (&json!(null), &json!({ "copied": 2, "left_tab": 3 }))
    );
    assert!(after["flags"].as_array().unwrap().ends_with(&[json!("copied"), json!("left_tab")]));
    assert_eq!((&after["standing"], &after["approved"]), (&json!("included"), &json!(true)));
    assert_ne!(before["consent_version"], after["consent_version"]);
    let cohort = &pilot.tacit.json(&["report", "pilot"])["participants"]["cohorts"][0];
    assert_eq!([&cohort["included"], &cohort["flagged"], &cohort["activity_counted"]], [2, 1, 1]);
}

#[tokio::test]
async fn the_appendix_serves_a_board_before_and_a_reviewer_after_and_names_nobody() {
    let pilot =
        paid_study("approval = 'Board <b>7'\nretention = 'Ten years.'\ndebrief = 'It was about models.'")
            .await;
    let tacit = &pilot.tacit;
    of_cohort(tacit, "submissions", &["export.csv"]);
    of_cohort(tacit, "bonuses", &["--pay"]);
    tacit.write("pilot.toml", tacit.read("pilot.toml").replace("You may", "You can"));
    tacit.ok(&["study", "appendix", "pilot.toml", "--out", "board.html"]);
    tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
    tacit.ok(&["study", "appendix", "pilot"]);

    let (before, after) = (tacit.read("board.html"), tacit.read("pilot-appendix.html"));
    let page = ConsoleClient::set_up(&pilot.server).await.get("/study/pilot/appendix").await;
    for html in [&before, &after, &page.body] {
        for part in [
            "Board &lt;b&gt;7",
            "Ten years.",
            "It was about models.",
            "recruited on Prolific",
            "You can <strong>stop",
        ] {
            assert!(html.contains(part), "{part}");
        }
        assert!(html.contains("type=\"radio\"") && !html.contains("DONE") && !html.contains("000000001"));
    }
    assert!(
        !page.says("come back")
            && !page.says("How old are you?")
            && page.says("1 awaiting review and 1 returned")
    );
    assert!(before.contains("A draft of") && !before.contains("Who took part"));
    assert!(
        page.says("An earlier text, to which 2 participants agreed") && page.says("paid: 0.50 GBP in all")
    );
    assert_eq!(page.texts("[aria-label=Participants] tbody td")[..7], ["2", "0", "0", "1", "0", "0", "1"]);
}
