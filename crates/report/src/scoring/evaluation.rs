//! Several systems against one gold corpus. As JSON, this is what `tacit score` prints.

use std::collections::BTreeSet;

use serde::Serialize;
use tacit_base::text::words::{counted, listed};
use tacit_items::graph::Graph;
use tacit_reasoner::Rules;
use tacit_stats::ENOUGH_CLUSTERS;

use super::corpus::{DocumentStats, Genre, genres};
use super::{GraphSource, ScoringSettings, SystemScores, compare, pairing};

const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    pub format: u32,
    pub gold: String,
    /// Whether any of the graphs is an example.
    pub example: bool,
    #[serde(flatten)]
    pub settings: ScoringSettings,
    pub systems: Vec<SystemScores>,
    /// The last is all the documents together.
    pub corpus: Vec<Genre>,
    pub documents: Vec<DocumentStats>,
    pub warnings: Vec<String>,
}

pub fn evaluate(
    gold: &GraphSource,
    sources: &[GraphSource],
    rules: &Rules,
    settings: ScoringSettings,
) -> Result<Evaluation, String> {
    check(gold)?;
    let documents: Vec<DocumentStats> =
        gold.graphs.iter().map(|graph| DocumentStats::compute(graph, rules, settings.seed)).collect();
    let corpus = genres(&documents);

    let mut systems = Vec::new();
    let mut warnings = Vec::new();
    for source in sources {
        let compared = |(graph, answer): (&Graph, Option<&Graph>)| {
            compare(graph, answer.unwrap_or(&Graph::empty(graph.context.clone())), rules)
                .map_err(|problem| format!("{}, document \"{}\": {problem}", source.name, graph.context.id))
        };
        let answers = pairing::pair(gold, source, &mut warnings)?;
        let comparisons = gold.graphs.iter().zip(answers).map(compared).collect::<Result<_, _>>()?;
        systems.push(SystemScores::compute(
            source,
            comparisons,
            systems.first(),
            (&documents, &corpus),
            settings,
        ));
    }

    warnings.extend(unknown_relations(&systems));
    if !systems.is_empty() && settings.resamples > 0 {
        warnings.extend(few_documents(documents.len()));
    }

    let example = gold.example || sources.iter().any(|source| source.example);
    Ok(Evaluation {
        format: FORMAT,
        gold: gold.name.clone(),
        example,
        settings,
        systems,
        corpus,
        documents,
        warnings,
    })
}

fn check(gold: &GraphSource) -> Result<(), String> {
    pairing::by_id(gold)?;
    if let Some(failed) = gold.graphs.iter().find(|graph| graph.failure.is_some()) {
        return Err(format!(
            "{} cannot be the gold: its run gave up on \"{}\".",
            gold.name, failed.context.id
        ));
    }
    if gold.graphs.iter().all(|graph| graph.characters.is_empty()) {
        return Err(format!("{} has no characters, so there is nothing to score against.", gold.name));
    }
    Ok(())
}

fn unknown_relations(systems: &[SystemScores]) -> Option<String> {
    let comparisons = systems.iter().flat_map(|system| &system.comparisons);
    let unknown: BTreeSet<&String> =
        comparisons.flat_map(|comparison| &comparison.unknown_relations).collect();
    if unknown.is_empty() {
        return None;
    }

    let names = listed(unknown.iter().map(|name| format!("\"{name:.60}\"")));
    Some(format!("The rule base lacks {names}. A relation that it lacks matches only its own name."))
}

fn few_documents(count: usize) -> Option<String> {
    match count {
        1 => Some("Intervals resample documents, so with one document there are none.".to_owned()),
        ..ENOUGH_CLUSTERS => Some(format!(
            "Intervals resample documents. With {}, fewer than {ENOUGH_CLUSTERS}, they tend to be too narrow.",
            counted(count, "document")
        )),
        _ => None,
    }
}
