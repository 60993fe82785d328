//! Users' own prompts as judges of a table.

mod console;

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tacit_forms::observations::population::Population;
use tacit_harness::tacit::Tacit;

use crate::participant::rows;
use crate::pipeline::mock::{ModelServer, completion};

const ROWS: usize = 48;
/// Those from this one on are not rated at first.
const RATED: usize = 40;

/// Two rows share a topic. People say `even` of an even number.
fn table() -> String {
    let row = |n: usize| format!("r{n},Topic {},Number {n} {{{{topic}}}},even,\n", n / 2);
    format!("id,topic,text,old,gold\n{}", String::from_iter((0..ROWS).map(row)))
}

fn parity(number: usize) -> &'static str {
    ["even", "odd"][number % 2]
}

fn rate(tacit: &Tacit, numbers: std::ops::Range<usize>) {
    let votes =
        numbers.flat_map(|n| ["ana", "bo", "cy"].map(|rater| format!("r{n},{rater},{}\n", parity(n))));
    tacit.write("ratings.csv", format!("item,rater,label\n{}", String::from_iter(votes)));
    tacit.ok(&["import", "sums", "ratings.csv", "--cohort", "crowd", "--yes"]);
}

/// `Careless` calls a multiple of 3 odd, and `Careful` is right but for multiples of 10, on which it rambles.
async fn model() -> ModelServer {
    ModelServer::answering(|_, body| {
        let prompt = body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap();
        let number: usize = prompt.split(' ').find_map(|word| word.parse().ok()).unwrap();
        completion(&match prompt.starts_with("Careless") {
            true => format!(
                "<b>Saw {number}</b>.\nVerdict: {}",
                if number.is_multiple_of(3) { "odd" } else { parity(number) }
            ),
            false if number.is_multiple_of(10) => "It is hard to say.".to_owned(),
            false => {
                json!({ "why": format!("Saw {number}"), "halves": number.is_multiple_of(2) }).to_string()
            }
        })
    })
    .await
}

async fn rated(model: &ModelServer) -> Tacit {
    let tacit = model.tacit(0).await;
    tacit.write("sums.csv", table());
    let columns =
        ["--text", "text", "--context", "topic", "--model", "old", "--gold", "gold", "--labels", "even,odd"];
    tacit.ok(&[&["study", "create", "sums", "--table", "sums.csv"], &columns[..]].concat());
    tacit.ok(&["study", "publish", "sums.toml", "--yes"]);
    rate(&tacit, 0..RATED);
    tacit.write("v1.txt", "Careless {\"a\": {\"b\": 1}} {{text}}");
    tacit.write("v2.txt", "Careful {{ text }}");
    tacit
}

fn judge(tacit: &Tacit, words: &str) -> Value {
    tacit.json(&Vec::from_iter(["judge", "sums"].into_iter().chain(words.split(' '))))
}

const V1: &str = "--prompt v1.txt --model openai:mock";
const V2: &str = "--prompt v2.txt --model openai:mock --json-field halves --read true=even --read false=odd";

fn bundled_observations(tacit: &Tacit) -> String {
    tacit.ok(&["bundle", "sums", "--out", "sums.zip"]);
    let file = std::fs::File::open(tacit.folder().join("sums.zip")).unwrap();
    std::io::read_to_string(zip::ZipArchive::new(file).unwrap().by_name("observations.json").unwrap())
        .unwrap()
}

fn numbers(review: &Value, outcome: &str) -> BTreeSet<usize> {
    let listed = review["listed_rows"].as_array().unwrap().iter().filter(|row| row["outcome"] == outcome);
    listed.map(|row| row["id"].as_str().unwrap()[1..].parse().unwrap()).collect()
}

