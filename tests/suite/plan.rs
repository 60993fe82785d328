//! `tacit plan`, and its pages in the console.

mod trials;

use serde_json::Value;
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;

const RATINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/ratings.csv");
const JUDGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/judge.csv");

fn plan(tacit: &Tacit, options: &str) -> Value {
    tacit.json(&["plan"].into_iter().chain(options.split_whitespace()).collect::<Vec<_>>())
}

#[tokio::test]
async fn with_faultless_raters_the_sizes_are_the_textbook_ones() {
    let tacit = Tacit::new().await;
    let contexts = |options: &str| {
        plan(&tacit, &format!("--mha 0.5 --accuracy 1 --rater-spread 0 {options}"))["chosen"]["contexts"]
            .take()
    };
    // With Student's quantile, which is 1.966 here: 1.966^2 x 0.25 / 0.05^2.
    assert_eq!(contexts("--items-per-context 1"), 387);
    // Kish's design effect: 1.982^2 x 100 x (1 + 9 x 0.2) / 10.
    assert_eq!(contexts("--items-per-context 10 --correlation 0.2"), 110);
    // A paired difference: (1.976 + 0.8416)^2 x (0.2 - 0.1^2) / 0.1^2.
    assert_eq!(contexts("--items-per-context 1 --difference 0.1"), 151);
}

#[tokio::test]
async fn people_who_differ_more_or_each_judge_more_make_a_study_larger() {
    let tacit = Tacit::new().await;
    let contexts =
        |options: &str| plan(&tacit, &format!("--raters 3 {options}"))["chosen"]["contexts"].as_u64();
    assert!(contexts("--rater-spread 0") < contexts(""));
    assert!(contexts("") < contexts("--rater-spread 20%"));
    assert!(contexts("") < contexts("--per-participant 300"));
}

#[tokio::test]
async fn the_choice_is_the_cheapest_without_a_flaw_and_noisier_raters_take_more() {
    let tacit = Tacit::new().await;
    let [good, poor, hopeless] =
        [0.95, 0.75, 0.4].map(|it| plan(&tacit, &format!("--width 15% --accuracy {it}")));
    let (chosen, designs) = (&poor["chosen"], poor["designs"].as_array().unwrap());
    assert!(good["chosen"]["raters"] == 3);
    assert!(chosen["raters"].as_u64() > Some(3));
    assert_eq!(chosen.get("flaw"), Some(&serde_json::Value::Null));
    assert!(designs.iter().all(|it| !it["flaw"].is_null() || it["cost"].as_f64() >= chosen["cost"].as_f64()));
    assert!([&designs[0]["mha"], &chosen["mha"], &poor["crowd_mha"]].map(Value::as_f64).is_sorted());
    assert!(hopeless["warnings"][0].as_str().unwrap().contains("not sound"));
}

#[tokio::test]
async fn what_cannot_be_planned_is_refused_with_the_reason() {
    let tacit = Tacit::new().await;
    assert!(tacit.fails(&["plan", "--accuracy", "0.3"]).contains("from 38% to 100%"));
    assert!(tacit.fails(&["plan", "--rate", "NaN"]).contains("hourly rate"));
    let fault = |items: usize, raters: usize, more: &[&str]| {
        let votes = (0..items * raters).map(|vote| format!("i{},r{},yes\n", vote / raters, vote % raters));
        tacit.write("pilot.csv", format!("item,rater,label\n{}", votes.collect::<String>()));
        let labels = (0..items).map(|item| format!("i{item},yes\n"));
        tacit.write("model.csv", format!("item,label\n{}", labels.collect::<String>()));
        tacit.write("twin.csv", tacit.read("model.csv"));
        tacit.fails(&[&["plan", "pilot.csv", "--against", "model.csv"][..], more].concat())
    };
    assert!(fault(20, 3, &[]).contains("no variation"));
    assert!(
        fault(20, 3, &["--against", "twin.csv", "--difference", "5%"]).contains("0.0% of the pilot's items")
    );
    assert!(fault(4, 3, &[]).contains("has 4 contexts"));
    assert!(fault(9, 1, &[]).contains("two people's"));
}

