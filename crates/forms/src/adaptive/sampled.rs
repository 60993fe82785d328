//! The items of a sample, as a tally knows them.

use std::collections::HashMap;

use super::tally::{ItemKey, ItemTally};
use crate::compose::{Draw, DrawnRow};

/// For each item, the place of its measure in the draw, and its row.
pub fn drawn_items(draw: &Draw) -> HashMap<ItemKey, (usize, &DrawnRow)> {
    let measures = draw.measures.iter().enumerate();
    let of_row = |row| measures.clone().map(move |(place, measure)| (measure, (place, row)));
    draw.rows.iter().flat_map(of_row).map(|(measure, it)| (ItemKey::new(measure, &it.1.id), it)).collect()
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
