//! The items of a sample as a tally knows them, and when the sample has been asked far enough.

use std::collections::HashMap;

use tacit_stats::ENOUGH_CLUSTERS;

use super::tally::{ItemKey, ItemTally};
use crate::compose::{Draw, DrawnRow};

/// With fewer people, the interval cannot tell how much they differ.
pub const FEWEST_RATERS: usize = 10;
/// Models seldom make judgments worth more than this, so the first people are let in on that assumption.
const BEST_GAIN: f64 = 4.0;
/// A model that errs on this many rows in an interval's width is unlikely to have made no error yet.
const ROWS_TO_SEE_ERRORS: f64 = 8.0;

/// How far a sample has been judged, by included participants.
#[derive(Clone, Copy, Debug, Default)]
pub struct SampleCounts {
    pub judgments: usize,
    pub rows: usize,
    pub contexts: usize,
    pub raters: usize,
    /// Of the widest interval that is watched, if all have one.
    pub width: Option<f64>,
}

/// Stops a study at a wanted width. It never looks at where the estimate lies, which would bias it.
#[derive(Clone, Copy, Debug)]
pub struct WidthRule {
    wanted: f64,
    range: f64,
    judgments_per_context: f64,
    judgments_per_form: usize,
}

/// For each item, the place of its measure in the draw, and its row.
pub fn drawn_items(draw: &Draw) -> HashMap<ItemKey, (usize, &DrawnRow)> {
    let mut items = HashMap::new();
    for (place, measure) in draw.measures.iter().enumerate() {
        items.extend(draw.rows.iter().map(|row| (ItemKey::new(measure, &row.id), (place, row))));
    }
    items
}

/// Gives each item its turn, and the votes that it is to get.
pub fn follow_draw(items: &mut [ItemTally], draw: &Draw) {
    let drawn = drawn_items(draw);
    for item in items {
        if let Some((_, row)) = drawn.get(&item.key) {
            item.context = row.turn;
            item.quota = Some(row.votes);
        }
    }
}

impl WidthRule {
    pub fn new(wanted: f64, draw: &Draw, judgments_per_form: usize) -> Self {
        let judgments_per_context = draw.judgments() as f64 / draw.asked_contexts().max(1) as f64;
        Self { wanted, range: draw.range, judgments_per_context, judgments_per_form }
    }

    /// How many more people it expects to need. 0 once the interval is narrow enough, and can be trusted.
    pub fn participants_needed(&self, counts: SampleCounts) -> usize {
        let judgments = counts.judgments as f64;
        let fewest_rows = ROWS_TO_SEE_ERRORS * self.range / self.wanted;
        let has_contexts = counts.contexts >= ENOUGH_CLUSTERS;
        let is_trusted = has_contexts && counts.rows as f64 >= fewest_rows;
        let measured = counts.width.filter(|_| has_contexts).map(|it| judgments * (it / self.wanted).powi(2));

        let needed = if is_trusted {
            measured.unwrap_or(2.0 * judgments)
        } else {
            let worst = Draw::most_contexts_for(self.range, self.wanted) * self.judgments_per_context;
            let least = (worst / BEST_GAIN).max(ENOUGH_CLUSTERS as f64 * self.judgments_per_context);
            measured.unwrap_or(0.0).min(worst).max(least).max(judgments + 1.0)
        };
        let for_width = ((needed - judgments) / self.judgments_per_form as f64).ceil() as usize;
        for_width.max(FEWEST_RATERS.saturating_sub(counts.raters))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULE: WidthRule =
        WidthRule { wanted: 0.05, range: 1.0, judgments_per_context: 1.2, judgments_per_form: 20 };

    fn after(rows: usize, raters: usize, width: f64) -> usize {
        RULE.participants_needed(SampleCounts {
            judgments: rows,
            rows,
            contexts: rows,
            raters,
            width: Some(width),
        })
    }

    #[test]
    fn half_the_width_takes_four_times_the_judgments() {
        assert_eq!(after(100, 5, 0.15), 40);
        assert_eq!(after(200, 10, 0.1), 30);
        assert_eq!(after(800, 40, 0.0501), 1);
        assert_eq!(after(800, 40, 0.05), 0);
    }

    #[test]
    fn a_narrow_interval_stops_nothing_while_it_rests_on_few_rows_or_few_people() {
        assert_eq!(RULE.participants_needed(SampleCounts::default()), 24);
        assert_eq!(after(159, 10, 0.01), 16);
        assert_eq!(after(160, 10, 0.01), 0);
        assert_eq!(after(400, 7, 0.01), 3);
    }
}
