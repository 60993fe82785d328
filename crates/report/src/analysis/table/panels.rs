//! From a table that has been read to a panel for the whole of it, and one for each of its groups.

use std::collections::BTreeMap;
use std::sync::Arc;

use tacit_base::error::ambiguity::TableSetting;
use tacit_base::error::{Error, Remedy, Result};
use tacit_base::parallel::both;
use tacit_base::text::spelling;
use tacit_base::text::words::{first_few, quoted};
use tacit_files::tabular::ratings::contests::MAX_SYSTEMS;
use tacit_files::tabular::ratings::{
    ItemColumn, JudgeLabels, ParsedRatings, RatingsOptions, RatingsWithJudges,
};
use tacit_forms::plan::{Consensus, Measure, MeasureKind};
use tacit_stats::{Label, Ratings, Vote};

use super::scales::{TableScale, UsedLabels, different};
use super::{TableRequest, scales};
use crate::analysis::agreement::panel::{ItemGroup, ModelLabels, Panel, PanelItems};
use crate::analysis::agreement::scale::{Scale, numbers};
use crate::analysis::agreement::stopped::StoppedVotes;
use crate::analysis::systems::{Makers, Outputs};

const MAX_GROUPS: usize = 100;

pub struct TablePanel {
    pub panel: Panel,
    pub outputs: Option<Outputs>,
    /// Each item's true label, to score the consensus by.
    pub gold: Option<Vec<Option<Label>>>,
}

/// Some of a table's items.
struct Part<'a> {
    table: &'a RatingsWithJudges,
    items: Vec<usize>,
    /// By the table's item, its place among them.
    places: Vec<Option<u32>>,
}

pub fn whole(
    table: &mut RatingsWithJudges,
    options: &RatingsOptions,
    request: &TableRequest,
) -> Result<TablePanel> {
    scales::add_levels(&mut table.ratings.labels, &options.levels)?;
    if let Some(systems) = table.facts.systems.as_ref().filter(|systems| systems.names.len() > MAX_SYSTEMS) {
        let name = quoted(&systems.heading);
        return Err(Error::invalid(format!(
            "{name} names over {MAX_SYSTEMS} systems. Check that it is the right column."
        )));
    }

    let title = table.facts.groups.as_ref().map_or("", |_| "All together");
    let measure = measure("label", title, &table.ratings, request)?;
    Part::new(table, |_| true).panel(options, request, measure, None)
}

/// In alphabetical order. Each has only the labels that were used in it.
pub fn groups(
    table: &RatingsWithJudges,
    options: &RatingsOptions,
    request: &TableRequest,
) -> Result<Vec<TablePanel>> {
    let Some(ItemColumn { heading, names, of_item }) = &table.facts.groups else { return Ok(Vec::new()) };
    if names.len() > MAX_GROUPS {
        let example =
            Remedy::FollowExample { setting: TableSetting::ByColumn, example: "criterion".to_owned() };
        let problem =
            format!("{} has over {MAX_GROUPS} values, too many to report on one by one.", quoted(heading));
        return Err(Error::invalid(problem).with_remedy(example));
    }

    let mut order: Vec<(&str, u32)> = names.iter().zip(0..).collect();
    order.sort_by(|a, b| spelling::natural_order(a.0, b.0));

    let panel = |(name, group): (&str, u32)| {
        let measure = measure(&format!("{heading}={name}"), name, &table.ratings, request)?;
        let part = Part::new(table, |item| of_item[item] == Some(group));
        part.panel(options, request, measure, Some(ItemGroup { by: heading.clone(), value: name.to_owned() }))
    };
    order.into_iter().map(panel).collect()
}

