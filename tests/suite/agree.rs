//! `tacit agree`, `tacit estimate` and `tacit rank`.

mod estimating;
mod ranking;
mod scores;

use serde_json::{Value, json};
use tacit_harness::tacit::Tacit;

const AGREE: [&str; 4] = ["agree", "ratings.csv", "--against", "model.csv"];

/// Each of `rows` is an item's labels, one for each rater in turn; "-" is a missing rating.
async fn with_files(rows: &[&str], model: &str) -> Tacit {
    let tacit = Tacit::new().await;
    let mut ratings = "item,rater,label\n".to_owned();
    for (item, row) in rows.iter().enumerate() {
        let given = row.split(' ').enumerate().filter(|(_, label)| *label != "-");
        ratings.extend(given.map(|(rater, label)| format!("i{item},r{rater},{label}\n")));
    }
    tacit.write("ratings.csv", ratings);
    tacit.write("model.csv", labels(model));
    tacit
}

fn labels(labels: &str) -> String {
    let rows: String =
        labels.split(' ').enumerate().map(|(item, label)| format!("i{item},{label}\n")).collect();
    format!("item,label\n{rows}")
}

fn agree<'a>(options: &[&'a str]) -> Vec<&'a str> {
    [&AGREE, options].concat()
}

/// Every value in `expected` is in `got`, to nine decimals.
#[track_caller]
fn assert_has(got: &Value, expected: Value) {
    for (key, expected) in expected.as_object().unwrap() {
        match (got.get(key), expected.as_f64()) {
            (Some(Value::Number(got)), Some(expected)) => {
                assert!((got.as_f64().unwrap() - expected).abs() < 1e-9, "{key} is {got}, not {expected}");
            }
            (got, _) => assert_eq!(got, Some(expected), "{key}"),
        }
    }
}

#[tokio::test]
async fn one_label_or_one_rater_gives_nulls_with_their_reasons() {
    let result = with_files(&["yes yes"; 4], "yes yes yes yes").await.json(&AGREE);
    assert_has(&result, json!({"majority_agreement": 1, "fleiss_kappa": null, "gwet_ac1": null}));
    assert_has(&result["models"]["model"], json!({"mha": 1, "cohen_kappa": null, "chi2_p": null}));
    assert_eq!(result["undefined"]["krippendorff_alpha"], "only one label was used");

    let tacit = with_files(&["yes", "no"], "yes yes").await;
    assert_has(&tacit.json(&AGREE)["models"]["model"], json!({"mha": 0.5, "cohen_kappa": 0, "kappa_se": 0}));
    assert!(tacit.ok(&AGREE).contains("(a) Not defined: no item was rated twice."));
    assert!(!tacit.folder().join("tacit-data").exists());
}

#[tokio::test]
async fn missing_ratings_and_ties_are_counted_and_a_label_of_the_model_alone_changes_no_reliability() {
    let tacit = with_files(&["x x x", "x - y", "- y y", "y - -"], "x x z y").await;
    let result = tacit.json(&AGREE);
    // Pairs agree 2/3 of the time; x has 3/8 of the shares; of 7 pairable votes, 4 are x.
    let reliability =
        json!({"fleiss_kappa": 13.0 / 45.0, "gwet_ac1": 19.0 / 51.0, "krippendorff_alpha": 0.5});
    assert_has(&result, json!({"items": 4, "raters": 3, "ratings": 8, "ties": 1}));
    assert_has(&result, reliability.clone());
    assert_has(&tacit.json(&AGREE[..2]), reliability);
    assert_has(&result["models"]["model"], json!({"compared": 3, "mha": 2.0 / 3.0, "chi2_p": null}));
}

#[tokio::test]
async fn ordered_labels_follow_the_levels_and_unused_levels_count() {
    let tacit = with_files(&["poor", "fair", "good", "good"], "fair fair good poor").await;
    let kappa = |levels| tacit.json(&agree(&["--levels", levels]))["models"]["model"].clone();
    assert_has(&kappa("poor,fair,good"), json!({"weighted_kappa": 0}));
    assert_has(&kappa("Poor, Fair,decent,good"), json!({"weighted_kappa": 1.0 - 40.0 / 50.0}));
    assert!(tacit.fails(&agree(&["--levels", "poor,good"])).contains("the levels lack \"fair\""));
    assert!(tacit.fails(&agree(&["--levels", "poor,fair,good,POOR"])).contains("twice"));
}

