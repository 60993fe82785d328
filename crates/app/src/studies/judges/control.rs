//! Running a judge, stopping it and deleting it, from any front end.

use tacit_base::error::{Error, Result};
use tacit_llm::ModelConfig;
use tacit_llm::config::Config;
use tacit_store::Store;
use tacit_store::jobs::JobSubject;
use tacit_store::studies::judges::StoredJudge;

use super::asking::{JudgeForecast, Workload, ask_all};
use super::published;
use crate::accounts::Actor;
use crate::jobs;
use crate::jobs::{Foreground, JobOptions, JobRequest, Lease, Submission};
use crate::studies::verdicts::judge::Scope;

/// Of the rows that the judge has yet to be asked about.
pub async fn forecast_rest(
    store: &Store,
    actor: Actor<'_>,
    (study, name): (&str, &str),
    scope: Scope,
) -> Result<JudgeForecast> {
    let study = published::study(store, actor, study).await?;
    let judge = store.read().await?.judge(study.id, name).await?;
    let table = published::table(store, &study, scope).await?;
    let workload = Workload::new(store, &study, (&table, scope), (name, &judge.recipe)).await?;
    workload.forecast(store, Some(judge.id)).await
}

/// Has a worker do what is left. A judge that is at work takes the new budget, and keeps the wider scope.
pub async fn start(
    store: &Store,
    actor: Actor<'_>,
    config: &Config,
    (study, name): (&str, &str),
    scope: Scope,
    options: JobOptions,
) -> Result<Submission> {
    let judge = find(store, actor, study, name).await?;
    let model = jobs::usable(config, &judge.recipe.model)?;

    let mut db = store.write().await?;
    let submission =
        JobRequest { subject: JobSubject::Judge(judge.id), model, options }.submit(&mut db).await?;
    let is_widened = scope == Scope::WholeTable && !judge.wants_whole_table;
    let action = match submission {
        _ if submission == Submission::Started || is_widened => {
            db.set_judge_scope(judge.id, scope == Scope::WholeTable).await?;
            started(name, scope)
        }
        Submission::BudgetChanged => format!("set the budget of the judge {name}"),
        _ => return db.commit().await.map(|()| submission),
    };
    jobs::commit_as(db, actor, Some(study), &action).await?;
    Ok(if is_widened { Submission::Started } else { submission })
}

/// Does what is left in this process.
pub async fn complete(
    store: &Store,
    actor: Actor<'_>,
    (study, name): (&str, &str),
    scope: Scope,
    (model, options): (&ModelConfig, JobOptions),
    foreground: &Foreground,
) -> Result<()> {
    let judge = find(store, actor, study, name).await?;
    let request = JobRequest { subject: JobSubject::Judge(judge.id), model, options };
    let lease = Lease::in_foreground(store, &request, foreground, &busy(study, name)).await?;

    let work = async {
        let mut db = store.write().await?;
        db.set_judge_scope(judge.id, scope == Scope::WholeTable).await?;
        jobs::commit_as(db, actor, Some(study), &started(name, scope)).await?;
        ask_all(store, &lease, judge.id, options.skip_failed).await
    };
    lease.hold(work).await
}

/// Within a second or so, wherever it is at work. Every verdict is kept.
pub async fn stop(store: &Store, actor: Actor<'_>, study: &str, name: &str) -> Result<()> {
    let judge = find(store, actor, study, name).await?;
    let mut db = store.write().await?;
    if !db.cancel_job(JobSubject::Judge(judge.id)).await? {
        return Err(Error::invalid(format!("`{name}` is not at work.")));
    }
    jobs::commit_as(db, actor, Some(study), &format!("stopped the judge {name}")).await
}

/// With its prompt, its verdicts and its cached replies. Its uses of the hidden part stay counted.
pub async fn delete(store: &Store, actor: Actor<'_>, study: &str, name: &str) -> Result<()> {
    let judge = find(store, actor, study, name).await?;
    let mut db = store.write().await?;
    let job = db.job(JobSubject::Judge(judge.id)).await?;
    if job.is_some_and(|job| job.is_under_way() || job.is_held()) {
        return Err(Error::invalid(busy(study, name)));
    }
    db.delete_judge(judge.id).await?;
    jobs::commit_as(db, actor, Some(study), &format!("deleted the judge {name}")).await?;
    store.forget_overwritten().await;
    Ok(())
}

async fn find(store: &Store, actor: Actor<'_>, study: &str, name: &str) -> Result<StoredJudge> {
    let study = published::study(store, actor, study).await?;
    store.read().await?.judge(study.id, name).await
}

fn started(name: &str, scope: Scope) -> String {
    match scope {
        Scope::Rated => format!("ran the judge {name} on the rated rows"),
        Scope::WholeTable => format!("had the judge {name} label the whole table"),
    }
}

fn busy(study: &str, name: &str) -> String {
    format!(
        "another process has `{name}` in hand. Stop it first, in the console or with `tacit judge {study} stop {name}`, \
         and give it a second."
    )
}
