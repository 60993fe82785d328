//! Lays a form's rows out on pages.

use std::collections::BTreeMap;

use tacit_base::error::Result;
use tacit_base::text::words::{sentence_case, shortened};
use tacit_items::item_table::{LABEL_TAG, SCORE_TAG, SHOWN_FIRST};

use super::AssignedRow;
use super::columns::ItemColumns;
use crate::compose::builder::FormBuilder;
use crate::form::template::{BlockTemplate, ExhibitContent, ExhibitTemplate, Repeat, SectionTemplate};
use crate::form::{
    ATTENTION, Block, DisplayCondition, Exhibit, Input, ON_CHECKS, Page, Question, QuestionSubject, Stimulus,
};

/// A page takes rows until it has about two phone screens of reading, or this many.
const PAGE_CHARS: usize = 1200;
const ROWS_IN_A_GRID: usize = 10;
const CARDS_ON_A_PAGE: usize = 4;
/// With more options than this, a row gets a page of its own.
const LONG_LIST: usize = 50;
/// A longer text gets a card of its own.
const GRID_CHARS: usize = 400;
/// Of a row's words, reports and exports repeat no more than this.
const QUOTED_CHARS: usize = 2000;
/// A label that stands for the name of the column shown.
const COLUMN_NAME: &str = "{column}";

pub(super) fn fill(builder: &mut FormBuilder, columns: &ItemColumns, dealt: &[AssignedRow]) -> Result<()> {
    builder.key.contexts = dealt.iter().map(|it| it.row.context.clone()).collect();
    let template = builder.template;
    for section in &template.sections {
        if section.repeat == Repeat::Once {
            builder.add_section(section, &[])?;
            continue;
        }
        let rounds =
            dealt.iter().enumerate().map(|(place, &dealt)| RowQuestions { columns, section, place, dealt });
        let mut steps: Vec<Vec<Vec<Block>>> = rounds.map(|round| round.pages(builder)).collect();
        steps.retain(|pages| !pages.is_empty());
        if section.blocks.len() == 1 {
            let blocks = steps.into_iter().flatten().flatten().collect();
            steps = share_pages(blocks).into_iter().map(|page| vec![page]).collect();
        }
        if steps.is_empty() {
            continue;
        }
        let number = builder.open_section(section)?;
        let count = steps.len();
        for (step, pages) in (1..).zip(steps) {
            let page = |blocks| Page { section: number, context: None, step: Some((step, count)), blocks };
            builder.form.pages.extend(pages.into_iter().map(page));
        }
    }
    Ok(())
}

/// Puts several rows' blocks on each page, and as one grid if each is a choice about one short text.
fn share_pages(blocks: Vec<Block>) -> Vec<Vec<Block>> {
    let chars =
        |block: &Block| block.show.iter().map(|it| it.stimulus.to_string().chars().count()).sum::<usize>();
    let fits_grid = |block: &Block| {
        block.show.len() == 1 && chars(block) <= GRID_CHARS && matches!(block.input, Input::Choice { .. })
    };
    let as_grid = blocks.iter().all(|block| fits_grid(block) && block.input == blocks[0].input);
    let is_long_list =
        |block: &Block| matches!(&block.input, Input::Choice { options } if options.len() > LONG_LIST);
    let most = match as_grid {
        _ if blocks.iter().any(is_long_list) => 1,
        true => ROWS_IN_A_GRID,
        false => CARDS_ON_A_PAGE,
    };

    // Even pages, so that 11 rows are not 10 and 1.
    let most = blocks.len().div_ceil(blocks.len().div_ceil(most).max(1));
    let mut pages: Vec<Vec<Block>> = Vec::new();
    for block in blocks {
        match pages.last_mut() {
            Some(page)
                if page.len() < most
                    && page.iter().chain([&block]).map(chars).sum::<usize>() <= PAGE_CHARS =>
            {
                page.push(block);
            }
            _ => pages.push(vec![block]),
        }
    }
    if as_grid { pages.into_iter().map(|page| Vec::from_iter(grid(page))).collect() } else { pages }
}

fn grid(blocks: Vec<Block>) -> Option<Block> {
    let rows = blocks.iter().flat_map(|block| block.questions.iter().zip(&block.show));
    let questions =
        rows.map(|(question, shown)| Question { id: question.id.clone(), row: Some(shown.stimulus.clone()) });
    let questions = questions.collect();
    Some(Block { show: Vec::new(), questions, ..blocks.into_iter().next()? })
}

/// One section's questions about one row.
struct RowQuestions<'a> {
    columns: &'a ItemColumns<'a>,
    section: &'a SectionTemplate,
    /// The row's place on its form.
    place: usize,
    dealt: AssignedRow<'a>,
}

