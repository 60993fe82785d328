//! The headline figures within each cohort and each group of contexts.

use std::collections::BTreeSet;

use tacit_base::text::words::sentence_case;
use tacit_forms::plan::ChartKind;

use super::{ReportBlock, ReportSection, answers, single_votes_note};
use crate::analysis::{Assessment, Metric, Results};
use crate::plot::{Bars, Matrices};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "breakdowns",
    title: "By cohort and data set",
    introduction: "Each part has its own consensus and fewer items or votes, so its intervals are wider and less \
                   trustworthy than those of the whole.",
    without_answers: false,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let parts = results.study.iter().flat_map(|study| &study.breakdowns);
    let by = |part: &Assessment| part.panel.group.as_ref().map(|group| group.by.clone());
    let keys: BTreeSet<String> = parts.clone().filter_map(by).collect();
    let mut blocks = Vec::new();
    for key in &keys {
        let own: Vec<&Assessment> = parts.clone().filter(|part| by(part).as_ref() == Some(key)).collect();
        blocks.extend(tables(key, own.iter().copied()).map(ReportBlock::from));
        blocks.push(people_alone(key, &own).into());

        // Only the headline measure's matrices are drawn. The JSON has the rest.
        let headline = own.chunk_by(|a, b| a.measure().name == b.measure().name).next();
        let drawn = headline.filter(|same| {
            let fits = same[0].panel.scale.codes.len() <= Bars::MAX_SERIES && same.len() <= Matrices::MOST;
            let compared = same.iter().flat_map(|part| &part.models).any(|model| model.compared > 0);
            fits && compared && same[0].measure().figures.contains(&ChartKind::Confusion)
        });
        blocks.extend(drawn.map(|same| answers::matrices(&format!("matrix-by-{key}"), same)));
    }
    blocks
}

/// For the measures that no model answered.
fn people_alone(key: &str, parts: &[&Assessment]) -> ReportTable {
    let rows = parts.iter().copied().filter(|part| part.models.is_empty());
    ReportTable::builder(
        &format!("people-by-{key}"),
        &format!("Agreement among people, by {key}"),
        rows.clone(),
    )
    .text("Measure", ColumnStyle::Group, |part| part.measure().title.clone())
    .keyed(&sentence_case(key), key, ColumnStyle::Name, |part| {
        ReportCell::text(part.panel.group.as_ref().map_or("", |group| &group.value))
    })
    .count("Items", |part| part.counts.items)
    .metrics(&[Metric::MajorityAgreement, Metric::Alpha, Metric::OrdinalAlpha], |part| &part.people)
    .note(single_votes_note(rows))
}

fn tables<'a>(key: &str, parts: impl Iterator<Item = &'a Assessment>) -> [ReportTable; 4] {
    use Metric::*;
    let rows = parts.flat_map(|part| part.models.iter().map(move |model| (part, model)));
    let rows: Vec<_> = rows.map(|(part, model)| (part, model, model.estimates.and(&part.people))).collect();
    let table = |name: &str, title: &str, wanted: fn(&Assessment) -> bool, metrics: &[Metric]| {
        ReportTable::builder(
            &format!("{name}-by-{key}"),
            &format!("{title}, by {key}"),
            rows.iter().filter(|row| wanted(row.0)),
        )
        .text("Measure", ColumnStyle::Group, |(part, ..)| part.measure().title.clone())
        .text("Model", ColumnStyle::Group, |(_, model, _)| model.model.clone())
        .keyed(&sentence_case(key), key, ColumnStyle::Name, |(part, ..)| {
            ReportCell::text(part.panel.group.as_ref().map_or("", |g| &g.value))
        })
        .count("Items", |(_, model, _)| model.compared)
        .metrics(metrics, |(.., estimates)| estimates)
    };

    let strict = [ModelStrictRate, HumanStrictRate, McNemarP, BinomialP, StuartMaxwellP, Chi2P];
    let direct = [Spearman, Mha, ConstantBaseline, CohenKappa, MajorityAgreement, Alpha];
    let review = [Mha, PolarityShare, MajorityAgreement];
    let note = |is_review: bool| {
        single_votes_note(rows.iter().map(|row| row.0).filter(|part| part.measure().is_review() == is_review))
    };
    [
        table("agreement", "Agreement", |part| !part.measure().is_review(), &direct).note(note(false)),
        table("strictness", "Strictness", |part| part.panel.scale.strict().is_some(), &strict).note(""),
        table("review", "People's review", |part| part.measure().is_review(), &review).note(note(true)),
        table("everything", "Every figure", |_| true, Metric::ALL).first(0).note(""),
    ]
}
