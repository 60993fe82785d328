//! The analysis of a study.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use tacit_base::error::{Error, Result};
use tacit_base::parallel::in_parallel;
use tacit_files::tabular::Interner;
use tacit_forms::adaptive;
use tacit_forms::definition::CohortKind;
use tacit_forms::judge::Part;
use tacit_forms::observations::{Item, Observations};
use tacit_forms::plan::{AnalysisPlan, MeasureKind};
use tacit_items::item_table::{GROUP_TAG, LABEL_TAG, SCORE_TAG};
use tacit_stats::{Ratings, Vote};

use super::agreement::panel::{AnalysisSettings, ItemGroup, ModelLabels, Panel, PanelItems};
use super::agreement::stopped::StoppedVotes;
use super::agreement::{disagreements, sensitivity};
use super::judges::{JudgeResults, JudgeReview, JudgedPanel};
use super::leaderboard::Leaderboard;
use super::model_votes::{Tipping, WithoutFlagged};
use super::people::clusters;
use super::people::participants::Participants;
use super::questions::MeasureData;
use super::results::{Prose, StudyResults};
use super::sources::coded::CodedResults;
use super::sources::rows::systems;
use super::sources::{lists, outputs, sample};
use super::{Acceptance, Assessment, Opinion, PositionBias, Results, RuleLabels, probe, questions};

/// A tag with more values than this is more like an id than a grouping, unless the plan names it.
const MAX_GROUPS: usize = 12;

pub fn analyse(observations: &Observations, plan: &AnalysisPlan) -> Results {
    let settings = settings(observations, plan);
    let seed = settings.seed;
    let measure_data = MeasureData::index(observations, plan);

    let everyone = panels(observations, &measure_data, false);
    let straight_liners = sensitivity::straight_liners(&everyone, observations.raters.len());
    let included = |panel: &Panel| panel.only(|_, rater| observations.includes(rater));
    let assessments: Vec<_> =
        everyone.iter().map(|panel| Assessment::compute(included(panel), settings)).collect();

    let tag_groups = tag_groups(observations, plan);
    let breakdowns = breakdowns(observations, &assessments, &tag_groups, settings);
    let additions = outputs::additions(observations, &measure_data);
    let mut study = StudyResults {
        name: observations.study.clone(),
        example: observations.sources.iter().any(|source| source.example),
        simulated: observations.cohorts.iter().any(|cohort| cohort.kind == CohortKind::Simulated),
        sources: observations.sources.clone(),
        versions: observations.versions.clone(),
        approval: observations.approval.clone(),
        participants: Participants::compute(observations, &measure_data, &straight_liners),
        without_flagged: WithoutFlagged::default(),
        tipping: Vec::new(),
        questions: measure_data.iter().map(|data| data.question(observations)).collect(),
        checks: questions::checks(observations, &measure_data),
        outputs: outputs::summaries(
            observations,
            &tag_groups,
            &additions,
            assessments.iter().chain(&breakdowns),
        ),
        coded: CodedResults::compute(observations, plan, &tag_groups, settings),
        clusters: (plan.clusters.iter())
            .filter_map(|wanted| clusters::find(wanted, observations, &measure_data, &assessments, seed))
            .collect(),
        probes: probe::all(observations, &assessments, &tag_groups, settings),
        leaderboard: Leaderboard::compute(observations, &assessments, settings),
        judges: rank_judges(observations, plan),
        acceptance: Acceptance::all(observations, &assessments, settings),
        position_bias: PositionBias::all(observations, &assessments, settings),
        opinions: Opinion::all(observations, &measure_data),
        rule_labels: RuleLabels::compute(observations, plan.rules, settings),
        lists: lists::all(observations, &measure_data),
        texts: questions::texts(observations, &measure_data),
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

    results.disagreements = disagreements::sharpest(&results.assessments);
    results.systems =
        results.assessments.iter().filter_map(|it| systems(observations, &it.panel, settings)).collect();
    results.sample = sample::estimates(observations, plan, &measure_data, |_| true);

    if sensitivity::has_flagged(&observations.raters) {
        let sample = sample::estimates(observations, plan, &measure_data, |rater| !rater.is_flagged);
        study.without_flagged = WithoutFlagged::compute(observations, &results, sample.as_ref());
    }
    study.tipping = Tipping::all(observations, &results);

    results.sections.clone_from(&plan.sections);
    results.study = Some(study);
    results.prose = Prose::from_results(&results, plan.title.clone());
    results
}

/// Who took part, as [`analyse`] counts them.
pub fn participants(observations: &Observations, plan: &AnalysisPlan) -> Participants {
    let measure_data = MeasureData::index(observations, plan);
    let everyone = panels(observations, &measure_data, false);
    let straight_liners = sensitivity::straight_liners(&everyone, observations.raters.len());
    Participants::compute(observations, &measure_data, &straight_liners)
}

/// `None` if the study never had a judge of the user's own.
pub fn rank_judges(observations: &Observations, plan: &AnalysisPlan) -> Option<JudgeResults> {
    let is_sampled = observations.sample.is_some();
    Some(JudgeResults::compute(observations.judges.as_ref()?, is_sampled, &judged_panels(observations, plan)))
}

/// Of one judge, or of an earlier and a later one. One of two may be a column of the table.
pub fn review_judges(
    observations: &Observations,
    plan: &AnalysisPlan,
    names: &[&str],
    part: Part,
) -> Result<JudgeReview> {
    let panels = judged_panels(observations, plan);
    let own = panels.iter().find(|panel| names.iter().any(|name| panel.judge(name).is_some()));
    own.ok_or_else(|| Error::invalid("the study's analysis plan has no figures for the judge's criterion."))?
        .review(names, part)
}

fn judged_panels<'a>(observations: &'a Observations, plan: &AnalysisPlan) -> Vec<JudgedPanel<'a>> {
    let Some(judges) = &observations.judges else { return Vec::new() };
    let judged = |panel: &Panel| {
        let included = panel.only(|_, rater| observations.includes(rater));
        JudgedPanel::new(included, (observations, judges), settings(observations, plan))
    };
    panels(observations, &MeasureData::index(observations, plan), true).iter().map(judged).collect()
}

