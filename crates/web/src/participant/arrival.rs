//! Someone at a study's link, and the sitting that their browser started there.
//!
//! An open cohort knows nobody by an id, so a cookie leads back. It opens nothing by itself: the browser may
//! be shared, so the page asks who they are.

use actix_web::{HttpRequest, HttpResponse};
use jiff::SignedDuration;
use tacit_app::studies::entry;
use tacit_app::studies::entry::Door;
use tacit_base::error::Result;
use tacit_forms::definition::Entry;
use tacit_forms::sitting::Sitting;

use super::frame::{Earlier, Frame};
use crate::cookies::Cookie;
use crate::{Server, cookies};

const COOKIE: &str = "tacit_sitting";
const COOKIE_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);

pub(super) struct Arrival<'a> {
    pub server: &'a Server,
    pub door: Door,
    /// Of the link.
    pub path: String,
    pub earlier: Option<Sitting>,
}

impl<'a> Arrival<'a> {
    pub async fn new(server: &'a Server, link: &str, request: &HttpRequest) -> Result<Self> {
        let door = entry::door(&server.store, link).await?;
        let earlier = match cookies::read(request, COOKIE) {
            Some(token) if is_open(&door) => entry::earlier_sitting(&server.store, &door, &token).await?,
            _ => None,
        };
        Ok(Self { server, door, path: server.site.path(&format!("/join/{link}")), earlier })
    }

    pub fn frame(&self) -> Result<Frame<'_>> {
        let mut frame = Frame::new(&self.door.longest_form.form.voice)?;
        frame.earlier = self
            .earlier
            .as_ref()
            .map(|sitting| Earlier { token: &sitting.token, is_finished: sitting.finished_at.is_some() });
        Ok(frame)
    }

    /// Has the browser keep the sitting that `response` leads to.
    pub fn remember(&self, token: &str, response: HttpResponse) -> Result<HttpResponse> {
        if !is_open(&self.door) {
            return Ok(response);
        }
        let cookie = Cookie { name: COOKIE, key: token, path: &self.path, lifetime: COOKIE_LIFETIME };
        cookie.set(response, &self.server.site)
    }
}

fn is_open(door: &Door) -> bool {
    door.cohort.settings.entry == Entry::Open && door.invited.is_none()
}
