//! The table and the figure that a report opens with: every model on every measure, beside the human ceiling.

use tacit_base::text::words::grouped;
use tacit_stats::extremes;

use super::{ReportBlock, figure, opinions, people, rule_labels, systems};
use crate::analysis::{Estimates, Metric, Reading, Results, ranking};
use crate::plot::{AxisRange, IntervalPoint, Intervals, RowLabel};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable};

const NAME: &str = "overview";
/// More would not fit the first screen. The appendix has them all.
const MOST_ROWS: usize = 12;

/// One measure, read in one way.
struct Facet<'a> {
    title: String,
    reading: Reading,
    /// Best first, each with its number of items.
    models: Vec<(String, usize, &'a Estimates)>,
}

pub fn blocks(results: &Results) -> Vec<ReportBlock> {
    let facets = facets(results);
    let ranked = results.systems.first().filter(|systems| systems.ranked.0.len() > 1);
    let has_rules = results.study.as_ref().is_some_and(|study| study.rule_labels.is_some());

    let (mut table, chart) = match ranked {
        _ if has_rules => (rule_labels::summary(results), None),
        Some(first) if results.contests.is_some() || facets.is_empty() => {
            let table = systems::standings(NAME, "The systems, best first", [first].into_iter());
            let judges = &first.judges[..first.judges.len().min(Intervals::MAX_SERIES - 1)];
            (
                table.first(MOST_ROWS).note(&systems::note(results)),
                systems::chart(NAME, first, MOST_ROWS, judges),
            )
        }
        _ if !facets.is_empty() => (table(&facets), Some(chart(&facets))),
        _ if results.has_ratings() => (people::brief(results), None),
        _ => (opinions::brief(results), None),
    };
    NAME.clone_into(&mut table.name);
    [table.into()].into_iter().chain(chart).collect()
}

fn facets(results: &Results) -> Vec<Facet<'_>> {
    let mut facets = Vec::new();
    for same in results.leading_measures() {
        let (scale, measure) = (&same[0].panel.scale, same[0].measure());
        let boards = results.study.iter().flat_map(|study| &study.leaderboard.measures);
        let sat = boards.filter(|board| board.measure == measure.name).flat_map(|board| &board.ranking);

        for &reading in scale.readings() {
            let own = ranking::by_reading(same, reading).into_iter();
            let mut models: Vec<_> =
                own.map(|(_, it)| (it.model.clone(), it.items(reading), &it.estimates)).collect();
            models.extend(
                sat.clone()
                    .map(|it| (format!("{} (as participant)", it.cohort), it.items(reading), &it.estimates)),
            );
            models.retain(|&(_, items, _)| items > 0);

            let how = reading.either("as classes", "as scores");
            let title = match (&*measure.title, scale.kind) {
                ("", Some(_)) => reading.headline().title().to_owned(),
                ("", None) => format!("{}, {how}", reading.headline().title()),
                (title, Some(_)) => title.to_owned(),
                (title, None) => format!("{title}, {how}"),
            };
            facets.extend((!models.is_empty()).then_some(Facet { title, reading, models }));
        }
    }
    facets
}

/// In the order of their mean place, so that the best overall comes first.
fn model_names<'a>(facets: &'a [Facet]) -> Vec<&'a str> {
    let mut names: Vec<&str> = Vec::new();
    for (name, ..) in facets.iter().flat_map(|facet| &facet.models) {
        names.extend((!names.contains(&&**name)).then_some(&**name));
    }
    let place = |name: &str, facet: &Facet| facet.models.iter().position(|(own, ..)| own == name);
    names.sort_by_key(|name| {
        facets.iter().map(|facet| place(name, facet).unwrap_or(facet.models.len())).sum::<usize>()
    });
    names
}

/// A row or a column of the table.
#[derive(Clone, Copy)]
enum Entry<'a> {
    Ceiling,
    Model(&'a str),
}

impl Entry<'_> {
    fn title(&self) -> &str {
        match self {
            Self::Ceiling => "Human ceiling",
            Self::Model(name) => name,
        }
    }
}

impl Facet<'_> {
    fn cell(&self, entry: Entry, metric: Metric) -> ReportCell {
        match entry {
            Entry::Model(name) => {
                let own = self.models.iter().find(|(own, ..)| own == name);
                own.map_or(ReportCell::Empty, |(.., estimates)| ReportCell::metric(estimates, metric))
            }
            Entry::Ceiling if metric == self.reading.headline() => self.ceiling(),
            Entry::Ceiling => ReportCell::Empty,
        }
    }

    /// It is measured on each model's own items, so where those differ this is its range.
    fn ceiling(&self) -> ReportCell {
        let metric = self.reading.ceiling();
        let Some(ends) = extremes(self.models.iter().filter_map(|(.., it)| it.value(metric))) else {
            return ReportCell::Empty;
        };
        match <[f64; 2]>::from(ends).map(|end| metric.format().show(end)) {
            [low, high] if low != high => {
                ReportCell::text(format!("{} to {high}", low.trim_end_matches('%')))
            }
            _ => self
                .models
                .iter()
                .find(|(.., it)| it.value(metric).is_some())
                .map_or(ReportCell::Empty, |(.., it)| ReportCell::metric(it, metric)),
        }
    }
}

