//! The workbench: one document's character graph, as a person corrects and completes it.
//!
//! An edit is applied under the workbench's lock to its latest state, whatever its page had seen.

pub mod annotation;
pub mod model;
mod naming;
pub mod rule_tasks;
pub mod rules;
mod snapshot;
pub mod sources;
pub mod to_run;

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
pub use snapshot::Snapshot;
use tacit_base::error::{Error, Result};
use tacit_base::id::{AccountId, RuleVersionId, WorkbenchId};
use tacit_base::secret;
use tacit_base::text::words::grouped;
use tacit_files::graph_file;
use tacit_files::graph_file::{GraphFormat, WorkbenchAttachment};
use tacit_items::curation::{
    Curation, CurationDocument, CurationMode, LogAction, LogEntry, ProposedGraph, RelationScope,
};
use tacit_items::graph::{Graph, GraphDecisions};
use tacit_reasoner::Rules;
use tacit_report::graph_export;
use tacit_store::workbench::{Workbench, WorkbenchSettings};
use tacit_store::{Db, DeletionTraces, Store};

use crate::accounts::{Actor, Rank};

/// War and Peace has about 3,200,000.
const MAX_TEXT_CHARS: usize = 5_000_000;
const MAX_KEY_BYTES: usize = 64;
/// A page that was offline may report so much at once.
const LONGEST_REPORT: Duration = Duration::from_secs(30 * 60);

struct NewWorkbench {
    /// `None` for one that belongs to a study, and is neither listed nor found by name.
    name: Option<String>,
    /// Its annotated edges start confirmed, and its extracted ones as proposals.
    graph: Graph,
    /// What else was decided, if the graph is from a workbench.
    decisions: Option<GraphDecisions>,
    /// Who made the graph, in words.
    source: String,
    /// The manual mode takes the document alone.
    mode: CurationMode,
    /// The version of a stored rule base, or `None` for the built-in one.
    rules: Option<RuleVersionId>,
    example: bool,
    made_by: Option<AccountId>,
}

pub struct WorkbenchEdit<'a> {
    /// An edit whose key is in the log is not made again.
    pub key: &'a str,
    pub action: LogAction,
    pub author: Option<&'a str>,
}

#[derive(serde::Serialize)]
pub struct NumberedLogEntry {
    pub number: usize,
    pub undone: bool,
    #[serde(flatten)]
    pub entry: LogEntry,
}

/// Those that have a name, and so belong to no annotation study.
pub async fn list(store: &Store, actor: Actor<'_>) -> Result<Vec<Workbench>> {
    actor.require_rank(Rank::Researcher)?;
    store.read().await?.workbenches().await
}

/// The way to a workbench for anyone but an annotator, who comes by a personal link.
pub async fn named(store: &Store, actor: Actor<'_>, name: &str) -> Result<Workbench> {
    actor.require_rank(Rank::Researcher)?;
    store.read().await?.workbench_named(name).await
}

/// Makes a workbench in the caller's transaction.
async fn insert(db: &mut Db, new: NewWorkbench, now: Timestamp) -> Result<WorkbenchId> {
    let NewWorkbench { name, graph, decisions, source, mode, rules, example, made_by } = new;
    let document = Arc::new(CurationDocument::new(graph.context.clone()));
    check(&document)?;

    let context = &document.context;
    let title = context.tags.get("title").unwrap_or(&context.id).clone();
    let setting = WorkbenchSettings { title, mode, first_rules: rules, example, made_by };
    let inserted = db.insert_workbench(name.as_deref(), &secret::token()?, &setting, context, now).await?;
    let id = inserted.ok_or_else(|| {
        Error::invalid(format!(
            "the workbench \"{}\" already exists. Choose another name.",
            name.unwrap_or_default()
        ))
    })?;

    let is_blank = graph.characters.is_empty() && graph.relations.is_empty() && decisions.is_none();
    if mode == CurationMode::Assisted && !is_blank {
        let proposed =
            ProposedGraph::from_graph(graph, decisions, &source, &document).map_err(Error::invalid)?;
        let blank = Curation::new(document, mode, rules);
        let (_, first) =
            blank.after(LogAction::Read(proposed), Rules::built_in(), None, now).map_err(Error::invalid)?;
        db.append_workbench_entry(id, 1, "first", &first).await?;
    }
    Ok(id)
}

/// The workbench as it stands.
pub async fn open(store: &Store, id: WorkbenchId) -> Result<Arc<Snapshot>> {
    let mut db = store.read().await?;
    let workbench = db.workbench(id).await?;
    Snapshot::load(&mut db, &workbench).await
}

/// The workbench after the edit, and the number of the edit's entry.
pub async fn edit(
    store: &Store,
    id: WorkbenchId,
    edit: WorkbenchEdit<'_>,
    now: Timestamp,
) -> Result<(Arc<Snapshot>, usize)> {
    if edit.key.is_empty() || edit.key.len() > MAX_KEY_BYTES || edit.key.contains(char::is_control) {
        return Err(Error::invalid(format!("an edit needs a key of up to {MAX_KEY_BYTES} letters.")));
    }

    let mut db = store.write().await?;
    let workbench = db.lock_workbench(id).await?;
    if let Some(number) = db.workbench_entry_keyed(id, edit.key).await? {
        return Ok((Snapshot::load(&mut db, &workbench).await?, number));
    }

    let after = append(&mut db, &workbench, edit, now).await?;
    db.commit().await?;
    let number = after.curation.revision();
    Ok((after.remember(), number))
}

