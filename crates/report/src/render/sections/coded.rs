//! What rests on an analyst's codes. Every table and figure says how much is uncoded or model-labelled.

use tacit_base::text::words::{counted, grouped, sentence_case};
use tacit_forms::codes::Coverage;
use tacit_items::extraction::Named;

use super::{ReportBlock, ReportSection, figure, n};
use crate::analysis::{CodedPart, NumberFormat, Results, Share, StudyResults};
use crate::plot::{Bar, Bars, RowLabel};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable, TableBuilder};

pub const SECTION: ReportSection = ReportSection {
    name: "coding",
    title: "Additions, hallucinations and comments",
    introduction: "These figures rest on codes. A model-labelled code is a model's suggestion that no person has confirmed.",
    without_answers: true,
    blocks,
};

pub const OVERLAP: ReportSection = ReportSection {
    name: "overlap",
    title: "Overlap between the models",
    introduction: "Each of a source's final triplets is looked for among another's, on the texts that both read.",
    without_answers: true,
    blocks: overlap,
};

const BOUNDS: &str = "While any is uncoded, the shares that need codes are lower bounds.";

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let Some(study) = &results.study else { return Vec::new() };
    let mut blocks = vec![additions(study).into()];
    blocks.extend(types(study));
    blocks.push(hallucinations(study).into());
    blocks.extend(sentiment(study));
    blocks
}

fn additions(study: &StudyResults) -> ReportTable {
    let rows = study.coded.parts.iter().filter(|part| part.additions.coverage.total > 0);
    let table =
        by_part(study, "coded-additions", "What people added", rows.map(|part| (part, &part.additions)))
            .count("Additions", |(_, it)| it.coverage.total)
            .column("Unusable", ColumnStyle::Number, |(_, it)| ReportCell::count(it.unusable))
            .column("Per context (median)", ColumnStyle::Number, |(_, it)| {
                ReportCell::optional(it.median, NumberFormat::Tenths)
            })
            .column("New", ColumnStyle::Number, |(_, it)| share(it.new))
            .column("Modify a triplet", ColumnStyle::Number, |(_, it)| share(it.modifying))
            .column("Match a discarded one", ColumnStyle::Number, |(_, it)| share(it.matching_discarded));

    let note = "Entries that say the same count once for each context. Shares and medians leave out the unusable: \
        remarks, and repeats of the model's own triplets. Matches with discarded triplets point to over-pruning, \
        and modifications to errors of extraction. A match of the very words needs no code.";
    let left = advice(study, BOUNDS, |part| vec![part.additions.coverage]);
    // This table needs no types, so an addition that lacks only its type is not uncoded here.
    with_coverage(table, |(_, it)| Coverage {
        uncoded: it.coverage.uncoded - it.only_type_uncoded,
        ..it.coverage
    })
    .count("Lack only a type", |(_, it)| it.only_type_uncoded)
    .note(&format!("{note}{left}"))
}