fn settings(observations: &Observations, plan: &AnalysisPlan) -> AnalysisSettings {
    let seed = plan.seed.unwrap_or(observations.seed);
    AnalysisSettings { resamples: plan.resamples, seed, epsilon: plan.epsilon }
}

/// A panel for each closed measure and source, with every rater's votes. Users' own judges have answered only some
/// rows, so they are among its models only `with_judges`.
fn panels(observations: &Observations, measure_data: &[MeasureData], with_judges: bool) -> Vec<Panel> {
    let contexts: Arc<[String]> = observations.contexts.iter().map(|context| context.text.clone()).collect();
    let tags = observations.contexts.iter().map(|context| context.tags.clone()).collect();
    let mut panels = Vec::new();
    for measure_data in measure_data.iter().filter(|data| data.scale.measure.kind == MeasureKind::Choice) {
        for source in observations.source_names() {
            let own: Vec<usize> = measure_data
                .items
                .iter()
                .copied()
                .filter(|&item| observations.items[item].source == source)
                .collect();
            if !own.is_empty() {
                panels.push(panel(observations, measure_data, source, &own, &contexts, &tags, with_judges));
            }
        }
    }
    panels
}

fn panel(
    observations: &Observations,
    measure_data: &MeasureData,
    source: &str,
    own: &[usize],
    contexts: &Arc<[String]>,
    tags: &Arc<[BTreeMap<String, String>]>,
    with_judges: bool,
) -> Panel {
    let items = || own.iter().map(|&index| &observations.items[index]);

    let model = |name: &str, answers: &[Option<&String>]| {
        let labels: Vec<_> = answers.iter().map(|&answer| measure_data.scale.label(answer?)).collect();
        // A pipeline leaves some questions to people alone.
        let failed = (0..labels.len()).filter(|&item| labels[item].is_none() && observations.is_of_table());
        ModelLabels { name: name.to_owned(), failed: failed.collect(), own_scores: None, labels }
    };
    let with_own_scores = |tag: &str, answers: &[Option<&String>]| {
        let name = tag.strip_prefix(SCORE_TAG).filter(|_| measure_data.scale.has_scores())?;
        let scores: Vec<Option<f64>> = answers.iter().map(|&answer| answer?.parse().ok()).collect();
        let failed = (0..scores.len()).filter(|&item| scores[item].is_none()).collect();
        Some(ModelLabels {
            name: name.to_owned(),
            failed,
            labels: vec![None; scores.len()],
            own_scores: Some(scores),
        })
    };
    let models = if observations.is_of_table() {
        let of_tag = |tag: &str, answers| Some(model(tag.strip_prefix(LABEL_TAG)?, answers));
        let columns = answers_by_tag(items());
        let is_wanted = |model: &ModelLabels| {
            let measure = &measure_data.scale.measure.name;
            with_judges
                || observations.judges.iter().all(|judges| judges.find(measure, &model.name).is_none())
        };
        (columns.iter())
            .filter_map(|(tag, answers)| of_tag(tag, answers).or_else(|| with_own_scores(tag, answers)))
            .filter(is_wanted)
            .collect()
    } else {
        vec![model(source, &Vec::from_iter(items().map(|item| item.model_answer.as_ref())))]
    };

    let clusters =
        items().zip(own).map(|(item, index)| item.context.unwrap_or(contexts.len() + index) as u32);
    Panel {
        scale: Arc::clone(&measure_data.scale),
        source: source.to_owned(),
        group: None,
        is_anonymous: false,
        items: Arc::new(PanelItems {
            ids: items().map(|item| item.id.clone()).collect(),
            texts: items().map(|item| item.text.clone()).collect(),
            clusters: clusters.collect(),
            contexts: Arc::clone(contexts),
            tags: Arc::clone(tags),
            models,
            is_sample: observations.sample.is_some(),
        }),
        ratings: ratings(measure_data, own),
        adaptive: Arc::new(stopped_votes(observations, &measure_data.scale.measure.name, own)),
    }
}

