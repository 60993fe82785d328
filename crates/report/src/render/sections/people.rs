//! Agreement among people.

use super::{ReportBlock, ReportSection, by_source, first_votes_note, single_votes_note, title_of};
use crate::analysis::Metric::{Alpha, FleissKappa, GwetAc1, MajorityAgreement, OrdinalAlpha};
use crate::analysis::{Metric, NumberFormat, Results};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "people",
    title: "Agreement among people",
    introduction: "A consensus is only as firm as the agreement behind it.",
    without_answers: false,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    use Metric::{GoldAccuracy, GoldCompared, MajorityChance, MajorityDf, MajorityP, MajorityT};
    let majority = by_source("majority", "Majority agreement against chance", &results.assessments)
        .metrics(&[MajorityAgreement, MajorityChance, MajorityT, MajorityDf, MajorityP], |assessment| &assessment.people)
        .note(&format!(
            "Majority agreement is the top answer's share of an item's votes, averaged over items. Chance is what \
             uniformly random votes would give. The t-test is one-sided, and takes items to be independent.{} {}",
            first_votes_note(results),
            single_votes_note(&results.assessments)
        ));

    let reliability = by_source("reliability", "Reliability", &results.assessments)
        .count("People", |assessment| assessment.panel.first_votes().rater_totals().iter().filter(|&&votes| votes > 0).count())
        .count("Votes", |assessment| assessment.panel.first_votes().all_votes().len())
        .metrics(&[FleissKappa, Alpha, OrdinalAlpha, GwetAc1], |assessment| &assessment.people)
        .note(&format!(
            "0 is chance and 1 is unanimity. Where one answer dominates, κ and α are low even if people agree; AC1 is not.{}",
            first_votes_note(results)
        ));

    let with_gold =
        results.assessments.iter().filter(|assessment| assessment.people.get(GoldAccuracy).is_some());
    let gold = by_source("gold", "The consensus against gold labels", with_gold)
        .metrics(&[GoldCompared, GoldAccuracy], |assessment| &assessment.people)
        .note("Tied items are left out.");

    vec![reliability.into(), majority.into(), gold.into(), raters(results).into()]
}

pub fn brief(results: &Results) -> ReportTable {
    let metrics: &[Metric] = match results.study {
        Some(_) => &[MajorityAgreement, Alpha],
        None => &[MajorityAgreement, FleissKappa, Alpha, OrdinalAlpha, GwetAc1],
    };
    let title = if results.has_stopped_votes() {
        "Agreement among people, on each item's first four adaptive votes"
    } else {
        "Agreement among people"
    };
    by_source("", title, &results.assessments).metrics(metrics, |a| &a.people).note("")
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
