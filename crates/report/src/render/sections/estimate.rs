//! What people would say of the whole table that a sample was drawn from.

use tacit_stats::extremes;
use tacit_stats::sampled::Measured;

use super::{ReportBlock, ReportSection, figure, n};
use crate::analysis::estimation::{Contrast, Figure, Figures, PartEstimates, Quantity, TableEstimates};
use crate::analysis::{NumberFormat, OrderedMap, Results};
use crate::plot::{AxisRange, IntervalPoint, Intervals, RowLabel};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable, TableBuilder};

pub const SECTION: ReportSection = ReportSection {
    name: "estimate",
    title: "What people would say of the whole table",
    introduction: "People judged a sample, and the models answered everything. The estimate is people's figure, moved by as \
                   much as the models find the sample unlike the whole table. A model's own bias does not enter it.",
    without_answers: false,
    blocks,
};

const MOST_SHOWN: usize = 100;
/// In a terminal and in a chart, and at the top of the page.
const MOST_IN_BRIEF: usize = 24;
const MOST_IN_OVERVIEW: usize = 12;
/// More models than this share a column.
const MOST_NAMED: usize = 1;

const GAIN: &str = "The gain is how many times the judgments people alone would need for the same precision.";

/// A figure, with what it is a figure of.
#[derive(Clone, Copy)]
struct Row<'a> {
    measure: &'a TableEstimates,
    /// A system, a tag's value, or the two systems of a difference. Both are empty for the whole table.
    of: [&'a str; 2],
    rated_rows: Option<usize>,
    figure: &'a Figure,
}

type Parts = OrderedMap<String, PartEstimates>;

fn measures(results: &Results) -> impl Iterator<Item = &TableEstimates> + Clone {
    results.sample.iter().flat_map(|sample| sample.rated())
}

fn rows<'a>(
    measure: &'a TableEstimates,
    of: [&'a str; 2],
    rated_rows: Option<usize>,
    figures: &'a Figures,
) -> impl Iterator<Item = Row<'a>> {
    figures.0.iter().map(move |figure| Row { measure, of, rated_rows, figure })
}

fn whole(measure: &TableEstimates) -> impl Iterator<Item = Row<'_>> {
    rows(measure, ["", ""], None, &measure.whole.figures)
}

fn parts<'a>(measure: &'a TableEstimates, parts: &'a Parts) -> impl Iterator<Item = Row<'a>> {
    parts
        .0
        .iter()
        .flat_map(move |(name, part)| rows(measure, [name, ""], Some(part.rated_rows), &part.figures))
}

/// Neighbours in the systems' order come first: where only some are shown, they say most.
fn differences(measure: &TableEstimates) -> impl Iterator<Item = Row<'_>> {
    let place = |system: &String| measure.systems.0.iter().position(|(name, _)| name == system).unwrap_or(0);
    let mut pairs: Vec<&Contrast> = measure.differences.iter().collect();
    pairs.sort_by_cached_key(|pair| place(&pair.second).abs_diff(place(&pair.first)));
    pairs.into_iter().flat_map(move |it| rows(measure, [&it.first, &it.second], None, &it.figures))
}

/// What opens the page, if there is an estimate.
pub fn overview(results: &Results) -> Option<Vec<ReportBlock>> {
    let first = measures(results).next()?;
    let table = table("overview", "The whole table", "", measures(results).flat_map(whole));
    let table = with_saving(table).first(MOST_IN_OVERVIEW).note(GAIN);
    // One mean makes a poor chart, if there are systems to show.
    let of_systems = parts(first, &first.systems).filter(|row| row.figure.quantity != Quantity::Share);
    let chart = chart("overview", "each system", of_systems)
        .or_else(|| chart("overview", "the whole table", whole(first)));
    Some([table.into()].into_iter().chain(chart).collect())
}

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let all = || measures(results);
    let mut blocks: Vec<ReportBlock> = Vec::new();
    let of_whole = table("estimate", "The whole table", "", all().flat_map(whole));
    blocks.push(with_saving(of_whole).first(MOST_SHOWN).note(GAIN).into());

    for measure in all() {
        let name = |part: &str| format!("estimated-{}-{part}", measure.title);
        blocks.extend(chart(&name("whole"), "the whole table", whole(measure)));
        blocks.extend(chart(&name("systems"), "each system", parts(measure, &measure.systems)));
        for (tag, values) in &measure.tags.0 {
            blocks.extend(chart(&name(tag), &format!("each value of “{tag}”"), parts(measure, values)));
        }
    }

    let [systems, differences] = of_systems(results);
    let paired = "The first minus the second, in percentage points for a share or a win rate. Systems that were judged on \
                  the same texts are compared on those texts. With over 20 systems, each is set against the next. Intervals \
                  are not widened for the number of comparisons.";
    blocks.push(with_saving(systems).first(MOST_SHOWN).note("").into());
    blocks.push(with_saving(differences).first(MOST_SHOWN).note(paired).into());
    blocks.extend(of_tags(results).into_iter().map(|it| with_saving(it).first(MOST_SHOWN).note("").into()));

    let groups = |measure| TableEstimates::tag_values(measure).flat_map(move |values| parts(measure, values));
    let every = all().flat_map(|it| whole(it).chain(parts(it, &it.systems)).chain(groups(it)));
    let raw = of_models(results, every).first(MOST_IN_BRIEF);
    blocks.push(raw.note("Each is over all the items that the model answered, rated or not.").into());
    blocks
}

