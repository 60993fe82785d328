//! A cohort's settings as the fields of a page, and back.

use tacit_base::error::Result;
use tacit_forms::definition::{
    AdaptiveSettings, Cohort, CohortFault, CohortKind, DateOrTime, EntryMethod, MAX_BONUS, MAX_LEASE_MINUTES,
    PanelSettings,
};

use crate::console::form::FormState;

const MAX_CHECKS: u32 = 1000;
const SHARE_REMEDY: &str = "enter a share from 0 to 1, such as 0.1.";

pub fn to_form(cohort: &Cohort) -> FormState {
    let entry = serde_json::json!(cohort.entry);
    let adaptive = cohort.adaptive.unwrap_or_default();
    let panel = cohort.panel.unwrap_or_default();
    let form = FormState::default()
        .with("name", &cohort.name)
        .with("entry", entry.as_str().unwrap_or_default())
        .with("lease_minutes", cohort.lease_minutes)
        .with("entries_per_hour", cohort.entries_per_hour)
        .with("exclude_after", cohort.exclude_after)
        .with("withhold_after", cohort.withhold_after)
        .ticked("practice", cohort.practice)
        .ticked("demographics", cohort.demographics)
        .ticked("adaptive", cohort.adaptive.is_some())
        .with("max_votes", adaptive.max_votes)
        .with_any("items_per_form", adaptive.items_per_form)
        .ticked("keep_ties", adaptive.keep_ties)
        .ticked("weigh_raters", adaptive.weigh_raters)
        .with("reliability_share", adaptive.reliability_share)
        .ticked("panel", cohort.panel.is_some())
        .with_any("experts_per_item", panel.experts_per_item)
        .with_any("common_items", panel.common_items)
        .with_any("quota", cohort.quota)
        .with_any("pay", cohort.pay)
        .with_any("currency", cohort.currency.as_ref())
        .with_any("bonus", cohort.bonus)
        .with_any("turned_away_code", cohort.turned_away_code.as_ref())
        .with_any("return_url", cohort.return_url.as_ref())
        .with_any("exit_url", cohort.exit_url.as_ref())
        .with_any("completion_code", cohort.completion_code.as_ref())
        .with_any("no_consent_code", cohort.no_consent_code.as_ref())
        .with_any("failed_checks_code", cohort.failed_checks_code.as_ref())
        .with_any("id_parameter", cohort.id_parameter.as_ref())
        .with_any("credit_url", cohort.credit_url.as_ref());
    with_moment(with_moment(form, "opens", cohort.opens), "closes", cohort.closes)
}

/// `stored` is the cohort being edited, whose name and kind stay. Faults are left in `form`.
pub fn from_form(form: &mut FormState, stored: Option<&Cohort>) -> Result<Cohort> {
    let name = stored.map_or_else(|| form.name("name", "cohort"), |stored| stored.name.clone());
    let new_kind = if form.is_ticked("simulated") { CohortKind::Simulated } else { CohortKind::People };
    let entry: EntryMethod = form.accept("entry", form.choice("entry"))?.unwrap_or_default();
    // The page hides what the entry does not need. That is kept until the entry changes.
    let hidden = stored.filter(|stored| stored.entry == entry).cloned().unwrap_or_default();
    let shown = |field: &str, entries: &[EntryMethod], hidden| {
        if entries.contains(&entry) { form.optional(field) } else { hidden }
    };
    let crowds = [EntryMethod::Prolific, EntryMethod::Connect, EntryMethod::WorkerId];
    let unknown_sites =
        [EntryMethod::Open, EntryMethod::Invitation, EntryMethod::Connect, EntryMethod::WorkerId];
    Ok(Cohort {
        name,
        kind: stored.map_or(new_kind, |stored| stored.kind),
        entry,
        no_consent_code: shown("no_consent_code", &crowds, hidden.no_consent_code),
        failed_checks_code: shown("failed_checks_code", &crowds, hidden.failed_checks_code),
        turned_away_code: shown("turned_away_code", &crowds, hidden.turned_away_code),
        return_url: shown("return_url", &unknown_sites, hidden.return_url),
        exit_url: shown("exit_url", &unknown_sites, hidden.exit_url),
        id_parameter: shown(
            "id_parameter",
            &[EntryMethod::Prolific, EntryMethod::Connect, EntryMethod::WorkerId, EntryMethod::Sona],
            hidden.id_parameter,
        ),
        credit_url: shown("credit_url", &[EntryMethod::Sona], hidden.credit_url),
        completion_code: if entry == EntryMethod::Sona {
            hidden.completion_code
        } else {
            form.optional("completion_code")
        },
        quota: form.optional("quota").map(|_| form.whole("quota", 1..=u32::MAX)),
        opens: moment(form, "opens"),
        closes: moment(form, "closes"),
        lease_minutes: form.whole("lease_minutes", 1..=MAX_LEASE_MINUTES),
        entries_per_hour: form.whole("entries_per_hour", 0..=u32::MAX),
        practice: form.is_ticked("practice"),
        demographics: form.is_ticked("demographics"),
        exclude_after: form.whole("exclude_after", 0..=MAX_CHECKS),
        withhold_after: form.whole("withhold_after", 0..=MAX_CHECKS),
        pay: form.amount("pay"),
        currency: form.optional("currency").map(|currency| currency.to_uppercase()),
        bonus: form.amount("bonus"),
        adaptive: form.is_ticked("adaptive").then(|| adaptive(form)),
        panel: form.is_ticked("panel").then(|| panel(form)),
    })
}