#[tokio::test]
async fn with_first_four_a_tables_later_votes_change_nothing() {
    let tacit = Tacit::new().await;
    let labels = (0..12).map(|item| format!("i{item},{}\n", ["a", "b", "a"][item % 3]));
    tacit.write("model.csv", format!("item,label\n{}", labels.collect::<String>()));
    let designs = |most: usize, options: &str| {
        let votes = (0..12).flat_map(|item| {
            let labels = ["aaaa", "abbbbbb", "bbaaaaaa", "bbbb"][item % 4].chars().take(most);
            labels.enumerate().map(move |(rater, label)| format!("i{item},r{rater},{label}\n"))
        });
        tacit.write("pilot.csv", format!("item,rater,label\n{}", votes.collect::<String>()));
        plan(&tacit, &format!("pilot.csv --against model.csv {options}"))["designs"].take()
    };
    assert_eq!(designs(8, "--first-four"), designs(4, ""));
    assert_ne!(designs(8, ""), designs(4, ""));
}

#[tokio::test]
async fn assumptions_need_no_database_and_give_figures_in_three_formats() {
    let tacit = Tacit::new().await;
    let wide = tacit.json(&["plan", "--width", "10%", "--raters", "5", "--out", "out"]);
    let narrow = tacit.json(&["plan", "--width", "0.05", "--raters", "5"]);
    let ratio = narrow["chosen"]["contexts"].as_f64().unwrap() / wide["chosen"]["contexts"].as_f64().unwrap();
    assert!((3.8..=4.0).contains(&ratio), "{ratio}");
    for file in [
        "report.html",
        "tables/designs.csv",
        "figures/contexts.svg",
        "figures/contexts.png",
        "figures/raters.pdf",
    ] {
        assert!(tacit.folder().join("out").join(file).is_file(), "{file}");
    }
    assert!(!tacit.folder().join("tacit-data").exists());
    assert!(tacit.fails(&["plan", "--difference", "30%"]).contains("only one model is right"));
}

#[tokio::test]
async fn planning_a_table_for_its_own_contexts_and_people_gives_back_its_own_width() {
    let tacit = Tacit::new().await;
    let as_it_was = ["--raters", "4", "--per-participant", "90", "--width", "50%"];
    let plan = tacit.json(&[&["plan", RATINGS, "--against", JUDGE][..], &as_it_was].concat());
    let agreement = tacit.json(&["agree", RATINGS, "--against", JUDGE]);
    let model = &agreement["models"]["judge"];
    assert!(
        (plan["chosen"]["mha"].as_f64().unwrap() - model["mha"].as_f64().unwrap()).abs() < 1e-9,
        "{model}"
    );
    let [low, high] = [0, 1].map(|end| model["intervals"]["mha"][end].as_f64().unwrap());
    assert_eq!([&plan["chosen"]["contexts"], &plan["chosen"]["included"]], [30, 4]);
    let width = high - low;
    assert!((plan["chosen"]["expected"].as_f64().unwrap() / width - 1.0).abs() < 0.15, "{width} {plan}");
    assert!(tacit.fails(&["plan", RATINGS]).contains("--against"));
}

#[tokio::test]
async fn a_rehearsal_is_a_labelled_pilot_in_the_terminal_and_the_console() {
    let tacit = Tacit::new().await;
    let server = TestServer::start(&tacit, &["demo"]);
    assert!(tacit.fails(&["plan", "demo"]).contains("Choose a cohort"));
    let plan = tacit.json(&["plan", "demo", "--cohort", "simulated", "--difference", "10%"]);
    assert!(plan["notice"].as_str().unwrap().contains("simulated"));
    assert!(plan["pilot"]["models"][1] == "example-b");

    let console = ConsoleClient::set_up(&server).await;
    let page = console.get("/study/demo/planning?cohort=simulated&goal=difference&difference=10").await;
    assert!(page.says(plan["findings"][0].as_str().unwrap()));
    assert!(page.says("simulated participants"));
    let page = console.get("/planning?width=7,5&mha=80%25").await;
    assert!(
        page.says(tacit.json(&["plan", "--width", "7.5%", "--mha", "0.8"])["findings"][0].as_str().unwrap())
    );
    assert!(console.get("/planning?file=tables/designs.csv").await.says("raters,contexts"));
    assert!(console.get("/planning?goal=sample&money=100").await.says("Sample, with models"));
    assert!(console.get("/study/demo/planning?goal=sample").await.says("is drawn from a table"));
    assert!(console.get("/planning?rate=lots").await.says("Enter a number"));
    assert!(console.get("/planning?width=90").await.says("from 0.5% to 50%"));
}
