//! `tacit estimate`.

use serde_json::Value;
use tacit_harness::tacit::Tacit;

const RATINGS: &str = include_str!("../../../examples/ratings.csv");
const TABLE: &str = include_str!("../../../examples/labelled.csv");
const ESTIMATE: [&str; 4] = ["estimate", "ratings.csv", "--against", "table.csv"];

async fn with_files(ratings: &str, table: &str) -> Tacit {
    let tacit = Tacit::new().await;
    tacit.write("ratings.csv", ratings);
    tacit.write("table.csv", table);
    tacit
}

fn estimate<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&ESTIMATE, more].concat()
}

fn without_column(table: &str, column: usize) -> String {
    let row = |row: &str| {
        let cells = row.split(',').enumerate().filter(|&(at, _)| at != column);
        Vec::from_iter(cells.map(|(_, cell)| cell)).join(",") + "\n"
    };
    table.lines().map(row).collect()
}

fn near(value: &Value, expected: f64) -> bool {
    (value.as_f64().unwrap() - expected).abs() < 1e-9
}

#[tokio::test]
async fn the_clusters_may_be_in_either_file_and_must_not_conflict() {
    let tacit = with_files(RATINGS, TABLE).await;
    let report = tacit.json(&ESTIMATE);
    assert_eq!([&report["rows"], &report["contexts"], &report["rated_contexts"]], [600, 200, 30]);
    assert!(report["caveats"][0].as_str().unwrap().starts_with("Tacit did not draw this sample"));
    let wrong = &report["shares"]["wrong"];
    assert!(near(&wrong["people_only"], 52.0 / 360.0));
    assert!(near(&wrong["models"]["table"], TABLE.matches(",wrong").count() as f64 / 600.0));

    for (ratings, table) in
        [(without_column(RATINGS, 3), TABLE.into()), (RATINGS.into(), without_column(TABLE, 1))]
    {
        let other = with_files(&ratings, &table).await.json(&ESTIMATE);
        assert!(near(&other["shares"]["wrong"]["gain"], wrong["gain"].as_f64().unwrap()));
    }
    tacit.write("table.csv", TABLE.replace("text01-a,text01", "text01-a,text02"));
    assert!(tacit.fails(&ESTIMATE).contains("are both in cluster \"text01\" here"));
}

#[tokio::test]
async fn faults_of_the_table_are_named() {
    let tacit = with_files(RATINGS, &format!("{TABLE}text200-c,text200,wrong\n")).await;
    assert!(tacit.fails(&ESTIMATE).contains("line 602: item \"text200-c\" is also on line 601"));

    tacit.write("table.csv", TABLE.replace("text01-a,", "other,"));
    assert!(tacit.json(&ESTIMATE)["notes"].to_string().contains("lacks 1 rated item"));
    assert!(tacit.fails(&estimate(&["--by", "topic"])).contains("table.csv: there is no column \"topic\""));
}

#[tokio::test]
async fn scores_are_estimated_by_system_and_by_group_and_without_a_model() {
    let score = |item: usize| 1 + item % 2 + item / 2 % 3;
    let ratings: String = (0..60).map(|item| format!("i{item},r{item},{}\n", score(item))).collect();
    let row = |item: usize| format!("i{item},s{},t{},{}\n", item % 2, item % 5, score(item) as f64 * 0.123);
    let table = format!("item,system,topic,metric\n{}", String::from_iter((0..600).map(row)));
    let tacit = with_files(&format!("item,rater,label\n{ratings}"), &table).await;

    let options = ["--system-column", "system", "--by", "topic"];
    let report = tacit.json(&estimate(&options));
    assert!(
        near(&report["mean"]["estimate"], 2.5) && near(&report["systems"]["s1"]["mean"]["estimate"], 3.0)
    );
    assert_eq!([&report["differences"][0]["first"], &report["models_with_own_scale"][0]], ["s1", "table"]);
    assert_eq!(report["groups"]["t3"]["rated_rows"], 12);
    assert_eq!(
        tacit.json(&estimate(&["--by", "system", "--against-column", "metric"]))["groups"]["s0"]["rows"],
        300
    );

    tacit.write(
        "table.csv",
        format!("item\n{}", String::from_iter((0..600).map(|item| format!("i{item}\n")))),
    );
    let report = tacit.json(&ESTIMATE);
    assert!(near(&report["mean"]["gain"], 1.0) && near(&report["shares"]["4"]["estimate"], 1.0 / 6.0));
}

#[tokio::test]
async fn compared_systems_get_win_rates() {
    let ratings: String =
        (0..40).map(|item| format!("i{item},r{item},{}\n", ["model_a", "tie"][item % 2])).collect();
    let table: String = (0..400).map(|item| format!("i{item},x,y\n")).collect();
    let tacit =
        with_files(&format!("item,rater,label\n{ratings}"), &format!("item,model_a,model_b\n{table}")).await;
    let report = tacit.json(&ESTIMATE);
    assert!(near(&report["systems"]["x"]["win_rate"]["estimate"], 0.75));
    assert!(near(&report["differences"][0]["win_rate"]["estimate"], 0.5));
}

#[tokio::test]
async fn the_files_may_come_in_any_order_and_every_column_that_fits_is_used() {
    let tacit = with_files(RATINGS, TABLE).await;
    tacit.write("short.csv", TABLE.lines().take(500).collect::<Vec<_>>().join("\n"));
    let wrong = |files: [&str; 2]| {
        let report = tacit.json(&["estimate", "ratings.csv", "--against", files[0], "--against", files[1]]);
        assert_eq!(report["rows"], 600);
        report["shares"]["wrong"]["estimate"].clone()
    };
    assert!(near(&wrong(["short.csv", "table.csv"]), wrong(["table.csv", "short.csv"]).as_f64().unwrap()));

    let row = |(place, row): (usize, &str)| {
        let (start, label) = row.rsplit_once(',').unwrap();
        let second = if place % 7 == 0 { "factual" } else { label };
        let chance = if label == "wrong" { 0.9 } else { 0.1 };
        format!("{start},{label},{},{chance}\n", if place == 599 { "factaul" } else { second })
    };
    let rows = String::from_iter(TABLE.lines().skip(1).enumerate().map(row));
    tacit.write("table.csv", format!("item,cluster,one,two,chance\n{rows}"));
    let both = tacit.json(&ESTIMATE);
    assert_eq!(both["models"], serde_json::json!(["one", "two"]));
    assert_eq!(both["shares"].as_object().unwrap().len(), 3);

    // Once standardised, this probability is the same predictor as the label.
    let gain =
        |column| tacit.json(&estimate(&["--against-column", column]))["shares"]["wrong"]["gain"].take();
    assert!(near(&gain("chance"), gain("one").as_f64().unwrap()));
}
