//! A response's cells. An export may have millions, so they share one allocation.

use std::ops::Index;

/// Those past the last are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cells {
    text: Box<str>,
    ends: Box<[u32]>,
}

impl<T: AsRef<str>> FromIterator<T> for Cells {
    fn from_iter<I: IntoIterator<Item = T>>(cells: I) -> Self {
        let mut text = String::new();
        let mut ends = Vec::new();
        for cell in cells {
            text.push_str(cell.as_ref());
            // No file that is read has a row of 4 GiB.
            ends.push(text.len() as u32);
        }
        // Empty ones at the end make no difference between two rows.
        ends.truncate(
            ends.partition_point(|&end| (end as usize) < text.len()) + usize::from(!text.is_empty()),
        );
        Self { text: text.as_str().into(), ends: ends.as_slice().into() }
    }
}

impl Index<usize> for Cells {
    type Output = str;

    fn index(&self, column: usize) -> &str {
        let Some(&end) = self.ends.get(column) else { return "" };
        let start = column.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..end as usize]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use tacit_test_support::property_config;

    use super::*;

    proptest! {
        #![proptest_config(property_config())]

        #[test]
        fn cells_come_back_as_given_whatever_empty_ones_follow(given in prop::collection::vec("[aé]{0,2}", 0..8)) {
            let cells = Cells::from_iter(&given);
            for column in 0..10 {
                prop_assert_eq!(&cells[column], given.get(column).map_or("", String::as_str));
            }
            prop_assert_eq!(cells, given.iter().map(String::as_str).chain([""]).collect());
        }
    }
}
