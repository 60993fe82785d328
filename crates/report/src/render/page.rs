//! The report as one web page.

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tera::{Context, Tera};

use super::Report;
use super::sections::{FilledSection, ReportBlock};
use super::table::{ColumnStyle, FormattedCell, ReportTable};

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
    tera.add_raw_template(TEMPLATE, include_str!("../../../../templates/report/report.html"))
        .map_err(Error::internal)?;

    let mut context = Context::new();
    context.insert("style", include_str!("../../../../templates/report/report.css"));
    context.insert("kind", report.kind);
    context.insert("title", report.title);
    context.insert("stamp", &report.stamp);
    context.insert("findings", report.findings);
    context.insert("warnings", report.warnings);
    context.insert("notes", report.notes);
    context.insert("methods", &(!report.is_empty).then_some(report.methods));
    context.insert("sections", &views(report)?);

    tera.render(TEMPLATE, &context).map_err(Error::internal)
}

fn views<'a>(report: &'a Report) -> Result<Vec<SectionView<'a>>> {
    let mut tables = 0;
    let mut figures = 0;
    let mut views = Vec::new();
    for FilledSection { name, title, introduction, blocks: contents } in &report.sections {
        let mut blocks = Vec::new();
        for block in contents {
            match block {
                ReportBlock::Table(table) if table.shown() == 0 => {}
                ReportBlock::Table(table) => {
                    tables += 1;
                    blocks.push(table_view(table, tables));
                }
                ReportBlock::Remark(text) => blocks.push(BlockView::Remark { text: text.clone() }),
                ReportBlock::Figure(figure) => {
                    figures += 1;
                    blocks.push(BlockView::Figure {
                        number: figures,
                        caption: figure.caption.clone(),
                        svg: figure.svg(report.stamp)?,
                    });
                }
            }
        }
        views.push(SectionView { name, title, introduction, blocks });
    }

    views.retain(|view| !view.blocks.is_empty());
    Ok(views)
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
