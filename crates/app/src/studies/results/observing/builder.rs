//! Turns sittings into ratings, each of the item that its question now stands for.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use tacit_base::id::FormId;
use tacit_forms::definition::SourceKind;
use tacit_forms::form::Route;
use tacit_forms::lineage::{AnswerCounts, ItemStatus, Lineage, QuestionMeaning, TracedItem};
use tacit_forms::observations::{ChangeGroup, Item, Observations, Rater, Rating, Standing, Versions};
use tacit_items::item_table::SHOWN_FIRST;
use tacit_store::studies::Study;
use tacit_store::studies::cohorts::StoredCohort;
use tacit_store::studies::forms::PublishedForm;

use crate::studies::answers::model_cohorts::LoadedModelSitting;
use crate::studies::answers::sheets::Participant;
use crate::studies::participants::flags;
use crate::studies::versions::history;
use crate::studies::versions::history::History;

pub(super) struct ObservationsBuilder<'a> {
    pub observations: Observations,
    history: &'a History,
    lineage: &'a Lineage,
    /// For each of the lineage's items, its place among those observed. One that is no longer asked gets a
    /// place with its first rating.
    items: Vec<Option<u32>>,
    /// By text.
    contexts: HashMap<&'a str, usize>,
    /// The published forms on which an item that is no longer asked has a rating.
    rated_forms: BTreeSet<FormId>,
    counts: AnswerCounts,
    pooled: BTreeMap<i64, usize>,
    raters_set_aside: usize,
}

/// One form with one rater's answers.
struct FilledForm<'a> {
    id: FormId,
    form: &'a PublishedForm,
    route: Route<'a>,
    /// The ids of the checks that they failed.
    failed: &'a [String],
}

impl<'a> ObservationsBuilder<'a> {
    pub fn new(study: &Study, history: &'a History, lineage: &'a Lineage) -> Self {
        let definition = &history.publications.last().map_or(&study.draft, |latest| &latest.draft).definition;
        let observations = Observations {
            study: study.name.clone(),
            title: definition.title.clone(),
            seed: definition.seed,
            approval: definition.approval.trim().to_owned(),
            scales: lineage.scales.clone(),
            shapes: lineage.shapes.clone(),
            ..Observations::default()
        };
        let mut builder = Self {
            observations,
            history,
            lineage,
            items: vec![None; lineage.items.len()],
            contexts: HashMap::new(),
            rated_forms: BTreeSet::new(),
            counts: AnswerCounts::new(),
            pooled: BTreeMap::new(),
            raters_set_aside: 0,
        };
        for (index, item) in lineage.items.iter().enumerate() {
            if item.is_current && item.fate == ItemStatus::Counted {
                builder.item(index);
            }
        }
        builder
    }

    pub fn add_rater(&mut self, cohort: &StoredCohort, participant: &Participant) {
        let whole = &participant.whole;
        let rater = Rater {
            pseudonym: whole.pseudonym.clone(),
            cohort: self.last_cohort(),
            standing: whole.standing(&cohort.settings),
            failed_checks: whole.failed_checks,
            seconds: whole.seconds(),
            is_activity_counted: flags::activity(cohort, participant).is_some(),
            is_flagged: !flags::signs_of_help(cohort, participant).is_empty(),
        };
        let forms = participant.sittings(cohort).map(|answered| FilledForm {
            id: answered.sitting.form,
            form: answered.form,
            route: answered.route(),
            failed: &answered.sitting.failed_questions,
        });
        self.add(rater, forms.collect(), whole.expert.is_some());
    }

    pub fn add_model(&mut self, sat: &LoadedModelSitting<'_>) {
        let rater = Rater {
            pseudonym: sat.participant(),
            cohort: self.last_cohort(),
            standing: sat.standing(),
            failed_checks: sat.failed_checks(),
            seconds: None,
            is_activity_counted: false,
            is_flagged: false,
        };
        let form = FilledForm { id: sat.sitting.form, form: sat.form, route: sat.route(), failed: &[] };
        self.add(rater, vec![form], false);
    }

    /// The observed item behind a published form's question, if there is one.
    pub fn known_item(&self, form: FormId, question: &str) -> Option<(u32, QuestionMeaning<'a>)> {
        let meaning = self.lineage.meaning(form, question)?;
        Some((self.items[meaning.index]?, meaning))
    }

