//! A picture as SVG that needs no style sheet, with its legend.

use tacit_base::text::words::{counted, grouped};
use tacit_base::text::xml::escaped;
use tacit_items::graph::EdgeOrigin;

use super::edges::{Direction, EdgeRelation};
use super::geometry::{Point, Rectangle, distance};
use super::picture::{ARROW_WIDTH, EdgeLine, NameBox, NetworkPicture, ROW_HEIGHT, small_width};
use super::shortened;
use crate::diagram::drawing::LINE_HEIGHT;
use crate::diagram::text;

const MARGIN: i32 = 16;
const LEAST_WIDTH: i32 = 620;
const MAX_LISTED: usize = 120;
const INK: &str = "#1a1a1a";
const CONFLICT: &str = "#b3400b";

struct Style {
    origin: EdgeOrigin,
    meaning: &'static str,
    colour: &'static str,
    width: f64,
    dashes: &'static str,
}

const STYLES: [Style; 4] = [
    Style {
        origin: EdgeOrigin::Annotated,
        meaning: "annotated",
        colour: "#4d4d4d",
        width: 1.9,
        dashes: "none",
    },
    Style {
        origin: EdgeOrigin::Extracted,
        meaning: "read by a model",
        colour: "#0072b2",
        width: 1.0,
        dashes: "none",
    },
    Style {
        origin: EdgeOrigin::Inferred,
        meaning: "(inferred by rules)",
        colour: "#00704f",
        width: 1.1,
        dashes: "7 4",
    },
    Style {
        origin: EdgeOrigin::Suggested,
        meaning: "suggested?",
        colour: "#8f4a78",
        width: 1.4,
        dashes: "1.5 4",
    },
];

pub fn draw(picture: &NetworkPicture, title: &str, stamp: Option<&str>) -> String {
    let (width, height) = picture.frame.size();
    let mut page = SvgPage { svg: String::new(), width: (width + 2 * MARGIN).max(LEAST_WIDTH), y: MARGIN };
    if let Some(stamp) = stamp {
        page.paragraph(stamp, "#5c4100");
    }
    page.legend(picture);

    let (left, top) = picture.frame.top_left();
    let shift = (f64::from((page.width - width) / 2) - left, f64::from(page.y + 12) - top);
    page.svg += &format!("<g transform=\"translate({:.0} {:.0})\">\n", shift.0, shift.1);
    page.svg.extend(picture.lines.iter().map(|line| stroke(line, picture)));
    page.svg.extend(picture.lines.iter().filter_map(label));
    page.svg.extend(picture.names.iter().map(name));
    page.svg += "</g>\n";
    page.y += height + 24;
    page.list_unlabelled(picture);

    let SvgPage { svg, width, y } = page;
    let height = y + MARGIN;
    let title = escaped(title);
    let characters = counted(picture.names.len(), "character");
    let pairs = counted(picture.lines.len(), "related pair");
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         role=\"img\" font-family=\"DejaVu Sans, Verdana, sans-serif\" font-size=\"11\">\n\
         <title>{title}: {characters} and {pairs}</title>\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{svg}</svg>\n"
    )
}

/// Filled from the top.
struct SvgPage {
    svg: String,
    width: i32,
    y: i32,
}

impl SvgPage {
    fn paragraph(&mut self, sentences: &str, colour: &str) {
        for line in text::wrap(sentences, (self.width - 2 * MARGIN) * 14 / 11) {
            self.svg += &words(&line, (MARGIN.into(), f64::from(self.y + 8)), colour);
            self.y += ROW_HEIGHT + 3;
        }
    }

    fn legend(&mut self, picture: &NetworkPicture) {
        let relations = || picture.lines.iter().flat_map(|line| &line.edge.relations);
        if relations().next().is_none() {
            return self
                .paragraph(if picture.names.is_empty() { "No characters." } else { "No relations." }, INK);
        }

        self.paragraph(
            "Read along the arrow: “father” pointing from A to B says that A is the father of B.",
            INK,
        );

        let mut x = f64::from(MARGIN);
        let y = f64::from(self.y + 9);
        for style in STYLES.iter().filter(|style| relations().any(|relation| relation.origin == style.origin))
        {
            self.svg += &format!("{}/>\n", path((x, y), (x + 24.0, y), style, style.colour));
            self.svg += &words(style.meaning, (x + 29.0, y), style.colour);
            x += f64::from(small_width(style.meaning) + 36);
        }
        if relations().any(|relation| relation.in_conflict) {
            self.svg += &words("! in conflict", (x, y), CONFLICT);
        }
        self.y += ROW_HEIGHT + 6;
    }