fn measure(name: &str, title: &str, ratings: &ParsedRatings, request: &TableRequest) -> Result<Measure> {
    let labels = &ratings.labels;
    let known = |typed: &String| {
        labels.find(typed).map(|label| labels.name(label).to_owned()).ok_or_else(|| {
            let known = first_few(labels.iter().map(quoted));
            Error::invalid(format!(
                "the strict label {} is not a label in these files. They have {known}.",
                quoted(typed)
            ))
        })
    };
    Ok(Measure {
        title: title.to_owned(),
        consensus: request.consensus.unwrap_or_default(),
        strict_label: request.strict_label.as_ref().map(known).transpose()?,
        ..Measure::standard(name, MeasureKind::Choice)
    })
}

impl<'a> Part<'a> {
    fn new(table: &'a RatingsWithJudges, holds: impl Fn(usize) -> bool) -> Self {
        let items: Vec<usize> = (0..table.ratings.items.len()).filter(|&item| holds(item)).collect();
        let mut places = vec![None; table.ratings.items.len()];
        items.iter().zip(0..).for_each(|(&item, place)| places[item] = Some(place));
        Self { table, items, places }
    }

    fn panel(
        &self,
        options: &RatingsOptions,
        request: &TableRequest,
        mut measure: Measure,
        group: Option<ItemGroup>,
    ) -> Result<TablePanel> {
        let RatingsWithJudges { ratings: table, models, gold, .. } = self.table;
        let weighed = table.weighed.iter();
        let weighed: BTreeMap<_, _> = weighed
            .filter_map(|(&(item, cohort), &it)| Some(((self.places[item]? as usize, cohort), it)))
            .collect();
        if request.consensus.is_none() && !weighed.is_empty() {
            measure.consensus = Consensus::Weighted;
        }
        let mut found = TableScale::new(&table.labels, &self.used_labels(), options, measure)?;
        let outputs = self.outputs(&mut found.scale, group.is_some() || self.table.facts.groups.is_none())?;

        let models = models.iter().zip(&found.has_own_scores);
        let models =
            models.map(|(model, &has_own_scores)| self.model(model, &found, has_own_scores)).collect();
        let gold = gold.as_ref().map(|gold| self.labels(gold, &found.places));
        let (ratings, items) = both(|| self.ratings(&found), || self.panel_items(models));

        let cohort_of_rater = if request.was_stopped && weighed.is_empty() {
            vec![Some(0); ratings.raters()]
        } else {
            table.adaptive.clone()
        };
        let panel = Panel {
            scale: Arc::new(found.scale),
            source: String::new(),
            group,
            items: Arc::new(items),
            ratings,
            adaptive: Arc::new(StoppedVotes { cohort_of_rater, weighed, consensus_of_whole: None }),
            is_anonymous: table.is_anonymous(),
        };
        Ok(TablePanel { panel, outputs, gold })
    }

    /// Each as (item, rater, the table's label).
    fn votes(&self) -> impl Iterator<Item = (u32, u32, usize)> + Clone {
        let table = &self.table.ratings;
        let votes = table.item.iter().zip(&table.rater).zip(&table.label);
        votes.filter_map(|((&item, &rater), &label)| {
            Some((self.places[item as usize]?, rater, label as usize))
        })
    }

    fn own<T: Copy>(&self, by_item: &[T]) -> impl Iterator<Item = T> {
        self.items.iter().map(|&item| by_item[item])
    }

    fn used_labels(&self) -> UsedLabels {
        let labels = self.table.ratings.labels.len();
        let of_judge = |judge: &JudgeLabels| different(labels, self.own(&judge.labels).flatten());
        UsedLabels {
            by_people: different(labels, self.votes().map(|(.., label)| label as u32)),
            by_models: self.table.models.iter().map(of_judge).collect(),
            as_gold: self.table.gold.as_ref().map(of_judge).unwrap_or_default(),
        }
    }

    fn ratings(&self, found: &TableScale) -> Ratings {
        let items = self.items.len();
        if !found.scale.has_labels() {
            let votes =
                self.votes().filter_map(|(item, rater, label)| Some((item, rater, found.numbers[label]?)));
            return Ratings::from_scores(items, votes);
        }
        let votes = self
            .votes()
            .filter_map(|(item, rater, label)| Some((item, Vote { rater, label: found.places[label]? })));
        Ratings::new(items, found.scale.codes.len(), votes).with_scores(&found.scale.values)
    }

