//! Whether a study's draft can be published, and whether participants have it yet.

use serde::Serialize;
use tacit_app::studies::versions::publishing;
use tacit_base::error::Result;
use tacit_forms::compose::{ComposedForm, Composition, FormOutline};
use tacit_store::Store;
use tacit_store::studies::Study;

use super::contexts;
use super::contexts::ContextAddress;
use crate::console::remedies;
use crate::console::request::StudyRequest;
use crate::offload;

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

impl Readiness {
    pub async fn load(request: &StudyRequest) -> Result<Self> {
        let store = request.store().clone();
        let study = request.study().clone();
        offload::run(async move || Self::work_out(&store, &study).await).await
    }

    async fn work_out(store: &Store, study: &Study) -> Result<Self> {
        match publishing::compose(store, &study.draft).await {
            Ok(composition) => Ok(Self {
                unpublished: publishing::has_unpublished_changes(store, study, &composition).await?,
                forms: composition.forms.iter().map(ComposedForm::outline).collect(),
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
