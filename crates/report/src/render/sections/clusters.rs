//! Clusters of respondents.

use super::{ReportBlock, ReportSection, figure, n};
use crate::analysis::{NumberFormat, RespondentClusters, Results};
use crate::plot::Scatter;
use crate::render::table::{ColumnStyle, ReportCell, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "clusters",
    title: "Kinds of respondent",
    introduction: "People are grouped by how they tend to answer, with k-means on standardised profiles. The method \
                   always returns groups, and a profile also reflects which form a person was given, so read these \
                   as a description and not as a test.",
    without_answers: false,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let found = results.study.iter().flat_map(|study| &study.clusters);
    found.flat_map(|clusters| [scatter(clusters), profiles(clusters).into()]).collect()
}

fn scatter(found: &RespondentClusters) -> ReportBlock {
    let axis =
        |axis: usize| format!("Component {} ({:.0}% of variance)", axis + 1, found.explained[axis] * 100.0);
    let groups = (1..)
        .zip(&found.clusters)
        .map(|(number, c)| (format!("Cluster {number} ({})", n(c.size)), c.points.clone()));
    let landmarks = found.models.iter().map(|model| (model.source.clone(), model.point)).collect();

    // Kaufman and Rousseeuw's reading of a silhouette.
    let structure = match found.silhouette {
        0.5.. => "are well separated",
        0.25.. => "are weakly separated",
        _ => "are slices of one cloud",
    };
    let silhouette = NumberFormat::Decimal.show(found.silhouette);
    let mut caption = format!(
        "{}: respondents ({}) on the first two principal components. The clusters {structure} (silhouette {silhouette}).",
        found.title,
        n(found.respondents)
    );
    if found.respondents > Scatter::MAX_POINTS {
        caption += " An evenly spaced sample of the points is drawn.";
    }

    figure(
        &format!("clusters-{}", found.name),
        &caption,
        Scatter { axes: [0, 1].map(axis), groups: groups.collect(), landmarks },
    )
}

fn profiles(found: &RespondentClusters) -> ReportTable {
    let clusters =
        (1..).zip(&found.clusters).map(|(number, c)| (format!("Cluster {number}"), Some(c.size), &c.profile));
    let everyone = ("Everyone".to_owned(), Some(found.respondents), &found.average);
    let models = found
        .models
        .iter()
        .map(|m| (format!("{} (nearest to {})", m.source, m.nearest_cluster), None, &m.profile));
    let rows = clusters.chain([everyone]).chain(models);

    let table = ReportTable::builder(
        &format!("profiles-{}", found.name),
        &format!("{}: mean profiles", found.title),
        rows,
    )
    .text("Who", ColumnStyle::Name, |(name, ..)| name.clone())
    .column("People", ColumnStyle::Number, |(_, size, _)| ReportCell::count(*size));

    let features = found.features.iter().enumerate();
    let table = features.fold(table, |table, (position, feature)| {
        table.named(&feature.title, ColumnStyle::Number, |(.., profile)| {
            ReportCell::number(Ok(profile[position]), feature.format)
        })
    });
    table.note("")
}