/// The longer of its two lists runs down the page.
fn table(facets: &[Facet]) -> ReportTable {
    let models = model_names(facets).into_iter().map(Entry::Model);
    let has_ceiling = facets.iter().any(|facet| facet.ceiling() != ReportCell::Empty);
    let ceiling = has_ceiling.then_some(Entry::Ceiling);
    let title = format!(
        "{}, {}",
        figures_name(facets),
        if has_ceiling { "beside the human ceiling" } else { "by model" }
    );

    if facets.len() > models.len() + 1 {
        let table = ReportTable::builder(NAME, &title, facets)
            .text("Measure", ColumnStyle::Name, |facet| facet.title.clone());
        let with = |table: super::TableBuilder<_>, entry: Entry| {
            table.named(entry.title(), ColumnStyle::Number, |facet: &&Facet| {
                facet.cell(entry, facet.reading.headline())
            })
        };
        return models.chain(ceiling).fold(table, with).first(MOST_ROWS).note(&note(facets, has_ceiling));
    }

    let table = ReportTable::builder(NAME, &title, ceiling.into_iter().chain(models));
    let mut table = table.text("Model", ColumnStyle::Name, |entry| entry.title().to_owned());
    for facet in facets {
        table = table
            .named(&facet.title, ColumnStyle::Number, |&entry| facet.cell(entry, facet.reading.headline()));
    }
    if let [only] = facets {
        for metric in [only.reading.either(Metric::CohenKappa, Metric::Mae), only.reading.gap()] {
            let is_defined = only.models.iter().any(|(.., estimates)| estimates.value(metric).is_some());
            table =
                table.metric(
                    metric,
                    |&entry| if is_defined { only.cell(entry, metric) } else { ReportCell::Empty },
                );
        }
    }
    table.first(MOST_ROWS).note(&note(facets, has_ceiling))
}

fn has(facets: &[Facet], reading: Reading) -> bool {
    facets.iter().any(|facet| facet.reading == reading)
}

fn figures_name(facets: &[Facet]) -> &'static str {
    match (has(facets, Reading::Labels), has(facets, Reading::Scores)) {
        (true, false) => "Model-human agreement (MHA)",
        (false, _) => "Rank correlation with people",
        (true, true) => "Model-human agreement (MHA) and rank correlation",
    }
}

fn note(facets: &[Facet], has_ceiling: bool) -> String {
    let sentences = [
        (
            has(facets, Reading::Labels),
            "MHA is the share of items on which a model gives people's consensus answer.",
        ),
        (has(facets, Reading::Scores), "The rank correlation is Spearman's ρ with people's mean score."),
        (has_ceiling, "The ceiling is how well one person agrees with the others."),
    ];
    Vec::from_iter(sentences.into_iter().filter(|(applies, _)| *applies).map(|(_, sentence)| sentence))
        .join(" ")
}

/// With one measure, a row for each model. With several, a row for each measure and a mark for each model.
fn chart(facets: &[Facet]) -> ReportBlock {
    let mut names = model_names(facets);
    let count = names.len();
    names.truncate(if facets.len() > 1 { Intervals::MAX_SERIES } else { MOST_ROWS });

    let mut points = Vec::new();
    for facet in facets.iter().take(MOST_ROWS) {
        let items = facet.models.iter().map(|&(_, items, _)| items);
        let (fewest, most) = (items.clone().min().unwrap_or(0), items.max().unwrap_or(0));
        let note = if fewest == most {
            super::n(most)
        } else {
            format!("{} to {}", super::n(fewest), grouped(most))
        };

        for (series, name) in names.iter().enumerate() {
            let Some((_, items, estimates)) = facet.models.iter().find(|(own, ..)| own == name) else {
                continue;
            };
            let mut point = super::point("", name, *items, estimates, facet.reading.headline());
            if facets.len() > 1 {
                (point.series, point.label) = (
                    series,
                    RowLabel { name: facet.title.clone(), note: note.clone(), ..RowLabel::default() },
                );
            }
            // Where the model's own side is constant there is no lead, and the baseline means nothing.
            let has_baseline =
                facet.reading == Reading::Labels && estimates.get(Metric::MhaOverBaseline).is_some();
            let reference = estimates.value(Metric::ConstantBaseline).filter(|_| has_baseline);
            points.push(IntervalPoint {
                references: Vec::from_iter(reference),
                ceiling: estimates.value(facet.reading.ceiling()),
                ..point
            });
        }
    }

    let chart = Intervals {
        axis: figures_name(facets).to_owned(),
        range: if has(facets, Reading::Scores) { AxisRange::Coefficient } else { AxisRange::Percent },
        reference: "Always the commonest answer",
        series: names.iter().filter(|_| facets.len() > 1).map(|&name| name.to_owned()).collect(),
        points,
    };
    let who = if names.len() < count {
        format!("The best {} of {count} models", names.len())
    } else {
        "Each model".to_owned()
    };
    figure(NAME, &format!("{who} against people, with 95% intervals. n is the number of items."), chart)
}
