//! Graphs as one table, with a row for each relation.

use std::collections::{HashMap, HashSet};

use tacit_base::error::Result;
use tacit_items::graph::{Claim, Edge, Graph, Span};

use super::builder::{GraphBuilder, check_documents, join_aliases, split_aliases};
use super::facts::{Facts, tidy};
use super::{Graphs, code};
use crate::tabular::write::{OutputCell, TableFormat, TableWriter};
use crate::tabular::{ColumnSpec, TabularFile, WithNotes};

const OPTIONAL: [&[&str]; 4] = [
    &["genre"],
    &["subject aliases", "subject alias", "aliases", "alias"],
    &["object aliases", "object alias"],
    &["votes"],
];

const HEADER: [&str; 12] = [
    "subject",
    "relation",
    "object",
    "origin",
    "votes",
    "evidence",
    "because",
    "conflicts_with",
    "subject_aliases",
    "object_aliases",
    "document",
    "genre",
];

/// Without a `document` column, the table is the one document `id`.
pub fn read(file_name: &str, bytes: &[u8], id: &str) -> Result<WithNotes<Graphs>> {
    let WithNotes { value: document, mut notes } = TabularFile::open(file_name, bytes)?;
    let facts = Facts::find(&document, &mut notes)?;

    let mut columns = [None; OPTIONAL.len()];
    for (column, names) in columns.iter_mut().zip(OPTIONAL) {
        *column = facts.table.column(&ColumnSpec::named(names), &mut notes)?;
    }

    let mut builders = Vec::new();
    let mut positions = HashMap::new();
    facts.for_each(|row, fact| {
        let [genre, subject_aliases, object_aliases, votes] =
            columns.map(|column| tidy(column.map_or("", |column| row.cell(column))));
        let named = fact.document;
        let position = *positions.entry(named.to_lowercase()).or_insert(builders.len());
        if position == builders.len() {
            check_documents(position + 1)?;
            builders.push(GraphBuilder::new(if named.is_empty() { id } else { named }));
        }
        let builder = &mut builders[position];

        if !genre.is_empty() {
            let known =
                builder.graph.context.tags.entry("genre".to_owned()).or_insert_with(|| genre.to_string());
            if known.to_lowercase() != genre.to_lowercase() {
                return Err(format!("the document's genre was {known} above. Give a document one genre."));
            }
        }

        builder.add_aliases(fact.subject, split_aliases(&subject_aliases))?;
        if !fact.is_lone() {
            builder.add_aliases(fact.object, split_aliases(&object_aliases))?;
            builder.edge([fact.subject, fact.relation, fact.object], fact.origin)?.votes = votes.parse().ok();
        }
        Ok(())
    })?;

    if builders.is_empty() {
        notes.push(format!("{file_name} has a header but no rows, so its graph is empty.").into());
        builders.push(GraphBuilder::new(id));
    }

    Ok(WithNotes {
        value: builders.into_iter().map(|builder| builder.graph).collect::<Vec<_>>().into(),
        notes,
    })
}

/// Every edge, whatever its origin, and then a row for each character who has none.
pub fn csv<'a>(graphs: impl IntoIterator<Item = &'a Graph>) -> Result<Vec<u8>> {
    let mut writer = TableWriter::new(TableFormat::Csv, Vec::new(), &HEADER)?;
    for graph in graphs {
        let text: Vec<char> = graph.context.text.chars().collect();
        let aliases: HashMap<&str, String> =
            graph.characters.iter().map(|character| (&*character.name, join_aliases(character))).collect();
        let aliases = |name: &str| OutputCell::from(aliases.get(name).map(String::as_str));
        let document =
            [OutputCell::Text(&graph.context.id), graph.context.tags.get("genre").map(String::as_str).into()];

        let mut related = HashSet::new();
        for Edge { claim, origin, votes, evidence, because, conflicts_with, .. } in &graph.relations {
            related.extend([&claim.subject, &claim.object]);
            let best = evidence.first().and_then(|&Span { start, end }| text.get(start..end));
            let best: String = best.unwrap_or_default().iter().collect();
            let origin = code(origin);
            let because = sentences(because);
            let conflicts = sentences(conflicts_with);
            let mut cells = [&claim.subject, &claim.relation, &claim.object, &origin]
                .map(|text| OutputCell::Text(text))
                .to_vec();
            cells.push(votes.map_or(OutputCell::Empty, |votes| OutputCell::Integer(votes.into())));
            cells.extend([&best, &because, &conflicts].map(|text| OutputCell::Text(text)));
            cells.extend([aliases(&claim.subject), aliases(&claim.object)].into_iter().chain(document));
            writer.row(&cells)?;
        }

        for character in graph.characters.iter().filter(|character| !related.contains(&character.name)) {
            let mut cells = vec![OutputCell::Text(&character.name)];
            cells.extend([OutputCell::Empty; 7]);
            cells.extend([aliases(&character.name), OutputCell::Empty].into_iter().chain(document));
            writer.row(&cells)?;
        }
    }
    writer.finish()
}

fn sentences(claims: &[Claim]) -> String {
    let written = |Claim { subject, relation, object }: &Claim| format!("({subject}, {relation}, {object})");
    claims.iter().map(written).collect::<Vec<_>>().join("; ")
}
