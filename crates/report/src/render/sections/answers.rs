//! Which answers models and people give: confusion matrices, shares, and tests of the difference.

use tacit_forms::plan::{ChartKind, ExtraStatistic};
use tacit_stats::share;

use super::{ReportBlock, ReportSection, about, by_model, figure, n, with_labels};
use crate::analysis::{Assessment, Comparison, Metric, NumberFormat, Results};
use crate::plot::{Bar, Bars, Matrices, Matrix, RowLabel};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "answers",
    title: "How the answers differ",
    introduction: "Where a model and the consensus part, and whether one of them leans towards an answer.",
    without_answers: false,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let mut blocks = Vec::new();
    for same in results.by_measure() {
        let measure = same[0].measure();
        let fits = (1..=Bars::MAX_SERIES).contains(&same[0].panel.scale.codes.len());
        if measure.figures.contains(&ChartKind::Confusion) && compared(same).next().is_some() {
            let drawn = fits && compared(same).count() <= Matrices::MOST;
            if drawn {
                blocks.push(matrices("matrix", &Vec::from_iter(same)));
            }
            blocks.push(confusion(same, fits).into());
        }
        if measure.figures.contains(&ChartKind::Shares) && fits && same.iter().any(|a| a.counts.ratings > 0) {
            blocks.push(shares(same));
        }
    }
    blocks.extend([marginals(results).into(), strictness(results).into()]);
    blocks
}

fn compared(same: &[Assessment]) -> impl Iterator<Item = &Comparison> {
    same.iter().flat_map(|assessment| &assessment.models).filter(|model| model.compared > 0)
}

/// `name` tells these apart from other matrices of the same measure.
pub fn matrices(name: &str, same: &[&Assessment]) -> ReportBlock {
    let models =
        same.iter().flat_map(|assessment| assessment.models.iter().map(|model| (&assessment.panel, model)));
    let matrices = models.filter(|(_, model)| model.compared > 0).map(|(panel, model)| Matrix {
        title: panel
            .group
            .as_ref()
            .map_or(model.model.clone(), |group| format!("{}, {}", model.model, group.value)),
        note: n(model.compared),
        counts: model.confusion.rows().to_vec(),
    });

    let chart = Matrices { labels: same[0].panel.scale.wordings(), matrices: matrices.collect() };
    let caption = about(
        same[0],
        "the model's answer against the consensus, in items and as a share of the n compared.",
    );
    figure(&format!("{name}-{}", same[0].measure().name), &caption, chart)
}

/// As a matrix where the labels are few, and otherwise as the commonest confusions.
fn confusion(same: &[Assessment], as_matrix: bool) -> ReportTable {
    let labels = same[0].panel.scale.wordings();
    let name = format!("confusion-{}", same[0].measure().name);
    let rows = compared(same)
        .flat_map(|model| model.confusion.rows().iter().enumerate().map(move |row| (model, row)));

    if as_matrix {
        let table = ReportTable::builder(&name, &about(&same[0], "confusion matrices"), rows)
            .text("Model", ColumnStyle::Group, |(model, _)| model.model.clone())
            .text("Model's answer", ColumnStyle::Name, |(_, (own, _))| labels[*own].clone());
        let columns = labels.iter().enumerate();
        let table = columns.fold(table, |table, (human, label)| {
            table.named(label, ColumnStyle::Number, |(_, (_, counts))| ReportCell::Count(counts[human]))
        });
        return table.first(15).note("Items, by the model's answer (rows) and the consensus (columns).");
    }

    let cells = rows.flat_map(|(model, (own, counts))| {
        counts.iter().enumerate().map(move |(human, &count)| (model, own, human, count))
    });
    let mut cells: Vec<_> = cells.filter(|&(.., count)| count > 0).collect();
    cells.sort_by_key(|&(_, own, human, count)| (own == human, std::cmp::Reverse(count)));

    ReportTable::builder(&name, &about(&same[0], "commonest confusions"), cells)
        .text("Model", ColumnStyle::Name, |(model, ..)| model.model.clone())
        .text("Model's answer", ColumnStyle::Name, |&(_, own, ..)| labels[own].clone())
        .text("Consensus", ColumnStyle::Name, |&(_, _, human, _)| labels[human].clone())
        .count("Items", |&(.., count)| count)
        .column("Share", ColumnStyle::Number, |&(model, .., count)| {
            ReportCell::number(share(count, model.compared), NumberFormat::Percent)
        })
        .first(15)
        .note("Disagreements come first.")
}

fn shares(same: &[Assessment]) -> ReportBlock {
    let mut bars = Vec::new();
    for assessment in same.iter().filter(|assessment| assessment.counts.ratings > 0) {
        let panel = &assessment.panel;
        // A lone table needs no heading, as its rows name their models.
        let is_headed = same.len() > 1 || assessment.models.iter().any(|model| model.model == panel.source);
        let group = if is_headed { panel.source.as_str() } else { "" };
        let mut add = |name: &str, counts: Vec<usize>| {
            let label =
                RowLabel { group: group.to_owned(), name: name.to_owned(), note: n(counts.iter().sum()) };
            bars.push(Bar { label, counts });
        };

        for model in assessment.models.iter().filter(|model| !model.confusion.rows().is_empty()) {
            add(
                if model.model == panel.source { "Model" } else { &model.model },
                model.confusion.model_totals(),
            );
        }
        let count =
            |label| assessment.consensus.iter().filter(|&&consensus| consensus == Some(label)).count();
        add("Human consensus", panel.scale.labels().map(count).collect());
        add("Single votes", panel.ratings.label_totals());
    }

    let chart =
        Bars { axis: "Share of answers".into(), shares: true, series: same[0].panel.scale.wordings(), bars };
    let caption =
        about(&same[0], "how often each answer is given. n counts untied items or, for single votes, votes.");
    figure(&format!("shares-{}", same[0].measure().name), &caption, chart)
}

fn marginals(results: &Results) -> ReportTable {
    use Metric::{Chi2, Chi2Df, Chi2P, StuartMaxwell, StuartMaxwellDf, StuartMaxwellP};
    let rows =
        with_labels(results).filter(|(assessment, _)| assessment.measure().has(ExtraStatistic::Marginals));
    by_model("distributions", "Does the model give each answer as often as the consensus?", rows)
        .count("Items", |(_, model)| model.compared)
        .metrics(&[StuartMaxwell, StuartMaxwellDf, StuartMaxwellP, Chi2, Chi2Df, Chi2P], |(_, model)| &model.estimates)
        .note(
            "Rely on Stuart-Maxwell. Goodness of fit ignores that both sides answered the same items, and finds \
             differences too often; it is here for comparison with published work. Both take items to be independent.",
        )
}

fn strictness(results: &Results) -> ReportTable {
    use Metric::{BinomialP, HumanStrictRate, McNemarP, ModelStrictRate};
    let rows = with_labels(results).filter(|(assessment, _)| assessment.panel.scale.strict().is_some());
    by_model("strictness", "Is the model stricter than people?", rows)
        .text("Strict answer", ColumnStyle::Name, |(a, _)| a.measure().strict_label.clone().unwrap_or_default())
        .count("Items", |(_, model)| model.compared)
        .metrics(&[ModelStrictRate, HumanStrictRate, McNemarP, BinomialP], |(_, model)| &model.estimates)
        .note(
            "Rely on McNemar's test, which is exact and two-sided. The one-sided binomial test ignores the pairing; it \
             is here for comparison with published work.",
        )
}
