use std::collections::BTreeMap;

use tacit_base::seeded::Seeded;
use tacit_forms::observations::population::{CodedColumn, ModelColumn, Population};
use tacit_forms::plan::AnalysisPlan;

use super::*;
use crate::analysis::estimation::{Detail, Estimator, Question, SampleVote};

const ROWS: usize = 4000;
const CODES: [&str; 2] = ["no", "yes"];

fn request(goal: SampleGoal) -> SampleRequest {
    SampleRequest {
        goal: Some(goal),
        rows: None,
        fixed_votes: None,
        assumptions: SampleAssumptions::USUAL,
        effort: ParticipantEffort { items: Some(20.0), minutes: Some(6.0), excluded: Some(0.2) },
        pay: Pay { hourly_rate: 10.0, fee: 0.5 },
    }
}

#[test]
fn money_pays_whole_forms_with_the_fee_and_the_excluded() {
    let sizing = size_sample(&request(SampleGoal::Money(76.0)), &SampleBasis::default()).unwrap();
    let Spending { judgments, included, participants, cost, .. } = sizing.designs[0].spending;
    assert_eq!((judgments, included, participants, cost), (799, 40, 50, 75.0));
    assert_eq!(sizing.settings.judgments, Some(799));
    assert_eq!((sizing.designs[0].rows, sizing.designs[2].rows), (666, 160));
    assert!(sizing.designs.is_sorted_by(|a, b| a.width < b.width), "{:?}", sizing.designs);
}

#[test]
fn what_a_width_costs_buys_that_width() {
    let wanted = size_sample(&request(SampleGoal::Width(0.1)), &SampleBasis::default()).unwrap().designs[0];
    let bought =
        size_sample(&request(SampleGoal::Money(wanted.spending.cost)), &SampleBasis::default()).unwrap();
    assert!((0.097..=0.1).contains(&bought.designs[0].width), "{:?}", bought.designs[0]);
}

#[test]
fn too_little_money_is_refused_and_a_small_table_is_the_limit() {
    let refused = size_sample(&request(SampleGoal::Money(1.0)), &SampleBasis::default()).unwrap_err();
    assert!(refused.to_string().contains("too little"), "{refused}");
    let small = SampleRequest { rows: Some(100), ..request(SampleGoal::Width(0.05)) };
    let sizing = size_sample(&small, &SampleBasis::default()).unwrap();
    assert_eq!(sizing.designs[0].rows, 100);
    assert!(sizing.warnings.iter().any(|it| it.contains("out of reach")), "{:?}", sizing.warnings);
}

/// A model and people are each right on 90% of the rows. Each person judges 20.
#[test]
fn studies_get_the_widths_that_a_pilot_promises() {
    let mut lot = Seeded::new(1, "test");
    let truth: Vec<bool> = (0..ROWS).map(|_| lot.chance(0.4)).collect();
    let mut answer = |row: usize| CODES[usize::from(truth[row] == lot.chance(0.9))];
    let answers = CodedColumn::new("model", (0..ROWS).map(|row| Some(answer(row))));
    let population = Population {
        ids: (0..ROWS).map(|row| row.to_string()).collect(),
        contexts: (0..ROWS as u32).collect(),
        tags: Vec::new(),
        models: vec![ModelColumn { measure: "label".to_owned(), has_scores: false, answers }],
    };
    let plan =
        AnalysisPlan::parse("plan.toml", &tacit_test_support::repository_file("analysis", "choice.toml"))
            .unwrap();
    let scales = BTreeMap::from([("label".to_owned(), CODES.map(str::to_owned).into())]);
    let estimator = Estimator::new(population, Question::of_study("label", &plan, &scales, &BTreeMap::new()));

    let mut study = |first: usize, rows: usize, fixed_votes: Option<usize>| {
        let turns = |row: usize| 0..fixed_votes.unwrap_or(if row.is_multiple_of(10) { 3 } else { 1 });
        let mut asked: Vec<_> =
            (first..first + rows).flat_map(|row| turns(row).map(move |turn| (turn, row))).collect();
        asked.sort_unstable();
        let vote = |(place, (_, row)): (u32, (usize, usize))| SampleVote {
            row,
            rater: place / 20,
            answer: answer(row),
        };
        estimator.estimate((0..).zip(asked).map(vote), Detail::WholeTable)
    };
    let basis = SampleBasis::of_files("pilot".to_owned(), study(0, 1500, None));
    for design in size_sample(&request(SampleGoal::Judgments(600)), &basis).unwrap().designs {
        let width = |number: usize| {
            let estimates = study(number * 300, design.rows, design.fixed_votes);
            let figure = &estimates.whole.figures.0[0];
            let interval =
                if design.uses_models { figure.estimate } else { figure.people_only }.interval.unwrap();
            interval.high - interval.low
        };
        let ratio = (0..10).map(width).sum::<f64>() / 10.0 / design.width;
        assert!((0.8..1.1).contains(&ratio), "{ratio} for {design:?}");
    }
}
