//! Which of a study's versions the figures pool, and what was left out of them.

use tacit_base::text::words::{counted, grouped, listed};
use tacit_forms::lineage::ChangeOutcome;
use tacit_forms::observations::{ChangeGroup, Versions};

use crate::analysis::Results;

pub fn finding(results: &Results) -> Option<String> {
    let Versions { pooled, participants_set_aside, changes, .. } = study_versions(results)?;
    let shares =
        pooled.iter().map(|(version, &people)| format!("{version} ({})", counted(people, "participant")));
    let mut sentences = match pooled.keys().collect::<Vec<_>>()[..] {
        [] => Vec::new(),
        [only] => vec![format!("All counted answers were given in version {only} of the study.")],
        _ => vec![format!("The figures pool versions {} of the study.", listed(shares))],
    };

    let set_aside = changes.iter().filter(|alike| alike.outcome == ChangeOutcome::SetAside).map(in_words);
    let set_aside = listed(set_aside);
    if !set_aside.is_empty() {
        sentences.push(format!("Earlier answers are set aside where {set_aside}."));
    }
    if *participants_set_aside > 0 {
        let people = counted(*participants_set_aside, "earlier participant");
        sentences.push(format!("That leaves out all that {people} judged."));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

pub fn methods(results: &Results) -> Option<String> {
    let Versions { latest, changes, .. } = study_versions(results)?;
    let kept = listed(changes.iter().filter(|alike| alike.outcome != ChangeOutcome::SetAside).map(in_words));
    let kept = (!kept.is_empty()).then(|| format!("Earlier answers were kept where {kept}."));
    let terms = format!("Labels and models' answers are those of version {latest}.");
    Some([finding(results), kept, Some(terms)].into_iter().flatten().collect::<Vec<_>>().join(" "))
}

pub fn warning(results: &Results) -> Option<String> {
    let undecided: Vec<_> = study_versions(results)?.changes.iter().filter(|alike| alike.undecided).collect();
    if undecided.is_empty() {
        return None;
    }

    let changes = counted(undecided.iter().map(|alike| alike.changes).sum(), "change");
    let name = &results.study.as_ref()?.name;
    Some(format!(
        "Nobody has said what becomes of the answers from before {changes}, where {}. Decide on the study's \
             Versions page, or with `tacit study versions {name}`.",
        listed(undecided.into_iter().map(in_words))
    ))
}

fn study_versions(results: &Results) -> Option<&Versions> {
    results.study.as_ref()?.versions.as_ref()
}

fn in_words(ChangeGroup { version, kind, changes, answers, .. }: &ChangeGroup) -> String {
    let times = if *changes > 1 { format!("{} times, ", grouped(*changes)) } else { String::new() };
    format!("version {version} {} ({times}{})", kind.verb_phrase(), counted(*answers, "answer"))
}