    pub fn finish(mut self) -> Observations {
        let latest = self.history.version();
        let sources = &mut self.observations.sources;
        for (id, form) in &self.history.forms {
            let source = &form.key.source;
            if source.kind == SourceKind::None || !(form.version == latest || self.rated_forms.contains(id)) {
                continue;
            }
            match sources.iter_mut().find(|known| known.name == source.name) {
                Some(known) => known.example |= source.example,
                None => sources.push(source.clone()),
            }
        }

        self.observations.versions = (latest > 1).then(|| Versions {
            latest,
            pooled: self.pooled,
            participants_set_aside: self.raters_set_aside,
            changes: ChangeGroup::all(&self.lineage.changes(&self.counts)),
        });
        self.observations
    }

    fn last_cohort(&self) -> usize {
        self.observations.cohorts.len() - 1
    }

    fn add(&mut self, mut rater: Rater, mut forms: Vec<FilledForm<'_>>, is_expert: bool) {
        let latest = self.history.version();
        forms.retain(|filled| filled.form.version <= latest);
        for FilledForm { id, form, route, failed } in forms.iter().filter(|it| it.form.version < latest) {
            history::count(&mut self.counts, (*id, form), route, failed);
        }
        let is_counted =
            |it: &FilledForm<'_>| it.form.version == latest || !it.form.is_set_aside(it.id, self.lineage);
        if !forms.iter().any(is_counted) {
            self.raters_set_aside += usize::from(!forms.is_empty());
            return;
        }
        let versions: BTreeSet<i64> =
            forms.iter().filter(|it| is_counted(it)).map(|it| it.form.version).collect();

        let number = self.observations.raters.len() as u32;
        let Observations { ratings, shown_first, .. } = &self.observations;
        let starts = (ratings.len(), shown_first.len());
        // They may have meant to withdraw, so no report or bundle holds their answers.
        if rater.standing != Standing::Returned {
            forms.iter().for_each(|filled| self.add_ratings(number, filled));
        }
        if is_expert {
            let Observations { items, ratings, shown_first, .. } = &mut self.observations;
            keep_last_of_each_item(ratings, starts.0);
            keep_last_of_each_item(shown_first, starts.1);
            let has_judged = ratings[starts.0..].iter().any(|it| items[it.item as usize].context.is_some());
            if rater.standing.is_included() && !has_judged {
                rater.standing = Standing::Unfinished;
            }
        }

        for version in versions.into_iter().filter(|_| rater.standing.is_included()) {
            *self.pooled.entry(version).or_default() += 1;
        }
        self.observations.raters.push(rater);
    }

    fn add_ratings(&mut self, number: u32, filled: &FilledForm<'_>) {
        let FilledForm { id, form, ref route, .. } = *filled;
        for (_, question, answer) in route.answers() {
            let meaning = form.meaning(id, question, self.lineage).filter(QuestionMeaning::is_counted);
            let Some((meaning, given)) = meaning.zip(answer.given()) else { continue };
            let item = self.item(meaning.index);
            self.observations.ratings.push(Rating { item, rater: number, value: meaning.code(given).into() });
            if !meaning.item.is_current && meaning.item.context.is_some() {
                self.rated_forms.insert(form.origin(id, question).0);
            }
        }

        for (question, subject) in &form.key.subjects {
            let Some(first) = subject.tags.get(SHOWN_FIRST) else { continue };
            let (published, question) = form.origin(id, question);
            if let Some((item, meaning)) = self.known_item(published, question) {
                self.observations.shown_first.push(Rating {
                    item,
                    rater: number,
                    value: meaning.code(first).into(),
                });
            }
        }
    }

    fn item(&mut self, index: usize) -> u32 {
        let Observations { contexts, items, .. } = &mut self.observations;
        *self.items[index].get_or_insert_with(|| {
            let TracedItem { subject, source, context, .. } = &self.lineage.items[index];
            let context = context.as_deref().map(|context| {
                *self.contexts.entry(&context.text).or_insert_with(|| {
                    contexts.push(context.clone());
                    contexts.len() - 1
                })
            });
            items.push(Item {
                id: subject.item.clone(),
                measure: subject.measure.clone(),
                source: source.clone(),
                context,
                statements: subject.statements.clone(),
                text: subject.text.clone(),
                model_answer: subject.expected.clone(),
                tags: subject.tags.clone(),
            });
            items.len() as u32 - 1
        })
    }
}

/// Among those from `start` on. An expert has two if a question was asked again in other words, and the organiser
/// later found them to be the same.
fn keep_last_of_each_item(ratings: &mut Vec<Rating>, start: usize) {
    let mut seen = HashSet::new();
    let mut own = ratings.split_off(start);
    own.reverse();
    own.retain(|rating| seen.insert(rating.item));
    ratings.extend(own.into_iter().rev());
}