fn types(study: &StudyResults) -> Vec<ReportBlock> {
    let is_known =
        |part: &&CodedPart| part.types.iter().any(|it| it.added.is_some() || it.model_labelled > 0);
    let bars = drawn(study).filter(is_known).flat_map(|part| {
        let uncoded = [(part.additions.coverage.uncoded, "addition"), (part.untyped, "model triplet")];
        let uncoded =
            uncoded.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| counted(count, noun));
        let group = uncoded.fold(heading(part), |heading, things| format!("{heading}; {things} uncoded"));
        part.types.iter().map(move |it| {
            let counts = vec![it.model, it.added.unwrap_or(0), it.modifying.unwrap_or(0)];
            let coverage =
                Coverage { total: counts.iter().sum(), uncoded: 0, model_labelled: it.model_labelled };
            let name = sentence_case(it.inference.name());
            Bar { label: RowLabel { group: group.clone(), name, note: brief(coverage) }, counts }
        })
    });

    let series =
        ["Model's triplets", "Added, with no counterpart", "Added, modifying one"].map(str::to_owned);
    let chart = Bars { axis: "Triplets".into(), shares: false, series: series.into(), bars: bars.collect() };
    if chart.bars.is_empty() {
        return Vec::new();
    }

    let caption = "The models' final triplets and people's additions, by inference type as coded. Explicit triplets \
        are facts. An addition that matches a discarded triplet has no counterpart among the final ones.";
    let rows = study
        .coded
        .parts
        .iter()
        .filter(is_known)
        .flat_map(|part| part.types.iter().map(move |it| (part, it)));

    let table = by_part(study, "coded-types", "Triplets and additions by inference type", rows)
        .text("Type", ColumnStyle::Name, |(_, it)| it.inference.name())
        .count("Model", |(_, it)| it.model)
        .column("Added", ColumnStyle::Number, |(_, it)| ReportCell::count(it.added))
        .column("Modifying", ColumnStyle::Number, |(_, it)| ReportCell::count(it.modifying))
        .count("Model-labelled", |(_, it)| it.model_labelled)
        .count("Uncoded, of any type", |(part, _)| part.additions.coverage.uncoded + part.untyped);
    vec![figure("additions-by-type", caption, chart), table.first(0).note("").into()]
}

fn hallucinations(study: &StudyResults) -> ReportTable {
    let rows = study.coded.parts.iter().flat_map(|part| {
        [("before", &part.hallucinated_before_validation), ("after", &part.hallucinated_after_validation)]
            .map(|row| (part, row))
    });

    let table = by_part(study, "hallucinations", "Hallucinated triplets", rows)
        .text("Validation", ColumnStyle::Name, |(_, (stage, _))| *stage)
        .count("Triplets", |(_, (_, it))| it.coverage.total)
        .column("Hallucinated", ColumnStyle::Number, |(_, (_, it))| {
            ReportCell::count(it.hallucinated.map(|share| share.count))
        })
        .column("Rate", ColumnStyle::Number, |(_, (_, it))| share(it.hallucinated));

    let note =
        "Before validation there are explicit, validated and discarded triplets; after it, the first two.";
    let left = advice(study, "A rate is of the coded triplets.", |part| {
        vec![part.hallucinated_before_validation.coverage]
    });
    with_coverage(table, |(_, (_, it))| it.coverage).note(&format!("{note}{left}"))
}

fn sentiment(study: &StudyResults) -> Vec<ReportBlock> {
    let whole = study.coded.parts.iter().filter(|part| part.group.is_none());
    let bars = whole.flat_map(|part| {
        part.comments.iter().map(|it| Bar {
            label: RowLabel { group: heading(part), name: it.answer.clone(), note: brief(it.coverage) },
            counts: [it.positive, it.neutral, it.negative].into_iter().flatten().collect(),
        })
    });
    let series = ["Positive", "Neutral", "Negative"].map(str::to_owned).into();
    let chart = Bars { axis: "Share of coded comments".into(), shares: true, series, bars: bars.collect() };
    let is_begun = chart.bars.iter().any(|bar| !bar.counts.is_empty());
    let caption =
        "The sentiment of comments towards the model's decision, by the commenter's own answer on it.";

    let rows = study.coded.parts.iter().flat_map(|part| part.comments.iter().map(move |it| (part, it)));
    let table = by_part(study, "sentiment", "Sentiment of comments", rows)
        .text("Answer", ColumnStyle::Name, |(_, it)| it.answer.clone())
        .count("Comments", |(_, it)| it.coverage.total)
        .column("Positive", ColumnStyle::Number, |(_, it)| ReportCell::count(it.positive))
        .column("Neutral", ColumnStyle::Number, |(_, it)| ReportCell::count(it.neutral))
        .column("Negative", ColumnStyle::Number, |(_, it)| ReportCell::count(it.negative));
    let left = advice(study, "", |part| part.comments.iter().map(|it| it.coverage).collect());
    let table = with_coverage(table, |(_, it)| it.coverage).note(left.trim());

    let mut blocks = Vec::new();
    if is_begun {
        blocks.push(figure("comment-sentiment", caption, chart));
    }
    blocks.push(table.into());
    blocks
}

