//! Whether a study's draft can be published, and whether participants have it yet.

use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;
use tacit_app::studies::design::{catalogue, sources};
use tacit_app::studies::versions::publishing;
use tacit_app::studies::versions::publishing::Composition;
use tacit_base::error::Result;
use tacit_base::id::{RunId, StudyId};
use tacit_forms::compose::FormOutline;
use tacit_forms::definition::Draft;
use tacit_store::Store;
use tacit_store::studies::Study;

use super::contexts;
use super::contexts::ContextAddress;
use crate::console::remedies;
use crate::console::request::StudyRequest;
use crate::offload;

/// That of the large study that was looked at last, so that paging through its forms makes them once.
static LATEST: Mutex<Option<(Basis, Arc<Readiness>)>> = Mutex::new(None);

/// What `study.readiness` shows.
#[derive(Default, Serialize)]
pub struct Readiness {
    #[serde(skip)]
    pub composition: Option<Composition>,
    forms: Vec<FormOutline>,
    warnings: Vec<String>,
    /// Why there is no composition.
    fault: Option<String>,
    /// The usual reason: contexts that have no attention check.
    unchecked: Vec<ContextAddress>,
    pub unpublished: bool,
}

/// All that a readiness follows from.
#[derive(PartialEq)]
struct Basis {
    study: StudyId,
    version: i64,
    draft: Draft,
    /// A run's name may pass to another.
    runs: Vec<RunId>,
}

impl Readiness {
    /// For a page that shows the forms.
    pub async fn load(request: &StudyRequest) -> Result<Arc<Self>> {
        Self::load_on(request, Basis::if_large(request.store(), request.study()).await?).await
    }

    /// Only a large study has a `basis`, under which its readiness is kept.
    async fn load_on(request: &StudyRequest, basis: Option<Basis>) -> Result<Arc<Self>> {
        let store = request.store().clone();
        let study = request.study().clone();
        offload::by_size(basis.is_some(), async move || {
            if let Some(known) = basis.as_ref().and_then(Basis::known) {
                return Ok(known);
            }
            let readiness = Arc::new(Self::work_out(&store, &study).await?);
            if let Some(basis) = basis {
                *LATEST.lock().unwrap_or_else(PoisonError::into_inner) =
                    Some((basis, Arc::clone(&readiness)));
            }
            Ok(readiness)
        })
        .await
    }

    /// For the notice above any other page, which does not wait for a large study's forms to be made.
    pub async fn at_a_glance(request: &StudyRequest) -> Result<Arc<Self>> {
        let (store, study) = (request.store(), request.study());
        let Some(basis) = Basis::if_large(store, study).await? else {
            return Self::load_on(request, None).await;
        };
        if let Some(known) = basis.known() {
            return Ok(known);
        }
        let unpublished = publishing::is_edited_since_publishing(store, study).await?;
        Ok(Arc::new(Self { unpublished, ..Self::default() }))
    }

    async fn work_out(store: &Store, study: &Study) -> Result<Self> {
        match publishing::compose(store, &study.draft).await {
            Ok(composition) => Ok(Self {
                unpublished: publishing::has_unpublished_changes(store, study, &composition).await?,
                forms: composition.forms.iter().map(|form| form.outline.clone()).collect(),
                warnings: composition.warnings.clone(),
                composition: Some(composition),
                ..Self::default()
            }),
            Err(fault) if fault.is_refusal() => {
                // The source itself may be the fault.
                let contexts = contexts::all(store, &study.draft).await.unwrap_or_default().into_iter();
                let unchecked = contexts.filter(|context| context.needs_check).map(|context| context.place);
                Ok(Self {
                    fault: Some(remedies::worded(&fault.message())),
                    unchecked: unchecked.collect(),
                    ..Self::default()
                })
            }
            Err(other) => Err(other),
        }
    }
}

impl Basis {
    async fn if_large(store: &Store, study: &Study) -> Result<Option<Self>> {
        if !sources::is_large(store, &study.draft).await? {
            return Ok(None);
        }
        let runs = catalogue::finished_runs(store).await?.into_iter();
        let runs =
            runs.filter(|run| study.draft.definition.runs.contains(&run.name)).map(|run| run.id).collect();
        Ok(Some(Self { study: study.id, version: study.version, draft: study.draft.clone(), runs }))
    }

    fn known(&self) -> Option<Arc<Readiness>> {
        let latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        latest.as_ref().filter(|(basis, _)| basis == self).map(|(_, readiness)| Arc::clone(readiness))
    }
}
