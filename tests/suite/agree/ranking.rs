//! `tacit rank`.

use serde_json::json;
use tacit_harness::tacit::Tacit;

use super::assert_has;

const VOTES: &str = include_str!("../../../examples/votes.csv");

#[tokio::test]
async fn the_examples_systems_are_ranked_and_its_judges_leanings_are_found() {
    let tacit = Tacit::new().await;
    tacit.write("votes.csv", VOTES);
    let report = tacit.json(&["rank", "votes.csv", "--against-column", "judge", "--out", "report"]);
    assert_eq!(["a", "d"].map(|it| &report["systems"][format!("made-up-{it}")]["rank"]), [1, 4]);
    for bias in ["first_bias", "longer_bias"] {
        assert!(report["models"]["judge"]["intervals"][bias][0].as_f64().unwrap() > 0.0, "{bias}");
    }
    assert!(
        tacit.read("report/report.html").contains("favours the answer shown first and the longer answer")
    );
    assert!(tacit.folder().join("report/figures/overview.pdf").is_file());
    assert!(!tacit.folder().join("tacit-data").exists());
}

#[tokio::test]
async fn a_questions_votes_said_again_narrow_no_interval() {
    let tacit = Tacit::new().await;
    let (header, rows) = VOTES.split_once('\n').unwrap();
    let interval = |copies: usize, cluster: &str| {
        tacit.write("votes.csv", format!("{header}\n{}", rows.repeat(copies)));
        let report = tacit.json(&["rank", "votes.csv", "--rater-column", "", "--cluster-column", cluster]);
        let ends = &report["systems"]["made-up-a"]["intervals"]["rating"];
        ends[1].as_f64().unwrap() - ends[0].as_f64().unwrap()
    };
    assert!((interval(4, "question_id") / interval(1, "question_id") - 1.0).abs() < 1e-6);
    assert!((interval(4, "") / interval(1, "") - 0.5).abs() < 0.02);
}

#[tokio::test]
async fn a_system_that_never_lost_has_a_win_rate_and_no_rating() {
    let tacit = Tacit::new().await;
    tacit.write("votes.csv", "model_a,model_b,winner\nx,y,a\nx,y,a\nx,y,b\ntop,x,a\ntop,y,a\n");
    let report = tacit.json(&["rank", "votes.csv"]);
    assert_has(&report["systems"]["top"], json!({"rating": null, "win_rate": 1}));
    assert!(report["systems"]["top"]["undefined"]["rating"].is_string());
    assert_has(&report["systems"]["x"], json!({"rating": 1000.0 + 200.0 * 2f64.log10()}));
    assert!(report["caveats"].to_string().contains("top"));
}

#[tokio::test]
async fn a_comparison_study_ranks_its_systems_as_rank_does_on_its_answers() {
    let tacit = Tacit::new().await;
    let pair = |row: usize| [row % 3, (row + 1 + row / 3 % 2) % 3].map(|system| ["x", "y", "z"][system]);
    let row = |row: usize| {
        let [a, b] = pair(row);
        format!("p{row},Question {row},One {row},Another {row},{a},{b},{}\n", ["A", "B", "A", "tie"][row % 4])
    };
    let rows: String = (0..24).map(row).collect();
    tacit.write("pairs.csv", format!("id,question,answer_a,answer_b,model_a,model_b,judge\n{rows}"));
    tacit.ok(&["study", "create", "pairs", "--table", "pairs.csv"]);
    tacit.ok(&["study", "publish", "pairs.toml", "--yes"]);
    tacit.ok(&["simulate", "pairs", "--participants", "12"]);
    let study = tacit.json(&["report", "pairs", "--cohort", "open-rehearsal"]);

    let mut votes = "question_id,model_a,model_b,winner,rater\n".to_owned();
    for answer in crate::participant::rows(&tacit.ok(&["export", "pairs", "--cohort", "open-rehearsal"])) {
        if answer["included"] == "true" && answer["measure"] == study["results"][0]["measure"] {
            let row = answer["item"].rsplit('p').next().unwrap().parse().unwrap();
            votes +=
                &format!("{row},{},{},{}\n", pair(row).join(","), answer["answer"], answer["participant"]);
        }
    }
    tacit.write("votes.csv", votes);
    let ranked = tacit.json(&["rank", "votes.csv"]);
    for system in ["x", "y", "z"] {
        let figures = ["rating", "win_rate"].map(|key| ranked["systems"][system][key].as_f64().unwrap());
        assert_has(&study["systems"][system], json!({"rating": figures[0], "win_rate": figures[1]}));
    }
    assert!(study["results"][0]["system_kendall"].is_number());
}

#[tokio::test]
async fn a_judges_order_passes_over_no_system_in_silence() {
    let tacit = Tacit::new().await;
    tacit.write("votes.csv", VOTES);
    let report = |judged: &dyn Fn(&[&str]) -> String| {
        let rows = VOTES.lines().skip(1).map(|row| judged(&Vec::from_iter(row.split(','))) + "\n");
        tacit.write("judge.csv", format!("question_id,model_a,model_b,winner\n{}", rows.collect::<String>()));
        tacit.json(&["rank", "votes.csv", "--against", "judge.csv"])
    };

    // People's last always wins, and so has no rating.
    let smitten = report(&|row| {
        let side = row[1..3].iter().position(|&system| system == "made-up-d");
        format!("{},{}", row[..3].join(","), side.map_or(row[6], |side| ["a", "b"][side]))
    });
    assert!(smitten["models"]["judge"]["system_kendall"].as_f64().unwrap() < 0.5);

    let renamed = report(&|row| format!("{},{}", row[..3].join(","), row[6]).replace("made-up-a", "other"));
    assert!(renamed["summary"].to_string().contains("3 of the 4 systems"));
    assert!(renamed["caveats"].to_string().contains("judged nothing by made-up-a"));
}

#[tokio::test]
async fn systems_that_are_level_share_their_place() {
    let tacit = Tacit::new().await;
    tacit.write("votes.csv", "model_a,model_b,winner\nx,y,tie\ny,z,tie\n");
    let findings = tacit.json(&["rank", "votes.csv"])["findings"].to_string();
    assert!(findings.contains("share first place"), "{findings}");
    assert!(!findings.contains("Last is"), "{findings}");
}
