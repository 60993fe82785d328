//! The fields that say whether and how a study samples its table.

use tacit_forms::definition::{SampleSettings, WatchedFigures};

use crate::console::form::FormState;

pub fn fill(form: FormState, sample: Option<&SampleSettings>) -> FormState {
    let settings = sample.cloned().unwrap_or_default();
    form.with_any("judgments", settings.judgments)
        .with_any("width", settings.width)
        .with("width_of", settings.width_of.as_str())
        .with("strata", &settings.strata)
        .with("repeated_percent", (settings.repeated_share * 1e8).round() / 1e6)
        .with("repeated_votes", settings.repeated_votes)
}

/// `None` if neither the judgments nor the width is given.
pub fn read(form: &mut FormState) -> Option<SampleSettings> {
    let judgments = form.optional("judgments").map(|_| form.whole("judgments", SampleSettings::JUDGMENTS));
    let width = form.optional("width").map(|typed| {
        let number = form.number("width");
        if typed.ends_with('%') { number / 100.0 } else { number }
    });
    if judgments.is_none() && width.is_none() {
        return None;
    }

    let percent = form.number("repeated_percent");
    if !(0.0..=100.0).contains(&percent) {
        form.refuse("repeated_percent", "enter a number from 0 to 100.");
    }
    Some(SampleSettings {
        judgments,
        width,
        width_of: WatchedFigures::named(form.text("width_of")).unwrap_or_default(),
        strata: form.text("strata").to_owned(),
        repeated_share: percent / 100.0,
        repeated_votes: form.whole("repeated_votes", SampleSettings::REPEATED_VOTES),
    })
}
