//! How judges do against people: their ranking, and one or two of them row by row.

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::listed;
use tacit_forms::definition::CohortKind;
use tacit_forms::judge::{HiddenUse, Part};
use tacit_forms::observations::Observations;
use tacit_items::stamps;
use tacit_llm::{ChatReply, FinishReason};
use tacit_report::analysis;
use tacit_report::analysis::judges::{JudgeResults, JudgeReview, ReviewedRow};
use tacit_store::Store;
use tacit_store::studies::judges::StoredJudge;

use super::published;
use crate::accounts::Actor;
use crate::studies::design::drafting;
use crate::studies::results::observing;
use crate::studies::verdicts;
use crate::studies::verdicts::judge::{Judge, JudgedTable, Scope};

#[derive(Serialize)]
pub struct Ranking {
    /// If the raters are not people.
    pub notice: Option<&'static str>,
    #[serde(flatten)]
    pub results: JudgeResults,
}

pub struct ReviewRequest {
    /// One judge, or an earlier and a later one. One of two may be a column of the table.
    pub names: Vec<String>,
    /// With none, all cohorts of people, or until one of them counts the simulated ones.
    pub cohorts: Vec<String>,
    /// Asks for the hidden part. The same figures under the same ticket are one use of it.
    pub hidden_ticket: Option<String>,
}

#[derive(Serialize)]
pub struct Review {
    pub notice: Option<&'static str>,
    #[serde(flatten)]
    pub review: JudgeReview,
    /// With this use, if it is one.
    pub hidden_use: HiddenUse,
}

pub async fn rank(store: &Store, actor: Actor<'_>, study: &str, cohorts: &[String]) -> Result<Ranking> {
    let study = published::study(store, actor, study).await?;
    let observations = observing::observe_or_rehearsal(store, &study, cohorts).await?;
    let results = analysis::rank_judges(&observations, &drafting::plan(&study.draft)?);
    Ok(Ranking { notice: notice(&observations), results: results.unwrap_or_default() })
}

/// The hidden part gives figures and no rows, and none before their use is counted.
pub async fn review(store: &Store, actor: Actor<'_>, study: &str, request: &ReviewRequest) -> Result<Review> {
    let study = published::study(store, actor, study).await?;
    let table = published::table(store, &study, Scope::Rated).await?;
    let names = Vec::from_iter(request.names.iter().map(String::as_str));
    let last = match names[..] {
        [only] => only,
        [earlier, later] if earlier != later => later,
        _ => return Err(Error::invalid("name one judge, or two different ones.")),
    };
    let mut judges = store.read().await?.judges(study.id).await?;
    judges.retain(|judge| names.contains(&judge.name.as_str()));
    if judges.is_empty() {
        judges.push(store.read().await?.judge(study.id, last).await?);
    }
    for judge in &judges {
        Judge::new(&table, &judge.name, &judge.recipe)?;
    }

    let mut observations = observing::observe_or_rehearsal(store, &study, &request.cohorts).await?;
    let part = if request.hidden_ticket.is_some() { Part::Hidden } else { Part::Working };
    if part == Part::Hidden {
        verdicts::add_verdicts(store, study.id, &table, &mut observations, &names).await?;
    }
    let mut review = analysis::review_judges(&observations, &drafting::plan(&study.draft)?, &names, part)?;
    for judge in &judges {
        add_reasons(store, &table, judge, &mut review.listed_rows).await?;
    }

    if let Some(ticket) = &request.hidden_ticket {
        let occasion = digest::sha256_hex(&serde_json::json!([ticket, review]).to_string());
        let mut db = store.write().await?;
        let mut is_new = false;
        for judge in &judges {
            is_new |= db.record_hidden_use(study.id, &occasion, &judge.recipe.digest()).await?;
        }
        if is_new {
            let action = format!("used the hidden part for {}", listed(judges.iter().map(|it| &*it.name)));
            actor.record(&mut db, Some(&study.name), &action, Timestamp::now()).await?;
        }
        db.commit().await?;
    }
    let hidden_use = store.read().await?.hidden_use(study.id).await?;
    Ok(Review { notice: notice(&observations), review, hidden_use })
}

async fn add_reasons(
    store: &Store,
    table: &JudgedTable,
    stored: &StoredJudge,
    rows: &mut [ReviewedRow],
) -> Result<()> {
    let (judge, places) = (Judge::new(table, &stored.name, &stored.recipe)?, table.rows_by_id());
    let digest = |row: &ReviewedRow| places.get(row.id.as_str()).map(|&place| judge.digest(place));
    let digests = Vec::from_iter(rows.iter().map(|row| digest(row).unwrap_or_default()));
    let replies = store.read().await?.judge_replies(stored.id, &digests).await?;

    for (row, digest) in rows.iter_mut().zip(&digests) {
        let Some(own) = row.verdicts.iter_mut().find(|verdict| verdict.judge == stored.name) else {
            continue;
        };
        own.reasons = replies.get(digest).into_iter().flatten().map(|it| as_reasons(&it.reply)).collect();
        if let [_, swapped] = &mut own.reasons[..] {
            swapped.insert_str(0, "[With the answers the other way round] ");
        }
    }
    Ok(())
}

/// With any thinking before it, and why it is not whole if it is not.
fn as_reasons(reply: &ChatReply) -> String {
    let ending = match reply.finish {
        FinishReason::Complete => "",
        FinishReason::Cut => "[Cut off at the token limit]",
        FinishReason::Refused => "[The model refused]",
        FinishReason::Filtered => "[Blocked by the provider's filter]",
        FinishReason::TooLong => "[The prompt is too long for this model]",
    };
    let parts = [reply.reasoning.as_deref().unwrap_or_default(), &reply.text, ending];
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n")
}

fn notice(observations: &Observations) -> Option<&'static str> {
    observations.cohorts.iter().find_map(|cohort| match cohort.kind {
        CohortKind::People => None,
        CohortKind::Simulated => Some(stamps::SIMULATED),
        CohortKind::Model => Some(stamps::MODEL_FOR_PEOPLE),
    })
}
