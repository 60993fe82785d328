//! What surrounds the content of every participant's page.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use serde::Serialize;
use tacit_app::studies::design::{translation, wording};
use tacit_app::studies::fieldwork::panel::ShareProgress;
use tacit_base::error::Result;
use tacit_forms::definition::Cohort;
use tacit_forms::form::FormPresentation;
use tacit_forms::language;

use crate::{AppState, english};

/// The keys that invite people to stop and come back, with what stands in their place where that would cost them their pay.
const TIMED_WORDING: [(&str, &str); 2] = [("duration", "duration_timed"), ("own_link", "own_link_timed")];

#[derive(Serialize)]
pub struct PageLayout<'a> {
    title: &'a str,
    language: &'a str,
    direction: &'static str,
    example: bool,
    contact: Option<String>,
    /// The wording, by key.
    say: BTreeMap<&'a str, &'a str>,
    pub preview: bool,
    counts_activity: bool,
    /// How long is left, once the study has closed.
    pub closing: Option<String>,
    /// The address of the page to withdraw on, once there is something to withdraw.
    pub withdraw: Option<String>,
    pub earlier: Option<EarlierSitting<'a>>,
    share: Option<ShareView>,
}

/// How far an expert is with their whole share.
#[derive(Serialize)]
struct ShareView {
    #[serde(flatten)]
    progress: ShareProgress,
    words: String,
}

/// A sitting that was started in the visitor's browser, by them or by someone else.
#[derive(Serialize)]
pub struct EarlierSitting<'a> {
    pub token: &'a str,
    pub is_finished: bool,
}

#[derive(Serialize)]
pub struct ParticipantPage<'a, T> {
    #[serde(flatten)]
    frame: &'a PageLayout<'a>,
    page: T,
}

impl<'a> PageLayout<'a> {
    pub fn new(presentation: &'a FormPresentation) -> Result<Self> {
        let wording = built_in_wording(&presentation.language)?.iter().chain(&presentation.wording);
        let mut frame = Self {
            title: &presentation.title,
            language: &presentation.language,
            direction: if presentation.right_to_left { "rtl" } else { "ltr" },
            example: presentation.example,
            contact: None,
            say: wording.map(|(key, text)| (key.as_str(), text.as_str())).collect(),
            preview: false,
            counts_activity: presentation.counts_activity,
            closing: None,
            withdraw: None,
            earlier: None,
            share: None,
        };
        frame.contact = (!presentation.contact.trim().is_empty())
            .then(|| frame.fill("contact", &[("contact", &presentation.contact)]));
        Ok(frame)
    }

    /// As [`Self::new`], in the words that suit the way by which the cohort's people come.
    pub fn for_cohort(presentation: &'a FormPresentation, cohort: &Cohort) -> Result<Self> {
        let mut frame = Self::new(presentation)?;
        if frame.contact.is_none() && cohort.is_from_a_site() {
            frame.contact = Some(frame.wording_for("contact_by_site").to_owned());
        }
        for (usual, timed) in TIMED_WORDING.into_iter().filter(|_| cohort.entry.is_timed()) {
            let is_own = |key: &str| presentation.wording.contains_key(key);
            if is_own(timed) || !is_own(usual) {
                frame.say.insert(usual, frame.wording_for(timed));
            }
        }
        Ok(frame)
    }

    pub fn show_share(&mut self, progress: Option<ShareProgress>) {
        self.share = progress.map(|progress| {
            let words = self.fill("share_done", &[("done", &progress.done), ("count", &progress.items)]);
            ShareView { progress, words }
        });
    }

    pub fn wording_for(&self, key: &str) -> &'a str {
        self.say.get(key).copied().unwrap_or_default()
    }

    /// The wording for `key`, with each `{name}` replaced by its value.
    pub fn fill(&self, key: &str, values: &[(&str, &dyn ToString)]) -> String {
        let fill = |text: String, (name, value): &(&str, &dyn ToString)| {
            text.replace(&format!("{{{name}}}"), &value.to_string())
        };
        values.iter().fold(self.wording_for(key).to_owned(), fill)
    }

    pub fn around<T>(&'a self, page: T) -> ParticipantPage<'a, T> {
        ParticipantPage { frame: self, page }
    }

    pub fn respond(
        &self,
        server: &AppState,
        status: StatusCode,
        template: &str,
        page: impl Serialize,
    ) -> Result<HttpResponse> {
        server.templates.page(status, &format!("participant/{template}.html"), &self.around(page))
    }
}

/// For a language that Tacit lacks it is English, and marked as such.
fn built_in_wording(tag: &str) -> Result<&'static BTreeMap<String, String>> {
    static FENCED: OnceLock<BTreeMap<String, String>> = OnceLock::new();
    if let Some(translation) = translation::for_tag(tag)? {
        return Ok(&translation.wording);
    }

    let wording = wording::built_in()?;
    if language::is_english(tag) {
        return Ok(wording);
    }
    Ok(FENCED
        .get_or_init(|| wording.iter().map(|(key, text)| (key.clone(), english::fenced(text))).collect()))
}