/// For each tag that holds a model's labels or scores, what each item has in it.
fn answers_by_tag<'a>(
    items: impl ExactSizeIterator<Item = &'a Item>,
) -> BTreeMap<String, Vec<Option<&'a String>>> {
    let (count, mut tags, mut columns) = (items.len(), Interner::default(), Vec::new());
    for (place, item) in items.enumerate() {
        for (tag, answer) in
            item.tags.iter().filter(|(tag, _)| tag.starts_with(LABEL_TAG) || tag.starts_with(SCORE_TAG))
        {
            let column = tags.intern(tag) as usize;
            columns.resize_with(tags.len(), || vec![None; count]);
            columns[column][place] = Some(answer);
        }
    }
    tags.iter().map(str::to_owned).zip(columns).collect()
}

fn stopped_votes(observations: &Observations, measure: &str, own: &[usize]) -> StoppedVotes {
    let mut weighed = BTreeMap::new();
    for (cohort, observed) in observations.cohorts.iter().enumerate() {
        let settings =
            observed.adaptive.filter(|it| it.weigh_raters && observations.weighed_measures.contains(measure));
        let Some(settings) = settings else { continue };
        for (item, &index) in own.iter().enumerate() {
            weighed.insert(
                (item, cohort),
                adaptive::is_for_reliability(&observations.items[index].id, settings),
            );
        }
    }
    StoppedVotes {
        cohort_of_rater: observations.adaptive_cohort_of_raters(),
        weighed,
        consensus_of_whole: None,
    }
}

