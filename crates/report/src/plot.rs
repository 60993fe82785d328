//! Charts, as SVG, PNG and PDF. They know nothing of studies: the report says what to draw.
//!
//! Colours are Okabe and Ito's, and no chart relies on colour alone.

mod axis;
mod band;
mod bars;
mod canvas;
mod convert;
mod curves;
mod diverging;
mod intervals;
mod matrices;
mod scatter;
#[cfg(test)]
mod tests;

pub use band::{Band, BandPoint};
pub use bars::{Bar, Bars};
pub use convert::{pdf, png, png_and_pdf};
pub use curves::Curves;
pub use diverging::{Diverging, ScoreSign};
pub use intervals::{AxisRange, IntervalPoint, Intervals};
pub use matrices::{Matrices, Matrix};
pub use scatter::Scatter;
use tacit_base::error::Result;

pub use self::axis::RowLabel;
pub use self::canvas::{Canvas, Medium};

pub trait Chart: Sync {
    /// Draws from the top of the canvas, and leaves its cursor at the bottom of the drawing.
    fn draw(&self, canvas: &mut Canvas);
}

/// `description` is for screen readers. A `stamp` is printed across the top, so that it stays with the
/// chart wherever that is pasted.
pub fn svg(chart: &dyn Chart, description: &str, stamp: Option<&str>, medium: Medium) -> Result<String> {
    let mut canvas = Canvas::new(medium);
    if let Some(stamp) = stamp {
        canvas.stamp(stamp);
    }
    chart.draw(&mut canvas);
    canvas.into_svg(description)
}
