//! Scores, classes, sets and several criteria.

use serde_json::{Value, json};
use tacit_harness::tacit::Tacit;

use super::{AGREE, agree, assert_has, labels, with_files};

const SCORES: &str = include_str!("../../../examples/scores.csv");
const STEPS: [&str; 8] = ["1 1 2", "2 2 2", "2 3 3", "3 3 3", "3 3 4", "3 3 3", "4 4 5", "3 3 3"];

/// `model` follows people a step too high, and `flat` nearly always gives their commonest score.
async fn with_two_judges() -> Tacit {
    let tacit = with_files(&STEPS, "2 3 4 4 4 4 5 4").await;
    tacit.write("flat.csv", labels("3 3 3 3 3 3 2 3"));
    tacit
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[tokio::test]
async fn whole_numbers_are_ranked_only_once_it_is_said_what_they_are() {
    let tacit = with_two_judges().await;
    let ranking =
        |more: &[&str]| tacit.json(&agree(&[&["--against", "flat.csv"], more].concat()))["ranking"].take();
    assert_eq!(ranking(&[]), Value::Null);
    assert_eq!(ranking(&["--scale", "ordinal"]), json!(["model", "flat"]));
    assert_eq!(ranking(&["--levels", "1,2,3,4,5"]), json!(["model", "flat"]));
    assert_eq!(ranking(&["--scale", "nominal"]), json!(["flat", "model"]));
    assert!(tacit.ok(&agree(&["--against", "flat.csv"])).contains("both readings"));
}

#[tokio::test]
async fn errors_are_from_peoples_mean_and_the_furthest_item_leads_the_disagreements() {
    let tacit = with_two_judges().await;
    let report = tacit.json(&["agree", "ratings.csv", "--against", "flat.csv", "--scale", "interval"]);
    // In thirds, the errors are 5, 3, 1, 0, -1, 0, -7 and 0.
    let errors = json!({"mae": 17.0 / 24.0, "mean_error": 1.0 / 24.0, "rmse": (85.0_f64 / 72.0).sqrt()});
    assert_has(&report["models"]["flat"], errors);
    assert_eq!([0, 1].map(|place| &report["disagreements"][place]["item"]), ["i6", "i0"]);
}

#[tokio::test]
async fn a_continuous_metric_on_another_scale_is_correlated_and_has_no_mha() {
    let tacit = with_files(&["1 1", "2 2", "3 3", "5 5"], "0.11 0.21 0.31 0.51").await;
    let model = &tacit.json(&AGREE)["models"]["model"];
    assert_has(model, json!({"pearson": 1, "spearman": 1, "kendall": 1}));
    assert!(model["mha"].is_null());
}

#[tokio::test]
async fn continuous_scores_with_decimal_commas_give_the_same_figures() {
    let tacit = Tacit::new().await;
    let row = |item: usize| format!("i{item};{}.25;{}.5;{}.125\n", item, item * 7 % 40, item * 11 % 37 + 1);
    let table = format!("item;ana;bo;chen\n{}", (0..40).map(row).collect::<String>());
    let table = format!("{table}i40;0.25;-0.25;0.125\n");
    let alpha = |table: &str| {
        tacit.write("ratings.csv", table);
        tacit.json(&["agree", "ratings.csv"])["krippendorff_alpha_interval"].as_f64().unwrap()
    };
    assert_eq!(alpha(&table.replace('.', ",")), alpha(&table));
}

#[tokio::test]
async fn words_are_scores_once_their_order_is_given() {
    let tacit = with_files(&["poor poor", "fair fair", "good good"], "poor fair good").await;
    assert!(tacit.fails(&agree(&["--scale", "ordinal"])).contains("--levels"));
    assert_has(
        &tacit.json(&agree(&["--levels", "poor,fair,good"]))["models"]["model"],
        json!({"spearman": 1}),
    );
}

#[tokio::test]
async fn each_class_has_its_precision_and_recall() {
    let tacit = with_files(&["x", "x", "x", "y"], "x x y y").await;
    let model = &tacit.json(&AGREE)["models"]["model"];
    assert_has(&model["classes"]["x"], json!({"precision": 1, "recall": 2.0 / 3.0, "f1": 0.8}));
    assert_has(model, json!({"macro_f1": f64::midpoint(0.8, 2.0 / 3.0)}));
}

#[tokio::test]
async fn sets_that_overlap_agree_in_part_and_each_member_is_a_class() {
    let tacit = with_files(&["a#b a", "a a", "c c", "b#c b#c"], "a a c b").await;
    let report = tacit.json(&agree(&["--set-separator", "#"]));
    assert!(report["krippendorff_alpha_masi"].as_f64() > report["krippendorff_alpha"].as_f64());
    assert_eq!(keys(&report["set_members"]), ["a", "b", "c"]);
    assert_has(&report["models"]["model"]["classes"]["c"], json!({"precision": 1, "recall": 0.5}));
}

#[tokio::test]
async fn three_out_of_three_is_not_certain() {
    let tacit = with_files(&["x x", "y y", "x x"], "x y x").await;
    assert!(tacit.ok(&AGREE).contains("100.0% [43.9, 100.0]"));
}

#[tokio::test]
async fn a_criterion_has_the_figures_of_its_rows_alone_and_systems_their_means() {
    let tacit = Tacit::new().await;
    tacit.write("scores.csv", SCORES);
    let common = ["agree", "scores.csv", "--against-column", "careful_judge", "--scale", "ordinal"];
    let with = |more: &str| tacit.json(&[&common[..], &Vec::from_iter(more.split(' '))].concat());
    let together = with("--by criterion --system-column system --out report");
    let alone = with("--where criterion=fluency --system-column system");
    assert_eq!(keys(&together["groups"]), ["coherence", "fluency"]);
    for key in ["models", "systems", "icc1k"] {
        assert_eq!(together["groups"]["fluency"][key], alone[key], "{key}");
    }

    let rows = SCORES.lines().filter(|row| row.contains("made-up-d") && row.contains("fluency"));
    let total: f64 = rows.map(|row| row.split(',').nth(6).unwrap().parse::<f64>().unwrap()).sum();
    assert_has(&alone["systems"]["made-up-d"], json!({"mean": total / 90.0, "rank": 4}));
    assert!(tacit.read("report/tables/overview.csv").contains("fluency"));
}

#[tokio::test]
async fn criteria_in_columns_are_read_as_criteria_in_rows() {
    let tacit = Tacit::new().await;
    let mut columns = "item,rater,tone,clarity\n".to_owned();
    let mut rows = "item,rater,criterion,label\n".to_owned();
    for (item, rater) in (0..12).flat_map(|item| (0..3).map(move |rater| (item, rater))) {
        let [tone, clarity] = [1 + (item + rater / 2) % 5, 1 + (item * 2 + rater) % 4];
        columns += &format!("i{item},r{rater},{tone},{clarity}\n");
        rows += &format!("i{item},r{rater},tone,{tone}\ni{item},r{rater},clarity,{clarity}\n");
    }
    tacit.write("columns.csv", columns);
    tacit.write("rows.csv", rows);
    let groups = |options: &[&str]| tacit.json(&[&["agree"], options].concat())["groups"].take();
    let by_columns = groups(&["columns.csv", "--criteria", "tone,clarity"]);
    let by_rows = groups(&["rows.csv", "--by", "criterion"]);
    for criterion in ["tone", "clarity"] {
        assert_has(&by_columns[criterion], json!({"icc1": by_rows[criterion]["icc1"].as_f64().unwrap()}));
    }
}

#[tokio::test]
async fn criteria_are_not_pooled_to_rank_the_judges() {
    let tacit = Tacit::new().await;
    // `blind` knows only that tone gets the higher scores. `close` follows each criterion, on one level for both.
    let mut table = "item,criterion,rater,label,blind,close\n".to_owned();
    for (item, (criterion, level)) in
        (0..12).flat_map(|item| [("sense", 1), ("tone", 5)].map(|it| (item, it)))
    {
        let [score, blind, close] = [level + item % 3, level + item / 3 % 2, 3 + item % 3];
        table.extend((0..2).map(|rater| format!("i{item},{criterion},r{rater},{score},{blind},{close}\n")));
    }
    tacit.write("ratings.csv", table);
    let options =
        "agree ratings.csv --by criterion --scale interval --against-column blind --against-column close";
    let report = tacit.json(&Vec::from_iter(options.split(' ')));
    assert!(report["models"]["blind"]["spearman"].as_f64() > report["models"]["close"]["spearman"].as_f64());
    assert_eq!(report["ranking"], json!(["close", "blind"]));
    assert!(!report["findings"].to_string().contains("blind ahead"));
}

#[tokio::test]
async fn a_stray_number_stops_and_a_longer_scale_is_only_correlated() {
    let rows = ["1 1", "2 2", "3 3", "4 4", "5 5"].repeat(3);
    let tacit = with_files(&rows, "1 2 3 4 5 1 2 3 4 5 1 2 3 4 45").await;
    assert!(tacit.fails(&agree(&["--scale", "ordinal"])).contains("--missing 45"));

    tacit.write("model.csv", labels(["6 7 8 9 10"; 3].join(" ").as_str()));
    assert!(tacit.fails(&AGREE).contains("--scale ordinal"));
    let report = tacit.json(&agree(&["--scale", "ordinal"]));
    assert_has(&report["models"]["model"], json!({"spearman": 1, "mha": null}));
    assert!(report["caveats"].to_string().contains("another scale"));
}

#[tokio::test]
async fn a_study_of_a_scale_ranks_its_systems_and_correlates_a_metric() {
    let tacit = Tacit::new().await;
    let row = |row: usize| {
        format!("t{row},Text {row},{},{},0.{}{row:02}\n", ["x", "y", "z"][row % 3], 1 + row % 5, row % 5)
    };
    tacit
        .write("texts.csv", format!("id,text,system,judge,metric\n{}", (0..30).map(row).collect::<String>()));
    let create =
        ["study", "create", "scale", "--table", "texts.csv", "--model", "judge", "--model", "metric"];
    assert!(tacit.fails(&create).contains("continuous"));
    tacit.ok(&[&create[..], &["--labels", "1,2,3,4,5", "--system", "system"]].concat());
    tacit.ok(&["study", "publish", "scale.toml", "--yes"]);
    tacit.ok(&["simulate", "scale", "--participants", "20"]);

    let report = tacit.json(&["report", "scale", "--cohort", "open-rehearsal", "--out", "report"]);
    let [judge, metric] = [0, 1].map(|model| &report["results"][model]);
    assert_has(metric, json!({"source": "metric", "mha": null, "scored": judge["scored"]}));
    assert!((metric["spearman"].as_f64().unwrap() - judge["spearman"].as_f64().unwrap()).abs() < 0.15);
    assert_eq!(report["systems"].as_object().unwrap().len(), 3);
    assert!(tacit.ok(&["export", "scale", "--cohort", "open-rehearsal"]).contains("score_metric"));
}

#[tokio::test]
async fn a_criterion_is_one_however_it_is_spelled() {
    let tacit = Tacit::new().await;
    let rows = "1,tone,a,2\n1,Tone.,b,2\n1,sense,a,1\n1,sense,b,3\n2,tone,a,3\n2,tone,b,3\n2,sense,a,1\n2,sense,b,1\n";
    tacit.write("ratings.csv", format!("item,criterion,rater,label\n{rows}"));
    tacit.write("model.csv", "item,criterion,label\n1,TONE,2\n1,SENSE,1\n2,TONE,3\n2,SENSE,1\n");
    let tone = &tacit.json(&agree(&["--by", "criterion"]))["groups"]["tone"];
    assert_has(tone, json!({"items": 2, "ratings": 4}));
    assert_has(&tone["models"]["model"], json!({"compared": 2, "mha": 1}));
}
