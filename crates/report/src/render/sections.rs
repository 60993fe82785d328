//! The sections of a report.
//!
//! To add one, write a file here that defines a [`ReportSection`], and list it in [`ALL`]. Its tables and
//! figures then reach the page and the folder in every format. Empty ones are left out.

mod agreement;
mod answers;
mod breakdowns;
mod ceiling;
mod classes;
mod clusters;
mod coded;
mod disagreements;
mod estimate;
pub mod judges;
pub mod leaderboard;
mod model_votes;
mod opinions;
mod origins;
mod outputs;
mod overview;
mod participants;
mod people;
mod positions;
pub mod probe;
mod questions;
mod review;
mod rule_labels;
mod scores;
mod sensitivity;
mod stopping;
mod systems;

use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_base::text::words::{grouped, sentence_case};
use tacit_forms::plan::SectionName;

use super::table::{ColumnStyle, ReportTable, TableBuilder, slug, unique};
use crate::analysis::{Assessment, Comparison, Estimates, Metric, Reading, Results, ranking};
use crate::plot;
use crate::plot::{Chart, IntervalPoint, Medium, RowLabel};

const ALL: [&ReportSection; 29] = [
    &estimate::SECTION,
    &opinions::SECTION,
    &rule_labels::SECTION,
    &systems::SECTION,
    &systems::JUDGES,
    &scores::SECTION,
    &agreement::SECTION,
    &origins::SECTION,
    &answers::SECTION,
    &classes::SECTION,
    &review::SECTION,
    &people::SECTION,
    &positions::SECTION,
    &ceiling::SECTION,
    &stopping::SECTION,
    &judges::SECTION,
    &leaderboard::SECTION,
    &disagreements::SECTION,
    &outputs::SECTION,
    &origins::LISTS,
    &coded::SECTION,
    &coded::OVERLAP,
    &breakdowns::SECTION,
    &clusters::SECTION,
    &probe::SECTION,
    &sensitivity::SECTION,
    &model_votes::SECTION,
    &participants::SECTION,
    &questions::SECTION,
];

pub struct ReportSection {
    /// What a plan's `sections` calls it.
    pub name: &'static str,
    pub title: &'static str,
    pub introduction: &'static str,
    /// Whether it has anything to say before the first included answer.
    without_answers: bool,
    blocks: fn(&Results) -> Vec<ReportBlock>,
}

pub enum ReportBlock {
    Table(ReportTable),
    Figure(Figure),
    /// A sentence that only the page shows.
    Remark(String),
}

pub struct Figure {
    /// The stem of its files.
    pub name: String,
    pub caption: String,
    chart: Box<dyn Chart>,
}

pub struct FilledSection {
    pub name: &'static str,
    pub title: &'static str,
    pub introduction: &'static str,
    pub blocks: Vec<ReportBlock>,
}

/// The overview, and the sections that the plan chose.
pub fn fill(results: &Results) -> Result<(Vec<ReportBlock>, Vec<FilledSection>)> {
    let chosen = chosen(results.sections.as_deref())?.into_iter();
    let filled = |&ReportSection { name, title, introduction, blocks, .. }| FilledSection {
        name,
        title,
        introduction,
        blocks: blocks(results),
    };
    let mut overview = if results.has_answers() {
        estimate::overview(results).unwrap_or_else(|| overview::blocks(results))
    } else {
        Vec::new()
    };
    overview.retain(|block| !block.is_empty());
    Ok((
        overview,
        tidied(chosen.filter(|s| s.without_answers || results.has_ratings()).map(filled).collect()),
    ))
}

/// Without empty tables, and with a safe and unique file name for each table and figure.
pub fn tidied(mut sections: Vec<FilledSection>) -> Vec<FilledSection> {
    let mut taken: Vec<String> = Vec::new();
    for FilledSection { blocks, .. } in &mut sections {
        blocks.retain(|block| !block.is_empty());
        for block in blocks {
            let (ReportBlock::Table(ReportTable { name, .. }) | ReportBlock::Figure(Figure { name, .. })) =
                block
            else {
                continue;
            };
            *name = unique(&slug(name, '-'), '-', |name| taken.iter().any(|taken| taken == name));
            taken.push(name.clone());
        }
    }
    sections
}

/// The few figures that fit a terminal.
pub fn headline_tables(results: &Results) -> Vec<ReportTable> {
    let mut tables = estimate::brief(results);
    tables.extend([opinions::brief(results), rule_labels::summary(results)]);
    tables.extend(results.sample.is_none().then(|| systems::brief(results)));
    tables.extend([
        systems::orders(results),
        systems::brief_leanings(results),
        scores::brief(results),
        agreement::brief(results),
        origins::table(results),
        people::brief(results),
        stopping::table(results),
    ]);
    tables
}

