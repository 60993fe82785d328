//! What a study's judges made of its rows, for its report and its estimate. [`super::judges`] has the use cases.

pub(crate) mod judge;
mod parts;
mod prompt;
mod reading;

use std::collections::{BTreeMap, HashMap};

use tacit_base::error::Result;
use tacit_base::id::StudyId;
use tacit_forms::form::ATTENTION;
use tacit_forms::judge::{HiddenUse, ObservedJudge, ObservedJudges, Part};
use tacit_forms::observations::population::{CodedColumn, ModelColumn, Population};
use tacit_forms::observations::{Item, Observations};
use tacit_items::item_table::{LABEL_TAG, SCORE_TAG};
use tacit_store::studies::judges::StoredJudge;
use tacit_store::{Db, Store};

use self::judge::{Judge, JudgedTable, Scope, table_digest};
pub use self::prompt::MAX_PROMPT_CHARS;
use super::versions::history::History;

/// Adds a column for each judge that has labelled the whole table.
///
/// Labels for an earlier version of it still serve: a wrong one costs an estimate only precision.
pub async fn add_judge_columns(db: &mut Db, study: StudyId, population: &mut Population) -> Result<()> {
    for judge in db.judges(study).await? {
        let Some(labels) = db.table_labels(judge.id).await? else { continue };
        let rows: HashMap<&String, usize> = labels.ids.iter().zip(0..).collect();
        let cells = population.ids.iter().map(|id| labels.answers.value(*rows.get(id)?));
        population.models.push(ModelColumn {
            measure: judge.recipe.criterion,
            has_scores: labels.has_scores,
            answers: CodedColumn::new(&judge.name, cells),
        });
    }
    Ok(())
}

/// Changes whenever [`add_judge_columns`] would add other columns.
pub async fn judge_columns_key(db: &mut Db, study: StudyId) -> Result<String> {
    let judges = db.judges(study).await?.into_iter();
    Ok(judges.filter_map(|judge| Some(format!("{} {} ", judge.id.0, judge.labelled_table?))).collect())
}

/// Adds the study's judges, with their verdicts on the working part, and their columns if it is sampled.
pub(crate) async fn observe(
    store: &Store,
    study: StudyId,
    history: &History,
    observations: &mut Observations,
) -> Result<()> {
    let Some(latest) = history.publications.last().filter(|it| it.draft.table.is_some()) else {
        return Ok(());
    };
    let mut db = store.read().await?;
    let hidden_use = db.hidden_use(study).await?;
    if db.judges(study).await?.is_empty() && hidden_use == HiddenUse::default() {
        return Ok(());
    }
    if let Some(sample) = &mut observations.sample {
        add_judge_columns(&mut db, study, &mut sample.population).await?;
    }
    let first_judged = db.first_judged_version(study).await?;
    drop(db);

    observations.judges =
        Some(ObservedJudges { hidden_use, ..parts::split(history, first_judged, observations) });
    add_verdicts(
        store,
        study,
        &JudgedTable::load(store, latest.draft.clone(), Scope::Rated).await?,
        observations,
        &[],
    )
    .await
}

/// Tags the items of the working part. The judges called `revealed` also tag the hidden part, and so do those that
/// have labelled the whole table, whose use of it is counted already.
pub(crate) async fn add_verdicts(
    store: &Store,
    study: StudyId,
    table: &JudgedTable,
    observations: &mut Observations,
    revealed: &[&str],
) -> Result<()> {
    let Observations { judges: Some(observed), items, .. } = observations else { return Ok(()) };
    let rows = table.rows_by_id();
    let mut db = store.read().await?;

    observed.earlier_items =
        (0..items.len()).filter(|&place| !rows.contains_key(items[place].id.as_str())).collect();
    let mut versions = Vec::new();
    for StoredJudge { id, name, recipe, labelled_table, .. } in db.judges(study).await? {
        let shows_hidden = labelled_table.is_some() || revealed.contains(&name.as_str());
        let has_outdated_labels =
            labelled_table.is_some_and(|labelled| labelled != table_digest(&table.draft));
        let mut same_in_both_orders = BTreeMap::new();
        let judge = Judge::new(table, &name, &recipe);
        if let Ok(judge) = &judge {
            let is_shown = |item: &Item| {
                let part = item.context.map(|context| observed.part_of(context));
                item.measure == recipe.criterion && (shows_hidden || part == Some(Part::Working))
            };
            let own = items.iter().enumerate().filter(|(_, item)| is_shown(item));
            let (places, digests): (Vec<usize>, Vec<String>) = own
                .filter_map(|(place, item)| Some((place, judge.digest(*rows.get(item.id.as_str())?))))
                .unzip();

            let verdicts = db.verdicts(id, &digests).await?;
            let tag = format!("{}{name}", if judge.gives_scores() { SCORE_TAG } else { LABEL_TAG });
            for (place, digest) in places.into_iter().zip(&digests) {
                let Some(verdict) = verdicts.get(digest) else { continue };
                items[place].tags.insert(tag.clone(), verdict.answer.clone().unwrap_or_default());
                same_in_both_orders.extend(verdict.is_same_in_both_orders.map(|is_same| (place, is_same)));
            }
        }
        let misfit = judge.err().map(|error| error.to_string());
        versions.push(ObservedJudge {
            name,
            recipe,
            shows_hidden,
            has_outdated_labels,
            same_in_both_orders,
            misfit,
        });
    }
    observed.versions = versions;
    Ok(())
}

/// The id of a row that anyone who works on a judge may see, if the study has one.
pub(crate) async fn working_row(
    store: &Store,
    study: StudyId,
    observations: &Observations,
) -> Result<Option<String>> {
    let db = &mut store.read().await?;
    let first_judged = db.first_judged_version(study).await?;
    let hidden = parts::split(&History::load(db, study).await?, first_judged, observations).hidden_contexts;
    let is_working =
        |item: &&Item| item.measure != ATTENTION && item.context.is_some_and(|it| !hidden.contains(&it));
    Ok(observations.items.iter().find(is_working).map(|item| item.id.clone()))
}