    fn labels<T: Copy>(&self, judge: &JudgeLabels, by_label: &[Option<T>]) -> Vec<Option<T>> {
        self.own(&judge.labels).map(|label| by_label[label? as usize]).collect()
    }

    fn model(&self, model: &JudgeLabels, found: &TableScale, has_own_scores: bool) -> ModelLabels {
        ModelLabels {
            name: model.name.clone(),
            labels: if has_own_scores {
                vec![None; self.items.len()]
            } else {
                self.labels(model, &found.places)
            },
            own_scores: has_own_scores.then(|| self.labels(model, &found.numbers)),
            failed: model.failed.iter().filter_map(|&item| Some(self.places[item]? as usize)).collect(),
        }
    }

    fn panel_items(&self, models: Vec<ModelLabels>) -> PanelItems {
        let table = &self.table.ratings;
        let units = if table.cluster_of_item.is_some() { &table.clusters } else { &table.items };
        let unit = |&item: &usize| table.cluster_of_item.as_ref().map_or(item as u32, |own| own[item]);
        let (clusters, names) = by_name(self.items.iter().map(unit).collect(), |unit| units.name(unit));

        PanelItems {
            ids: self.items.iter().map(|&item| table.items.name(item as u32).to_owned()).collect(),
            texts: Vec::new(),
            clusters,
            contexts: names.filter(|_| table.cluster_of_item.is_some()).map(str::to_owned).collect(),
            tags: Default::default(),
            models,
            is_sample: false,
        }
    }

    /// Two numbers that were taken for classes become the scale's values, so that a system's mean is a share. If the
    /// labels are no scores, that is a fault only where the part `must_have_scores`.
    fn outputs(&self, scale: &mut Scale, must_have_scores: bool) -> Result<Option<Outputs>> {
        let facts = &self.table.facts;
        if facts.systems.is_none() && facts.lengths.is_none() {
            return Ok(None);
        }
        if !scale.has_scores() {
            match numbers(&scale.codes).filter(|numbers| numbers.len() <= 2) {
                Some(numbers) => scale.values = numbers,
                None if must_have_scores => return Err(scales::not_scores(&scale.codes)),
                None => return Ok(None),
            }
        }

        let systems = facts.systems.as_ref();
        Ok(Some(Outputs {
            systems: systems.iter().flat_map(|systems| systems.names.iter().map(str::to_owned)).collect(),
            makers: Makers::One(
                systems.map(|systems| self.own(&systems.of_item).collect()).unwrap_or_default(),
            ),
            lengths: facts.lengths.as_ref().map(|lengths| self.own(lengths).collect()).unwrap_or_default(),
        }))
    }
}

/// Numbers `clusters` afresh by name, so that sorting the table moves no interval, and gives their names in that order.
fn by_name<'a>(
    mut clusters: Vec<u32>,
    name: impl Fn(u32) -> &'a str,
) -> (Vec<u32>, impl Iterator<Item = &'a str>) {
    let mut numbers = vec![None; clusters.iter().max().map_or(0, |&last| last as usize + 1)];
    let is_new = |cluster: &u32| numbers[*cluster as usize].replace(0).is_none();
    let mut order: Vec<(&str, u32)> =
        clusters.iter().copied().filter(is_new).map(|it| (name(it), it)).collect();
    // This sort gains from the long runs in names that count up.
    order.sort();

    order.iter().zip(0..).for_each(|(&(_, cluster), number)| numbers[cluster as usize] = Some(number));
    clusters.iter_mut().for_each(|cluster| *cluster = numbers[*cluster as usize].unwrap_or(0));
    (clusters, order.into_iter().map(|(name, _)| name))
}