/// For a terminal.
pub fn brief(results: &Results) -> Vec<ReportTable> {
    let of_whole = with_saving(table("", "The whole table", "", measures(results).flat_map(whole)));
    let raw = of_models(results, measures(results).flat_map(whole));
    let [systems, differences] = of_systems(results);
    let tables = [of_whole, raw, systems, differences].into_iter().chain(of_tags(results));
    tables.map(|table| table.first(MOST_IN_BRIEF).note("")).collect()
}

fn of_systems(results: &Results) -> [TableBuilder<Row<'_>>; 2] {
    let systems = measures(results).flat_map(|measure| parts(measure, &measure.systems));
    let pairs = measures(results).flat_map(differences);
    [
        table("estimate-systems", "By system", "System", systems),
        table("estimate-differences", "Differences between systems", "First", pairs),
    ]
}

fn of_tags(results: &Results) -> Vec<TableBuilder<Row<'_>>> {
    let tags = measures(results).take(1).flat_map(|first| first.tags.0.iter().map(|(tag, _)| tag));
    let of_tag = |tag: &String| {
        let rows = measures(results).flat_map(|measure| {
            let own = measure.tags.0.iter().filter(|(own, _)| own == tag);
            Vec::from_iter(own.flat_map(|(_, values)| parts(measure, values)))
        });
        table(&format!("estimate-by-{tag}"), &format!("By {tag}"), "Group", rows)
    };
    tags.map(of_tag).collect()
}

/// The columns that say what each figure is of. `heading` is over the rows' first names.
fn named_rows<'a>(name: &str, title: &str, heading: &str, rows: Vec<Row<'a>>) -> TableBuilder<Row<'a>> {
    let has_measures = rows.iter().any(|row| row.measure.measure != rows[0].measure.measure);
    ReportTable::builder(name, title, rows)
        .text("Measure", ColumnStyle::Group, |row| if has_measures { &*row.measure.title } else { "" })
        .text(heading, ColumnStyle::Group, |row| row.of[0])
        .text("Second", ColumnStyle::Group, |row| row.of[1])
        .text("Figure", ColumnStyle::Name, |row| row.figure.title())
}

fn table<'a>(
    name: &str,
    title: &str,
    heading: &str,
    rows: impl IntoIterator<Item = Row<'a>>,
) -> TableBuilder<Row<'a>> {
    let rows: Vec<Row> = rows.into_iter().collect();
    let models = match rows.first().map(|row| &row.measure.models[..]) {
        Some([only]) if rows.iter().all(|row| row.measure.models.iter().all(|it| it == only)) => {
            format!("{only} alone")
        }
        _ => "Models alone".to_owned(),
    };
    named_rows(name, title, heading, rows)
        .column("Rated", ColumnStyle::Number, |row| ReportCell::count(row.rated_rows))
        .column("Estimate", ColumnStyle::Number, |row| row.cell(row.figure.estimate))
        .keyed("People alone", "people_only", ColumnStyle::Number, |row| row.cell(row.figure.people_only))
        .keyed(&models, "models_alone", ColumnStyle::Number, Row::models)
        .column("Gain", ColumnStyle::Number, |row| {
            ReportCell::optional(row.figure.gain.ok(), NumberFormat::Tenths)
        })
}

