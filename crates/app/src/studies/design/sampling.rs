//! A study's sample. It is drawn once and stored, since that takes reading the whole table.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_forms::compose;
use tacit_forms::compose::Draw;
use tacit_forms::definition::{Definition, Draft, TableChoice};
use tacit_forms::observations::population::Population;
use tacit_items::item_table::ItemTable;
use tacit_report::analysis::estimation::Question;
use tacit_store::studies::samples::SampleKey;
use tacit_store::{Db, Store};

use super::drafting;

/// Of a stored sample. It is part of the key, so one of another format is drawn again.
const FORMAT: u32 = 1;
/// How long a sample that is not published is kept.
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(24);

/// `None` unless the study draws a sample.
pub(crate) fn key(draft: &Draft) -> Option<SampleKey> {
    let Definition { sample, table, seed, contexts_per_form, form, analysis, language, .. } =
        &draft.definition;
    // Rewording the question should not take a new draw.
    let columns = TableChoice { question: String::new(), checks_per_form: 0, ..table.clone()? };
    let digest = draft.table.clone()?;
    let terms = json!([
        FORMAT,
        digest,
        sample.as_ref()?,
        columns,
        seed,
        contexts_per_form,
        form,
        analysis,
        language,
        draft.template,
        draft.plan,
        draft.drawn_before
    ]);
    Some(SampleKey { table: digest, sample: digest::sha256_hex(&terms.to_string()) })
}

/// `None` unless the study draws a sample.
pub async fn draw(store: &Store, draft: &Draft) -> Result<Option<Draw>> {
    let Some(key) = key(draft) else { return Ok(None) };
    if let Some(draw) = store.read().await?.draw(&key).await? {
        return Ok(Some(draw));
    }
    let table = store.read().await?.item_table(&key.table).await?;
    Ok(Some(keep(store, &key, draft, &table).await?.0))
}

/// The rows that the sample is drawn from. `None` unless the study draws one.
pub async fn population(store: &Store, draft: &Draft) -> Result<Option<Population>> {
    let Some(key) = key(draft) else { return Ok(None) };
    if let Some(text) = store.read().await?.population(&key).await? {
        return text.parse().map(Some);
    }
    let table = store.read().await?.item_table(&key.table).await?;
    Ok(Some(keep(store, &key, draft, &table).await?.1))
}

/// As [`draw`], for a caller that has the whole `table` at hand.
pub(crate) async fn draw_from(store: &Store, draft: &Draft, table: &ItemTable) -> Result<Option<Draw>> {
    let Some(key) = key(draft) else { return Ok(None) };
    Ok(Some(keep(store, &key, draft, table).await?.0))
}

/// The sample of a published `draft`, which is stored unless an earlier release drew it.
pub(crate) async fn published(db: &mut Db, draft: &Draft) -> Result<Option<Draw>> {
    let Some(key) = key(draft) else { return Ok(None) };
    match db.draw(&key).await? {
        Some(draw) => Ok(Some(draw)),
        None => Ok(Some(compute(draft, &db.item_table(&key.table).await?)?.0)),
    }
}

/// As [`published`], the rows that it is drawn from.
pub(crate) async fn published_population(db: &mut Db, draft: &Draft) -> Result<Population> {
    let key = key(draft).ok_or_else(|| Error::internal("the study draws no sample"))?;
    match db.population(&key).await? {
        Some(text) => tokio::task::spawn_blocking(move || text.parse()).await.map_err(Error::internal)?,
        None => Ok(compute(draft, &db.item_table(&key.table).await?)?.1),
    }
}

pub(crate) fn compute(draft: &Draft, table: &ItemTable) -> Result<(Draw, Population)> {
    let plan = drafting::plan(draft)?;
    let range = |measure: &str, codes| Question::range_of_choice(measure, &plan, codes);
    compose::draw(
        &draft.definition,
        &drafting::template(draft)?,
        table,
        &range,
        draft.drawn_before.unwrap_or(0),
    )
}

async fn keep(
    store: &Store,
    key: &SampleKey,
    draft: &Draft,
    table: &ItemTable,
) -> Result<(Draw, Population)> {
    let (draw, population) = compute(draft, table)?;

    let now = Timestamp::now();
    let mut db = store.write().await?;
    db.delete_unpublished_samples(now.checked_sub(KEPT_FOR).map_err(Error::internal)?).await?;
    db.insert_sample(key, (&draw, &population), now).await?;
    db.commit().await?;
    Ok((draw, population))
}
