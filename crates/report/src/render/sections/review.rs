//! Measures on which people rate a decision of the model.

use tacit_forms::plan::ExtraStatistic;

use super::{ReportBlock, ReportSection, by_source};
use crate::analysis::{Metric, Results};

pub const SECTION: ReportSection = ReportSection {
    name: "review",
    title: "People's review of the model's decisions",
    introduction: "Here people saw what the model had decided, and said how far they agreed.",
    without_answers: false,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    use Metric::{AgreeMajority, AgreeShare, DisagreeMajority, DisagreeShare, Polarity, PolarityShare};
    let with = |extra| results.assessments.iter().filter(move |assessment| assessment.measure().has(extra));
    let polarity = by_source("polarity", "Strength of agreement", with(ExtraStatistic::Polarity))
        .metrics(&[Polarity, PolarityShare, AgreeMajority, DisagreeMajority, AgreeShare, DisagreeShare], |a| &a.people)
        .note(
            "Polarity is an item's mean score from −1 to 1, averaged over items; as a share it is (polarity + 1) / 2. \
             “Most” columns give the share of items on which over half chose that answer. Only people who were asked \
             a question count towards it.",
        );

    let removal = by_source("removal", "Items that people would remove", with(ExtraStatistic::RemovalRate))
        .metrics(&[Metric::RemovalRate, Metric::RemovalShare], |assessment| &assessment.people)
        .note("The first rate is a share of items. The second is each item's share of votes, averaged.");

    vec![polarity.into(), removal.into()]
}
