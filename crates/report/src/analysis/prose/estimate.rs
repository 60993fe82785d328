//! What a report says of its estimates for a whole table.

mod methods;
mod warnings;

use tacit_base::text::words::{counted, grouped, listed};

pub use self::methods::methods;
pub use self::warnings::warnings;
use crate::analysis::NumberFormat;
use crate::analysis::estimation::{Contrast, Figure, Quantity, SampleResults, TableEstimates};

/// A sentence with more shares than this cannot be read.
const MOST_SHARES: usize = 3;

pub fn heading(sample: &SampleResults) -> Option<String> {
    Some(format!("What people would say of all {}", counted(sample.rated().next()?.whole.rows, "item")))
}

/// How much of the table was judged.
pub fn basis(sample: &SampleResults) -> Option<String> {
    let TableEstimates { whole, contexts, raters, .. } = sample.rated().next()?;
    let people = sample.raters().map_or("Unnamed raters".to_owned(), |_| counted(*raters, "rater"));
    let clusters = if *contexts < whole.rows {
        format!(", in {} of its {}", grouped(whole.rated_contexts), counted(*contexts, sample.unit))
    } else {
        String::new()
    };
    Some(format!(
        "{people} gave {} on {} of the table's {}{clusters}.",
        counted(whole.judgments, "judgment"),
        grouped(whole.rated_rows),
        counted(whole.rows, "item")
    ))
}

/// Of the first measure: the estimate, the first two systems, and what the models saved.
pub fn sentences(sample: &SampleResults) -> Vec<String> {
    let Some(first) = sample.rated().next() else { return Vec::new() };
    let figures = leading(first);
    [whole(first, &figures), systems(first), saving(first, &figures)].into_iter().flatten().collect()
}

/// The mean if there is one, and otherwise the largest shares.
fn leading(estimates: &TableEstimates) -> Vec<&Figure> {
    let figures = &estimates.whole.figures;
    if let Some(mean) = figures.of(Quantity::Mean).next() {
        return vec![mean];
    }
    let mut shares: Vec<&Figure> = figures.of(Quantity::Share).collect();
    let value = |figure: &Figure| figure.estimate.value.unwrap_or(0.0);
    shares.sort_by(|a, b| value(b).total_cmp(&value(a)));
    shares.truncate(MOST_SHARES);
    shares
}

fn whole(estimates: &TableEstimates, figures: &[&Figure]) -> Option<String> {
    let opening = format!("Over all {}{}", counted(estimates.whole.rows, "item"), on(estimates));
    let first = figures.first()?;
    if first.quantity == Quantity::Mean {
        let condition = if estimates.has_both_readings() { ", if the labels are scores" } else { "" };
        return Some(format!("{opening}, people's mean score would be {}{condition}.", shown(first, false)?));
    }
    let shares = figures.iter().filter_map(|it| Some(format!("“{}” {}", it.wording, shown(it, false)?)));
    Some(format!("{opening}, the share of people's answers would be: {}.", listed(shares)))
}

fn systems(estimates: &TableEstimates) -> Option<String> {
    let Contrast { first, second, figures } = estimates.differences.first()?;
    let lead = figures.0.iter().find(|figure| figure.quantity != Quantity::Share)?;
    let own = estimates.systems.0[0].1.figures.of(lead.quantity).next()?;
    let verdict = if lead.estimate.interval.ok()?.low > 0.0 { "clearly" } else { "though not clearly" };
    let unit = if lead.quantity == Quantity::WinRate { " in percentage points" } else { "" };
    Some(format!(
        "Of {}, {first} has the highest {}, {}, {verdict} ahead of {second}: the difference{unit} is {}.",
        counted(estimates.systems.0.len(), "system"),
        own.title().to_lowercase(),
        own.quantity.format(false).show(own.estimate.value.ok()?),
        shown(lead, true)?
    ))
}

fn saving(estimates: &TableEstimates, figures: &[&Figure]) -> Option<String> {
    let whole = &estimates.whole;
    let models = match &estimates.models[..] {
        [] => return None,
        _ if whole.rated_contexts == estimates.contexts => return None,
        [only] => only.clone(),
        several => counted(several.len(), "model"),
    };
    // People alone would need enough judgments for every figure, so the least gain is the one to quote.
    let gains = figures.iter().filter_map(|figure| Some((figure.gain.ok()?, figure.judgments_saved()?)));
    let (gain, saved) = gains.min_by(|a, b| a.0.total_cmp(&b.0))?;
    if gain < 1.05 {
        let some = if figures.len() > 1 { " on every share" } else { "" };
        return Some(format!(
            "The answers of {models} did not save judgments{some}: people alone are as precise."
        ));
    }
    let least = if figures.len() > 1 { "at least " } else { "about " };
    Some(format!(
        "The answers of {models} saved {least}{}: for the same precision, people alone would need {} times as many.",
        counted(saved, "judgment"),
        NumberFormat::Tenths.show(gain)
    ))
}

/// " on “Tone”", or nothing for a measure that has no title.
fn on(estimates: &TableEstimates) -> String {
    if estimates.title.is_empty() { String::new() } else { format!(" on “{}”", estimates.title) }
}

fn shown(figure: &Figure, is_difference: bool) -> Option<String> {
    let format = figure.quantity.format(is_difference);
    Some(format.show_with(figure.estimate.value.ok()?, figure.estimate.interval.ok()))
}