#[tokio::test]
async fn a_mistaken_option_is_refused_with_its_remedy() {
    let tacit = with_files(&["x y"], "x").await;
    assert!(tacit.fails(&agree(&["--strict-label", "z"])).contains("They have \"x\", \"y\""));
    tacit.write("other/model.tsv", labels("y"));
    assert!(tacit.fails(&agree(&["--against", "other/model.tsv"])).contains("rename one"));
    for option in [["--resamples", "3"], ["--epsilon", "7"], ["--consensus", "mean"]] {
        assert_eq!(tacit.output(&agree(&option)).status.code(), Some(2), "{option:?}");
    }
}

#[tokio::test]
async fn dawid_skene_settles_ties_by_who_is_reliable_and_is_scored_against_gold() {
    let mut rows = [["x x x y", "y y y y", "x x x x", "y y y x"]; 5].concat();
    rows.push("x - - y");
    let tacit = with_files(&rows, "x").await;
    tacit.write("gold.csv", labels(&format!("{}x", "x y ".repeat(10))));
    let with = |rule| tacit.json(&["agree", "ratings.csv", "--gold", "gold.csv", "--consensus", rule]);
    assert_has(&with("majority"), json!({"ties": 1, "gold_compared": 20, "gold_accuracy": 1}));
    let weighed = with("dawid-skene");
    assert_has(&weighed, json!({"ties": 0, "gold_compared": 21, "gold_accuracy": 1}));
    assert!(weighed["rater_reliability"][3]["reliability"].as_f64().unwrap() < 0.5);

    let replay = ["--consensus", "dawid-skene", "--replay-stopping", "--resamples", "0"];
    let stopping =
        &tacit.json(&[&["agree", "ratings.csv", "--gold", "gold.csv"][..], &replay].concat())["stopping"];
    assert_has(stopping, json!({"saved": 0, "gold_accuracy": 20.5 / 21.0}));
    let weighted = ["saved", "gold_accuracy"].map(|key| stopping["weighted"][key].as_f64().unwrap());
    assert!(weighted[0] > 0.2, "{stopping}");
    assert!(weighted[1] > 0.9, "{stopping}");
}

#[tokio::test]
async fn intervals_follow_the_seed_and_widen_when_items_are_clustered() {
    let tacit = with_files(&["x"], &[["x"; 40], ["y"; 40]].concat().join(" ")).await;
    tacit.write("twin.csv", tacit.read("model.csv"));
    let rows: String = (0..80).map(|item| format!("i{item},r,x,t{}\n", item / 8)).collect();
    tacit.write("ratings.csv", format!("item,rater,label,passage\n{rows}"));
    let intervals = |options: &[&str]| tacit.json(&agree(options))["models"]["model"]["intervals"].clone();
    let width = |options| {
        let ends = intervals(options)["mha"].clone();
        ends[1].as_f64().unwrap() - ends[0].as_f64().unwrap()
    };
    assert!(width(&["--cluster-column", "passage"]) > 2.0 * width(&[]));
    assert_ne!(intervals(&["--resamples", "100"]), intervals(&["--resamples", "100", "--seed", "2"]));
    assert_eq!(intervals(&["--resamples", "0"]), json!({}));
    let before = intervals(&["--resamples", "100"]);
    let reversed: String = rows.split_inclusive('\n').rev().collect();
    tacit.write("ratings.csv", format!("item,rater,label,passage\n{reversed}"));
    assert_eq!(intervals(&["--resamples", "100"]), before);
    let difference = &tacit.json(&agree(&["--against", "twin.csv"]))["differences"][0];
    assert_has(difference, json!({"paired_by": "items", "shared": 80}));
    // Models that agree on 80 items may still differ on as many as Wilson's interval of 0 in 80 allows.
    assert!((difference["intervals"]["mha_difference"][1].as_f64().unwrap() - 0.0458).abs() < 1e-4);
}

