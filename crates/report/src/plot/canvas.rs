//! Text and shapes on a page of fixed width, whose height is known only once they are all placed.

use std::sync::Once;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use tacit_base::error::{Error, Result};
use tacit_base::text::xml::{escaped, printable};

pub struct Canvas {
    elements: Vec<CanvasElement>,
    pub(super) width: i32,
    /// Where the next thing goes, from the top.
    pub(super) y: i32,
}

pub(super) type PixelPoint = (i32, i32);

enum CanvasElement {
    Text(String, PixelPoint, TextFormat),
    Line(PixelPoint, PixelPoint, ShapeStyle),
    Box(PixelPoint, PixelPoint, RGBAColor),
    Circle(PixelPoint, i32, ShapeStyle),
    Polygon(Vec<PixelPoint>, RGBAColor),
}

/// How text is set. It is always centred vertically.
#[derive(Clone, Copy)]
pub(super) struct TextFormat {
    size: f64,
    colour: RGBColor,
    bold: bool,
    anchor: HPos,
    upright: bool,
}

/// How a series is told apart without colour.
#[derive(Clone, Copy)]
pub(super) enum MarkerShape {
    Circle,
    Square,
    Triangle,
    Diamond,
    Wedge,
    Cross,
    Star,
    Tick,
    Ring,
    Swatch,
}

/// What a chart is laid out for. Its type is the same size in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    /// At a paper's text width, the type comes out at about 8.5 points.
    Paper,
    Phone,
}

const PAPER_WIDTH: i32 = 700;
const PHONE_WIDTH: i32 = 340;
pub(super) const MARGIN: i32 = 12;
pub(super) const INK: RGBColor = RGBColor(0x1a, 0x1a, 0x1a);
pub(super) const GREY: RGBColor = RGBColor(0x59, 0x59, 0x59);
pub(super) const RULE: RGBColor = RGBColor(0xe2, 0xe2, 0xe2);
pub(super) const TEXT: TextFormat =
    TextFormat { size: 13.0, colour: INK, bold: false, anchor: HPos::Left, upright: false };
pub(super) const SMALL: TextFormat = TextFormat { size: 11.5, colour: GREY, ..TEXT };

/// For series in turn.
pub(super) const SHAPES: [MarkerShape; 7] = [
    MarkerShape::Circle,
    MarkerShape::Triangle,
    MarkerShape::Square,
    MarkerShape::Diamond,
    MarkerShape::Wedge,
    MarkerShape::Cross,
    MarkerShape::Star,
];

/// Verdana has nearly the same widths, for viewers that lack the font which PNG and PDF embed.
const FONT: &str = "DejaVu Sans, Verdana, sans-serif";
/// Plotters divides a font's size by this when it writes SVG.
const PLOTTERS_SCALE: f64 = 1.24;

pub(super) fn colour(series: usize) -> RGBColor {
    const OKABE_ITO: [u32; 8] =
        [0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0xf0e442, 0x595959];
    let [_, red, green, blue] = OKABE_ITO[series % OKABE_ITO.len()].to_be_bytes();
    RGBColor(red, green, blue)
}