/// Counts no more than has passed since the last report, so two tabs, or a report sent twice, add nothing.
pub async fn report_activity(store: &Store, id: WorkbenchId, active: Duration, now: Timestamp) -> Result<()> {
    let mut db = store.write().await?;
    let workbench = db.lock_workbench(id).await?;
    if workbench.finished_at.is_none() && now > workbench.active_at {
        let passed = now.duration_since(workbench.active_at).unsigned_abs();
        db.add_active_time(id, active.min(passed).min(LONGEST_REPORT), now).await?;
    }
    db.commit().await
}

pub async fn graph(store: &Store, id: WorkbenchId, scope: RelationScope) -> Result<Graph> {
    open(store, id).await?.compute(move |it| it.curation.graph(&it.rules, scope)).await
}

pub async fn export(
    store: &Store,
    workbench: &Workbench,
    scope: RelationScope,
    format: GraphFormat,
) -> Result<Vec<u8>> {
    let stamp = workbench.setting.example.then_some(graph_file::EXAMPLE);
    let snapshot = open(store, workbench.id).await?;
    let version =
        rules::RuleBaseVersion::with_id(&mut store.read().await?, snapshot.curation.rules()).await?;

    let write = move |it: &Snapshot| {
        let mut graph = it.curation.graph(&it.rules, scope);
        graph.warnings.extend(stamp.map(str::to_owned));
        let attached = WorkbenchAttachment {
            rules: version.own_text().map(Arc::from),
            workbench: Some(it.curation.decisions(&graph)),
        };
        graph_export::write_with(&graph, &attached, format, stamp)
    };
    snapshot.compute(write).await?
}

pub fn may_delete(actor: Actor<'_>, workbench: &Workbench) -> bool {
    actor.is_maker_or_administrator(workbench.setting.made_by)
}

pub async fn delete(
    store: &Store,
    actor: Actor<'_>,
    workbench: &Workbench,
    now: Timestamp,
) -> Result<DeletionTraces> {
    actor.require_rank(Rank::Researcher)?;
    if !may_delete(actor, workbench) {
        return Err(Error::forbidden("Only its maker or an administrator deletes a workbench."));
    }

    let mut db = store.write().await?;
    db.delete_workbench(workbench.id).await?;
    actor.record(&mut db, None, &format!("deleted the workbench {}", name_of(workbench)), now).await?;
    db.commit().await?;
    Ok(store.vacuum().await)
}

/// Oldest first.
pub async fn log(store: &Store, id: WorkbenchId) -> Result<Vec<NumberedLogEntry>> {
    let snapshot = open(store, id).await?;
    let entries = snapshot.curation.log();
    Ok(entries
        .map(|(number, entry, undone)| NumberedLogEntry { number, undone, entry: entry.clone() })
        .collect())
}

/// The result must not be remembered until the transaction is committed.
async fn append(
    db: &mut Db,
    workbench: &Workbench,
    edit: WorkbenchEdit<'_>,
    now: Timestamp,
) -> Result<Snapshot> {
    if workbench.finished_at.is_some() {
        return Err(Error::invalid("this work has been handed in, and can no longer be changed."));
    }
    let before = Snapshot::load(db, workbench).await?;
    let after = before.curation.clone().after(edit.action, &before.rules, edit.author, now);
    let (curation, entry) = after.map_err(Error::invalid)?;
    db.append_workbench_entry(workbench.id, curation.revision(), edit.key, &entry).await?;
    Snapshot::new(db, workbench, curation, Some(&before)).await
}

/// Refuses what [`sources::create`] would, for a workbench that is to be made later.
fn check_graph(graph: &Graph) -> Result<()> {
    let document = CurationDocument::new(graph.context.clone());
    check(&document)?;
    let placed = |problem| Error::invalid(format!("the document \"{:.80}\": {problem}", graph.context.id));
    ProposedGraph::from_graph(graph.clone(), None, "", &document).map(drop).map_err(placed)
}

fn name_of(workbench: &Workbench) -> &str {
    workbench.name.as_deref().unwrap_or_default()
}

fn check(document: &CurationDocument) -> Result<()> {
    let id = &document.context.id;
    match document.length() {
        _ if document.context.text.trim().is_empty() => {
            Err(Error::invalid(format!("the document \"{id:.80}\" has no text. A workbench needs one.")))
        }
        length @ MAX_TEXT_CHARS.. => Err(Error::invalid(format!(
            "the document \"{id:.80}\" has {} letters, and a workbench holds {}. Split it into volumes.",
            grouped(length),
            grouped(MAX_TEXT_CHARS)
        ))),
        _ => Ok(()),
    }
}
