//! Agreement among people.

use super::{ReportBlock, ReportSection, by_source, first_votes_note, single_votes_note, sources, title_of};
use crate::analysis::Metric::{
    Alpha, FleissKappa, GwetAc1, Icc1, Icc1k, Icc2, Icc2k, IntervalAlpha, MajorityAgreement, MasiAlpha,
    OrdinalAlpha,
};
use crate::analysis::{Assessment, Metric, NumberFormat, Reading, Results};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable, TableBuilder};

pub const SECTION: ReportSection = ReportSection {
    name: "people",
    title: "Agreement among people",
    introduction: "A consensus is only as firm as the agreement behind it.",
    without_answers: false,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    use Metric::{GoldAccuracy, GoldCompared, MajorityChance, MajorityDf, MajorityP, MajorityT};
    let with_labels = || results.assessments.iter().filter(|assessment| assessment.panel.scale.has_labels());
    let majority = among_people("majority", "Majority agreement against chance", with_labels())
        .metrics(&[MajorityAgreement, MajorityChance, MajorityT, MajorityDf, MajorityP], |assessment| &assessment.people)
        .note(&format!(
            "Majority agreement is the top answer's share of an item's votes, averaged over items. Chance is what \
             uniformly random votes would give. The t-test is one-sided, and takes items to be independent.{} {}",
            first_votes_note(results),
            single_votes_note(with_labels())
        ));

    let reliability = among_people("reliability", "Reliability", &results.assessments)
        .count("People", |assessment| assessment.panel.reliability_votes().rater_totals().iter().filter(|&&votes| votes > 0).count())
        .count("Votes", |assessment| assessment.panel.reliability_votes().all_votes().len())
        .metrics(&[FleissKappa, Alpha, OrdinalAlpha, IntervalAlpha, MasiAlpha, GwetAc1], |assessment| &assessment.people)
        .note(&format!(
            "0 is chance and 1 is unanimity. Where one answer dominates, κ and α are low even if people agree; AC1 is not.{}",
            first_votes_note(results)
        ));

    let scales = results.assessments.iter().filter(|assessment| assessment.panel.scale.has_scores());
    let intraclass = among_people("intraclass", "Intraclass correlations", scales)
        .metrics(&[Icc1, Icc1k, Icc2, Icc2k], |assessment| &assessment.people)
        .note(
            "Those ending in 1 are of one person's score, and those in k of an item's mean. ICC(2) allows for each \
             person's leniency, and needs everyone to have rated everything.",
        );

    let with_gold =
        results.assessments.iter().filter(|assessment| assessment.people.get(GoldAccuracy).is_some());
    let gold = by_source("gold", "The consensus against gold labels", with_gold)
        .metrics(&[GoldCompared, GoldAccuracy], |assessment| &assessment.people)
        .note("Tied items are left out.");

    vec![reliability.into(), intraclass.into(), majority.into(), gold.into(), raters(results).into()]
}

pub fn brief(results: &Results) -> ReportTable {
    let is_read_as =
        |reading| results.assessments.iter().any(|assessment| assessment.panel.scale.is_read_as(reading));
    let metrics: &[Metric] = match (is_read_as(Reading::Labels), is_read_as(Reading::Scores)) {
        (false, _) => &[OrdinalAlpha, IntervalAlpha, Icc1k],
        (true, true) => &[MajorityAgreement, Alpha, OrdinalAlpha],
        (true, false) if results.study.is_some() => &[MajorityAgreement, Alpha],
        (true, false) => &[MajorityAgreement, FleissKappa, Alpha, OrdinalAlpha, MasiAlpha, GwetAc1],
    };
    let title = if results.has_weighed_votes() {
        "Agreement among people, on the items that were sure of four adaptive votes"
    } else if results.has_stopped_votes() {
        "Agreement among people, on each item's first four adaptive votes"
    } else if results.sample.is_some() {
        "Agreement among people, on the items that several judged"
    } else {
        "Agreement among people"
    };
    among_people("", title, &results.assessments).metrics(metrics, |a| &a.people).note("")
}

/// Of a sample, it counts only the items that several people judged.
fn among_people<'a>(
    name: &str,
    title: &str,
    rows: impl IntoIterator<Item = &'a Assessment>,
) -> TableBuilder<&'a Assessment> {
    sources(name, title, rows).count("Items", |assessment| assessment.panel.reliability_items())
}

fn raters(results: &Results) -> ReportTable {
    let mut raters: Vec<_> = results.raters.iter().collect();
    raters.sort_by(|a, b| a.reliability.total_cmp(&b.reliability));
    ReportTable::builder("raters", "The least reliable raters", raters)
        .text("Rater", ColumnStyle::Name, |rater| rater.rater.clone())
        .text("Measure", ColumnStyle::Name, |rater| title_of(results, &rater.measure))
        .text("Source", ColumnStyle::Name, |rater| rater.source.clone())
        .count("Votes", |rater| rater.ratings)
        .column("Reliability", ColumnStyle::Number, |rater| ReportCell::number(Ok(rater.reliability), NumberFormat::Percent))
        .first(10)
        .note(
            "Reliability is the share of a rater's votes that the Dawid-Skene model expects to be right. It is rough \
             for a rater with few votes, and excludes nobody.",
        )
}