#[tokio::test]
async fn the_folder_holds_the_same_bytes_every_time_and_its_json_is_what_is_printed() {
    let tacit = with_files(&["oui oui", "déçu déçu", "oui déçu"], "oui oui oui").await;
    let printed = tacit.ok(&["agree", "ratings.csv", "--out", "first", "--json"]);
    tacit.ok(&["agree", "ratings.csv", "--out", "second"]);
    assert_eq!(tacit.read("first/report.json"), printed);
    assert!(tacit.read("first/figures/shares-label.svg").contains("déçu"));
    for name in
        ["report.html", "tables/reliability.csv", "figures/shares-label.png", "figures/shares-label.pdf"]
    {
        let bytes = |folder: &str| std::fs::read(tacit.folder().join(folder).join(name)).unwrap();
        assert!(bytes("first") == bytes("second"), "{name}");
    }
}

#[tokio::test]
async fn a_column_named_from_the_data_keeps_its_name() {
    let tacit = with_files(&["-1", "1", "A", "A+", "🙂"], "-1 1 A A+ 🙂").await;
    tacit.write("Judge-1.5.csv", tacit.read("model.csv"));
    tacit.ok(&agree(&["--against", "Judge-1.5.csv", "--out", "out"]));
    let header =
        |name: &str| tacit.read(&format!("out/tables/{name}.csv")).lines().next().unwrap().to_owned();
    assert!(header("confusion-label").ends_with(",-1,1,A,A+,🙂"), "{}", header("confusion-label"));
    assert!(header("items").ends_with(",model,Judge-1.5"), "{}", header("items"));
}

#[tokio::test]
async fn the_prose_owns_up_to_few_votes_ties_and_what_was_compared() {
    let says = |result: Value, key: &str, words: &str| {
        assert!(result[key].to_string().contains(words), "{}", result[key])
    };
    let tied = with_files(&["x y", "y x"], "x y").await;
    says(tied.json(&AGREE[..2]), "warnings", "fewer than 3 votes on average, so");
    says(tied.json(&AGREE[..2]), "warnings", "Over a tenth of the items are tied");
    says(tied.json(&AGREE), "findings", "There is no MHA for model");

    let alone = with_files(&["x", "y", "x", "y"], "x y y x").await;
    alone.write("part.csv", labels("x x y"));
    says(alone.json(&AGREE), "warnings", "majority agreement is 100% by definition");
    let compared = alone.json(&agree(&["--against", "part.csv"]));
    says(compared, "findings", "on the 3 items with a consensus that both labelled, the difference in MHA");
}

#[tokio::test]
async fn a_replay_of_stopping_is_in_the_json_the_summary_and_the_report() {
    let tacit = with_files(&["a a a a a a a a", "a a a b b b"], "a a").await;
    assert_eq!(tacit.json(&AGREE).get("stopping"), None);
    let stopping = tacit.json(&agree(&["--replay-stopping"]))["stopping"].take();
    assert_has(&stopping, json!({"changed": 0, "ties": 1, "ties_decided": 1, "orders": 1000}));
    assert_has(&stopping["plain"], json!({"saved": 4.0 / 14.0, "changed": 0, "ties_decided": 0}));
    // The tie stops after four votes in two orders of five, and otherwise after five.
    assert!((stopping["saved"].as_f64().unwrap() - 5.4 / 14.0).abs() < 0.005, "{stopping}");

    let summary = tacit.ok(&agree(&["--replay-stopping", "--out", "report", "--resamples", "0"]));
    assert!(summary.contains("would have saved"), "{summary}");
    assert!(summary.contains("28.6%"), "{summary}");
    assert!(tacit.read("report/tables/stopping.csv").contains("votes_saved"));
    assert_eq!(stopping.get("weighted"), None);
}

#[tokio::test]
async fn with_first_four_people_are_scored_on_those_and_the_consensus_on_all() {
    let whole = with_files(&["a a a a", "b b a a a a a", "b a b b b b b"], "a a b").await;
    let result = whole.json(&agree(&["--first-four"]));
    let cut = with_files(&["a a a a", "b b a a", "b a b b"], "a a b").await.json(&AGREE);
    for figure in ["fleiss_kappa", "krippendorff_alpha", "gwet_ac1", "majority_agreement", "human_ceiling"] {
        assert!(result[figure].is_number(), "{figure}");
        assert!(result[figure] == cut[figure], "{figure}");
    }
    assert_has(
        &result["models"]["model"],
        json!({"compared": 3, "ceiling_gap": cut["models"]["model"]["ceiling_gap"]}),
    );
    assert!(result["methods"].as_str().unwrap().contains("first four votes"));
}
