//! Which of a study's forms a file answers.

use std::collections::BTreeSet;
use std::sync::Arc;

use tacit_base::error::{Error, Remedy, Result};
use tacit_base::id::FormId;
use tacit_base::text::names;
use tacit_base::text::words::first_few;
use tacit_files::survey::Survey;
use tacit_store::Store;
use tacit_store::studies::Study;
use tacit_store::studies::forms::PublishedForm;

use super::corrections::ResolvedCorrections;
use super::matching;
use super::targets::ColumnTargets;

/// With its id.
pub type Candidate = (FormId, Arc<PublishedForm>);

/// The forms that `wanted` allows, which is `NAME` or `NAME@VERSION`, oldest first. There is at least one.
pub async fn forms(store: &Store, study: &Study, wanted: Option<&str>) -> Result<Vec<Candidate>> {
    let mut db = store.read().await?;
    let entries = db.forms(study.id).await?;
    let mut forms = Vec::new();
    for entry in &entries {
        if wanted.is_none_or(|wanted| {
            wanted == entry.name || wanted == format!("{}@{}", entry.name, entry.version)
        }) {
            forms.push((entry.id, db.form(entry.id).await?));
        }
    }

    match wanted {
        _ if entries.is_empty() => {
            Err(Error::invalid(format!("`{}` is not published. Publish it first.", study.name)))
        }
        Some(wanted) if forms.is_empty() => {
            let known: BTreeSet<&String> = entries.iter().map(|entry| &entry.name).collect();
            Err(Error::not_found(format!(
                "the study has no form `{wanted}`.{}",
                names::nearest(wanted, known)
            )))
        }
        _ => Ok(forms),
    }
}

/// The form whose statements most columns name; of its versions that fit equally, the newest.
pub fn best_fit(mut forms: Vec<Candidate>, survey: &Survey, samples: &[BTreeSet<&str>]) -> Result<Candidate> {
    let strength = |(_, form): &Candidate| {
        matching::match_columns(
            survey,
            samples,
            &ColumnTargets::from_form(form),
            &ResolvedCorrections::default(),
        )
        .strength
    };
    let strengths: Vec<usize> = if forms.len() > 1 { forms.iter().map(strength).collect() } else { vec![0] };
    let best = strengths.iter().copied().max().unwrap_or(0);
    let mut strengths = strengths.into_iter();
    forms.retain(|_| strengths.next() == Some(best));

    newest_of_one(
        forms,
        if best == 0 {
            "no column names a statement of any form"
        } else {
            "the columns fit several forms equally"
        },
    )
}

/// `problem` says why it matters if they are versions of several forms.
pub fn newest_of_one(mut forms: Vec<Candidate>, problem: &str) -> Result<Candidate> {
    let names: BTreeSet<String> = forms.iter().map(|(_, form)| form.name.clone()).collect();
    let newest = forms.pop().filter(|_| names.len() == 1);
    newest.ok_or_else(|| {
        Error::invalid(format!("{problem}.")).with_remedy(Remedy::ChooseForm { forms: first_few(names) })
    })
}