impl RowQuestions<'_> {
    fn pages(&self, builder: &mut FormBuilder) -> Vec<Vec<Block>> {
        let (mut pages, mut asked) = (Vec::new(), BTreeMap::new());
        for templates in self.section.blocks.chunk_by(|_, next| !next.get_ref().new_page) {
            let mut page: Vec<Block> = Vec::new();
            let earlier = asked.clone();
            for template in templates.iter().map(toml::Spanned::get_ref) {
                let Some(mut block) = self.block(builder, template, &earlier) else { continue };
                asked.extend(block.questions.first().map(|it| (template.measure.as_str(), it.id.clone())));
                // The row must be in view whichever follow-ups are hidden.
                if !page.iter().any(|above| above.condition.is_none() || above.condition == block.condition) {
                    block.show.splice(0..0, self.exhibits(&self.section.show));
                }
                page.push(block);
            }
            pages.extend((!page.is_empty()).then_some(page));
        }
        pages
    }

    /// `None` if the block does not apply to this row.
    fn block(
        &self,
        builder: &mut FormBuilder,
        template: &BlockTemplate,
        earlier: &BTreeMap<&str, String>,
    ) -> Option<Block> {
        if let Some(field) = &template.needs {
            self.cell(field)?;
        }
        let condition = match template.when.as_ref().map(toml::Spanned::get_ref) {
            Some(when) => Some(DisplayCondition {
                question: earlier.get(when.measure.as_str())?.clone(),
                any_of: when.is.clone(),
            }),
            None => None,
        };

        let mut input = builder.template.input(template);
        let subject = self.subject(template);
        for code in input.codes().unwrap_or_default() {
            let scale = builder.key.scales.entry(subject.measure.clone()).or_default();
            scale.extend((!scale.contains(&code)).then_some(code));
        }

        // The labels stay where they are, so that an answer is stored in the table's own terms.
        if let Input::Choice { options } = &mut input {
            options
                .iter_mut()
                .for_each(|option| option.code = self.traded(&option.code, |(_, code)| code).to_owned());
        }

        Some(Block {
            show: self.exhibits(&template.show),
            prompt: template.prompt.clone(),
            hint: template.hint.clone(),
            questions: Vec::from_iter((input != Input::Note).then(|| builder.ask(None, subject))),
            input,
            optional: template.optional,
            condition,
        })
    }

    fn subject(&self, template: &BlockTemplate) -> QuestionSubject {
        let row = self.dealt.row;
        let measure = template.measure.as_str();
        let cluster = self.columns.cluster.filter(|_| !row.is_gold());
        let text = shortened(&self.columns.describe(row.cells, cluster), QUOTED_CHARS);
        let mut tags = row.tags.clone();
        let first = self.section.sides().map(|sides| sides[usize::from(self.dealt.swapped)].1);
        tags.extend(first.map(|code| (SHOWN_FIRST.to_owned(), code.to_owned())));
        let labels = row.labels.get(measure).map_or(&[][..], Vec::as_slice);
        let (measure, item, expected) = match row.gold.get(measure) {
            // With another right answer it is another check.
            Some(&gold) => (ATTENTION.to_owned(), format!("{}/{measure}-{gold}", row.id), Some(gold)),
            None if row.is_gold() => (format!("{measure}{ON_CHECKS}"), row.id.clone(), None),
            None => {
                tags.extend(
                    labels.iter().map(|&(model, code)| (format!("{LABEL_TAG}{model}"), code.to_owned())),
                );
                let scores = row.scores.get(measure).into_iter().flatten();
                tags.extend(scores.map(|(model, score)| (format!("{SCORE_TAG}{model}"), score.to_string())));
                (measure.to_owned(), row.id.clone(), self.first_model_answer(measure, labels))
            }
        };

        let expected = expected.map(str::to_owned);
        QuestionSubject {
            measure,
            item,
            context: Some(self.place),
            statements: Vec::new(),
            text,
            expected,
            tags,
        }
    }

    /// Always the same model's, so that an export's `model_answer` never mixes two.
    fn first_model_answer<'l>(&self, measure: &str, labels: &[(&str, &'l str)]) -> Option<&'l str> {
        let (first, _) =
            self.columns.judged.iter().find(|judged| judged.measure == measure)?.models.first()?;
        labels.first().filter(|&&(model, _)| model == first).map(|&(_, code)| code)
    }

    fn exhibits(&self, templates: &[ExhibitTemplate]) -> Vec<Exhibit> {
        let exhibit = |template: &ExhibitTemplate| {
            let mut label = template.label.clone();
            let stimulus = match &template.content {
                ExhibitContent::Text(text) => Stimulus::Text(text.clone()),
                ExhibitContent::Triplet(triplet) => Stimulus::Triplet(triplet.clone()),
                ExhibitContent::Field(field) => {
                    if label == COLUMN_NAME {
                        label = sentence_case(&self.columns.table.columns[self.columns.column_for(field)?]);
                    }
                    Stimulus::Text(self.cell(self.traded(field, |(field, _)| field))?.to_owned())
                }
            };
            Some(Exhibit { label, stimulus })
        };
        templates.iter().filter_map(exhibit).collect()
    }

    /// `None` if it is empty.
    fn cell(&self, field: &str) -> Option<&str> {
        Some(self.dealt.row.cells[self.columns.column_for(field)?].as_str()).filter(|cell| !cell.is_empty())
    }

    /// The other side's field or code, as `part` picks, if `name` is a side's and the sides trade places.
    fn traded<'s>(&'s self, name: &'s str, part: fn((&'s str, &'s str)) -> &'s str) -> &'s str {
        match self.section.sides().filter(|_| self.dealt.swapped).map(|sides| sides.map(part)) {
            Some([first, second]) if name == first => second,
            Some([first, second]) if name == second => first,
            _ => name,
        }
    }
}
