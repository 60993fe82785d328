//! The report as one web page.

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tera::{Context, Tera};

use super::sections::{Figure, FilledSection, ReportBlock};
use super::table::{ColumnStyle, FormattedCell, ReportTable};
use super::{Overview, Report};
use crate::plot::Medium;

#[derive(Serialize)]
struct OverviewView<'a> {
    basis: &'a str,
    summary: &'a [String],
    caveats: &'a [String],
    blocks: Vec<BlockView>,
}

#[derive(Serialize)]
struct SectionView<'a> {
    name: &'a str,
    title: &'a str,
    introduction: &'a str,
    blocks: Vec<BlockView>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum BlockView {
    Table {
        number: usize,
        title: String,
        note: String,
        columns: Vec<Heading>,
        rows: Vec<TableRowView>,
        footnotes: Vec<Footnote>,
    },
    Figure {
        number: usize,
        caption: String,
        svg: String,
        /// The same, laid out for a phone.
        narrow_svg: String,
    },
    Remark {
        text: String,
    },
}

#[derive(Serialize)]
pub(super) struct Heading {
    title: String,
    role: ColumnStyle,
}

#[derive(Serialize)]
pub(super) struct TableRowView {
    /// Whether it belongs to the same group as the row above.
    continues: bool,
    cells: Vec<CellView>,
}

#[derive(Serialize)]
struct CellView {
    role: ColumnStyle,
    /// A name such as `gpt-4o` must not break at its hyphen.
    unbroken: bool,
    #[serde(flatten)]
    shown: FormattedCell,
}

#[derive(Serialize)]
pub(super) struct Footnote {
    letter: char,
    text: String,
}

const TEMPLATE: &str = "report/report.html";
const LONGEST_UNBROKEN: usize = 30;

pub fn render(report: &Report) -> Result<String> {
    let mut tera = Tera::new();
    let templates = [
        ("report/blocks.html", include_str!("../../../../templates/report/blocks.html")),
        (TEMPLATE, include_str!("../../../../templates/report/report.html")),
    ];
    tera.add_raw_templates(templates).map_err(Error::internal)?;

    let mut context = Context::new();
    context.insert("style", include_str!("../../../../templates/report/report.css"));
    context.insert("kind", report.kind);
    context.insert("title", report.title);
    context.insert("stamp", &report.stamp);
    context.insert("findings", report.findings);
    context.insert("warnings", report.warnings);
    context.insert("notes", report.notes);
    context.insert("methods", &(!report.is_empty).then_some(report.methods));

    let mut numbers = Numbers::default();
    let mut overview = None;
    if let Some(Overview { basis, summary, caveats, blocks }) = &report.overview {
        overview =
            Some(OverviewView { basis, summary, caveats, blocks: numbers.views(blocks, report.stamp)? });
    }
    let mut sections = Vec::new();
    for FilledSection { name, title, introduction, blocks } in &report.sections {
        sections.push(SectionView {
            name,
            title,
            introduction,
            blocks: numbers.views(blocks, report.stamp)?,
        });
    }
    sections.retain(|section| !section.blocks.is_empty());
    context.insert("overview", &overview);
    context.insert("sections", &sections);

    tera.render(TEMPLATE, &context).map_err(Error::internal)
}

/// How many tables and figures the page has so far.
#[derive(Default)]
struct Numbers {
    tables: usize,
    figures: usize,
}

impl Numbers {
    fn views(&mut self, blocks: &[ReportBlock], stamp: Option<&str>) -> Result<Vec<BlockView>> {
        let mut views = Vec::new();
        for block in blocks {
            match block {
                ReportBlock::Table(table) if table.shown() == 0 => {}
                ReportBlock::Table(table) => {
                    self.tables += 1;
                    views.push(table_view(table, self.tables));
                }
                ReportBlock::Remark(text) => views.push(BlockView::Remark { text: text.clone() }),
                ReportBlock::Figure(figure) => {
                    self.figures += 1;
                    views.push(figure_view(figure, self.figures, stamp)?);
                }
            }
        }
        Ok(views)
    }
}

pub(super) fn figure_view(figure: &Figure, number: usize, stamp: Option<&str>) -> Result<BlockView> {
    Ok(BlockView::Figure {
        number,
        caption: figure.caption.clone(),
        svg: figure.svg(stamp, Medium::Paper)?,
        narrow_svg: figure.svg(stamp, Medium::Phone)?,
    })
}

pub(super) fn table_view(table: &ReportTable, number: usize) -> BlockView {
    let (rows, footnotes) = table.show();
    let row = |cells: Vec<FormattedCell>| TableRowView {
        continues: table.columns[0].style == ColumnStyle::Group && cells[0].text.is_empty(),
        cells: cells
            .into_iter()
            .zip(&table.columns)
            .map(|(shown, column)| CellView::new(column.style, shown))
            .collect(),
    };

    BlockView::Table {
        number,
        title: table.title.clone(),
        note: table.full_note(),
        columns: table
            .columns
            .iter()
            .map(|column| Heading { title: tie_symbol(&column.title), role: column.style })
            .collect(),
        rows: rows.into_iter().map(row).collect(),
        footnotes: footnotes.into_iter().map(|(letter, text)| Footnote { letter, text }).collect(),
    }
}

impl CellView {
    fn new(role: ColumnStyle, shown: FormattedCell) -> Self {
        let is_short_word = !shown.text.contains(' ') && shown.text.chars().count() <= LONGEST_UNBROKEN;
        Self { role, unbroken: role != ColumnStyle::Prose && is_short_word, shown }
    }
}

/// Keeps a last word such as "p" or "κ" on the line of the word before it.
fn tie_symbol(title: &str) -> String {
    match title.rsplit_once(' ') {
        Some((words, symbol)) if symbol.chars().count() <= 2 => format!("{words}\u{a0}{symbol}"),
        _ => title.to_owned(),
    }
}
