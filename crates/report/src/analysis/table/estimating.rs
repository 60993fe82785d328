//! An estimate from anyone's files: people's votes on a sample, and the models' answers to the whole table.

use tacit_base::error::Result;
use tacit_files::tabular::ratings::contests::Winner;
use tacit_files::tabular::ratings::{ItemColumn, ParsedRatings, RatingsOptions, SampledRatings, WholeTable};
use tacit_forms::observations::population::{CodedColumn, ModelColumn, Population};
use tacit_forms::plan::{Measure, MeasureKind};
use tacit_items::item_table::{GROUP_TAG, SYSTEM_TAGS, is_usual_system_tag};

use super::TableRequest;
use super::scales::{TableScale, UsedLabels, add_levels, different};
use crate::analysis::Results;
use crate::analysis::estimation::{Detail, Estimator, Question, SampleOrigin, SampleResults, SampleVote};
use crate::analysis::results::Prose;

const MEASURE: &str = "label";

pub fn estimate(sampled: SampledRatings, options: &RatingsOptions, request: TableRequest) -> Result<Results> {
    let SampledRatings { mut ratings, models, table } = sampled;
    add_levels(&mut ratings.labels, &options.levels)?;
    let labels = ratings.labels.len();
    let used = UsedLabels {
        by_people: different(labels, ratings.label.iter().copied()),
        by_models: table.models.iter().map(|own| different(labels, own.iter().flatten().copied())).collect(),
        as_gold: Vec::new(),
    };
    let measure = Measure { title: String::new(), ..Measure::standard(MEASURE, MeasureKind::Choice) };
    let found = TableScale::new(&ratings.labels, &used, options, measure)?;

    // By the table's label: its code on the scale, and its number.
    let codes: Vec<Option<&str>> = found.places.iter().map(|&place| Some(found.scale.code(place?))).collect();
    let written: Vec<Option<String>> =
        found.numbers.iter().map(|&number| Some(number?.to_string())).collect();
    let numbers: Vec<Option<&str>> = written.iter().map(Option::as_deref).collect();

    let model = |((name, labels), &has_scores): ((&String, &Vec<Option<u32>>), &bool)| {
        let answers = if has_scores { &numbers } else { &codes };
        let answers = CodedColumn::new(name, labels.iter().map(|&label| answers[label? as usize]));
        ModelColumn { measure: MEASURE.to_owned(), has_scores, answers }
    };
    let scorer = |(name, scores): &(String, Vec<Option<f64>>)| {
        let answers = CodedColumn::new(name, scores.iter().map(|&score| Some(score?.to_string())));
        ModelColumn { measure: MEASURE.to_owned(), has_scores: true, answers }
    };
    let labellers = models.iter().zip(&table.models).zip(&found.has_own_scores).map(model);
    let population = Population {
        ids: table.ids.iter().map(str::to_owned).collect(),
        contexts: table.contexts.clone(),
        tags: tags(&table),
        models: labellers.chain(table.scorers.iter().map(scorer)).collect(),
    };

    let winners = found.scale.codes.iter().map(|code| Winner::written_as(code)).collect();
    let estimator = Estimator::new(population, Question::new(found.scale.clone(), winners));
    let answers = if found.scale.has_labels() { &codes } else { &numbers };
    let estimates = estimator.estimate(votes(&ratings, &table, answers), Detail::Everything);

    let mut results = Results::new(&request.subject, request.settings, Vec::new(), &[]);
    let origin = SampleOrigin::Files { names_raters: !ratings.is_anonymous() };
    let unit = if table.has_clusters { "cluster" } else { "item" };
    results.sample = Some(SampleResults { origin, unit, measures: vec![estimates] });
    results.reading = Some(ratings.reading);
    results.prose = Prose { notes: request.notes, ..Prose::from_results(&results, request.title) };
    Ok(results)
}

fn tags(table: &WholeTable) -> Vec<CodedColumn> {
    let coded = |name: &str, column: &ItemColumn| {
        let cell = |row: usize| Some(column.names.name((*column.of_item.get(row)?)?));
        CodedColumn::new(name, (0..table.rows()).map(cell))
    };
    let groups = table.facts.groups.as_ref().map(|column| (format!("{GROUP_TAG}{}", column.heading), column));
    // Groups that are systems by their name stay groups too.
    let usual = groups.as_ref().filter(|(name, _)| is_usual_system_tag(name)).map(|&(_, column)| column);
    let systems = table.facts.systems.as_ref().or(usual).map(|column| coded(SYSTEM_TAGS[0], column));
    let sides = table.sides.iter().flatten().zip(&SYSTEM_TAGS[1..]).map(|(column, name)| coded(name, column));
    systems.into_iter().chain(sides).chain(groups.map(|(name, column)| coded(&name, column))).collect()
}

/// Where the file names no raters, each vote is taken to be another person's.
fn votes<'a>(
    ratings: &'a ParsedRatings,
    table: &'a WholeTable,
    answers: &'a [Option<&'a str>],
) -> impl Iterator<Item = SampleVote<'a>> {
    (0..ratings.item.len()).filter_map(|vote| {
        Some(SampleVote {
            row: table.row_of_item[ratings.item[vote] as usize]?,
            rater: if ratings.is_anonymous() { vote as u32 } else { ratings.rater[vote] },
            answer: answers[ratings.label[vote] as usize]?,
        })
    })
}
