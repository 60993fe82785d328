//! Where an estimate for a whole table is weak.

use tacit_base::text::words::{counted, first_few, grouped, listed};
use tacit_stats::ENOUGH_CLUSTERS;

use crate::analysis::estimation::{Figure, Quantity, SampleResults, TableEstimates};

/// A label is rare below this share, or with fewer rated items' worth of votes than this.
const RARE_SHARE: f64 = 0.05;
const FEWEST_WITH_LABEL: f64 = 10.0;
/// Below this, uneven work made intervals too narrow in simulations.
const FEWEST_EFFECTIVE_RATERS: f64 = 3.0;

/// Each with whether it could change the report's answer.
pub fn warnings(sample: &SampleResults) -> Vec<(bool, String)> {
    let mut warnings = Vec::new();
    for estimates in sample.rated() {
        let prefix =
            if sample.rated().count() > 1 { format!("{}: ", estimates.title) } else { String::new() };
        let all = [
            (true, origin(sample, estimates)),
            (!sample.is_drawn(), unlike_table(estimates)),
            (true, few_contexts(estimates, sample.unit)),
            (true, both_readings(sample, estimates)),
            (false, people(estimates)),
            (false, rare_labels(estimates)),
            (false, small_groups(estimates, sample.unit)),
            (false, own_scales(estimates)),
            (false, left_out(estimates)),
        ];
        warnings.extend(
            all.into_iter().filter_map(|(decides, text)| Some((decides, format!("{prefix}{}", text?)))),
        );
    }
    warnings
}

fn origin(sample: &SampleResults, estimates: &TableEstimates) -> Option<String> {
    let text = if estimates.whole.rated_rows == estimates.whole.rows {
        "Every item is rated, so the estimate is people's own figure and the models add nothing."
    } else if sample.settings().is_some() {
        "Ratings were imported, and part of the draw has none, so Tacit did not choose the rated items. The estimate holds \
         only if they were chosen at random. Have the rest of the drawn rows judged."
    } else {
        "Tacit did not draw this sample. The estimate holds only if the rated items were chosen at random from the whole \
         table, and not for being first, hard or doubtful."
    };
    (!sample.is_drawn()).then(|| text.to_owned())
}

fn unlike_table(estimates: &TableEstimates) -> Option<String> {
    let models =
        Some(first_few(estimates.models_unlike_table.iter().cloned())).filter(|it| !it.is_empty())?;
    Some(format!(
        "The rated items do not look like a random sample: the answers of {models} differ there from those on the whole \
         table by more than chance. The estimate corrects for what the models see, and for nothing else."
    ))
}

fn few_contexts(estimates: &TableEstimates, unit: &str) -> Option<String> {
    let rated = estimates.whole.rated_contexts;
    (rated < ENOUGH_CLUSTERS).then(|| {
        format!(
            "The estimate rests on {}. Below {ENOUGH_CLUSTERS}, its intervals and its gain are rough.",
            counted(rated, &format!("rated {unit}"))
        )
    })
}

/// A study's report has its own warning of this.
fn both_readings(sample: &SampleResults, estimates: &TableEstimates) -> Option<String> {
    let text =
        "The labels may be scores or the codes of classes, so their mean and their shares are both given.";
    (estimates.has_both_readings() && sample.settings().is_none()).then(|| text.to_owned())
}

fn people(estimates: &TableEstimates) -> Option<String> {
    let text = if estimates.effective_raters < FEWEST_EFFECTIVE_RATERS.min(0.75 * estimates.raters as f64) {
        "One or two people gave most of the judgments, so the intervals may not allow enough for other people answering otherwise."
    } else if estimates.whole.figures.0.iter().any(|figure| figure.is_limited_by_people) {
        "Most of the uncertainty comes from how the raters differ, which no model can remove. More people would narrow \
         the intervals more than more items would."
    } else {
        return None;
    };
    Some(text.to_owned())
}

fn rare_labels(estimates: &TableEstimates) -> Option<String> {
    let least = RARE_SHARE.max(FEWEST_WITH_LABEL / estimates.whole.rated_rows as f64);
    let is_rare = |figure: &&Figure| figure.people_only.value.is_ok_and(|share| share < least);
    let rare = estimates.whole.figures.of(Quantity::Share).filter(is_rare);
    let labels = Some(first_few(rare.map(|it| format!("“{}”", it.wording)))).filter(|it| !it.is_empty())?;
    Some(format!(
        "Few rated items got {labels}. The interval of a rare label's share holds the truth less often than it says."
    ))
}

fn small_groups(estimates: &TableEstimates, unit: &str) -> Option<String> {
    let contexts: Vec<usize> = estimates.groups().map(|(_, part)| part.rated_contexts).collect();
    let is_small = |&&count: &&usize| count < ENOUGH_CLUSTERS && count < estimates.whole.rated_contexts;
    let (small, empty) =
        (contexts.iter().filter(is_small).count(), contexts.iter().filter(|&&it| it == 0).count());
    let empty = if empty > 0 {
        format!(" Those with none, {} in all, have no estimate.", grouped(empty))
    } else {
        String::new()
    };
    (small > 0).then(|| {
        format!(
            "Under {ENOUGH_CLUSTERS} {unit}s are rated in {} of the {} systems and groups, where the intervals are rough.{empty}",
            grouped(small),
            grouped(contexts.len())
        )
    })
}

fn own_scales(estimates: &TableEstimates) -> Option<String> {
    let models =
        Some(first_few(estimates.models_with_own_scale.iter().cloned())).filter(|it| !it.is_empty())?;
    Some(format!(
        "The scores of {models} are not on people's scale. They help the estimate all the same, but their raw figures \
         cannot be set against it."
    ))
}

fn left_out(estimates: &TableEstimates) -> Option<String> {
    let columns = listed(estimates.columns_left_out.iter().map(|name| format!("“{name}”")));
    (!columns.is_empty())
        .then(|| format!("There are too many values of {columns} to estimate each by itself."))
}
