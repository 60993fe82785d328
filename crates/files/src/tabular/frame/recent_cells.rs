//! The codes of short cells that were met lately. Labels and raters come again and again, and here one is found
//! without trimming it or comparing letters.

const SLOT_BITS: u32 = 14;

/// A [short cell](crate::tabular::Row::as_number) in two halves, its column, and its code.
type Slot = (u64, u64, u32, u32);

pub struct RecentCells(Vec<Slot>);

impl RecentCells {
    pub fn new() -> Self {
        Self(vec![(0, 0, 0, 0); 1 << SLOT_BITS])
    }

    /// `look_up` gives the code of a cell that is not remembered.
    #[inline]
    pub fn code(&mut self, column: u32, cell: Option<u128>, look_up: impl FnOnce() -> u32) -> u32 {
        let Some((low, high)) = cell.map(|cell| (cell as u64, (cell >> 64) as u64)) else { return look_up() };
        let mix = |bits: u64| bits.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = mix(mix(high ^ u64::from(column)).rotate_left(32) ^ low);
        let slot = &mut self.0[(hash >> (u64::BITS - SLOT_BITS)) as usize];
        if (slot.0, slot.1, slot.2) != (low, high, column) {
            *slot = (low, high, column, look_up());
        }
        slot.3
    }
}

#[cfg(test)]
mod tests {
    use tacit_base::seeded::Seeded;

    use crate::tabular::Dialect;
    use crate::tabular::frame::DataFrame;

    #[test]
    fn every_cell_is_read_back_and_equal_cells_share_a_code() {
        let mut random = Seeded::new(1, "test");
        let mut cell =
            || -> String { (0..random.below(19)).map(|_| ['a', 'a', 'é', ' '][random.below(4)]).collect() };
        let rows = Vec::from_iter((0..20_000).map(|row| [row.to_string(), cell(), cell()]));
        let text: String = rows.iter().map(|row| row.join(",") + "\n").collect();
        let file = format!("item,one,two\n{text}");
        let frame = DataFrame::read_sheets("f.csv", file.as_bytes(), Dialect::default(), &[])
            .unwrap()
            .value
            .remove(0)
            .1;

        for (at, column) in frame.columns.iter().enumerate() {
            let mut cells = Vec::from_iter(rows.iter().map(|row| row[at].trim()));
            assert!(column.cells().eq(cells.iter().copied()));
            cells.retain(|cell| !cell.is_empty());
            cells.sort_unstable();
            cells.dedup();
            assert_eq!(column.distinct(), cells.len());
        }
    }
}
