//! Keeps a page that is out of date from undoing what another adjudicator has decided since.

use std::collections::HashMap;

use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::first_few;
use tacit_items::adjudication::{Pool, PoolVerdict, Ruling};

use super::case::{AdjudicationCase, RulingRequest};

/// What a page showed, as its [`super::AdjudicationSheet`] gave it.
#[derive(Clone)]
pub struct PageVersion {
    pub rulings: usize,
    pub digest: String,
}

impl PageVersion {
    /// Why the rulings from `first_new` on, which come of `requests`, must not be stored.
    pub(super) fn find_conflict(
        &self,
        case: &AdjudicationCase,
        first_new: usize,
        requests: &[RulingRequest],
    ) -> Result<Option<String>> {
        let decides_the_rest =
            requests.iter().any(|it| matches!(it, RulingRequest::FollowMajority | RulingRequest::AcceptRest));
        let pool =
            |count| Pool::new(&case.rules, &case.works, &case.rulings[..count]).map_err(Error::invalid);
        if decides_the_rest && digest_of_items(&pool(first_new)?) != self.digest {
            return Ok(Some(
                "work was handed in, withdrawn or matched anew since this page was loaded.".to_owned(),
            ));
        }
        if self.rulings >= first_new {
            return Ok(None);
        }

        let shown = pool(self.rulings)?;
        let now = pool(first_new)?;
        let after = pool(case.rulings.len())?;
        let [shown, after] = [&shown, &after]
            .map(|pool| items(pool).map(|(id, verdict, _)| (id, verdict)).collect::<HashMap<_, _>>());
        let overturned = items(&now).filter_map(|(id, verdict, label)| {
            let (theirs, opposite) = match verdict {
                PoolVerdict::Accepted => ("accepted", PoolVerdict::Rejected),
                PoolVerdict::Rejected => ("rejected", PoolVerdict::Accepted),
                _ => return None,
            };
            let is_overturned = shown.get(id) != Some(&verdict) && after.get(id) == Some(&opposite);
            is_overturned.then(|| format!("{theirs} “{label}”"))
        });

        let (theirs, ours) = case.rulings[self.rulings..].split_at(first_new - self.rulings);
        let rematched = ours.iter().filter_map(|ruling| {
            let Ruling::Move { member, .. } = ruling else { return None };
            let is_of_member =
                |it: &&Ruling| matches!(it, Ruling::Move { member: other, .. } if other == member);
            let latest = theirs.iter().rfind(is_of_member)?;
            (latest != ruling).then(|| format!("said who “{member}” is"))
        });

        let clashes = first_few(overturned.chain(rematched));
        if clashes.is_empty() {
            return Ok(None);
        }
        Ok(Some(format!("since this page was loaded, someone has {clashes}.")))
    }
}

/// Changes when there are other items, annotators or matches, and not when an item is decided.
pub(super) fn digest_of_items(pool: &Pool) -> String {
    let mut parts: Vec<String> = items(pool).map(|(id, ..)| id.to_owned()).collect();
    parts.extend(pool.works.iter().map(|work| work.annotator.to_string()));
    for role in &pool.roles {
        parts.extend(role.members.iter().map(|(member, _)| format!("{member} is {}", role.id)));
    }
    parts.sort();
    digest::sha256_hex(&parts.join(" "))
}

/// The id, verdict and label of each character and relation.
fn items<'a>(pool: &'a Pool) -> impl Iterator<Item = (&'a str, PoolVerdict, String)> {
    let roles = pool.roles.iter().map(|role| (role.id.as_str(), role.verdict, role.name.clone()));
    roles.chain(pool.ties.iter().map(|tie| (tie.id.as_str(), tie.verdict, pool.sentence(tie.fact))))
}