    fn list_unlabelled(&mut self, picture: &NetworkPicture) {
        let unlabelled: Vec<&EdgeLine> = picture.lines.iter().filter(|line| line.label.is_none()).collect();
        if unlabelled.is_empty() {
            return;
        }
        self.paragraph("These relations have no room on a line:", INK);
        let listed: Vec<String> =
            unlabelled.iter().take(MAX_LISTED).map(|line| in_words(line, picture)).collect();
        self.paragraph(&listed.join("  •  "), "#4d4d4d");
        if unlabelled.len() > MAX_LISTED {
            let more = grouped(unlabelled.len() - MAX_LISTED);
            self.paragraph(&format!("The CSV and JSON files hold the other {more} pairs."), INK);
        }
    }
}

fn style(origin: EdgeOrigin) -> &'static Style {
    STYLES.iter().find(|style| style.origin == origin).unwrap_or(&STYLES[0])
}

/// An element that is left open.
fn path(from: Point, to: Point, Style { width, dashes, .. }: &Style, colour: &str) -> String {
    format!(
        "<path d=\"M{:.1} {:.1}L{:.1} {:.1}\" stroke=\"{colour}\" stroke-width=\"{width}\" stroke-dasharray=\"{dashes}\" \
         stroke-opacity=\"0.65\"",
        from.0, from.1, to.0, to.1
    )
}

fn stroke(line: &EdgeLine, picture: &NetworkPicture) -> String {
    let style = style(line.edge.origin());
    let colour = if line.edge.is_in_conflict() { CONFLICT } else { style.colour };
    format!(
        "{}><title>{}</title></path>\n",
        path(line.from, line.to, style, colour),
        escaped(&in_words(line, picture))
    )
}

fn in_words(line: &EdgeLine, picture: &NetworkPicture) -> String {
    let [a, b] = [line.edge.ends.0, line.edge.ends.1].map(|end| shortened(picture.names[end].whole, 60));
    let one = |relation: &EdgeRelation| match relation.direction {
        Direction::Forward => format!("{a} → {b}: {}", relation.text()),
        Direction::Backward => format!("{b} → {a}: {}", relation.text()),
        Direction::Both => format!("{a} ↔ {b}: {}", relation.text()),
    };
    line.edge.relations.iter().map(one).collect::<Vec<_>>().join("; ")
}

fn label(line: &EdgeLine) -> Option<String> {
    let place = line.label?;
    let length = distance(line.from, line.to).max(1e-6);
    let along = ((line.to.0 - line.from.0) / length, (line.to.1 - line.from.1) / length);
    let (left, top) = place.top_left();
    let mut svg = rectangle(place, "rx=\"3\" fill=\"#fff\" stroke=\"#d9d9d9\" stroke-width=\"0.6\"");

    for (relation, row) in line.edge.relations.iter().zip(0..) {
        let y = top + f64::from(2 + ROW_HEIGHT * row + ROW_HEIGHT / 2);
        let colour = if relation.in_conflict { CONFLICT } else { style(relation.origin).colour };
        svg += &arrow((left + 9.5, y), along, relation.direction, colour);
        svg += &words(&relation.text(), (left + f64::from(ARROW_WIDTH), y), colour);
    }
    Some(svg)
}

/// A small arrow that is parallel to its line.
fn arrow((x, y): Point, (across, down): Point, direction: Direction, colour: &str) -> String {
    let heads = match direction {
        Direction::Forward => "M6.5 0L1 -3V3Z",
        Direction::Backward => "M-6.5 0L-1 -3V3Z",
        Direction::Both => "M6.5 0L2 -2.8V2.8ZM-6.5 0L-2 -2.8V2.8Z",
    };
    format!(
        "<path d=\"M-5 0H5{heads}\" transform=\"matrix({across:.3} {down:.3} {:.3} {across:.3} {x:.1} {y:.1})\" \
         fill=\"{colour}\" stroke=\"{colour}\" stroke-linejoin=\"round\"/>\n",
        -down
    )
}

fn name(NameBox { whole, lines, place }: &NameBox) -> String {
    let mut svg = format!("<g font-size=\"14\" text-anchor=\"middle\"><title>{}</title>\n", escaped(whole));
    svg += &rectangle(*place, "rx=\"7\" fill=\"#e9f1f8\" stroke=\"#34516b\" stroke-width=\"1.2\"");
    for (line, row) in lines.iter().zip(0..) {
        let y = place.top_left().1 + f64::from(7 + LINE_HEIGHT * row + LINE_HEIGHT / 2);
        svg += &words(line, (place.centre.0, y), INK);
    }
    svg + "</g>\n"
}

fn rectangle(place: Rectangle, look: &str) -> String {
    let (x, y) = place.top_left();
    let (width, height) = place.size();
    format!("<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width}\" height=\"{height}\" {look}/>\n")
}

/// `y` is the middle of the letters.
fn words(words: &str, (x, y): Point, colour: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{:.1}\" fill=\"{colour}\">{}</text>\n", y + 4.0, escaped(words))
}
