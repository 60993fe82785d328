//! The way back to the site that sent someone, from every page on which their visit can end.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use tacit_forms::definition::{Cohort, EntryMethod};

const PROLIFIC_SUBMISSIONS: &str = "https://app.prolific.com/submissions";
const CONNECT_HOME: &str = "https://connect.cloudresearch.com/";
const CODE: &str = "{code}";
const ID: &str = "{id}";
const UNSAFE_IN_AN_ID: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

/// Why someone leaves without having finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EarlyExit {
    /// They refused their consent, or took it back.
    NoConsent,
    /// There was no room or no work for them, or the study closed on them.
    TurnedAway,
}

/// What someone hands in, and where. With no code and no address, they are told to give the task back.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct WayBack<'a> {
    pub code: Option<&'a str>,
    pub address: Option<String>,
}

/// For someone who has finished and was shown `code`. `id` is their recruitment id.
pub fn after_finishing<'a>(cohort: &Cohort, code: &'a str, id: &str, is_approved: bool) -> WayBack<'a> {
    let has_failed = cohort.failed_checks_code.as_deref() == Some(code);
    // An address with no place for the code would say that all went well.
    let own = cohort.return_url.as_deref().filter(|url| !has_failed || url.contains(CODE));
    let address = match cohort.entry {
        EntryMethod::Prolific => Some(prolific_url(code)),
        // The link is the credit, and the organiser can still approve.
        EntryMethod::Sona if is_approved && !id.is_empty() => sona_url(cohort, id),
        _ => own.map(|url| filled(url, code, id)).or_else(|| home(cohort)),
    };
    // Connect takes the project's one code or its redirect, and never a sitting's own code.
    let has_use = cohort.entry != EntryMethod::Connect || cohort.completion_code.is_some() || has_failed;
    WayBack { code: has_use.then_some(code), address }
}

/// It never leads to an address that would count them as finished.
pub fn before_finishing<'a>(cohort: &'a Cohort, exit: EarlyExit, id: &str) -> WayBack<'a> {
    let code = match exit {
        EarlyExit::NoConsent => cohort.no_consent_code.as_deref(),
        EarlyExit::TurnedAway => cohort.turned_away_code.as_deref(),
    };
    let by_code = cohort.return_url.as_deref().filter(|url| code.is_some() && url.contains(CODE));
    let address = match (cohort.entry, code, cohort.exit_url.as_deref().or(by_code)) {
        (EntryMethod::Prolific, Some(code), _) => Some(prolific_url(code)),
        (_, _, Some(url)) => Some(filled(url, code.unwrap_or_default(), id)),
        _ => home(cohort),
    };
    WayBack { code, address }
}

/// Whether the way back of someone who has not finished has their id in it.
pub fn needs_id(cohort: &Cohort) -> bool {
    cohort.exit_url.iter().chain(&cohort.return_url).any(|url| url.contains(ID))
}

/// A page of the site on which nothing is handed in.
fn home(cohort: &Cohort) -> Option<String> {
    let own = match cohort.entry {
        EntryMethod::Prolific => return Some(PROLIFIC_SUBMISSIONS.to_owned()),
        EntryMethod::Connect => return Some(CONNECT_HOME.to_owned()),
        EntryMethod::Sona => cohort.credit_url.as_ref(),
        _ => cohort.return_url.as_ref(),
    };
    let site = own?.strip_prefix("https://")?.split(['/', '?', '#']).next()?;
    Some(format!("https://{site}/"))
}

fn prolific_url(code: &str) -> String {
    format!("{PROLIFIC_SUBMISSIONS}/complete?cc={code}")
}

/// The cohort's credit URL, with the participant's survey code in place of SONA's placeholder.
fn sona_url(cohort: &Cohort, survey_code: &str) -> Option<String> {
    let (before, after) = cohort.credit_url.as_ref()?.split_once("survey_code=")?;
    let rest = after.find('&').map_or("", |start| &after[start..]);
    Some(format!("{before}survey_code={survey_code}{rest}"))
}

/// A code is plain. An id is typed, and must stay one value of the address.
fn filled(url: &str, code: &str, id: &str) -> String {
    let id = percent_encoding::utf8_percent_encode(id, UNSAFE_IN_AN_ID);
    url.replace(CODE, code).replace(ID, &id.to_string())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn cohort(settings: &str) -> Cohort {
        toml::from_str(settings).unwrap()
    }

    fn turned_away(settings: &str) -> Option<String> {
        before_finishing(&cohort(settings), EarlyExit::TurnedAway, "w 1").address
    }

    #[test]
    fn the_survey_code_replaces_the_placeholder_wherever_it_stands() {
        let url = "https://lab.example/webstudy_credit.aspx?survey_code=XXXX&experiment_id=7";
        let sona = cohort(&format!("entry = 'sona'\ncredit_url = '{url}'"));
        assert_eq!(after_finishing(&sona, "C", "4821", true).address.unwrap(), url.replace("XXXX", "4821"));
        assert_eq!(after_finishing(&sona, "C", "4821", false).address.unwrap(), "https://lab.example/");
    }

    #[test]
    fn someone_who_has_not_finished_is_never_led_to_where_finishing_is_recorded() {
        for (settings, address) in [
            ("entry = 'prolific'\ncompletion_code = 'C'", "https://app.prolific.com/submissions"),
            (
                "entry = 'prolific'\nturned_away_code = 'T'",
                "https://app.prolific.com/submissions/complete?cc=T",
            ),
            ("entry = 'connect'\nreturn_url = 'https://c.example/p/1/complete'", CONNECT_HOME),
            (
                "entry = 'sona'\ncredit_url = 'https://lab.example/credit?survey_code=X'",
                "https://lab.example/",
            ),
            ("return_url = 'https://c.example?done={id}'\nturned_away_code = 'T'", "https://c.example/"),
            ("return_url = 'https://c.example/end?cc={code}'", "https://c.example/"),
            (
                "return_url = 'https://c.example/end?cc={code}'\nturned_away_code = 'T'",
                "https://c.example/end?cc=T",
            ),
            (
                "return_url = 'https://c.example/end'\nexit_url = 'https://c.example/full/{id}'",
                "https://c.example/full/w%201",
            ),
        ] {
            assert_eq!(turned_away(settings).unwrap(), address, "{settings}");
        }
        assert_eq!(turned_away("entry = 'worker_id'"), None);
    }

    #[test]
    fn the_code_for_failed_checks_is_shown_in_place_of_a_redirect_that_cannot_carry_it() {
        let connect =
            cohort("entry = 'connect'\nreturn_url = 'https://c.example/done'\nfailed_checks_code = 'FAIL'");
        let way_back = after_finishing(&connect, "FAIL", "id", false);
        assert_eq!(way_back, WayBack { code: Some("FAIL"), address: Some(CONNECT_HOME.to_owned()) });
    }

    proptest! {
        #![proptest_config(tacit_test_support::property_config())]

        #[test]
        fn a_typed_id_stays_one_value_of_the_address(id in "[\\PC&=#{}/?]{1,30}|\\{code\\}") {
            let crowd = cohort("return_url = 'https://c.example/end?who={id}&cc={code}'");
            let address = after_finishing(&crowd, "C0DE", &id, true).address.unwrap();
            let value = address.strip_prefix("https://c.example/end?who=").unwrap().strip_suffix("&cc=C0DE").unwrap();
            prop_assert!(!value.contains(['&', '#', '/', '?', '=']));
            prop_assert_eq!(percent_encoding::percent_decode_str(value).decode_utf8().unwrap(), id);
        }
    }
}