fn panel(form: &mut FormState) -> PanelSettings {
    let mut number = |field, range| form.optional(field).map(|_| form.whole(field, range));
    PanelSettings {
        experts_per_item: number("experts_per_item", PanelSettings::EXPERTS_PER_ITEM),
        common_items: number("common_items", PanelSettings::COMMON_ITEMS),
    }
}

fn adaptive(form: &mut FormState) -> AdaptiveSettings {
    AdaptiveSettings {
        max_votes: form.whole("max_votes", AdaptiveSettings::MAX_VOTES),
        items_per_form: form
            .optional("items_per_form")
            .map(|_| form.whole("items_per_form", AdaptiveSettings::ITEMS_PER_FORM)),
        keep_ties: form.is_ticked("keep_ties"),
        weigh_raters: form.is_ticked("weigh_raters"),
        reliability_share: (form.parsed("reliability_share", SHARE_REMEDY))
            .unwrap_or(AdaptiveSettings::default().reliability_share),
    }
}

/// Puts a fault in the cohort's settings beside its field, in the page's words.
pub fn check(form: &mut FormState, cohort: &Cohort) {
    let Some(fault) = cohort.fault().filter(|_| form.is_valid()) else { return };
    let words = match fault {
        CohortFault::ClosesBeforeOpening => "the last day must come after the first day.".to_owned(),
        CohortFault::Amount { field } => {
            format!("the {field} must be from 0 to {MAX_BONUS}, in currency units such as 1.50.")
        }
        CohortFault::Currency => {
            "enter the currency of the pay as three letters, such as GBP or USD.".to_owned()
        }
        CohortFault::NotAnAddress { .. } => {
            "enter a whole address, from https:// on and without spaces.".to_owned()
        }
        CohortFault::NoWayToConnect => {
            "Connect needs the project's completion code, or its redirect URL as the return address."
                .to_owned()
        }
        CohortFault::NoCompletionCode => {
            "Prolific needs a completion code. Copy it from the study's page there.".to_owned()
        }
        CohortFault::NoCreditUrl => {
            "SONA needs its client-side completion URL, from https:// to survey_code=XXXX.".to_owned()
        }
        CohortFault::PanelNotInvited => {
            "a panel's experts come back by their links. Choose Personal links.".to_owned()
        }
        CohortFault::PanelIsAdaptive => {
            "a panel's shares are dealt out in advance. Untick this, or the panel.".to_owned()
        }
        CohortFault::ReliabilityShare => SHARE_REMEDY.to_owned(),
        CohortFault::PanelHasQuota => "a panel is everyone whom you invite. Leave this empty.".to_owned(),
        CohortFault::PanelHasCheckLimit { .. } => {
            "on a panel no number of failed checks decides anything: you see them, and decide. Enter 0."
                .to_owned()
        }
        _ => fault.to_string(),
    };
    form.refuse(fault.field(), &words);
}

fn with_moment(form: FormState, field: &str, moment: Option<DateOrTime>) -> FormState {
    let written = moment.map(|moment| moment.to_string()).unwrap_or_default();
    let (day, time) = written.split_once('T').unwrap_or((&written, ""));
    let time = time.trim_end_matches('Z');
    form.with(field, day).with(&format!("{field}_time"), time.strip_suffix(":00").unwrap_or(time))
}

fn moment(form: &mut FormState, field: &str) -> Option<DateOrTime> {
    let written = format!("{} {}", form.text(field), form.text(&format!("{field}_time")));
    let written = Some(written.trim()).filter(|written| !written.is_empty())?;
    let remedy = "enter a day such as 2027-03-01, and if you like a time such as 09:00.";
    written.parse().inspect_err(|_| form.refuse(field, remedy)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_setting_survives_the_page_even_those_it_hides() {
        let written = "name = 'a'\nquota = 60\nopens = 2027-03-01T09:00:00+01:00\ncloses = 2027-03-08\n\
            lease_minutes = 5\nexclude_after = 0\nwithhold_after = 3\npractice = true\ndemographics = true\n\
            completion_code = 'C'\nno_consent_code = 'N'\nfailed_checks_code = 'F'\nbonus = 1.5\n\
            turned_away_code = 'T'\npay = 2.25\ncurrency = 'GBP'\nreturn_url = 'https://r'\nexit_url = 'https://e'\n\
            adaptive = { max_votes = 7, items_per_form = 30, keep_ties = true, weigh_raters = true, reliability_share = 0.2 }\n\
            panel = { experts_per_item = 2, common_items = 40 }\n\
            entries_per_hour = 9\nid_parameter = 'id'\ncredit_url = 'https://lab.example/?survey_code=X'";
        for entry in [
            EntryMethod::Open,
            EntryMethod::Invitation,
            EntryMethod::WorkerId,
            EntryMethod::Prolific,
            EntryMethod::Connect,
            EntryMethod::Sona,
        ] {
            let cohort = Cohort { entry, ..toml::from_str(written).unwrap() };
            let mut form = to_form(&cohort);
            assert_eq!(from_form(&mut form, Some(&cohort)).unwrap(), cohort);
            assert!(form.is_valid());
        }
    }

    #[test]
    fn changing_the_entry_drops_what_the_new_one_does_not_use() {
        let stored = Cohort {
            entry: EntryMethod::Prolific,
            no_consent_code: Some("N".to_owned()),
            ..Cohort::named("a")
        };
        let changed = from_form(&mut to_form(&stored).with("entry", "open"), Some(&stored)).unwrap();
        assert_eq!(changed, Cohort::named("a"));
    }
}
