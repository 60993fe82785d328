//! A page that only tells something. If a site sent its reader, it says what to do there, and leads back.

use serde::Serialize;
use tacit_app::studies::fieldwork::exits;
use tacit_app::studies::fieldwork::exits::{EarlyExit, WayBack};
use tacit_forms::definition::{Cohort, EntryMethod};

#[derive(Default, Serialize)]
pub struct Notice<'a> {
    /// The key of its text. That of its title ends in `_title`.
    pub key: &'a str,
    /// The keys of what to do next.
    pub advice: Vec<&'static str>,
    pub completion_code: Option<&'a str>,
    /// A code for someone who did not take part, which must not pass for a completion code.
    pub other_code: Option<&'a str>,
    /// The address of the site that sent them, and the key of the link's label.
    pub way_back: Option<(String, &'static str)>,
    /// Where someone who says that they have started can type their id.
    pub returning: Option<String>,
    /// The id under which this browser may hold the key to a sitting.
    pub started_as: Option<&'a str>,
    /// Where an id that may have been mistyped can be typed again.
    pub retype: Option<&'a str>,
    /// HTML.
    pub debrief: String,
    /// The whole address to keep, for someone who may want to withdraw later.
    pub own_link: Option<String>,
    /// Where the sitting that this browser started can be withdrawn.
    pub withdraw_earlier: Option<String>,
    /// It has a button for an expert's next form.
    pub goes_on: bool,
}

impl<'a> Notice<'a> {
    /// For someone who has finished, and was shown `code`. `id` is their recruitment id.
    pub fn finished(key: &'a str, cohort: &Cohort, code: &'a str, id: &str, is_approved: bool) -> Self {
        let WayBack { code, address } = exits::after_finishing(cohort, code, id, is_approved);
        let (advice, label) = match cohort.entry {
            EntryMethod::Sona if is_approved => (Some("hand_in"), "return_sona"),
            EntryMethod::Sona => (None, label(cohort)),
            _ => (cohort.is_from_a_site().then_some("hand_in"), label(cohort)),
        };
        Self {
            key,
            advice: advice.into_iter().collect(),
            completion_code: code,
            way_back: address.map(|address| (address, label)),
            ..Self::default()
        }
    }

    /// For everyone else. `id` may be empty.
    pub fn unfinished(key: &'a str, cohort: &'a Cohort, exit: EarlyExit, id: &str) -> Self {
        let WayBack { code, address } = exits::before_finishing(cohort, exit, id);
        let advice = match cohort.entry {
            _ if code.is_some() => "leave_with_code",
            _ if cohort.exit_url.is_some() => "leave_by_button",
            EntryMethod::Prolific | EntryMethod::Connect => "leave_and_return",
            EntryMethod::Sona => "leave_and_cancel",
            _ => "leave_and_give_back",
        };
        Self {
            key,
            advice: cohort.is_from_a_site().then_some(advice).into_iter().collect(),
            other_code: code,
            way_back: address.map(|address| (address, label(cohort))),
            ..Self::default()
        }
    }

    /// Puts `key` before the other advice, if it `applies`.
    pub fn first_say(mut self, key: &'static str, applies: bool) -> Self {
        self.advice.splice(..0, applies.then_some(key));
        self
    }
}

fn label(cohort: &Cohort) -> &'static str {
    match cohort.entry {
        EntryMethod::Prolific => "return_prolific",
        EntryMethod::Connect => "return_connect",
        _ => "return_site",
    }
}
