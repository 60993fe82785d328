//! Decides when an adaptive cohort's raters are weighed again.
//!
//! A fit reads every ballot, so items whose votes have changed wait for the next one, and are not asked meanwhile.

use tacit_base::error::Result;
use tacit_base::id::CohortId;
use tacit_forms::adaptive;
use tacit_forms::adaptive::{CappedStoppingRule, SPARE_TURNS, UNWEIGHED_TURN};
use tacit_store::Db;

/// The raters are weighed once no more than this many items can be asked for each one that waits. So fits are rare
/// while there is much to ask, and nobody is turned away for want of one.
const ASKABLE_PER_WAITING: i64 = 4;

/// The study must be locked, and its ballots up to date.
pub(super) async fn refit_if_due(db: &mut Db, cohort: CohortId, rule: &CappedStoppingRule) -> Result<()> {
    let waiting = db.items_in_turns(cohort, UNWEIGHED_TURN..i64::MAX, i64::MAX).await?;
    let most = ASKABLE_PER_WAITING * waiting;
    if waiting == 0 || db.items_in_turns(cohort, 0..SPARE_TURNS, most + 1).await? > most {
        return Ok(());
    }
    let items = db.all_item_tallies(cohort).await?;
    let changed = adaptive::refit(&items, &db.ballots(cohort).await?);
    db.save_item_tallies(cohort, &changed, rule).await
}
