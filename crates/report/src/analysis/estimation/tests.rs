use std::collections::BTreeMap;

use tacit_files::tabular::ratings::contests::Winner;
use tacit_forms::definition::WatchedFigures;
use tacit_forms::form::AnswerShape;
use tacit_forms::observations::population::{CodedColumn, ModelColumn, Population};
use tacit_forms::plan::AnalysisPlan;

use super::*;

const ROWS: usize = 1200;

fn column(name: &str, cell: impl Fn(usize) -> Option<String>) -> CodedColumn {
    CodedColumn::new(name, (0..ROWS).map(cell))
}

/// Each context has two rows.
fn table(tags: Vec<CodedColumn>, models: Vec<(CodedColumn, bool)>) -> Population {
    let model = |(answers, has_scores)| ModelColumn { measure: "m".into(), has_scores, answers };
    Population {
        ids: (0..ROWS).map(|row| row.to_string()).collect(),
        contexts: (0..ROWS as u32).map(|row| row / 2).collect(),
        tags,
        models: models.into_iter().map(model).collect(),
    }
}

fn question(codes: &[&str], more: &str, shape: Option<AnswerShape>) -> Question {
    let plan = AnalysisPlan::parse("plan", &format!("format = 1\n[[measures]]\nname = 'm'\n{more}")).unwrap();
    let scales = BTreeMap::from([("m".to_owned(), codes.iter().map(|&code| code.to_owned()).collect())]);
    Question::of_study("m", &plan, &scales, &shape.map(|shape| ("m".to_owned(), shape)).into_iter().collect())
}

/// The first `rows` have one vote each, by a person of their own.
fn estimate(
    table: &Population,
    question: Question,
    rows: usize,
    answer: impl Fn(usize) -> String,
) -> TableEstimates {
    let answers: Vec<String> = (0..rows).map(answer).collect();
    let votes = answers.iter().enumerate().map(|(row, answer)| SampleVote { row, rater: row as u32, answer });
    Estimator::new(table, question).estimate(votes, Detail::Everything)
}

/// Looks random, from 0 to 99.
fn noise(row: usize, salt: usize) -> usize {
    ((row as u64 * 31 + salt as u64 + 1)
        .wrapping_mul(0x9E37_79B9_7F4A_7C15)
        .rotate_left(29)
        .wrapping_mul(0xBF58_476D_1CE4_E5B9)
        >> 33) as usize
        % 100
}

fn label(row: usize) -> String {
    ["a", "a", "b", "c"][noise(row, 0) % 4].to_owned()
}

fn value(figure: &Figure) -> f64 {
    figure.estimate.value.unwrap()
}

#[test]
fn a_biased_model_with_gaps_narrows_shares_that_add_to_one() {
    let model = |row| (noise(row, 1) > 5).then(|| if noise(row, 2) < 15 { "c".into() } else { label(row) });
    let table = table(Vec::new(), vec![(column("judge", model), false)]);
    let found = estimate(&table, question(&["a", "b", "c"], "", None), 200, label);

    let shares = &found.whole.figures.0;
    assert!((shares.iter().map(value).sum::<f64>() - 1.0).abs() < 1e-12);
    for share in shares {
        let truth = (0..ROWS).filter(|&row| label(row) == share.label).count() as f64 / ROWS as f64;
        assert!(share.estimate.interval.unwrap().contains(truth), "{share:?}");
        assert!(share.gain.unwrap() > 1.4, "{share:?}");
    }
    assert!(shares[2].models.0[0].1.unwrap() > value(&shares[2]) + 0.05);
    assert!(found.models_unlike_table.is_empty());
    assert_eq!(found.width(WatchedFigures::Groups), None);
}

#[test]
fn with_the_whole_table_rated_the_models_change_nothing() {
    let system = column("system", |row| Some(format!("s{}", row % 2)));
    let table = table(vec![system], vec![(column("judge", |row| Some(noise(row, 0).to_string())), true)]);
    let found = estimate(&table, question(&[], "", Some(AnswerShape::Number)), ROWS, |row| {
        (noise(row, 0) + noise(row, 1)).to_string()
    });

    for watched in [WatchedFigures::Table, WatchedFigures::Groups, WatchedFigures::Differences] {
        for figure in found.watched(watched) {
            assert!((value(figure) - figure.people_only.value.unwrap()).abs() < 1e-9, "{figure:?}");
            assert_eq!(figure.gain, Ok(1.0));
        }
        assert!(found.width(watched).is_some());
    }
}

