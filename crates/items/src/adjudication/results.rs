//! A study's figures: agreement before adjudication, and recall and time by condition and genre.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tacit_reasoner::{Rules, TooLarge};
use tacit_stats::{Bootstrap, Difference, Estimate, Interval, ItemMean, SHARE, Statistic};

use super::agreement::{Alpha, AnnotatorOverlap, Coincidences, F1};
use super::{AnnotatorGraph, Pool, Ruling, Stance, pseudonym};
use crate::curation::CurationMode;

/// The version of the results' JSON.
const FORMAT: u32 = 1;
const RESAMPLES: usize = 2000;
/// With fewer documents there is no interval.
pub const FEWEST_DOCUMENTS: usize = 5;
/// Whose agreement is reported. Assisted annotators share a model's proposals, and so are less independent.
const GROUPS: [Option<CurationMode>; 3] = [None, Some(CurationMode::Assisted), Some(CurationMode::Manual)];

/// All that the results need of one document.
pub struct DocumentMeasures {
    summary: DocumentRow,
    /// For each of the groups that has two annotators here.
    groups: [Option<AgreementSums>; 3],
    pairs: Vec<([u32; 2], [AnnotatorOverlap; 2])>,
    tasks: Vec<TaskRow>,
}

#[derive(Clone)]
struct AgreementSums {
    /// Of characters, then of relations.
    overlaps: [AnnotatorOverlap; 2],
    coincidences: [Coincidences; 2],
}

