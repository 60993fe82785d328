//! Fills a frame from a table. One thread splits the rows, while another looks up their cells.

use std::ops::Range;
use std::sync::mpsc::{SyncSender, sync_channel};

use tacit_base::error::{Error, Result};

use super::recent_cells::RecentCells;
use super::{DataFrame, FrameColumn, FrameSource, check_size};
use crate::tabular::Table;
use crate::tabular::row::Row;

const CELLS_IN_BATCH: usize = 8192;

#[derive(Clone, Default)]
struct CellBatch {
    /// Of all its rows, end to end.
    cells: Row,
    /// Each row's line, and its cells.
    rows: Vec<(usize, Range<usize>)>,
}

impl DataFrame {
    pub(crate) fn from_table(table: &Table) -> Result<Self> {
        Self::from_cells_of(table, Row::cell)
    }

    /// `read` takes a cell from a row.
    pub(crate) fn from_cells_of(table: &Table, read: impl Fn(&Row, usize) -> &str + Copy) -> Result<Self> {
        let Table { sheet, header, .. } = table;
        let mut frame = Self {
            file_name: sheet.file_name().to_owned(),
            columns: header.cells().take(header.width()).map(FrameColumn::named).collect(),
            sources: vec![FrameSource { title: sheet.title(), line_noun: sheet.line_noun() }],
            places: Vec::new(),
        };

        let mut recent = RecentCells::new();
        let (sender, batches) = sync_channel(8);
        std::thread::scope(|scope| {
            let splitting = scope.spawn(move || split(table, &sender));
            batches.into_iter().try_for_each(|batch| frame.add(&batch, &mut recent, read))?;
            splitting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        Ok(frame)
    }

    fn add(
        &mut self,
        batch: &CellBatch,
        recent: &mut RecentCells,
        read: impl Fn(&Row, usize) -> &str,
    ) -> Result<()> {
        let cell = |cells: &Range<usize>, at: usize| {
            if at < cells.len() { read(&batch.cells, cells.start + at) } else { "" }
        };
        let (known, rows) = (self.columns.len(), self.rows());
        let width_of = |(_, cells): &(usize, Range<usize>)| {
            Some((known..cells.len()).rfind(|&at| !cell(cells, at).is_empty())? + 1)
        };
        let width = batch.rows.iter().filter_map(width_of).max().unwrap_or(known);
        check_size(&self.file_name, width, rows + batch.rows.len())?;
        self.columns.resize_with(width, || FrameColumn::empty("", rows));

        // Column by column, since a column's cells are alike and the processor learns what to expect.
        for (at, FrameColumn { values, codes, .. }) in self.columns.iter_mut().enumerate() {
            codes.extend(batch.rows.iter().map(|(_, cells)| {
                let number = if at < cells.len() { batch.cells.as_number(cells.start + at) } else { None };
                recent.code(at as u32, number, || values.intern(cell(cells, at)))
            }));
        }
        self.places.extend(batch.rows.iter().map(|&(line, _)| (0, line as u32)));
        Ok(())
    }
}

fn split(table: &Table, sender: &SyncSender<CellBatch>) -> Result<()> {
    // Nobody listens only after an error, which is the one that is reported.
    let send = |batch: CellBatch| sender.send(batch).map_err(Error::internal);
    let mut batch = CellBatch::default();
    table.for_each_row(|row| {
        batch.cells.append(row);
        batch.rows.push((row.line(), batch.cells.len() - row.len()..batch.cells.len()));
        if batch.cells.len() < CELLS_IN_BATCH {
            return Ok(());
        }
        // A copy is allocated once, where a new batch would grow bit by bit.
        send(batch.clone())?;
        batch.cells.restart(0);
        batch.rows.clear();
        Ok(())
    })?;
    send(batch)
}