impl Canvas {
    pub(super) fn new(medium: Medium) -> Self {
        static REGISTER: Once = Once::new();
        // If this failed, drawing text would report it.
        REGISTER.call_once(|| {
            let _ = plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular());
            let _ = plotters::style::register_font(FONT, FontStyle::Bold, dejavu::sans::bold());
        });
        let width = if medium == Medium::Paper { PAPER_WIDTH } else { PHONE_WIDTH };
        Self { elements: Vec::new(), width, y: MARGIN }
    }

    pub(super) fn is_narrow(&self) -> bool {
        self.width < PAPER_WIDTH
    }

    pub(super) fn stamp(&mut self, stamp: &str) {
        let lines = SMALL.wrapped(stamp, self.width - MARGIN);
        let height = 8 + 16 * lines.len() as i32;
        self.fill((0, 0), (self.width, height), RGBColor(0xfd, 0xf3, 0xd7));
        for (line, y) in lines.iter().zip((12..).step_by(16)) {
            self.text(line, (self.width / 2, y), SMALL.coloured(RGBColor(0x5c, 0x41, 0x00)).centred());
        }
        self.y += height;
    }

    pub(super) fn text(&mut self, text: &str, at: PixelPoint, text_format: TextFormat) {
        self.elements.push(CanvasElement::Text(printable(text), at, text_format));
    }

    pub(super) fn line(&mut self, from: PixelPoint, to: PixelPoint, colour: RGBColor, width: u32) {
        self.elements.push(CanvasElement::Line(from, to, colour.stroke_width(width)));
    }

    pub(super) fn fill(&mut self, top_left: PixelPoint, bottom_right: PixelPoint, colour: RGBColor) {
        self.elements.push(CanvasElement::Box(top_left, bottom_right, colour.into()));
    }

    pub(super) fn marker(&mut self, shape: MarkerShape, (x, y): PixelPoint, size: i32, colour: RGBAColor) {
        // Corners are in tenths of `size`.
        let polygon = |corners: &[PixelPoint]| {
            let scaled = |tenths: i32| (f64::from(tenths * size) / 10.0).round() as i32;
            CanvasElement::Polygon(
                corners.iter().map(|&(dx, dy)| (x + scaled(dx), y + scaled(dy))).collect(),
                colour,
            )
        };

        let four_ways = |arm: &[PixelPoint]| {
            let turns: [fn(&PixelPoint) -> PixelPoint; 4] =
                [|&(a, b)| (a, b), |&(a, b)| (-b, a), |&(a, b)| (-a, -b), |&(a, b)| (b, -a)];
            polygon(&turns.iter().flat_map(|turn| arm.iter().map(turn)).collect::<Vec<_>>())
        };

        self.elements.push(match shape {
            MarkerShape::Circle => CanvasElement::Circle((x, y), size, colour.filled()),
            MarkerShape::Ring => CanvasElement::Circle((x, y), size, colour.stroke_width(2)),
            MarkerShape::Square => four_ways(&[(9, -9)]),
            MarkerShape::Swatch => four_ways(&[(12, -12)]),
            MarkerShape::Diamond => four_ways(&[(0, -13)]),
            MarkerShape::Cross => four_ways(&[(-3, -12), (3, -12), (3, -3)]),
            MarkerShape::Star => four_ways(&[(0, -13), (4, -4)]),
            MarkerShape::Triangle => polygon(&[(0, -12), (12, 9), (-12, 9)]),
            MarkerShape::Wedge => polygon(&[(0, 12), (12, -9), (-12, -9)]),
            MarkerShape::Tick => {
                CanvasElement::Line((x, y - size - 3), (x, y + size + 3), colour.stroke_width(3))
            }
        });
    }

    /// One part of a stacked bar, with `text` in it if that fits. A white line parts it from one that it `follows`.
    pub(super) fn bar_segment(
        &mut self,
        (left, right): (i32, i32),
        y: i32,
        colour: RGBColor,
        text: &str,
        follows: bool,
    ) {
        self.fill((left, y - 9), (right, y + 9), colour);
        if follows {
            self.line((left, y - 9), (left, y + 9), WHITE, 1);
        }
        if SMALL.width(text) + 4 <= right - left {
            self.text(text, ((left + right) / 2, y), SMALL.on(colour).centred());
        }
    }

    /// A key at the cursor, on as many lines as it needs.
    pub(super) fn legend(&mut self, left: i32, entries: &[(MarkerShape, RGBColor, &str)]) {
        let names: Vec<String> = entries.iter().map(|(.., name)| TEXT.fit(name, 280)).collect();
        let needed: i32 = names.iter().map(|name| TEXT.width(name) + 34).sum();
        let left = left.min(self.width - MARGIN - needed).max(MARGIN);

        let mut x = left;
        for (&(shape, colour, _), name) in entries.iter().zip(names) {
            if x > left && x + 18 + TEXT.width(&name) > self.width - MARGIN {
                x = left;
                self.y += 20;
            }
            self.marker(shape, (x + 6, self.y + 8), 5, colour.into());
            self.text(&name, (x + 18, self.y + 8), TEXT);
            x += TEXT.width(&name) + 34;
        }
        self.y += 28;
    }

    pub(super) fn into_svg(self, description: &str) -> Result<String> {
        let mut svg = String::new();
        {
            let size = (self.width as u32, (self.y + MARGIN) as u32);
            let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
            area.fill(&WHITE).map_err(Error::internal)?;
            self.elements.into_iter().try_for_each(|element| element.draw(&area))?;
            area.present().map_err(Error::internal)?;
        }
        let title = escaped(description);
        Ok(svg.replacen(">\n", &format!(" role=\"img\">\n<title>{title}</title>\n"), 1))
    }
}