#[derive(Serialize)]
pub struct AnnotationResults {
    pub format: u32,
    /// Whether the proposals were written to show Tacit.
    pub example: bool,
    pub conditions: Vec<ConditionRow>,
    pub agreement: Vec<AgreementRow>,
    pub pairs: Vec<PairRow>,
    pub documents: Vec<DocumentRow>,
    pub tasks: Vec<TaskRow>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FigureWithInterval {
    pub value: Estimate,
    pub interval: Option<Interval>,
}

#[derive(Serialize)]
pub struct ConditionRow {
    /// `None` for all genres together.
    pub genre: Option<String>,
    pub condition: AnnotationCondition,
    pub documents: usize,
    pub tasks: usize,
    /// The tasks whose document is adjudicated.
    pub scored: usize,
    pub recall: FigureWithInterval,
    pub precision: FigureWithInterval,
    pub character_recall: FigureWithInterval,
    pub minutes: FigureWithInterval,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AnnotationCondition {
    Manual,
    Assisted,
    /// Assisted minus manual, on the documents that have both.
    Difference,
}

#[derive(Serialize)]
pub struct AgreementRow {
    /// `None` for all annotators, whatever their condition.
    pub condition: Option<CurationMode>,
    pub documents: usize,
    pub character_f1: FigureWithInterval,
    pub mention_alpha: FigureWithInterval,
    pub relation_f1: FigureWithInterval,
    pub relation_alpha: FigureWithInterval,
}

#[derive(Serialize)]
pub struct PairRow {
    pub annotators: [String; 2],
    pub documents: usize,
    pub character_f1: FigureWithInterval,
    pub relation_f1: FigureWithInterval,
}

#[derive(Clone, Serialize)]
pub struct DocumentRow {
    pub document: String,
    pub genre: String,
    pub annotators: usize,
    pub character_f1: Option<f64>,
    pub relation_f1: Option<f64>,
    /// The items that await a decision.
    pub open: usize,
    pub gold_relations: Option<usize>,
}

#[derive(Clone, Serialize)]
pub struct TaskRow {
    pub document: String,
    pub genre: String,
    pub annotator: String,
    pub condition: CurationMode,
    pub minutes: f64,
    pub recall: Option<f64>,
    pub precision: Option<f64>,
    pub character_recall: Option<f64>,
}

pub struct DocumentInfo<'a> {
    pub document: &'a str,
    pub genre: &'a str,
    pub letters: usize,
}

impl DocumentMeasures {
    /// Agreement rests on the annotators' graphs alone, so no ruling can raise it.
    pub fn compute(
        info: &DocumentInfo,
        rules: &Rules,
        works: &[AnnotatorGraph],
        rulings: &[Ruling],
    ) -> Result<Self, TooLarge> {
        let raw = Pool::new(rules, works, &[])?;
        let ruled = Pool::new(rules, works, rulings)?;
        let overlaps = |[a, b]: [usize; 2]| [raw.shared_characters(a, b), raw.shared_relations(a, b)];
        let groups = GROUPS.map(|mode| {
            let among: Vec<usize> =
                (0..works.len()).filter(|&it| mode.is_none_or(|mode| works[it].mode == mode)).collect();
            let overlaps = pairs(&among).map(overlaps).reduce(|[a, b], [c, d]| [a + c, b + d])?;
            let mentions = raw.mention_coincidences(&among, info.document, info.letters);
            Some(AgreementSums { overlaps, coincidences: [mentions, raw.relation_coincidences(&among)] })
        });

        let all: Vec<usize> = (0..works.len()).collect();
        let pairs = pairs(&all).map(|pair| (pair.map(|it| works[it].annotator), overlaps(pair))).collect();

        let f1 = |of: usize| groups[0].as_ref().and_then(|sums| sums.overlaps[of].f1().ok());
        let summary = DocumentRow {
            document: info.document.to_owned(),
            genre: info.genre.to_owned(),
            annotators: works.len(),
            character_f1: f1(0),
            relation_f1: f1(1),
            open: ruled.open(),
            gold_relations: (ruled.open() == 0).then(|| ruled.gold_relations().count()),
        };

        let tasks = all.iter().map(|&work| TaskRow::new(info, &ruled, work)).collect();
        Ok(Self { summary, groups, pairs, tasks })
    }
}

impl TaskRow {
    fn new(info: &DocumentInfo, pool: &Pool, place: usize) -> Self {
        let work = &pool.works[place];
        let share = |hits: Vec<bool>| {
            let found = hits.iter().filter(|&&hit| hit).count();
            (pool.open() == 0 && !hits.is_empty()).then(|| found as f64 / hits.len() as f64)
        };
        let stated = pool.ties.iter().filter(|relation| relation.stances[place] == Stance::Stated);
        let gold_characters = pool.roles.iter().filter(|character| character.verdict.is_gold());
        Self {
            document: info.document.to_owned(),
            genre: info.genre.to_owned(),
            annotator: pseudonym(work.annotator),
            condition: work.mode,
            minutes: work.minutes,
            recall: share(pool.gold_relations().map(|relation| relation.stances[place].holds()).collect()),
            precision: share(stated.map(|relation| relation.verdict.is_gold()).collect()),
            character_recall: share(gold_characters.map(|character| character.is_in(work)).collect()),
        }
    }
}

impl AnnotationResults {
    pub fn compute(documents: &[DocumentMeasures], seed: u64, example: bool) -> Self {
        let genres: BTreeSet<&str> = documents.iter().map(|it| it.summary.genre.as_str()).collect();
        let groups = genres.iter().map(|&genre| Some(genre)).chain((genres.len() > 1).then_some(None));
        let conditions =
            [AnnotationCondition::Manual, AnnotationCondition::Assisted, AnnotationCondition::Difference];
        let cells = groups.flat_map(|genre| conditions.map(|condition| (genre, condition)));

        Self {
            format: FORMAT,
            example,
            conditions: cells
                .filter_map(|(genre, it)| ConditionRow::compute(documents, genre, it, seed))
                .collect(),
            agreement: (0..GROUPS.len())
                .filter_map(|group| AgreementRow::compute(documents, group, seed))
                .collect(),
            pairs: PairRow::all(documents, seed),
            documents: documents.iter().map(|it| it.summary.clone()).collect(),
            tasks: documents.iter().flat_map(|it| it.tasks.clone()).collect(),
        }
    }
}

impl ConditionRow {
    fn compute(
        documents: &[DocumentMeasures],
        genre: Option<&str>,
        condition: AnnotationCondition,
        seed: u64,
    ) -> Option<Self> {
        let modes: &[CurationMode] = match condition {
            AnnotationCondition::Manual => &[CurationMode::Manual],
            AnnotationCondition::Assisted => &[CurationMode::Assisted],
            AnnotationCondition::Difference => &[CurationMode::Assisted, CurationMode::Manual],
        };
        let fits = |document: &&DocumentMeasures| {
            genre.is_none_or(|genre| document.summary.genre == genre)
                && modes.iter().all(|&mode| document.tasks.iter().any(|task| task.condition == mode))
        };
        let documents: Vec<&DocumentMeasures> = documents.iter().filter(fits).collect();
        if documents.is_empty() {
            return None;
        }

        // A document's tasks are averaged first, so that an uneven split cannot pass for an effect.
        let figure = |value: fn(&TaskRow) -> Option<f64>, bounds: (f64, f64)| {
            let mean = |document: &DocumentMeasures, mode| {
                let tasks = document.tasks.iter().filter(|task| task.condition == mode);
                ItemMean::new(tasks.map(value).collect()).estimate().ok()
            };
            let usable = documents.iter().filter(|it| modes.iter().all(|&mode| mean(it, mode).is_some()));
            let means =
                |mode| ItemMean::new(usable.clone().map(|it| mean(it, mode)).collect()).within(bounds);
            match *modes {
                [first, second] => {
                    FigureWithInterval::from_statistic(&Difference(means(first), means(second)), seed)
                }
                _ => FigureWithInterval::from_statistic(&means(modes[0]), seed),
            }
        };

        let tasks =
            |it: &&DocumentMeasures| it.tasks.iter().filter(|task| modes.contains(&task.condition)).count();
        Some(Self {
            genre: genre.map(str::to_owned),
            condition,
            documents: documents.len(),
            tasks: documents.iter().map(tasks).sum(),
            scored: documents.iter().filter(|it| it.summary.open == 0).map(tasks).sum(),
            recall: figure(|task| task.recall, SHARE),
            precision: figure(|task| task.precision, SHARE),
            character_recall: figure(|task| task.character_recall, SHARE),
            minutes: figure(|task| Some(task.minutes), (0.0, f64::INFINITY)),
        })
    }
}

impl AgreementRow {
    fn compute(documents: &[DocumentMeasures], group: usize, seed: u64) -> Option<Self> {
        let sums: Vec<&AgreementSums> = documents.iter().filter_map(|it| it.groups[group].as_ref()).collect();
        if sums.is_empty() {
            return None;
        }

        let f1 = |of: usize| {
            FigureWithInterval::from_statistic(&F1(sums.iter().map(|it| it.overlaps[of]).collect()), seed)
        };
        let alpha = |of: usize| {
            let documents: Vec<Coincidences> = sums.iter().map(|it| it.coincidences[of].clone()).collect();
            FigureWithInterval::from_statistic(&Alpha::new(&documents), seed)
        };
        Some(Self {
            condition: GROUPS[group],
            documents: sums.len(),
            character_f1: f1(0),
            mention_alpha: alpha(0),
            relation_f1: f1(1),
            relation_alpha: alpha(1),
        })
    }
}

impl PairRow {
    fn all(documents: &[DocumentMeasures], seed: u64) -> Vec<Self> {
        let mut by_pair: BTreeMap<[u32; 2], Vec<[AnnotatorOverlap; 2]>> = BTreeMap::new();
        for &([a, b], overlaps) in documents.iter().flat_map(|it| &it.pairs) {
            by_pair.entry([a.min(b), a.max(b)]).or_default().push(overlaps);
        }
        let row = |(pair, shared): ([u32; 2], Vec<[AnnotatorOverlap; 2]>)| {
            let f1 = |of: usize| {
                FigureWithInterval::from_statistic(&F1(shared.iter().map(|it| it[of]).collect()), seed)
            };
            Self {
                annotators: pair.map(pseudonym),
                documents: shared.len(),
                character_f1: f1(0),
                relation_f1: f1(1),
            }
        };
        by_pair.into_iter().map(row).collect()
    }
}

impl FigureWithInterval {
    /// Of a statistic whose items are documents.
    fn from_statistic(statistic: &dyn Statistic, seed: u64) -> Self {
        let clusters: Vec<u32> = (0..statistic.items() as u32).collect();
        let resamples = if clusters.len() >= FEWEST_DOCUMENTS { RESAMPLES } else { 0 };
        let interval = Bootstrap::new(&clusters, resamples, seed).intervals(&[statistic]).pop().flatten();
        Self { value: statistic.estimate(), interval }
    }
}

impl Serialize for FigureWithInterval {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = match self.value {
            Ok(value) => serde_json::json!({ "value": value, "interval": self.interval }),
            Err(reason) => serde_json::json!({ "value": null, "undefined": reason.to_string() }),
        };
        json.serialize(serializer)
    }
}

fn pairs(among: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    among.iter().enumerate().flat_map(|(place, &a)| among[place + 1..].iter().map(move |&b| [a, b]))
}
