//! Someone at a study's link, and the sitting that their browser started there.
//!
//! An open cohort knows nobody by an id, so a cookie leads back. It opens nothing by itself: the browser may
//! be shared, so the page asks who they are.

use actix_web::{HttpRequest, HttpResponse};
use jiff::SignedDuration;
use tacit_app::studies::fieldwork::entry::EntryPoint;
use tacit_app::studies::fieldwork::{entry, recruitment};
use tacit_base::error::Result;
use tacit_forms::definition::{Cohort, EntryMethod};
use tacit_forms::sitting::Sitting;
use tacit_store::fieldwork::recruits::Recruit;

use super::frame::{EarlierSitting, PageLayout};
use crate::cookies::Cookie;
use crate::fields::FormFields;
use crate::{AppState, cookies};

const COOKIE: &str = "tacit_sitting";
const COOKIE_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);

pub(super) struct EntryRequest<'a> {
    pub server: &'a AppState,
    pub entry_point: EntryPoint,
    /// Of the link.
    pub path: String,
    pub earlier: Option<Sitting>,
    /// Whom the link names.
    pub recruit: Option<Recruit>,
}

impl<'a> EntryRequest<'a> {
    pub async fn new(server: &'a AppState, link: &str, request: &HttpRequest) -> Result<Self> {
        let entry_point = entry::find_entry_point(&server.store, link).await?;
        server.languages.remember(link, &entry_point.longest_form.form.presentation);
        let earlier = match cookies::read(request, COOKIE) {
            Some(token) if is_open(&entry_point) => {
                entry::earlier_sitting(&server.store, &entry_point, &token).await?
            }
            _ => None,
        };
        let recruit = match &entry_point.invited {
            Some(invited) => Some(invited.clone()),
            None => recruit_in_query(&entry_point.cohort.settings, request)?,
        };
        Ok(Self { server, entry_point, path: server.site.path(&format!("/join/{link}")), earlier, recruit })
    }

    pub fn plain_frame(&self) -> Result<PageLayout<'_>> {
        PageLayout::for_cohort(
            &self.entry_point.longest_form.form.presentation,
            &self.entry_point.cohort.settings,
        )
    }

    /// With a word about the sitting that this browser started.
    pub fn frame(&self) -> Result<PageLayout<'_>> {
        let mut frame = self.plain_frame()?;
        frame.earlier = self.earlier.as_ref().map(|sitting| EarlierSitting {
            token: &sitting.token,
            is_finished: sitting.finished_at.is_some(),
        });
        Ok(frame)
    }

    /// Has the browser keep the sitting that `response` leads to.
    pub fn remember(&self, token: &str, response: HttpResponse) -> Result<HttpResponse> {
        if !is_open(&self.entry_point) {
            return Ok(response);
        }
        let cookie = Cookie { name: COOKIE, key: token, path: &self.path, lifetime: COOKIE_LIFETIME };
        cookie.set(response, &self.server.site)
    }
}

pub(super) fn recruit_in_query(cohort: &Cohort, request: &HttpRequest) -> Result<Option<Recruit>> {
    let Some(parameter) = recruitment::id_parameter(cohort) else { return Ok(None) };
    let query = FormFields::parse(request.query_string().as_bytes())?;
    let proof = query.get_any_case(recruitment::proof_parameter(cohort));
    Ok(query.get_any_case(parameter).and_then(|id| recruitment::recruit(cohort.entry, id, proof)))
}

fn is_open(entry_point: &EntryPoint) -> bool {
    entry_point.cohort.settings.entry == EntryMethod::Open && entry_point.invited.is_none()
}
