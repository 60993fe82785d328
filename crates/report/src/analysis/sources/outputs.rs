//! What each source produced for the study's contexts, and what people added to it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tacit_forms::observations::Observations;
use tacit_forms::plan::MeasureKind;
use tacit_items::extraction::{Extraction, InferenceKind, Run, Statement, StatementStatus};
use tacit_items::triplet;
use tacit_items::triplet::Triplet;
use tacit_stats::{median, share};

use crate::analysis::agreement::panel::ItemGroup;
use crate::analysis::estimates::OrderedMap;
use crate::analysis::questions::MeasureData;
use crate::analysis::{Assessment, Estimates, Metric};

/// One source over the contexts that are on its forms, or over one group of them.
#[derive(Clone, Debug, Serialize)]
pub struct OutputSummary {
    pub source: String,
    #[serde(flatten)]
    pub group: Option<ItemGroup>,
    pub contexts: usize,
    pub explicit: usize,
    pub validated: usize,
    pub discarded: usize,
    /// Validated triplets by inference type.
    pub inferences: OrderedMap<&'static str, usize>,
    /// Different added triplets, and the typed entries that could not be read as one.
    pub additions: usize,
    pub unreadable_additions: usize,
    #[serde(flatten)]
    pub estimates: Estimates,
}

/// One triplet that people added to one source's reading of a context, however many typed it.
#[derive(Clone, Debug)]
pub struct Addition {
    pub source: String,
    pub context: usize,
    pub context_text: String,
    pub text: String,
    /// `None` if the entry could not be read as a triplet.
    pub triplet: Option<Triplet>,
    pub people: usize,
    pub matches_discarded: bool,
}

const INFERENCES: [(Option<InferenceKind>, &str); 7] = [
    (Some(InferenceKind::Fact), "fact"),
    (Some(InferenceKind::PreCondition), "pre_condition"),
    (Some(InferenceKind::PostCondition), "post_condition"),
    (Some(InferenceKind::Intent), "intent"),
    (Some(InferenceKind::Reaction), "reaction"),
    (Some(InferenceKind::Attribute), "attribute"),
    (None, "untyped"),
];

/// The most often proposed first. Entries that differ only in case or spacing are one.
pub fn additions(observations: &Observations, measure_data: &[MeasureData]) -> Vec<Addition> {
    let mut found: BTreeMap<(u32, String), (triplet::Entry, BTreeSet<u32>)> = BTreeMap::new();
    for rating in
        MeasureData::of_kind(measure_data, MeasureKind::Triplets).flat_map(|data| data.counted(observations))
    {
        for entry in triplet::read_lines(&rating.value) {
            let key = (rating.item, triplet::folded(&wording(&entry)));
            found.entry(key).or_insert((entry, BTreeSet::new())).1.insert(rating.rater);
        }
    }

    let additions = found.into_iter().filter_map(|((item, _), (entry, people))| {
        let item = &observations.items[item as usize];
        let context_text = observations.context_text(item);
        let run = observations.runs.iter().find(|run| run.name == item.source);
        let statements = run.and_then(|run| extraction(run, context_text)).map_or(&[][..], |e| &e.triplets);
        let matches =
            |added: &Triplet| statements.iter().any(|s| is_discarded(s) && s.triplet.same_as(added));
        Some(Addition {
            source: item.source.clone(),
            context: item.context?,
            context_text: context_text.to_owned(),
            text: wording(&entry),
            matches_discarded: entry.triplet.as_ref().is_some_and(matches),
            triplet: entry.triplet,
            people: people.len(),
        })
    });

    let mut additions: Vec<Addition> = additions.collect();
    additions.sort_by_key(|addition| std::cmp::Reverse(addition.people));
    additions
}

fn wording(entry: &triplet::Entry) -> String {
    entry.triplet.as_ref().map_or_else(|| entry.raw.clone(), Triplet::to_string)
}