#[test]
fn a_judge_that_favours_one_system_does_not_move_the_difference() {
    let score = |row: usize| 1 + noise(row / 2, 0) % 3 + noise(row, 1) % 2;
    let system = column("system", |row| Some(["own", "other"][row % 2].into()));
    let judge = column("judge", |row| Some((score(row) + 1 - row % 2).to_string()));
    let table = table(vec![system], vec![(judge, false)]);
    let scale = question(&["1", "2", "3", "4", "5"], "ordered = true", None);
    let found = estimate(&table, scale, 160, |row| score(row).to_string());

    let difference = &found.differences[0].figures.0[0];
    assert!(difference.models.0[0].1.unwrap().abs() > 0.9);
    assert!(difference.estimate.interval.unwrap().contains(0.0), "{difference:?}");
    // The contexts cancel.
    let alone = |figure: &Figure| figure.people_only.interval.map(|it| it.high - it.low).unwrap();
    assert!(alone(difference) < alone(&found.systems.0[0].1.figures.0[0]));
}

#[test]
fn a_win_rate_counts_both_sides_and_a_tie_as_half() {
    let side = |name, side: usize| column(name, move |row| Some(["x", "y"][(row + side) % 2].into()));
    let codes = Winner::ALL.map(|winner| winner.code());
    let code = |score: f64| {
        let winners = Winner::ALL;
        winners.into_iter().find(|winner| winner.score() == score).unwrap().code().to_owned()
    };
    let for_x = |row: usize| [1.0, 1.0, 0.5, 0.0][noise(row, 0) % 4];
    let verdict = |row: usize| code(if row.is_multiple_of(2) { for_x(row) } else { 1.0 - for_x(row) });
    let table = table(
        vec![side("system_a", 0), side("system_b", 1)],
        vec![(column("judge", |row| Some(verdict(row))), false)],
    );
    let found = estimate(&table, question(&codes, "", None), 300, verdict);

    let truth = (0..ROWS).map(for_x).sum::<f64>() / ROWS as f64;
    let [x, y] = [0, 1].map(|system| &found.systems.0[system].1.figures.0[0]);
    assert_eq!((&*found.systems.0[0].0, x.quantity), ("x", Quantity::WinRate));
    assert!((x.models.0[0].1.unwrap() - truth).abs() < 1e-12);
    assert!((value(x) - truth).abs() < 0.005 && (value(x) + value(y) - 1.0).abs() < 1e-9, "{x:?}");
    assert!((found.differences[0].figures.0[0].width().unwrap() / x.width().unwrap() - 2.0).abs() < 0.05);
}

#[test]
fn each_label_of_a_set_has_its_own_share() {
    let set = |row: usize| if row.is_multiple_of(4) { r#"["a","b"]"# } else { r#"["a"]"# }.to_owned();
    let found = estimate(
        &table(Vec::new(), Vec::new()),
        question(&["a", "b", "c"], "", Some(AnswerShape::Set)),
        40,
        set,
    );

    let shares = &found.whole.figures.0;
    assert!(
        shares.iter().zip([1.0, 0.25, 0.0]).all(|(share, expected)| (value(share) - expected).abs() < 1e-12)
    );
    assert!(shares.iter().all(|share| share.width().unwrap() > 0.1));
}

#[test]
fn a_group_without_two_rated_contexts_has_no_width_to_stop_on() {
    let topic = column("tag_topic", |row| Some((row / 2 % 300).to_string()));
    let ids = column("tag_id", |row| Some(row.to_string()));
    let found =
        estimate(&table(vec![topic, ids], Vec::new()), question(&["a", "b", "c"], "", None), 100, label);

    let json = serde_json::to_value(&found).unwrap();
    let share = |topic: &str| &json["tags"]["topic"][topic]["shares"]["a"];
    assert_eq!(share("0")["undefined"]["intervals"], "only one context was rated");
    assert!(share("299")["estimate"].is_null() && share("299")["undefined"]["estimate"].is_string());
    assert_eq!(found.width(WatchedFigures::Groups), None);
    assert_eq!(found.columns_left_out, ["id"]);
}

#[test]
fn a_constant_sample_never_has_an_interval_of_no_width() {
    let table = table(Vec::new(), vec![(column("judge", |row| Some((1 + row % 5).to_string())), false)]);
    let width =
        |question, rows| estimate(&table, question, rows, |_| "4".into()).width(WatchedFigures::Table);

    let scale = || question(&["1", "2", "3", "4", "5"], "ordered = true", None);
    assert!(width(scale(), 40).unwrap() > 0.6);
    assert_eq!(width(scale(), 0), None);
    assert_eq!(width(question(&[], "", Some(AnswerShape::Number)), 40), None);
}

#[test]
fn rated_rows_that_a_model_labels_otherwise_than_the_table_are_noticed() {
    let model = |row| Some(if row < 100 { "c".into() } else { label(row) });
    let table = table(Vec::new(), vec![(column("judge", model), false)]);
    assert_eq!(
        estimate(&table, question(&["a", "b", "c"], "", None), 100, label).models_unlike_table,
        ["judge"]
    );
}