fn overlap(results: &Results) -> Vec<ReportBlock> {
    let Some(study) = &results.study else { return Vec::new() };
    let rows = study.coded.parts.iter().flat_map(|part| part.overlaps.iter().map(move |it| (part, it)));
    let table = by_part(study, "overlap", "Triplets that another source also has", rows)
        .text("Looked for in", ColumnStyle::Name, |(_, it)| it.other.clone())
        .count("Triplets", |(_, it)| it.coverage.total)
        .column("Exact match", ColumnStyle::Number, |(_, it)| share(it.exact))
        .column("Semantic match", ColumnStyle::Number, |(_, it)| share(it.semantic))
        .column("No match", ColumnStyle::Number, |(_, it)| share(it.none));
    let note = "An exact match differs at most in case and spacing, and is computed. The rest is coded.";
    let left = advice(study, BOUNDS, |part| part.overlaps.iter().map(|it| it.coverage).collect());
    vec![with_coverage(table, |(_, it)| it.coverage).note(&format!("{note}{left}")).into()]
}

fn by_part<'a, T>(
    study: &StudyResults,
    name: &str,
    title: &str,
    rows: impl Iterator<Item = (&'a CodedPart, T)>,
) -> TableBuilder<(&'a CodedPart, T)> {
    let whole = if study.coded.parts.iter().any(|part| part.group.is_some()) { "all" } else { "" };
    ReportTable::builder(name, title, rows)
        .text("Source", ColumnStyle::Group, |(part, _)| part.source.clone())
        .text("Group", ColumnStyle::Group, |(part, _)| {
            part.group.as_ref().map_or(whole.to_owned(), ToString::to_string)
        })
}

fn with_coverage<R>(table: TableBuilder<R>, coverage: impl Fn(&R) -> Coverage) -> TableBuilder<R> {
    table
        .count("Uncoded", |row| coverage(row).uncoded)
        .count("Model-labelled", |row| coverage(row).model_labelled)
}

/// How to get what is missing, if anything is.
fn advice(study: &StudyResults, caveat: &str, coverages: impl Fn(&CodedPart) -> Vec<Coverage>) -> String {
    let coverages: Vec<Coverage> = study.coded.parts.iter().flat_map(coverages).collect();
    if coverages.iter().all(|coverage| coverage.uncoded == 0) {
        return String::new();
    }
    format!(
        " {caveat} Add the missing codes on the study's Coding page, or with “tacit code {}”.",
        study.name
    )
}

/// Divided by the first tag, if there is one.
fn drawn(study: &StudyResults) -> impl Iterator<Item = &CodedPart> {
    let tag = |part: &CodedPart| part.group.as_ref().map(|group| group.by.clone());
    let first = study.coded.parts.iter().find_map(tag);
    study.coded.parts.iter().filter(move |part| tag(part) == first)
}

fn heading(part: &CodedPart) -> String {
    part.group.as_ref().map_or(part.source.clone(), |group| format!("{}, {}", part.source, group.value))
}

/// "n = 12, 2 uncoded, 3 model-labelled".
fn brief(coverage: Coverage) -> String {
    let parts = [(coverage.uncoded, "uncoded"), (coverage.model_labelled, "model-labelled")];
    let parts = parts.into_iter().filter(|(count, _)| *count > 0);
    parts.fold(n(coverage.total), |text, (count, what)| format!("{text}, {} {what}", grouped(count)))
}

fn share(share: Option<Share>) -> ReportCell {
    share.map_or(ReportCell::Empty, |it| ReportCell::Number {
        value: Ok(it.share),
        interval: it.interval,
        format: if it.lower_bound { NumberFormat::LeastPercent } else { NumberFormat::Percent },
    })
}