fn extraction<'a>(run: &'a Run, text: &str) -> Option<&'a Extraction> {
    run.contexts.iter().find(|extraction| extraction.context.text == text)
}

fn is_discarded(statement: &Statement) -> bool {
    matches!(statement.status, StatementStatus::Discarded { .. })
}

pub fn summaries<'a>(
    observations: &Observations,
    groups: &[ItemGroup],
    additions: &[Addition],
    assessments: impl Iterator<Item = &'a Assessment> + Clone,
) -> Vec<OutputSummary> {
    let mut outputs = Vec::new();
    for run in &observations.runs {
        let own = observations.items.iter().filter(|item| item.source == run.name);
        let on_forms: BTreeSet<usize> = own.filter_map(|item| item.context).collect();
        for group in std::iter::once(None).chain(groups.iter().map(Some)) {
            let inside =
                on_forms.iter().filter(|&&c| group.is_none_or(|g| g.holds(&observations.contexts[c])));
            let read = inside.filter_map(|&c| Some((c, extraction(run, &observations.contexts[c].text)?)));
            let same_part =
                assessments.clone().filter(|a| a.panel.source == run.name && a.panel.group.as_ref() == group);
            outputs.push(summary(run, group, &read.collect(), additions, &same_part.collect::<Vec<_>>()));
        }
    }
    outputs.retain(|output| output.contexts > 0);
    outputs
}

fn summary(
    run: &Run,
    group: Option<&ItemGroup>,
    contexts: &BTreeMap<usize, &Extraction>,
    additions: &[Addition],
    assessments: &[&Assessment],
) -> OutputSummary {
    let statements = || contexts.values().flat_map(|extraction| &extraction.triplets);
    let validated_as = |kind| {
        statements()
            .filter(|s| matches!(s.status, StatementStatus::Validated { inference, .. } if inference == kind))
            .count()
    };
    let per_context = |test: fn(&Statement) -> bool| {
        median(
            contexts.values().map(|extraction| extraction.triplets.iter().filter(|s| test(s)).count() as f64),
        )
    };

    let own =
        additions.iter().filter(|added| added.source == run.name && contexts.contains_key(&added.context));
    let (read, unreadable): (Vec<&Addition>, Vec<_>) = own.partition(|added| added.triplet.is_some());

    // A context that nobody has seen has no count of additions, rather than a count of 0.
    let seen = assessments.iter().flat_map(|a| a.panel.items.clusters_of(|item| a.panel.is_rated(item)));
    let mut added: BTreeMap<usize, f64> = seen.map(|context| (context as usize, 0.0)).collect();
    read.iter().for_each(|addition| *added.entry(addition.context).or_default() += 1.0);

    let mut estimates = Estimates::default();
    estimates.set(Metric::TripletsMedian, per_context(Statement::is_asserted));
    estimates.set(Metric::DiscardedMedian, per_context(is_discarded));
    estimates.set(Metric::AdditionsMedian, median(added.into_values()));
    estimates.set(
        Metric::AdditionsDiscarded,
        share(read.iter().filter(|a| a.matches_discarded).count(), read.len()),
    );
    if let Some(removal) =
        assessments.iter().find_map(|assessment| assessment.people.get(Metric::RemovalRate))
    {
        estimates.set(Metric::RemovalRate, removal.value);
    }

    let inferences: Vec<_> = INFERENCES.iter().map(|&(kind, name)| (name, validated_as(kind))).collect();
    OutputSummary {
        source: run.name.clone(),
        group: group.cloned(),
        contexts: contexts.len(),
        explicit: statements()
            .filter(|statement| matches!(statement.status, StatementStatus::Explicit { .. }))
            .count(),
        validated: inferences.iter().map(|(_, count)| count).sum(),
        discarded: statements().filter(|statement| is_discarded(statement)).count(),
        inferences: OrderedMap(inferences),
        additions: read.len(),
        unreadable_additions: unreadable.len(),
        estimates,
    }
}
