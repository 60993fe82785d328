//! How large an ods file's sheets are once their repeats are written out. A few bytes can say "repeat
//! this cell a million times", and the reader would do so before we could object.

/// The cells in the rectangles that hold the sheets' values, and the bytes of those values.
#[derive(Debug, Default, PartialEq)]
pub struct Extent {
    pub cells: usize,
    pub bytes: usize,
}

pub fn of_ods(content: &str) -> Extent {
    let mut extent = Extent::default();
    // Positions are just past the current row and cell.
    let mut row = 0usize;
    let mut column = 0usize;
    let mut row_repeats = 1;
    let mut copies = 0usize;
    let (mut height, mut width) = (0usize, 0);

    for piece in content.split('<').chain(["/table:table>"]) {
        let tag = piece.split(|c: char| c.is_whitespace() || c == '>').next().unwrap_or_default();
        match tag.trim_end_matches('/') {
            "/table:table" => {
                extent.cells = extent.cells.saturating_add(height.saturating_mul(width));
                row = 0;
                height = 0;
                width = 0;
            }
            "table:table-row" => {
                row_repeats = repeats(piece, "table:number-rows-repeated");
                row = row.saturating_add(row_repeats);
                column = 0;
                copies = 0;
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let column_repeats = repeats(piece, "table:number-columns-repeated");
                column = column.saturating_add(column_repeats);
                copies = 0;
                if piece.contains("value") || piece.contains("formula") {
                    (height, width) = (row, width.max(column));
                    copies = row_repeats.saturating_mul(column_repeats);
                }
            }
            _ => {}
        }

        let spaces = if piece.starts_with("text:s ") { repeats(piece, "text:c") } else { 0 };
        let length = piece.len().saturating_add(spaces);
        extent.bytes = extent.bytes.saturating_add(length.saturating_mul(copies));
    }
    extent
}

fn repeats(tag: &str, attribute: &str) -> usize {
    let value = tag.split_once(attribute).and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
    value.map_or(1, |count| count.parse().unwrap_or(usize::MAX))
}
