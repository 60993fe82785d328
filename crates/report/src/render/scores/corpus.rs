//! The gold documents, and how their shape bears on the scores.

use tacit_base::text::words::sentence_case;

use super::{SMALL_WORLD, by_system, small_world_method};
use crate::analysis::Metric;
use crate::plot::Scatter;
use crate::render::sections::{FilledSection, ReportBlock, figure};
use crate::render::table::{ColumnStyle, ReportTable};
use crate::scoring::{Evaluation, Genre, SystemScores};

pub fn sections(evaluation: &Evaluation) -> [FilledSection; 2] {
    let mut blocks = vec![small_worlds(evaluation).into()];
    for system in &evaluation.systems {
        let indices = [(Metric::SmallWorld, "by formula"), (Metric::SmallWorldSimulated, "simulated")];
        blocks.extend(indices.into_iter().filter_map(|(index, how)| scatter(evaluation, system, index, how)));
    }
    blocks.push(correlations(evaluation).into());
    [
        FilledSection {
            name: "corpus",
            title: "Corpus",
            introduction: "The gold documents.",
            blocks: vec![statistics(evaluation).into()],
        },
        FilledSection { name: "small-world", title: "Small worlds", introduction: SMALL_WORLD, blocks },
    ]
}

pub fn statistics(evaluation: &Evaluation) -> ReportTable {
    let has_text = evaluation.documents.iter().any(|document| document.words.is_some());
    let means = [Metric::MeanCharacters, Metric::MeanRelations, Metric::MeanWords];
    ReportTable::builder("corpus", "The gold: means for one document", &evaluation.corpus)
        .text("Genre", ColumnStyle::Name, |genre| sentence_case(&genre.genre))
        .count("Documents", |genre| genre.documents)
        .metrics(&means[..if has_text { 3 } else { 2 }], |genre| &genre.means)
        .note("Relations are directed, so a pair of friends may count twice.")
}

pub fn small_worlds(evaluation: &Evaluation) -> ReportTable {
    let indices = [Metric::SmallWorld, Metric::SmallWorldSimulated];
    ReportTable::builder("small-worlds", "The largest connected part of each gold graph", &evaluation.documents)
        .text("Document", ColumnStyle::Name, |document| document.id.clone())
        .text("Genre", ColumnStyle::Name, |document| sentence_case(document.genre.as_deref().unwrap_or_default()))
        .count("Characters", |document| document.small_world.characters)
        .count("Pairs", |document| document.small_world.links)
        .metrics(&[Metric::Clustering, Metric::PathLength], |document| &document.small_world.estimates)
        .metrics(&indices, |document| &document.small_world.estimates)
        .first(40)
        .note(&format!(
            "{} The index is not confined to 0 to 1, and swings widely where the two references are alike, as they \
             are for a small, dense graph.",
            indices.map(|index| small_world_method(evaluation, index)).join(" ")
        ))
}

/// `None` with fewer than two points.
fn scatter(evaluation: &Evaluation, system: &SystemScores, index: Metric, how: &str) -> Option<ReportBlock> {
    let Evaluation { corpus, documents, .. } = evaluation;
    let group = |genre: &Genre| {
        let points =
            system.points(documents, genre, index).into_iter().map(|[index, f1]| [index, 100.0 * f1]);
        (
            if corpus.len() > 1 { sentence_case(&genre.genre) } else { "Document".to_owned() },
            points.collect::<Vec<_>>(),
        )
    };
    let groups: Vec<_> = corpus[..(corpus.len() - 1).max(1)].iter().map(group).collect();
    let shown: usize = groups.iter().map(|(_, points)| points.len()).sum();
    let caption = format!(
        "The strict F1 of {} against the small-world index, for the {shown} of {} documents that have both. {}",
        system.name,
        documents.len(),
        small_world_method(evaluation, index)
    );

    let axes = [format!("Small-world index, {how}"), "F1 for relations (%)".to_owned()];
    let name = format!("small-world {how} {}", system.name);
    (shown > 1).then(|| figure(&name, &caption, Scatter { axes, groups, landmarks: Vec::new() }))
}

fn correlations(Evaluation { systems, .. }: &Evaluation) -> ReportTable {
    let rows = systems.iter().flat_map(|system| system.genres.iter().map(move |genre| (system, genre)));
    by_system("small-world-correlations", "Rank correlation of strict F1 with the index", rows)
        .text("Genre", ColumnStyle::Name, |(_, row)| sentence_case(&row.genre))
        .metrics(&[Metric::SpearmanByFormula, Metric::SpearmanSimulated], |(_, row)| &row.small_world)
        .note("Over the documents that have both. With a handful of documents, even a large ρ may be chance.")
}
