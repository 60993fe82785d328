//! Confusion matrices as heat maps.

use plotters::style::RGBColor;

use super::canvas::{MARGIN, SMALL, TEXT, colour};
use super::{Canvas, Chart};

/// Matrices that share their labels: rows for the model, columns for the consensus.
pub struct Matrices {
    pub labels: Vec<String>,
    pub matrices: Vec<Matrix>,
}

pub struct Matrix {
    pub title: String,
    /// Under the title: its n.
    pub note: String,
    pub counts: Vec<Vec<usize>>,
}

impl Matrices {
    /// More would not fit a page.
    pub(crate) const MOST: usize = 8;
}

/// In a narrower cell, a share has no decimal.
const ROOMY_CELL: i32 = 44;
const CELL_HEIGHT: i32 = 42;
/// Room for the upright axis title, and for the gap after the row labels.
const GUTTER: i32 = 32;

impl Chart for Matrices {
    fn draw(&self, canvas: &mut Canvas) {
        let size = self.labels.len().max(1) as i32;
        let lines: Vec<Vec<&str>> = self.labels.iter().map(|label| two_lines(label)).collect();
        let widest = lines
            .iter()
            .flatten()
            .map(|line| SMALL.width(line))
            .max()
            .unwrap_or(0)
            .min(if canvas.is_narrow() { 76 } else { 120 });
        let cell_for = |across: i32| ((canvas.width - 2 * MARGIN) / across - GUTTER - widest - 10) / size;
        let across = if self.matrices.len() > 1 && cell_for(2) >= widest.max(ROOMY_CELL) { 2 } else { 1 };
        let cell = cell_for(across).min(100);

        // One scale of colour for all, so that they can be compared by eye.
        let darkest = self.matrices.iter().flat_map(Matrix::shares).fold(f64::MIN_POSITIVE, f64::max);
        let slot = (canvas.width - 2 * MARGIN) / across;
        let indent = MARGIN + (slot - GUTTER - widest - cell * size) / 2;

        for (row, matrices) in self.matrices.chunks(across as usize).enumerate() {
            if row > 0 {
                canvas.y += 18;
            }
            let top = canvas.y;
            for (column, matrix) in (0..).zip(matrices) {
                canvas.y = top;
                matrix.draw(canvas, &lines, indent + column * slot, (widest, cell), darkest);
            }
        }
    }
}

impl Matrix {
    /// Each cell's share of the whole, row after row.
    fn shares(&self) -> Vec<f64> {
        let total = self.counts.iter().flatten().sum::<usize>().max(1);
        self.counts.iter().flatten().map(|&count| count as f64 / total as f64).collect()
    }

    fn draw(&self, canvas: &mut Canvas, labels: &[Vec<&str>], edge: i32, widths: (i32, i32), darkest: f64) {
        let (label_width, cell) = widths;
        let size = labels.len() as i32;
        let left = edge + GUTTER + label_width;
        let top = canvas.y + 38;
        let middle = left + cell * size / 2;
        let bottom = top + CELL_HEIGHT * size;
        let mut shares = self.shares().into_iter();

        let title = TEXT.bold().fit(&self.title, cell * size + 20);
        canvas.text(&title, (middle, top - 30), TEXT.bold().centred());
        canvas.text(&self.note, (middle, top - 12), SMALL.centred());

        for ((row, counts), label) in (0..).zip(&self.counts).zip(labels) {
            let y = top + row * CELL_HEIGHT;
            for ((column, count), share) in (0..).zip(counts).zip(&mut shares) {
                let x = left + column * cell;
                let ground = shade(share / darkest);
                canvas.fill((x + 1, y + 1), (x + cell - 1, y + CELL_HEIGHT - 1), ground);
                let text_format = if row == column { TEXT.bold() } else { TEXT };
                canvas.text(&count.to_string(), (x + cell / 2, y + 14), text_format.on(ground).centred());
                let share = format!("{:.*}%", usize::from(cell >= ROOMY_CELL), 100.0 * share);
                canvas.text(&share, (x + cell / 2, y + 30), SMALL.on(ground).centred());
            }
            for (line, text) in (0..).zip(label) {
                let beside = y + CELL_HEIGHT / 2 + 14 * line - 7 * (label.len() as i32 - 1);
                canvas.text(&SMALL.fit(text, label_width), (left - 6, beside), SMALL.right());
                let below = (left + row * cell + cell / 2, bottom + 11 + 14 * line);
                canvas.text(&SMALL.fit(text, cell), below, SMALL.centred());
            }
        }

        canvas.y = bottom + 26 + 14 * labels.iter().map(Vec::len).max().unwrap_or(1) as i32;
        canvas.text("Human consensus", (middle, canvas.y - 8), TEXT.centred());
        canvas.text("Model", (edge + 10, (top + bottom) / 2), TEXT.centred().upright());
    }
}

/// A long label is broken at the space nearest to its middle.
fn two_lines(label: &str) -> Vec<&str> {
    let space = label.match_indices(' ').map(|(at, _)| at).min_by_key(|at| at.abs_diff(label.len() / 2));
    space.filter(|_| SMALL.width(label) > 64).map_or(vec![label], |at| vec![&label[..at], &label[at + 1..]])
}

/// From nearly white at 0 to the first colour at 1.
fn shade(weight: f64) -> RGBColor {
    let RGBColor(red, green, blue) = colour(0);
    let mix = |full: u8| (244.0 + (f64::from(full) - 244.0) * weight).round() as u8;
    RGBColor(mix(red), mix(green), mix(blue))
}
