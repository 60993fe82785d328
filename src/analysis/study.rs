//! The analysis of a study.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::coded::Coded;
use super::leaderboard::Leaderboard;
use super::panel::{Group, Items, ModelLabels, Panel, Settings};
use super::participants::Participants;
use super::plan::{Kind, Plan};
use super::prose::Prose;
use super::questions::{self, Asked};
use super::results::Study;
use super::{
    Acceptance, Assessment, Opinion, Results, RuleLabels, clusters, lists, outputs, probe, sensitivity,
};
use crate::observations::{CohortKind, Observations};
use crate::stats::{Ratings, Vote};

/// A tag with more values than this is more like an id than a grouping, unless the plan names it.
const MOST_GROUPS: usize = 12;

pub fn analyse(observations: &Observations, plan: &Plan) -> Results {
    let seed = plan.seed.unwrap_or(observations.seed);
    let settings = Settings { resamples: plan.resamples, seed, epsilon: plan.epsilon };
    let asked = Asked::index(observations, plan);
    let everyone = panels(observations, &asked);
    let straight_liners = sensitivity::straight_liners(&everyone, observations.raters.len());
    let included = |panel: &Panel| panel.only(|_, rater| observations.includes(rater));
    let assessments: Vec<_> =
        everyone.iter().map(|panel| Assessment::of(included(panel), settings)).collect();

    let tag_groups = tag_groups(observations, plan);
    let breakdowns = breakdowns(observations, &assessments, &tag_groups, settings);
    let additions = outputs::additions(observations, &asked);
    let study = Study {
        name: observations.study.clone(),
        example: observations.sources.iter().any(|source| source.example),
        simulated: observations.cohorts.iter().any(|cohort| cohort.kind == CohortKind::Simulated),
        sources: observations.sources.clone(),
        participants: Participants::of(observations, &asked, &straight_liners),
        questions: asked.iter().map(|asked| asked.question(observations)).collect(),
        checks: questions::checks(observations, &asked),
        outputs: outputs::summaries(
            observations,
            &tag_groups,
            &additions,
            assessments.iter().chain(&breakdowns),
        ),
        coded: Coded::of(observations, plan, &tag_groups, settings),
        clusters: (plan.clusters.iter())
            .filter_map(|wanted| clusters::find(wanted, observations, &asked, &assessments, seed))
            .collect(),
        probes: probe::all(observations, &assessments, &tag_groups, settings),
        leaderboard: Leaderboard::of(observations, &assessments, settings),
        acceptance: Acceptance::all(observations, &assessments, settings),
        opinions: Opinion::all(observations, &asked),
        rule_labels: RuleLabels::of(observations, plan.rules, settings),
        lists: lists::all(observations, &asked),
        texts: questions::texts(observations, &asked),
        additions,
        breakdowns,
    };

    let names: Vec<&str> = observations.raters.iter().map(|rater| rater.pseudonym.as_str()).collect();
    let mut results = Results::new(&observations.title, settings, assessments, &names);
    for panel in &everyone {
        results.sensitivity.extend(sensitivity::under_exclusion_rules(
            panel,
            &observations.raters,
            &straight_liners,
        ));
    }
    results.sections.clone_from(&plan.sections);
    results.study = Some(study);
    results.prose = Prose::of(&results);
    results
}

/// A panel for each closed measure and source, with every rater's votes.
fn panels(observations: &Observations, asked: &[Asked]) -> Vec<Panel> {
    let contexts: Arc<[String]> = observations.contexts.iter().map(|context| context.text.clone()).collect();
    let tags = observations.contexts.iter().map(|context| context.tags.clone()).collect();
    let mut panels = Vec::new();
    for asked in asked.iter().filter(|asked| asked.scale.measure.kind == Kind::Choice) {
        for source in observations.source_names() {
            let own: Vec<usize> = asked
                .items
                .iter()
                .copied()
                .filter(|&item| observations.items[item].source == source)
                .collect();
            if !own.is_empty() {
                panels.push(panel(observations, asked, source, &own, &contexts, &tags));
            }
        }
    }
    panels
}

fn panel(
    observations: &Observations,
    asked: &Asked,
    source: &str,
    own: &[usize],
    contexts: &Arc<[String]>,
    tags: &Arc<[BTreeMap<String, String>]>,
) -> Panel {
    let items = || own.iter().map(|&index| &observations.items[index]);
    let votes = asked.ratings.iter().filter_map(|rating| {
        let item = own.binary_search(&(rating.item as usize)).ok()?;
        Some((item as u32, Vote { rater: rating.rater, label: asked.scale.label(&rating.value)? }))
    });
    let votes: Vec<_> = votes.collect();
    let labels = items().map(|item| asked.scale.label(item.model_answer.as_deref()?)).collect();
    let clusters =
        items().zip(own).map(|(item, index)| item.context.unwrap_or(contexts.len() + index) as u32);
    Panel {
        scale: Arc::clone(&asked.scale),
        source: source.to_owned(),
        group: None,
        items: Arc::new(Items {
            ids: items().map(|item| item.id.clone()).collect(),
            texts: items().map(|item| item.text.clone()).collect(),
            clusters: clusters.collect(),
            contexts: Arc::clone(contexts),
            tags: Arc::clone(tags),
            models: vec![ModelLabels { name: source.to_owned(), labels }],
        }),
        ratings: Ratings::new(own.len(), asked.scale.codes.len(), votes.iter().copied()),
    }
}

/// Each value of each tag that divides the contexts.
fn tag_groups(observations: &Observations, plan: &Plan) -> Vec<Group> {
    let found = || observations.contexts.iter().flat_map(|context| context.tags.keys().cloned()).collect();
    let tags: BTreeSet<String> = plan.tags.as_ref().map_or_else(found, |tags| tags.iter().cloned().collect());
    let mut groups = Vec::new();
    for tag in tags {
        let values: BTreeSet<_> =
            observations.contexts.iter().map(|context| context.tags.get(&tag)).collect();
        if values.len() >= 2 && (values.len() <= MOST_GROUPS || plan.tags.is_some()) {
            groups.extend(
                values.into_iter().flatten().map(|value| Group { by: tag.clone(), value: value.clone() }),
            );
        }
    }
    groups
}

fn breakdowns(
    observations: &Observations,
    whole: &[Assessment],
    tags: &[Group],
    settings: Settings,
) -> Vec<Assessment> {
    let mut parts = Vec::new();
    let cohorts = if observations.cohorts.len() >= 2 { &observations.cohorts[..] } else { &[] };
    for Assessment { panel, .. } in whole {
        for (index, cohort) in cohorts.iter().enumerate() {
            let part = panel.only(|_, rater| observations.raters[rater as usize].cohort == index);
            parts.push(Panel {
                group: Some(Group { by: "cohort".into(), value: cohort.name.clone() }),
                ..part
            });
        }
        for group in tags {
            let context = |&cluster: &u32| observations.contexts.get(cluster as usize);
            let inside: Vec<bool> =
                panel.items.clusters.iter().map(|c| context(c).is_some_and(|c| group.holds(c))).collect();
            parts.push(Panel { group: Some(group.clone()), ..panel.only(|item, _| inside[item]) });
        }
    }
    parts.retain(|part| !part.ratings.all_votes().is_empty());
    parts.into_iter().map(|part| Assessment::of(part, settings)).collect()
}
