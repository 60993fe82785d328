//! Users' own judges, ranked with the table's.

use super::{ReportBlock, ReportSection};
use crate::analysis::judges::{JudgeRanking, RankedJudge};
use crate::analysis::{Metric, Results};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "judge_versions",
    title: "Your own judges",
    introduction: "These prompts were run on the rated rows, and are ranked with the table's columns on the same rows. \
                   Prompts were tuned on the working part, so its figures flatter them. Quote the hidden part's.",
    without_answers: false,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let Some(judges) = results.judges() else { return Vec::new() };
    let tables = judges.rankings.iter().map(|ranking| table(ranking).into());
    tables.chain([ReportBlock::Remark(judges.hidden_use.in_words())]).collect()
}

pub fn table(ranking: &JudgeRanking) -> ReportTable {
    let reading = ranking.reading;
    let name =
        |it: &&RankedJudge| if it.is_column { format!("{} (column)", it.name) } else { it.name.clone() };
    let against_best = |it: &&RankedJudge| match &it.against_best {
        Some(difference) => ReportCell::metric(&difference.estimates, reading.difference()),
        None => ReportCell::text(""),
    };

    let file = format!("judges-{}-{}", ranking.criterion, ranking.part.name());
    let title = format!("{}: judges on {}", ranking.title, ranking.basis());
    let mut table = ReportTable::builder(&file, &title, &ranking.ranking)
        .text("Judge", ColumnStyle::Name, name)
        .metrics(&[reading.headline()], |it| &it.estimates);
    if ranking.ranking.len() > 1 {
        table = table.keyed("Minus the best", reading.difference().key(), ColumnStyle::Number, against_best);
    }
    let second = reading.either(Metric::CohenKappa, Metric::Mae);
    table
        .metric(second, |it| ReportCell::bare_metric(&it.estimates, second))
        .metrics(&[Metric::OrderConsistency], |it| &it.estimates)
        .count("Rows", |it| it.compared)
        .count("Failures", |it| it.failures)
        .note(
            "A row on which a judge failed, or on which people are tied, is not in its figures. The order and the \
             differences go by the rows that two judges both answered. Intervals are not widened for the number of comparisons.",
        )
}
