//! Corrected graphs as a finished run, which a study then asks about like any other.

use std::collections::BTreeSet;

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::first_few;
use tacit_items::curation::RelationScope;
use tacit_items::graph;
use tacit_items::graph::{EdgeOrigin, Graph, GraphRun};
use tacit_llm::ModelUse;
use tacit_store::Store;
use tacit_store::runs::AnyRun;
use tacit_store::workbench::Workbench;

use super::{name_of, open, rules};
use crate::accounts::{Actor, Rank};
use crate::{accounts, pipelines};

/// Stores the graphs as they stand, and gives the run's name. Without a `name` it is called after the first
/// workbench, and saving the same graphs again gives the same run.
pub async fn save(
    store: &Store,
    actor: Actor<'_>,
    workbenches: &[Workbench],
    scope: RelationScope,
    name: Option<&str>,
    now: Timestamp,
) -> Result<String> {
    actor.require_rank(Rank::Researcher)?;

    let mut run = gather(store, workbenches, scope).await?;
    run.name = match name {
        Some(name) => name.to_owned(),
        None => free_name(store, run.clone()).await?,
    };
    let name = run.name.clone();
    pipelines::import(store, run).await?;

    let sources: Vec<&str> = workbenches.iter().map(name_of).collect();
    let action = format!("made the run {name} from the workbench {}", sources.join(", "));
    accounts::audit(store, actor, None, &action, now).await?;
    Ok(name)
}

async fn gather(store: &Store, workbenches: &[Workbench], scope: RelationScope) -> Result<GraphRun> {
    let first = workbenches.first().ok_or_else(|| Error::invalid("name a workbench."))?;
    let own_rules = rules::in_use(store, first.id).await?.own_text();

    let mut documents = Vec::<Graph>::new();
    let mut sources = BTreeSet::new();
    let mut is_corrected = false;
    for workbench in workbenches {
        let name = name_of(workbench);
        if rules::in_use(store, workbench.id).await?.own_text() != own_rules {
            return Err(Error::invalid(format!(
                "`{}` and `{name}` reason by different rules, and a run has one rule base. Give them the same \
                 with `tacit rules adopt`, or save each by itself.",
                name_of(first)
            )));
        }
        let snapshot = open(store, workbench.id).await?;
        sources.extend(snapshot.curation.source().map(str::to_owned));
        is_corrected |= snapshot.curation.has_decisions();

        let mut graph = snapshot.compute(move |it| it.curation.graph(&it.rules, scope)).await?;
        if graph.relations.iter().all(|edge| edge.origin == EdgeOrigin::Suggested) {
            return Err(Error::invalid(format!(
                "`{name}` has no relation to ask about. Add or confirm some first."
            )));
        }
        // Every pasted text has the same id.
        if documents.iter().any(|other| other.context.id == graph.context.id) {
            name.clone_into(&mut graph.context.id);
        }
        documents.push(graph);
    }

    // Reports name the model, and must not give it the credit for a person's work.
    let method = if is_corrected { "corrected" } else { "uncorrected" };
    let model = match first_few(sources) {
        sources if sources.is_empty() => "none, made in a workbench".to_owned(),
        sources => format!("{sources:.400}, {method} in a workbench"),
    };
    Ok(GraphRun {
        model_use: ModelUse::default(),
        format: graph::FORMAT,
        name: format!("{:.44}-{method}", name_of(first)),
        model,
        method: method.to_owned(),
        example: workbenches.iter().any(|workbench| workbench.setting.example),
        settings: None,
        rules: own_rules,
        prompts: Default::default(),
        documents,
    })
}

/// The run's name, with a number if a different run has it.
async fn free_name(store: &Store, run: GraphRun) -> Result<String> {
    let mut db = store.read().await?;
    let stored = db.runs().await?;
    let stem = run.name.clone();

    let mut run = AnyRun::from(run);
    for number in 2.. {
        match stored.iter().find(|other| other.name == run.name()) {
            Some(other) if !other.finished || db.any_run_so_far(other).await? != run => {
                run.rename(format!("{stem}-{number}"));
            }
            _ => break,
        }
    }
    Ok(run.name().to_owned())
}
