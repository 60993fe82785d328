//! A workbench at one revision. A log only grows, so a process may keep these without ever being wrong,
//! and need read only the entries that it has not seen.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use tacit_base::error::Result;
use tacit_base::process::background;
use tacit_items::curation::{Curation, CurationDocument, EditorView};
use tacit_reasoner::Rules;
use tacit_store::Db;
use tacit_store::workbench::Workbench;

use super::rules;

/// Of each workbench a few, so that a second tab is sent what changed and not everything.
const REVISIONS_KEPT: usize = 4;
const SNAPSHOTS_KEPT: usize = 96;

/// The latest used last.
static SNAPSHOT_CACHE: Mutex<VecDeque<Arc<Snapshot>>> = Mutex::new(VecDeque::new());

pub struct Snapshot {
    token: String,
    pub curation: Curation,
    pub rules: Arc<Rules>,
    view: OnceLock<EditorView>,
}

impl Snapshot {
    pub async fn load(db: &mut Db, workbench: &Workbench) -> Result<Arc<Self>> {
        let known = recall(&workbench.token, workbench.revision);
        let mut curation = match &known {
            Some(known) if known.curation.revision() == workbench.revision => return Ok(known.clone()),
            Some(known) => known.curation.clone(),
            None => {
                let document = CurationDocument::new(db.workbench_document(workbench.id).await?);
                Curation::new(Arc::new(document), workbench.setting.mode, workbench.setting.first_rules)
            }
        };
        curation.extend(db.workbench_entries(workbench, curation.revision()).await?);
        Ok(Self::new(db, workbench, curation, known.as_deref()).await?.remember())
    }

    /// The same workbench at `revision`, if that is still remembered.
    pub fn earlier(&self, revision: usize) -> Option<Arc<Self>> {
        recall(&self.token, revision).filter(|known| known.curation.revision() == revision)
    }

    /// Reasons, the first time it is called. Do that in [`Snapshot::compute`].
    pub fn view(&self) -> &EditorView {
        self.view.get_or_init(|| EditorView::new(&self.curation, &self.rules))
    }

    /// A large graph must not hold up the participants whom this thread also serves.
    pub async fn compute<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T> {
        background::run(async move || Ok(work(&self))).await
    }

    pub(super) async fn new(
        db: &mut Db,
        workbench: &Workbench,
        curation: Curation,
        before: Option<&Self>,
    ) -> Result<Self> {
        let rules = match before.filter(|before| before.curation.rules() == curation.rules()) {
            Some(before) => before.rules.clone(),
            None => rules::load(db, curation.rules()).await?,
        };
        Ok(Self { token: workbench.token.clone(), curation, rules, view: OnceLock::new() })
    }

    pub(super) fn remember(self) -> Arc<Self> {
        let snapshot = Arc::new(self);
        let is_old =
            |known: &Self| known.curation.revision() + REVISIONS_KEPT <= snapshot.curation.revision();

        let mut cache = cache();
        cache.retain(|known| known.token != snapshot.token || !is_old(known));
        if cache.len() == SNAPSHOTS_KEPT {
            cache.pop_front();
        }
        cache.push_back(snapshot.clone());
        snapshot
    }
}

/// The latest that is no later than `revision`.
fn recall(token: &str, revision: usize) -> Option<Arc<Snapshot>> {
    let mut cache = cache();
    let fitting =
        cache.iter().enumerate().filter(|(_, it)| it.token == token && it.curation.revision() <= revision);
    let (place, _) = fitting.max_by_key(|(_, known)| known.curation.revision())?;
    let known = cache.remove(place)?;
    cache.push_back(known.clone());
    Some(known)
}

fn cache() -> MutexGuard<'static, VecDeque<Arc<Snapshot>>> {
    SNAPSHOT_CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}