#[tokio::test]
async fn two_versions_are_compared_on_the_working_part_and_the_hidden_one_is_counted() {
    let model = model().await;
    let tacit = rated(&model).await;
    let before = tacit.json(&["report", "sums"]);
    assert_eq!(judge(&tacit, &format!("{V1} --estimate"))["calls"], RATED);
    assert!(model.requests().is_empty());

    judge(&tacit, V1);
    let sent = Vec::from_iter(
        model.requests().iter().map(|it| serde_json::from_str::<Value>(it).unwrap()["messages"].take()),
    );
    assert!(sent.contains(
        &json!([{ "role": "user", "content": "Careless {\"a\": {\"b\": 1}} Number 7 {{topic}}" }])
    ));
    judge(&tacit, V2);
    assert_eq!(model.requests().len(), 2 * RATED);

    // The column is wrong on each odd row, which tells the contexts of the working part.
    let odd = numbers(&judge(&tacit, "compare old v2"), "mended");
    let working = BTreeSet::from_iter(odd.iter().flat_map(|n| [n - 1, *n]));
    assert!((10..30).contains(&working.len()));
    let among = |test: fn(&usize) -> bool| BTreeSet::from_iter(working.iter().copied().filter(test));
    let compared = judge(&tacit, "compare v1 v2");
    let (mended, failed) =
        (among(|n| n.is_multiple_of(6) && !n.is_multiple_of(10)), among(|n| n.is_multiple_of(10)));
    assert_eq!(
        [numbers(&compared, "mended"), numbers(&compared, "failed")],
        [mended.clone(), failed.clone()]
    );
    let gain = mended.len() as f64 / (working.len() - failed.len()) as f64;
    assert!((compared["difference"]["mha_difference"].as_f64().unwrap() - gain).abs() < 1e-9);
    assert!(compared["listed_rows"][0]["verdicts"][0]["reasons"][0].as_str().unwrap().contains("Saw"));

    let hidden = judge(&tacit, "compare v1 v2 --hidden");
    assert_eq!((&hidden["rows"], &hidden["listed_rows"]), (&json!(RATED - working.len()), &json!([])));
    judge(&tacit, "show v1 --hidden");
    judge(&tacit, "delete v1");

    let report = tacit.json(&["report", "sums"]);
    assert!(report["results"] == before["results"]);
    assert!(report["methods"].as_str().unwrap().contains("used 2 times, for 2 versions"));
    let [ranking] = &report["judges"]["rankings"].as_array().unwrap()[..] else {
        panic!("the hidden part is shown")
    };
    assert_eq!(ranking["ranking"][0]["name"], "v2");
    assert_eq!(ranking["ranking"][0]["failures"], failed.len());
    assert_eq!(ranking["ranking"][1]["compared"], working.len());

    assert_eq!(bundled_observations(&tacit).matches("\"label_v2\"").count(), working.len());
    tacit.ok(&["reproduce", "sums.zip"]);
}

#[tokio::test]
async fn a_judge_is_asked_only_about_new_and_changed_rows_and_then_labels_the_table() {
    let model = model().await;
    let tacit = rated(&model).await;
    let refusal =
        |words: &str| tacit.fails(&Vec::from_iter(["judge", "sums"].into_iter().chain(words.split(' '))));
    for (prompt, fault) in [
        ("{{gold}} {{text}}", "right answers"),
        ("{{txet}}", "no column `txet`"),
        ("{text}", "write `{{text}}`"),
    ] {
        tacit.write("bad.txt", prompt);
        assert!(refusal("--prompt bad.txt --model openai:mock").contains(fault), "{prompt}");
    }
    assert!(refusal(&format!("{V1} --read yes=uneven")).contains("Choose from: even, odd"));
    assert!(refusal(&format!("{V1} --name old")).contains("another name"));
    assert!(refusal(&format!("{V2} --max-calls 7")).contains("7 of 40 rows done"));
    assert!(refusal(&format!("{V1} --name v1")).contains("never changes"));
    assert!(refusal("export v1").contains("has not labelled"));

    rate(&tacit, RATED..RATED + 4);
    judge(&tacit, "label v1 --max-calls 100");
    assert_eq!(model.requests().len(), ROWS);
    let labels = rows(&tacit.ok(&["judge", "sums", "export", "v1"]));
    let shown = |n: usize| ["item", "cluster", "label"].map(|column| labels[n][column].as_str());
    assert_eq!((labels.len(), shown(47), shown(10)), (ROWS, ["r47", "r46", "odd"], ["r10", "r10", ""]));
    let listed = judge(&tacit, "list");
    assert_eq!(listed["hidden_use"], json!({ "times": 1, "versions": 1 }));
    assert_eq!(listed["rankings"][1]["part"], "hidden");

    tacit.write("sums.toml", tacit.ok(&["study", "show", "sums"]));
    tacit.write("sums.csv", table().replace("Number 1", "The number 1"));
    tacit.ok(&["study", "publish", "sums.toml", "--yes", "--keep", "all"]);
    let changed = judge(&tacit, "list");
    assert_eq!(changed["judges"][0]["whole_table"], "outdated");
    assert!(changed["warnings"][1].as_str().unwrap().contains("has not been asked about"));
    let again = judge(&tacit, "run v1");
    assert_eq!(model.requests().len(), ROWS + 11);
    assert_eq!(
        (&again["warnings"], &again["rankings"][0]["rows"]),
        (&json!([changed["warnings"][0]]), &listed["rankings"][0]["rows"])
    );
}

