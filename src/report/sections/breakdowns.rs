//! The headline figures within each cohort and each group of contexts.

use std::collections::BTreeSet;

use super::{Block, Section};
use crate::analysis::words::sentence_case;
use crate::analysis::{Assessment, Metric, Results};
use crate::report::table::{Role, Table};

pub const SECTION: Section = Section {
    name: "breakdowns",
    title: "By cohort and data set",
    introduction: "Each part has its own consensus and fewer items or votes, so its intervals are wider and less \
                   trustworthy than those of the whole.",
    without_answers: false,
    blocks,
};

fn blocks(results: &Results) -> Vec<Block> {
    let parts = results.study.iter().flat_map(|study| &study.breakdowns);
    let by = |part: &Assessment| part.panel.group.as_ref().map(|group| group.by.clone());
    let keys: BTreeSet<String> = parts.clone().filter_map(by).collect();
    let tables =
        keys.iter().flat_map(|key| tables(key, parts.clone().filter(|part| by(part).as_ref() == Some(key))));
    tables.map(Block::from).collect()
}

fn tables<'a>(key: &str, parts: impl Iterator<Item = &'a Assessment>) -> [Table; 3] {
    use Metric::*;
    let rows = parts.flat_map(|part| part.models.iter().map(move |model| (part, model)));
    let rows: Vec<_> = rows.map(|(part, model)| (part, model, model.estimates.and(&part.people))).collect();
    let table = |name: &str, title: &str, wanted: fn(&Assessment) -> bool, metrics: &[Metric]| {
        Table::of(
            &format!("{name}-by-{key}"),
            &format!("{title}, by {key}"),
            rows.iter().filter(|row| wanted(row.0)),
        )
        .text("Measure", Role::Group, |(part, ..)| part.measure().title.clone())
        .text("Model", Role::Group, |(_, model, _)| model.model.clone())
        .text(&sentence_case(key), Role::Name, |(part, ..)| {
            part.panel.group.as_ref().map_or("", |g| &g.value).to_owned()
        })
        .count("Items", |(_, model, _)| model.compared)
        .metrics(metrics, |(.., estimates)| estimates)
        .note("")
    };
    let strict = [ModelStrictRate, HumanStrictRate, McNemarP, BinomialP, StuartMaxwellP, Chi2P];
    let direct = [Mha, ConstantBaseline, CohenKappa, MajorityAgreement, Alpha];
    [
        table("agreement", "Agreement", |part| !part.measure().is_review(), &direct),
        table("strictness", "Strictness", |part| part.panel.scale.strict().is_some(), &strict),
        table(
            "review",
            "People's review",
            |part| part.measure().is_review(),
            &[Mha, PolarityShare, MajorityAgreement],
        ),
    ]
}