impl CanvasElement {
    fn draw(self, area: &DrawingArea<SVGBackend, Shift>) -> Result<()> {
        let drawn = match self {
            Self::Text(text, at, text_format) => area.draw_text(&text, &text_format.style(), at),
            Self::Line(from, to, style) => area.draw(&PathElement::new([from, to], style)),
            Self::Box(from, to, colour) => area.draw(&Rectangle::new([from, to], colour.filled())),
            Self::Circle(at, radius, style) => area.draw(&Circle::new(at, radius, style)),
            Self::Polygon(corners, colour) => area.draw(&Polygon::new(corners, colour.filled())),
        };
        drawn.map_err(Error::internal)
    }
}

impl TextFormat {
    pub fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    pub fn centred(self) -> Self {
        Self { anchor: HPos::Center, ..self }
    }

    pub fn right(self) -> Self {
        Self { anchor: HPos::Right, ..self }
    }

    /// Reading from bottom to top.
    pub fn upright(self) -> Self {
        Self { upright: true, ..self }
    }

    pub fn coloured(self, colour: RGBColor) -> Self {
        Self { colour, ..self }
    }

    /// In black or white, whichever shows better on `ground`.
    pub fn on(self, RGBColor(red, green, blue): RGBColor) -> Self {
        let brightness = 0.299 * f64::from(red) + 0.587 * f64::from(green) + 0.114 * f64::from(blue);
        self.coloured(if brightness < 120.0 { WHITE } else { INK })
    }

    pub fn width(self, text: &str) -> i32 {
        // East Asian letters and emoji come from a fallback font, and are wider than the one measured.
        let wide = text.chars().filter(|&letter| letter >= '\u{2e80}').count() as f64;
        let measured = self.style().font.box_size(text).map_or(0, |(width, _)| width);
        (f64::from(measured) * 0.96 + wide * self.size * 0.6) as i32
    }

    /// Shortened in the middle, since names often differ only at their ends.
    pub fn fit(self, text: &str, width: i32) -> String {
        const MAX_LETTERS: usize = 120;
        let letters: Vec<char> = text.chars().collect();
        let keeping = |kept: usize| match letters.len() - kept {
            0 => text.to_owned(),
            _ => letters[..kept.div_ceil(2)]
                .iter()
                .chain(&['…'])
                .chain(&letters[letters.len() - kept / 2..])
                .collect(),
        };
        let mut shorter = (0..=letters.len().min(MAX_LETTERS)).rev().map(keeping);
        shorter.find(|text| self.width(text) <= width).unwrap_or_default()
    }

    /// Broken at spaces into lines that fit.
    pub fn wrapped(self, text: &str, width: i32) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split(' ') {
            match lines.last_mut() {
                Some(line) if self.width(&format!("{line} {word}")) <= width => *line += &format!(" {word}"),
                _ => lines.push(self.fit(word, width)),
            }
        }
        lines
    }

    fn style(self) -> TextStyle<'static> {
        let weight = if self.bold { FontStyle::Bold } else { FontStyle::Normal };
        let font = FontDesc::new(FontFamily::Name(FONT), self.size * PLOTTERS_SCALE, weight);
        let font = if self.upright { font.transform(FontTransform::Rotate270) } else { font };
        font.color(&self.colour).pos(Pos::new(self.anchor, VPos::Center))
    }
}
