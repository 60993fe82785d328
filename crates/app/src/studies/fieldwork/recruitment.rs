//! What Prolific, Connect, SONA and other crowds send with a participant.

use tacit_forms::definition::{Cohort, EntryMethod};
use tacit_store::fieldwork::recruits::Recruit;

pub const MAX_ID_CHARS: usize = 254;
const PROLIFIC_SESSION: &str = "SESSION_ID";
const PROLIFIC_ID_CHARS: usize = 24;

/// The query parameter that may carry the recruitment id; `None` if the cohort takes none from its link.
pub fn id_parameter(cohort: &Cohort) -> Option<&str> {
    let usual = match cohort.entry {
        EntryMethod::Open | EntryMethod::Invitation => return None,
        EntryMethod::WorkerId => "worker_id",
        EntryMethod::Prolific => "PROLIFIC_PID",
        EntryMethod::Connect => "participantId",
        EntryMethod::Sona => "survey_code",
    };
    Some(cohort.id_parameter.as_deref().unwrap_or(usual))
}

/// The query parameter that carries the id of the submission. Unlike a participant's id, no other researcher knows it.
pub fn proof_parameter(cohort: &Cohort) -> &'static str {
    if cohort.entry == EntryMethod::Connect { "assignmentId" } else { PROLIFIC_SESSION }
}

/// What to append to the cohort's link, with the placeholders that the service fills in. Connect adds its own.
pub fn link_query(cohort: &Cohort) -> String {
    match (cohort.entry, id_parameter(cohort)) {
        (EntryMethod::Prolific, Some(id)) => {
            format!(
                "?{id}={{{{%PROLIFIC_PID%}}}}&STUDY_ID={{{{%STUDY_ID%}}}}&{PROLIFIC_SESSION}={{{{%SESSION_ID%}}}}"
            )
        }
        (EntryMethod::Sona, Some(id)) => format!("?{id}=%SURVEY_CODE%"),
        _ => String::new(),
    }
}

/// `None` if `id` cannot be an id of this kind. A guessable id has no proof, and so reopens nothing.
pub fn recruit(entry: EntryMethod, id: &str, proof: Option<&str>) -> Option<Recruit> {
    let id = id.trim();
    let is_alphanumeric = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_key =
        |text: &str| (8..=MAX_ID_CHARS).contains(&text.len()) && text.split('-').all(is_alphanumeric);
    let (valid, person) = match entry {
        EntryMethod::Open => return None,
        EntryMethod::Invitation | EntryMethod::WorkerId => (
            (1..=MAX_ID_CHARS).contains(&id.chars().count()) && !id.contains(char::is_control),
            id.to_lowercase(),
        ),
        EntryMethod::Prolific => (id.len() == PROLIFIC_ID_CHARS && is_alphanumeric(id), id.to_lowercase()),
        EntryMethod::Connect => (is_key(id), id.to_lowercase()),
        // Kept apart, since a short number may also be someone else's student id.
        EntryMethod::Sona => (
            (2..=7).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_digit()),
            format!("sona {id}"),
        ),
    };

    let can_prove = matches!(entry, EntryMethod::Invitation | EntryMethod::Prolific | EntryMethod::Connect);
    let proof = proof.filter(|proof| can_prove && is_key(proof));
    valid.then(|| Recruit { id: id.to_owned(), person, proof: proof.map(str::to_owned) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_that_the_service_left_unfilled_is_no_id() {
        assert_eq!(recruit(EntryMethod::Prolific, "{{%PROLIFIC_PID%}}", None), None);
        assert_eq!(recruit(EntryMethod::Sona, "%SURVEY_CODE%", None), None);
        let unfilled = recruit(EntryMethod::Prolific, "5f1a2b3c4d5e6f7a8b9c0d1e", Some("{{%SESSION_ID%}}"));
        assert_eq!(unfilled.unwrap().proof, None);
    }

    #[test]
    fn a_typed_id_is_the_same_person_in_any_case_and_spacing() {
        let person = |id| recruit(EntryMethod::WorkerId, id, None).unwrap().person;
        assert_eq!(person(" A2XyZ\t"), person("a2xyz"));
    }

    #[test]
    fn connects_assignment_id_reopens_a_sitting_as_prolifics_submission_id_does() {
        let assignment = "0b6f1c52-7d0e-4a55-9a38-0d3f5f0e9c11";
        let recruit = recruit(EntryMethod::Connect, "9C1E0B7A55D24F0C8A3E6B1D2F4A7C90", Some(assignment));
        assert_eq!(recruit.unwrap().proof.as_deref(), Some(assignment));
    }
}