fn with_saving(table: TableBuilder<Row<'_>>) -> TableBuilder<Row<'_>> {
    table
        .column("Judgments saved", ColumnStyle::Number, |row| ReportCell::count(row.figure.judgments_saved()))
}

/// A column for each model. It has no rows where the other tables name the only model.
fn of_models<'a>(results: &'a Results, rows: impl Iterator<Item = Row<'a>>) -> TableBuilder<Row<'a>> {
    let mut models: Vec<&String> = Vec::new();
    for model in measures(results).flat_map(|measure| &measure.models) {
        models.extend((!models.contains(&model)).then_some(model));
    }
    let rows = rows.filter(|_| models.len() > MOST_NAMED).collect();
    let table = named_rows("estimate-models", "Each model's own figures", "Of", rows);
    let estimate = |row: &Row| ReportCell::number(row.figure.estimate.value, row.format());
    let table = table.column("Estimate", ColumnStyle::Number, estimate);
    models.into_iter().fold(table, |table, model| {
        table.named(model, ColumnStyle::Number, |row| {
            let own = row.figure.models.0.iter().find(|(name, _)| name == model);
            own.map_or(ReportCell::Empty, |&(_, raw)| ReportCell::number(raw, row.format()))
        })
    })
}

impl Row<'_> {
    fn format(&self) -> NumberFormat {
        self.figure.quantity.format(!self.of[1].is_empty())
    }

    fn cell(&self, measured: Measured) -> ReportCell {
        ReportCell::Number { value: measured.value, interval: measured.interval.ok(), format: self.format() }
    }

    /// The raw figures that are on people's scale.
    fn raw(&self) -> impl Iterator<Item = f64> {
        let models = self.figure.models.0.iter();
        let alike = models.filter(|(name, _)| !self.measure.models_with_own_scale.contains(name));
        alike.filter_map(|(_, raw)| raw.ok())
    }

    fn models(&self) -> ReportCell {
        match extremes(self.raw()) {
            Some((low, high)) if self.figure.models.0.len() > MOST_NAMED => {
                ReportCell::text(format!("{} to {}", self.format().show(low), self.format().show(high)))
            }
            only => ReportCell::optional(only.map(|(raw, _)| raw), self.format()),
        }
    }
}

/// Of the means or win rates among the `rows`, or else of their shares. `subject` says what they are figures of.
fn chart<'a>(name: &str, subject: &str, rows: impl Iterator<Item = Row<'a>>) -> Option<ReportBlock> {
    let mut rows: Vec<Row> = rows.filter(|row| row.figure.estimate.value.is_ok()).collect();
    let quantity = rows.iter().map(|row| row.figure.quantity).find(|&it| it != Quantity::Share);
    let quantity = quantity.unwrap_or(Quantity::Share);
    rows.retain(|row| row.figure.quantity == quantity);
    let measure = rows.first()?.measure;

    let (axis, factor) = match quantity {
        Quantity::Share => ("Share of answers (%)", 100.0),
        Quantity::Mean => ("Mean score", 1.0),
        Quantity::WinRate => ("Win rate (%)", 100.0),
    };
    let points = rows.iter().take(MOST_IN_BRIEF).flat_map(|row| {
        let (group, name) = match (row.of[0], quantity) {
            ("", Quantity::Mean) => ("", "All items"),
            (part, Quantity::Share) => (part, &*row.figure.wording),
            (part, _) => ("", part),
        };
        let note = n(row.rated_rows.unwrap_or(measure.whole.rated_rows));
        let label = RowLabel { group: group.to_owned(), name: name.to_owned(), note };
        let point = |series: usize, measured: Measured| IntervalPoint {
            label: label.clone(),
            series,
            value: measured.value.ok().map(|value| value * factor),
            interval: measured
                .interval
                .ok()
                .map(|it| tacit_stats::Interval::new(it.low * factor, it.high * factor)),
            ..IntervalPoint::default()
        };
        let references: Vec<f64> = row.raw().map(|raw| raw * factor).collect();
        let models = IntervalPoint { label: label.clone(), references, ..IntervalPoint::default() };
        let models = Some(models).filter(|models| !models.references.is_empty());
        [point(0, row.figure.estimate), point(1, row.figure.people_only)].into_iter().chain(models)
    });
    let chart = Intervals {
        axis: axis.to_owned(),
        range: AxisRange::Fitted,
        reference: "A model alone",
        series: vec!["Estimate".to_owned(), "People alone".to_owned()],
        points: points.collect(),
    };

    let on = if measure.title.is_empty() { String::new() } else { format!(" on “{}”", measure.title) };
    let cut = if rows.len() > MOST_IN_BRIEF {
        format!(" The first {MOST_IN_BRIEF} figures are shown.")
    } else {
        String::new()
    };
    let caption = format!(
        "What people would say of {subject}{on}, with 95% intervals: from their votes and the models' answers together, \
         and from their votes alone. n is the number of rated items.{cut}"
    );
    Some(figure(name, &caption, chart))
}
