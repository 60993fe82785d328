//! Adaptive cohorts, through the live server.

use futures_util::future::join_all;
use tacit_harness::adaptive_crowd::RecordedCrowd;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::unequal_crowd;
use tacit_harness::visitor::HttpClient;

use crate::participant::{ExportRow, PilotFixture, rows, write_study};

#[tokio::test]
async fn a_study_on_two_servers_takes_forty_percent_fewer_judgments_and_changes_at_most_one_label_in_a_hundred()
 {
    let (tacit, visitor) = (Tacit::new().await, HttpClient::new());
    let crowd = RecordedCrowd::publish(&tacit, 200, 60, 1);
    let servers = [(); 2].map(|()| TestServer::start(&tacit, &["serve"]));
    let links = servers.each_ref().map(|server| RecordedCrowd::link(&tacit, server.url()));
    let mut lengths: Vec<usize> = Vec::new();
    let turned_away = loop {
        let entered = join_all(links.iter().map(|link| RecordedCrowd::enter(&visitor, link))).await;
        if let [Err(page), Err(_)] = &entered[..] {
            break page.heading();
        }
        lengths
            .extend(join_all(entered.into_iter().flatten().map(|page| crowd.finish(&visitor, page))).await);
    };
    assert_eq!(turned_away, "This study has all the answers it needs");
    assert!(lengths[..16].iter().all(|&length| length == 60), "{lengths:?}");

    let outcome = crowd.outcome(&tacit);
    assert!(outcome.saved >= 0.4, "{outcome}");
    assert!(100 * outcome.changed <= outcome.untied, "{outcome}");
    let status = &tacit.json(&["study", "status", "simulated"])["cohorts"][0]["adaptive"];
    assert_eq!([&status["settled"], &status["judgments"]], [200, outcome.judgments]);
    assert_eq!(status["judgments_saved"], 4000 - outcome.judgments);
    assert!(tacit.ok(&["study", "status", "simulated"]).contains("Items settled: 200 of 200"));
}

#[tokio::test]
async fn two_servers_weigh_raters_and_the_export_gives_the_figures_of_the_report() {
    let tacit = Tacit::new().await;
    RecordedCrowd::publish_study(&tacit, 60, "max_votes = 6, weigh_raters = true, reliability_share = 0.2");
    unequal_crowd::settle(&tacit, 2, 1).await;
    let status = &tacit.json(&["study", "status", "simulated"])["cohorts"][0]["adaptive"];
    assert_eq!(status["settled"], 60);

    let exported = unequal_crowd::against_gold(&tacit);
    assert_eq!(exported["consensus"], "weighted");
    assert_eq!(exported["ratings"], status["judgments"]);
    let report = tacit.json(&["report", "simulated", "--out", "report"]);
    let reported = &report["results"][0];
    for key in ["consensus", "krippendorff_alpha", "majority_agreement"] {
        assert_eq!(exported[key].to_string().get(..9), reported[key].to_string().get(..9), "{key}");
    }
}

#[tokio::test]
async fn a_drawn_form_is_in_the_exports_the_sitting_the_report_and_a_bundle() {
    let pilot = PilotFixture::new("adaptive = { max_votes = 6, items_per_form = 30 }").await;
    for _ in 0..2 {
        pilot.finish(pilot.start().await, "(a, b, c)").await;
    }
    let (tacit, export, sittings) = (&pilot.tacit, pilot.export(&[]), pilot.sittings());
    assert!(sittings.iter().all(|sitting| sitting["form"] == "adaptive" && sitting["approved"] == true));
    let first = sittings[0]["participant"].as_str().unwrap();
    let shown = tacit.json(&["sitting", "show", "pilot", first]);
    assert_eq!(
        shown["answers"].as_array().unwrap().len(),
        export.iter().filter(|row| row["participant"] == first).count()
    );

    let is_vote = |row: &&ExportRow| row["measure"] == "classification";
    let votes = export.iter().filter(is_vote).count();
    let report = tacit.json(&["report", "pilot"]);
    assert!(votes > 0, "{votes}");
    assert!(report["results"][0]["ratings"] == votes, "{votes}");
    tacit.ok(&["export", "pilot", "--release", "--out", "release"]);
    assert_eq!(rows(&tacit.read("release/answers.csv")).iter().filter(is_vote).count(), votes);
    assert_eq!(rows(&tacit.read("release/participants.csv")).len(), 2);
    tacit.ok(&["bundle", "pilot", "--out", "pilot.zip"]);
    Tacit::new().await.ok(&["reproduce", tacit.folder().join("pilot.zip").to_str().unwrap()]);
}

#[tokio::test]
async fn a_rehearsal_runs_until_every_item_is_settled_and_can_be_cleared() {
    let tacit = Tacit::new().await;
    write_study(&tacit, "adaptive = { max_votes = 6 }");
    tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
    let settling = || tacit.json(&["study", "status", "pilot"])["cohorts"][1]["adaptive"].take();
    tacit.ok(&["simulate", "pilot"]);
    let rehearsed = settling();
    assert!(rehearsed["items"].is_number(), "{rehearsed}");
    assert!(rehearsed["settled"] == rehearsed["items"], "{rehearsed}");
    tacit.ok(&["simulate", "pilot", "--clear"]);
    assert_eq!(settling()["judgments"], 0);
}

#[tokio::test]
async fn a_tables_rows_leave_one_by_one_with_gold_rows_among_them_and_sides_in_turn() {
    let tacit = Tacit::new().await;
    let gold = |row| if row < 3 { "A" } else { "" };
    let pairs: String =
        (0..15).map(|row| format!("p{row},Ask {row},One {row},Two {row},A,{}\n", gold(row))).collect();
    tacit.write("pairs.csv", format!("id,prompt,answer_a,answer_b,judge,gold\n{pairs}"));
    tacit.ok(&["study", "create", "pairs", "--table", "pairs.csv"]);
    let adaptive = "[[cohort]]\nadaptive = { max_votes = 8, items_per_form = 6 }";
    tacit.write("pairs.toml", tacit.read("pairs.toml").replace("[[cohort]]", adaptive));
    tacit.ok(&["study", "publish", "pairs.toml", "--yes"]);
    tacit.ok(&["simulate", "pairs", "--mix", "careful=100"]);

    let export = rows(&tacit.ok(&["export", "pairs"]));
    let is_check = |row: &ExportRow| row["measure"] == "attention";
    let forms: Vec<&[ExportRow]> = export.chunk_by(|a, b| a["participant"] == b["participant"]).collect();
    assert!(forms.iter().all(|form| form.iter().any(is_check) && !form.iter().all(is_check)));
    assert!(forms[..8].iter().all(|form| form.iter().filter(|row| !is_check(row)).count() == 6));
    let votes: Vec<&ExportRow> =
        export.iter().filter(|row| !is_check(row) && row["included"] == "true").collect();
    let of_one = votes.iter().filter(|row| row["item"] == votes[0]["item"]);
    let sides: Vec<&String> = of_one.map(|row| &row["shown_first"]).collect();
    assert!(sides.len() >= 4, "{sides:?}");
    assert!(sides.windows(2).all(|pair| pair[0] != pair[1]), "{sides:?}");
    assert!((48..96).contains(&votes.len()));
    let report = tacit.json(&["report", "pairs", "--cohort", "open-rehearsal"]);
    assert_eq!(report["results"][0]["ratings"], votes.len());
    let pilot = tacit.json(&["plan", "pairs", "--cohort", "open-rehearsal"])["pilot"].take();
    assert!(pilot["votes"] == 4 && pilot["title"].to_string().contains("first four"), "{pilot}");
}