#[tokio::test]
async fn a_pair_is_asked_in_both_orders_and_orders_that_differ_are_a_tie() {
    // It prefers a good answer, and otherwise the first.
    let reply = |body: &Value| {
        if body["messages"][0]["content"].as_str().unwrap().contains("2: good") { "[[B]]" } else { "[[A]]" }
    };
    let model = ModelServer::answering(move |_, body| completion(reply(body))).await;
    let tacit = model.tacit(0).await;
    let pairs = [("good", "poor", "a"), ("poor", "good", "b"), ("poor", "weak", "tie")];
    let row = |n: usize| format!("r{n},{} {n},{} {n}\n", pairs[n % 3].0, pairs[n % 3].1);
    tacit.write("pairs.csv", format!("id,answer_a,answer_b\n{}", String::from_iter((0..18).map(row))));
    tacit.ok(&["study", "create", "sums", "--table", "pairs.csv"]);
    tacit.ok(&["study", "publish", "sums.toml", "--yes"]);
    tacit.write("v1.txt", "1: {{answer_a}}\n2: {{answer_b}}");

    // A judge can label the table before anyone has rated a row.
    judge(&tacit, V1);
    judge(&tacit, "label v1");
    assert_eq!(model.requests().len(), 36);
    let labels = rows(&tacit.ok(&["judge", "sums", "export", "v1"]));
    assert!((0..18).all(|n| labels[n]["label"] == pairs[n % 3].2));

    let votes = (0..18).flat_map(|n| ["ana", "bo"].map(|rater| format!("r{n},{rater},{}\n", pairs[n % 3].2)));
    tacit.write("ratings.csv", format!("item,rater,label\n{}", String::from_iter(votes)));
    tacit.ok(&["import", "sums", "ratings.csv", "--cohort", "crowd", "--yes"]);
    let listed = judge(&tacit, "list");
    let steady = |part: &Value| {
        part["ranking"][0]["order_consistency"].as_f64().unwrap() * part["rows"].as_f64().unwrap()
    };
    assert!((listed["rankings"].as_array().unwrap().iter().map(steady).sum::<f64>() - 12.0).abs() < 1e-9);
}

#[tokio::test]
async fn a_judge_that_has_labelled_a_sampled_table_is_among_the_columns_of_its_estimate() {
    let model = model().await;
    let tacit = model.tacit(0).await;
    // Without ids, a row goes by its number in the whole table.
    tacit.write(
        "sums.csv",
        format!("text\n{}", String::from_iter((0..ROWS).map(|n| format!("Number {n}\n")))),
    );
    tacit.ok(&[
        "study",
        "create",
        "sums",
        "--table",
        "sums.csv",
        "--labels",
        "even,odd",
        "--judgments",
        "12",
    ]);
    tacit.ok(&["study", "publish", "sums.toml", "--yes"]);
    tacit.write("v2.txt", "Careful {{text}}");
    judge(&tacit, V2);
    let live_models =
        || tacit.json(&["study", "status", "sums"])["cohorts"][0]["sample"]["estimates"][0]["models"].take();
    assert_eq!(live_models(), json!([]));
    judge(&tacit, "label v1");
    assert_eq!(live_models(), json!(["v1"]));
    tacit.write("sums.toml", tacit.read("sums.toml").replace("[table]\n", "[table]\nrows_apart = true\n"));
    tacit.ok(&["study", "publish", "sums.toml", "--yes"]);
    assert_eq!(judge(&tacit, "list")["judges"][0]["whole_table"], "outdated");
    assert_eq!(live_models(), json!(["v1"]));

    let observed: Value = serde_json::from_str(&bundled_observations(&tacit)).unwrap();
    let population: Population = serde_json::from_value(observed["sample"]["population"].clone()).unwrap();
    let [column] = &population.models[..] else { panic!("the judge is not the one column") };
    assert_eq!(population.rows(), ROWS);
    for (row, id) in population.ids.iter().enumerate() {
        let number = id.split('-').next().unwrap().parse::<usize>().unwrap() - 1;
        assert_eq!(column.answers.value(row), (!number.is_multiple_of(10)).then(|| parity(number)));
    }
}
