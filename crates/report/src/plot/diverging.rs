//! Answers for and against, stacked outwards from those that are neither.

use plotters::style::RGBColor;

use super::axis::{Axis, RowLayout};
use super::canvas::{GREY, MarkerShape};
use super::{Canvas, Chart, RowLabel};

pub struct Diverging {
    pub axis: String,
    pub rows: Vec<(RowLabel, Vec<(ScoreSign, usize)>)>,
}

/// From left to right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ScoreSign {
    StronglyAgainst,
    Against,
    Neutral,
    /// No verdict at all.
    Factual,
    For,
    StronglyFor,
}

/// In the order of [`ScoreSign`].
const KEY: [(RGBColor, &str); 6] = [
    (RGBColor(0xb2, 0x18, 0x2b), "Very unfavourable"),
    (RGBColor(0xf4, 0xa5, 0x82), "Unfavourable"),
    (RGBColor(0xdc, 0xdc, 0xdc), "Neutral"),
    (RGBColor(0xa6, 0xa6, 0xa6), "Factual"),
    (RGBColor(0x92, 0xc5, 0xde), "Favourable"),
    (RGBColor(0x21, 0x66, 0xac), "Very favourable"),
];

impl ScoreSign {
    /// Of a score from −1 to 1.
    pub(crate) fn from_score(score: Option<f64>) -> Self {
        match score {
            None => Self::Factual,
            Some(score) if score < -0.5 => Self::StronglyAgainst,
            Some(score) if score < 0.0 => Self::Against,
            Some(score) if score > 0.5 => Self::StronglyFor,
            Some(score) if score > 0.0 => Self::For,
            Some(_) => Self::Neutral,
        }
    }
}

impl Chart for Diverging {
    fn draw(&self, canvas: &mut Canvas) {
        let labels = self.rows.iter().map(|(label, _)| label);
        let rows = RowLayout::fit(canvas, labels.clone());
        let starts: Vec<f64> = self.rows.iter().map(|(_, segments)| start(segments)).collect();
        let reach = starts
            .iter()
            .fold((-0.25, 0.25), |(low, high): (f64, f64), &at| (low.min(at), high.max(at + 1.0)));
        let axis = Axis::new(reach, 0.25, (rows.left, rows.right));
        let ticks = axis.ticks(true).into_iter().map(|(x, text)| (x, text.replace('−', "")));
        canvas.legend(rows.left, &KEY.map(|(colour, name)| (MarkerShape::Swatch, colour, name)));

        let middles = rows.draw(canvas, labels, &ticks.collect::<Vec<_>>(), &self.axis);
        for (((_, segments), mut at), y) in self.rows.iter().zip(starts).zip(middles) {
            canvas.line((axis.at(0.0), y - 12), (axis.at(0.0), y + 12), GREY, 1);
            let mut segments: Vec<_> = segments.iter().copied().filter(|&(_, count)| count > 0).collect();
            segments.sort_by_key(|&(sign, _)| sign);
            let total: usize = segments.iter().map(|(_, count)| count).sum();
            for (position, (sign, count)) in segments.into_iter().enumerate() {
                let colour = KEY[sign as usize].0;
                let end = at + count as f64 / total as f64;
                let (left, right) = (axis.at(at), axis.at(end));
                canvas.bar_segment((left, right), y, colour, &count.to_string(), position > 0);
                at = end;
            }
        }
    }
}

/// Where a bar of length 1 begins, so that 0 halves the answers that are neither for nor against.
fn start(segments: &[(ScoreSign, usize)]) -> f64 {
    let total: usize = segments.iter().map(|(_, count)| count).sum();
    let before = segments.iter().map(|&(sign, count)| match sign {
        ScoreSign::StronglyAgainst | ScoreSign::Against => count as f64,
        ScoreSign::Neutral | ScoreSign::Factual => count as f64 / 2.0,
        ScoreSign::For | ScoreSign::StronglyFor => 0.0,
    });
    -before.sum::<f64>() / total.max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::ScoreSign::*;
    use super::start;

    #[test]
    fn zero_halves_the_grey_answers() {
        assert_eq!(start(&[(For, 3), (Against, 2), (Neutral, 1), (Factual, 2)]), -3.5 / 8.0);
        assert_eq!([start(&[(Factual, 4)]), start(&[(StronglyFor, 4)]), start(&[])], [-0.5, 0.0, 0.0]);
    }
}