/// Every rater's votes on the `own` items.
fn ratings(MeasureData { scale, ratings, .. }: &MeasureData, own: &[usize]) -> Ratings {
    let placed =
        ratings.iter().filter_map(|it| Some((own.binary_search(&(it.item as usize)).ok()? as u32, it)));
    if !scale.has_labels() && scale.has_scores() {
        let scores = placed.filter_map(|(item, it)| Some((item, it.rater, it.value.parse().ok()?)));
        return Ratings::from_scores(own.len(), Vec::from_iter(scores).into_iter());
    }
    let votes = placed
        .filter_map(|(item, it)| Some((item, Vote { rater: it.rater, label: scale.label(&it.value)? })));
    Ratings::new(own.len(), scale.codes.len(), Vec::from_iter(votes).into_iter()).with_scores(&scale.values)
}

/// Each value of each tag of a table's rows. Rows of one cluster may differ in them.
fn row_groups(observations: &Observations, plan: &AnalysisPlan) -> Vec<ItemGroup> {
    let tags = observations.items.iter().flat_map(|item| &item.tags);
    let found: BTreeSet<_> =
        tags.filter_map(|(tag, value)| Some((tag.strip_prefix(GROUP_TAG)?, value))).collect();
    let is_wanted = |tag: &str| plan.tags.as_ref().is_none_or(|tags| tags.iter().any(|wanted| wanted == tag));
    let wanted = found.into_iter().filter(|(tag, _)| is_wanted(tag));
    wanted.map(|(tag, value)| ItemGroup { by: tag.to_owned(), value: value.clone() }).collect()
}

/// Each value of each tag that divides the contexts.
fn tag_groups(observations: &Observations, plan: &AnalysisPlan) -> Vec<ItemGroup> {
    if observations.is_of_table() {
        return row_groups(observations, plan);
    }
    let found = || observations.contexts.iter().flat_map(|context| context.tags.keys().cloned()).collect();
    let tags: BTreeSet<String> = plan.tags.as_ref().map_or_else(found, |tags| tags.iter().cloned().collect());
    let mut groups = Vec::new();
    for tag in tags {
        let values: BTreeSet<_> =
            observations.contexts.iter().map(|context| context.tags.get(&tag)).collect();
        if values.len() >= 2 && (values.len() <= MAX_GROUPS || plan.tags.is_some()) {
            groups.extend(
                values.into_iter().flatten().map(|value| ItemGroup { by: tag.clone(), value: value.clone() }),
            );
        }
    }
    groups
}

fn breakdowns(
    observations: &Observations,
    whole: &[Assessment],
    tags: &[ItemGroup],
    settings: AnalysisSettings,
) -> Vec<Assessment> {
    let mut parts = Vec::new();
    let cohorts = if observations.cohorts.len() >= 2 { &observations.cohorts[..] } else { &[] };
    let rows = observations.items.iter().filter(|_| observations.is_of_table());
    let row_tags: HashMap<&String, _> = rows.map(|item| (&item.id, &item.tags)).collect();

    for Assessment { panel, consensus, .. } in whole {
        for (index, cohort) in cohorts.iter().enumerate() {
            let part = panel.only(|_, rater| observations.raters[rater as usize].cohort == index);
            parts.push(Panel {
                group: Some(ItemGroup { by: "cohort".into(), value: cohort.name.clone() }),
                ..part
            });
        }
        let adaptive = Arc::new(StoppedVotes {
            consensus_of_whole: Some(consensus.clone()),
            ..(*panel.adaptive).clone()
        });
        for group in tags {
            let tag = format!("{GROUP_TAG}{}", group.by);
            let is_inside = |(id, &cluster): (&String, &u32)| match row_tags.get(id) {
                Some(tags) => tags.get(&tag) == Some(&group.value),
                None => {
                    observations.contexts.get(cluster as usize).is_some_and(|context| group.holds(context))
                }
            };
            let inside: Vec<bool> =
                panel.items.ids.iter().zip(&panel.items.clusters).map(is_inside).collect();
            parts.push(Panel {
                group: Some(group.clone()),
                adaptive: Arc::clone(&adaptive),
                ..panel.only(|item, _| inside[item])
            });
        }
    }

    parts.retain(|part| !part.ratings.all_votes().is_empty());
    in_parallel(&parts, |part| Assessment::compute(part.clone(), settings))
}