pub fn chosen(wanted: Option<&[SectionName]>) -> Result<Vec<&'static ReportSection>> {
    let Some(wanted) = wanted else { return Ok(ALL.to_vec()) };
    let found = wanted.iter().map(|wanted| {
        ALL.into_iter().find(|section| section.name == wanted.name).ok_or_else(|| {
            let hint = names::nearest(&wanted.name, ALL.map(|section| section.name));
            Error::invalid(format!(
                "{}there is no section \"{}\". {}",
                wanted.place,
                wanted.name,
                hint.trim()
            ))
        })
    });
    found.collect()
}

impl ReportBlock {
    fn is_empty(&self) -> bool {
        matches!(self, Self::Table(table) if table.rows() == 0)
    }
}

impl Figure {
    pub fn svg(&self, stamp: Option<&str>, medium: Medium) -> Result<String> {
        plot::svg(&*self.chart, &self.caption, stamp, medium)
    }
}

impl From<ReportTable> for ReportBlock {
    fn from(table: ReportTable) -> Self {
        Self::Table(table)
    }
}

pub fn figure(name: &str, caption: &str, chart: impl Chart + 'static) -> ReportBlock {
    ReportBlock::Figure(Figure { name: name.to_owned(), caption: caption.to_owned(), chart: Box::new(chart) })
}

type AssessedComparison<'a> = (&'a Assessment, &'a Comparison);

/// Every model that gives labels, on every measure.
fn with_labels(results: &Results) -> impl Iterator<Item = AssessedComparison<'_>> + Clone {
    results.comparisons().filter(|(_, model)| model.estimates.get(Metric::ConstantBaseline).is_some())
}

/// Every model on every scale, the best first.
fn with_scores(results: &Results) -> Vec<AssessedComparison<'_>> {
    let scales = results.by_measure().filter(|same| same[0].panel.scale.has_scores());
    scales.flat_map(|same| ranking::by_reading(same, Reading::Scores)).collect()
}

/// One model's figure, for a chart with a row for each.
fn point(group: &str, name: &str, items: usize, estimates: &Estimates, metric: Metric) -> IntervalPoint {
    IntervalPoint {
        label: RowLabel { group: group.to_owned(), name: name.to_owned(), note: n(items) },
        value: estimates.value(metric),
        interval: estimates.interval(metric),
        ..IntervalPoint::default()
    }
}

/// A table with a row for each model on each measure, begun with the columns that say which.
fn by_model<'a>(
    name: &str,
    title: &str,
    rows: impl IntoIterator<Item = AssessedComparison<'a>>,
) -> TableBuilder<AssessedComparison<'a>> {
    ReportTable::builder(name, title, rows)
        .text("Measure", ColumnStyle::Group, |(assessment, _)| assessment.measure().title.clone())
        .text("Model", ColumnStyle::Name, |(_, model)| model.model.clone())
}

/// A table with a row for each source's items on each measure.
fn by_source<'a>(
    name: &str,
    title: &str,
    rows: impl IntoIterator<Item = &'a Assessment>,
) -> TableBuilder<&'a Assessment> {
    sources(name, title, rows).count("Items", |assessment| assessment.counts.items)
}

/// The same, without the number of items.
fn sources<'a>(
    name: &str,
    title: &str,
    rows: impl IntoIterator<Item = &'a Assessment>,
) -> TableBuilder<&'a Assessment> {
    ReportTable::builder(name, title, rows)
        .text("Measure", ColumnStyle::Group, |assessment| assessment.measure().title.clone())
        .text("Source", ColumnStyle::Name, |assessment| assessment.panel.source.clone())
}

/// "Timing: answers", or "Answers" where there is only one measure and it has no title.
fn about(assessment: &Assessment, subject: &str) -> String {
    match &*assessment.measure().title {
        "" => sentence_case(subject),
        title => format!("{title}: {subject}"),
    }
}

/// The title of the measure with this name.
fn title_of<'a>(results: &'a Results, measure: &str) -> &'a str {
    let questions =
        results.study.iter().flat_map(|study| &study.questions).map(|it| (&it.measure, &it.title));
    let assessed = results.assessments.iter().map(Assessment::measure).map(|it| (&it.name, &it.title));
    questions.chain(assessed).find(|&(name, _)| name == measure).map_or("", |(_, title)| title)
}

/// For a table that gives the majority agreement of `rows`.
fn single_votes_note<'a>(rows: impl IntoIterator<Item = &'a Assessment>) -> &'static str {
    let rows: Vec<&Assessment> = rows.into_iter().collect();
    if rows.iter().any(|assessment| assessment.panel.items.is_sample) {
        "Agreement among people is over the items that several people judged."
    } else if rows.into_iter().any(Assessment::has_single_votes) {
        "Where every item has one vote, majority agreement is 100% by definition."
    } else {
        ""
    }
}

/// For a table of figures that count single votes.
fn first_votes_note(results: &Results) -> &'static str {
    if results.has_weighed_votes() {
        " Of votes that were collected adaptively, only those that stopping had no say in are used here, as the methods say."
    } else if results.has_stopped_votes() {
        " Of votes that were collected adaptively, only each item's first four are used here."
    } else {
        ""
    }
}

fn n(count: usize) -> String {
    format!("n = {}", grouped(count))
}
