//! Finds the columns that a study and its form name.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use tacit_base::error::{Error, Result};
use tacit_base::text::spelling;
use tacit_base::text::spelling::verdicts;
use tacit_items::item_table;
use tacit_items::item_table::{GROUP_TAG, ItemTable};

use crate::definition::{Definition, TableChoice};
use crate::form::template::{
    BlockTemplate, ExhibitContent, ExhibitTemplate, Repeat, SectionTemplate, Template, role,
};
use crate::form::{Choice, Input};

/// Whose answers are in a column that has only a criterion's name.
const UNNAMED_MODEL: &str = "model";

pub(super) struct ItemColumns<'a> {
    pub table: &'a ItemTable,
    pub choice: &'a TableChoice,
    pub id: Vec<usize>,
    /// Rows that agree in it are resampled together.
    pub cluster: Option<usize>,
    /// Each with the name of its tag.
    pub tags: Vec<(String, usize)>,
    /// What the form shows, by field, in the form's order.
    pub shown: Vec<(&'a str, usize)>,
    /// Those that a block `needs`.
    needed: Vec<(&'a str, usize)>,
    pub judged: Vec<JudgedColumns<'a>>,
    /// What is shown above the rest, and may be the same for several rows.
    pub context: Option<usize>,
}

/// A closed question about each row, and the columns that hold answers to it.
pub(super) struct JudgedColumns<'a> {
    pub measure: &'a str,
    pub prompt: &'a str,
    pub input: Input,
    /// It is asked only after some answer to another.
    pub is_follow_up: bool,
    pub options: &'a [Choice],
    /// The codes of the two answers, if they trade places.
    sides: Option<[&'a str; 2]>,
    /// Each code, by the ways in which a cell may spell it.
    spellings: HashMap<String, &'a str>,
    pub models: Vec<(String, usize)>,
    pub gold: Option<usize>,
}

impl<'a> ItemColumns<'a> {
    pub fn find(definition: &'a Definition, template: &'a Template, table: &'a ItemTable) -> Result<Self> {
        let choice = definition.table.as_ref().ok_or_else(|| Error::internal("the study has no [table]"))?;
        let mut tags = Vec::new();
        for name in &choice.tags {
            tags.extend(
                chosen(table, "tags", name)?.map(|at| (format!("{GROUP_TAG}{}", table.columns[at]), at)),
            );
        }
        for (key, name) in choice.systems() {
            tags.extend(chosen(table, key, name)?.map(|at| (key.to_owned(), at)));
        }

        let mut columns = Self {
            table,
            choice,
            id: table.id_columns(&choice.id).map_err(|fault| Error::invalid(format!("for `id`, {fault}")))?,
            cluster: chosen(table, "cluster", &choice.cluster)?.or(chosen(
                table,
                "context",
                &choice.context,
            )?),
            tags,
            shown: Vec::new(),
            needed: Vec::new(),
            judged: Vec::new(),
            context: None,
        };
        for section in &template.sections {
            match section.repeat {
                Repeat::Once => {}
                Repeat::Row => columns.add_section(template, section)?,
                Repeat::Context | Repeat::Item => {
                    let fault = "a study of a table repeats a section with `repeat = \"row\"`.";
                    return Err(template.error(section.id.span(), fault));
                }
            }
        }

        if columns.shown.is_empty() {
            let fault = "the form shows nothing of the table. Give a section `repeat = \"row\"` and `show`.";
            return Err(template.error(0..0, fault));
        }

        columns.add_chosen_answers()?;
        columns.check_answers_are_hidden(template)?;
        Ok(columns)
    }

    fn add_section(&mut self, template: &'a Template, section: &'a SectionTemplate) -> Result<()> {
        for (field, span) in fields(section) {
            if let Some(column) = self.locate(template, field, span)?
                && self.shown.iter().all(|&(known, _)| known != field)
            {
                self.shown.push((field, column));
            }
        }

        let sides = if section.swap.is_some() { 2 } else { 1 };
        let named = |exhibit: &'a ExhibitTemplate| match &exhibit.content {
            ExhibitContent::Field(field) => Some((field.as_str(), self.column_for(field)?)),
            _ => None,
        };
        let shown: Vec<(&str, usize)> = section.show.iter().filter_map(named).collect();
        let is_side = |field| section.sides().into_iter().flatten().any(|(side, _)| side == field);
        let first = shown.first().filter(|&&(field, _)| shown.len() > sides && !is_side(field));
        self.context = self.context.or(first.map(|&(_, column)| column));

        for block in &section.blocks {
            let is_in_prompt = |name: &&String| block.get_ref().prompt.contains(&format!("{{{name}}}"));
            if let Some(name) = self.table.columns.iter().find(is_in_prompt) {
                let fault =
                    format!("`{{{name}}}` would stay as it is in the prompt. Put the column in `show`.");
                return Err(template.error(block.span(), &fault));
            }
            if let Some(field) = &block.get_ref().needs {
                let column = self.locate(template, field, block.span())?;
                self.needed.extend(column.map(|column| (field.as_str(), column)));
            }
        }

        let blocks = section.blocks.iter().map(toml::Spanned::get_ref);
        for block in blocks.filter(|block| block.input.is_judged()) {
            let judged = self.judged(template, section, block)?;
            self.judged.push(judged);
        }
        Ok(())
    }

    /// `None` for a context or a prompt that the study does not have.
    fn locate(&self, template: &Template, field: &str, span: Range<usize>) -> Result<Option<usize>> {
        match self.choice.shown().into_iter().find(|&(name, _)| role(field) == Some(name)) {
            Some((name, "")) if !matches!(name, "context" | "prompt") => Err(template.error(
                span,
                &format!("the form shows a column as `{name}`, and none is chosen. Set `{name}` in [table]."),
            )),
            Some((name, column)) => chosen(self.table, name, column),
            None => self.table.column(field).map(Some).map_err(|fault| template.error(span, &fault)),
        }
    }

    fn judged(
        &self,
        template: &'a Template,
        section: &'a SectionTemplate,
        block: &'a BlockTemplate,
    ) -> Result<JudgedColumns<'a>> {
        let column = |name: &str, span| self.table.column(name).map_err(|fault| template.error(span, &fault));
        let mut models = Vec::new();
        if let Some(named) = &block.models {
            for (model, name) in named.get_ref().pairs() {
                models.push((model.to_owned(), column(name, named.span())?));
            }
        }

        let options = template.options(block).unwrap_or_default();
        // Of two that are spelled alike the later stays, so that a code wins over a label.
        let wordings = options.iter().flat_map(|it| [(&it.hint, it), (&it.label, it)]);
        let spellings =
            wordings.chain(options.iter().map(|it| (&it.code, it))).filter(|(word, _)| !word.is_empty());
        let mut spellings: HashMap<String, &str> =
            spellings.map(|(word, it)| (spelling::key(word), &*it.code)).collect();
        for (field, code) in section.sides().into_iter().flatten() {
            let name = self.column_for(field).map(|column| spelling::key(&self.table.columns[column]));
            spellings.extend(name.map(|name| (name, code)));
        }

        Ok(JudgedColumns {
            measure: &block.measure,
            prompt: &block.prompt,
            input: template.input(block),
            is_follow_up: block.when.is_some(),
            options,
            sides: section.sides().map(|sides| sides.map(|(_, code)| code)),
            spellings,
            models,
            gold: block.gold.as_ref().map(|name| column(name.get_ref(), name.span())).transpose()?,
        })
    }

    /// The `models` and `gold` of `[table]` answer the criterion that they are named after, or else the
    /// form's first closed question.
    fn add_chosen_answers(&mut self) -> Result<()> {
        let Self { table, choice, .. } = *self;
        for name in &choice.models {
            let Some(column) = chosen(table, "models", name)? else { continue };
            let name = &table.columns[column];
            let (criterion, model) = match choice.criterion_in(name) {
                Some((criterion, rest)) if rest.is_empty() => (Some(criterion), UNNAMED_MODEL.to_owned()),
                Some((criterion, rest)) => (Some(criterion), rest),
                None if choice.criteria.len() > 1 => {
                    return Err(Error::invalid(format!(
                        "the column `{name}` is named after none of the criteria. Rename it, or take it out of `models`."
                    )));
                }
                None => (None, name.clone()),
            };
            let models = &mut self.answered_by(criterion)?.models;
            if criterion.is_some() && models.iter().any(|(other, _)| *other == model) {
                let fault =
                    format!("`{name}` and another column are both `{model}`'s answers to one criterion.");
                return Err(Error::invalid(fault + " Rename one."));
            }
            models.push((model, column));
        }

        if let Some(column) = chosen(table, "gold", &choice.gold)? {
            let criterion = choice.criterion_in(&table.columns[column]).map(|(criterion, _)| criterion);
            self.answered_by(criterion)?.gold.get_or_insert(column);
        }
        Ok(())
    }

    fn answered_by(&mut self, criterion: Option<&str>) -> Result<&mut JudgedColumns<'a>> {
        let criterion = criterion.or_else(|| Some(self.choice.named_criteria().next()?.0));
        let found = self.judged.iter_mut().find(|judged| criterion.is_none_or(|name| name == judged.measure));
        found.ok_or_else(|| {
            Error::invalid("[table] has `models` or `gold`, but the form has no choice about a row.")
        })
    }

    fn check_answers_are_hidden(&self, template: &Template) -> Result<()> {
        let holds_answers = |column: &usize| self.answer_columns().any(|other| other == *column);
        for (field, span) in template.sections.iter().flat_map(fields) {
            if let Some(column) = self.column_for(field).filter(holds_answers) {
                let fault = format!(
                    "the column `{}` holds answers, so participants must not be shown it. Choose another.",
                    self.table.columns[column]
                );
                // What stands in braces was chosen in [table].
                return Err(if role(field).is_some() {
                    Error::invalid(fault)
                } else {
                    template.error(span, &fault)
                });
            }
        }
        Ok(())
    }

    /// The column behind one of the form's fields.
    pub fn column_for(&self, field: &str) -> Option<usize> {
        self.shown.iter().chain(&self.needed).find(|&&(known, _)| known == field).map(|&(_, column)| column)
    }

    pub fn has_sides(&self) -> bool {
        self.judged.iter().any(|judged| judged.sides.is_some())
    }

    pub fn used(&self) -> BTreeSet<usize> {
        let fields = self.shown.iter().chain(&self.needed).map(|&(_, column)| column);
        let roles = self.choice.shown().into_iter().filter_map(|(_, name)| self.table.column(name).ok());
        let about = self.id.iter().chain(&self.cluster).copied().chain(self.tag_columns());
        fields.chain(roles).chain(about).chain(self.answer_columns()).collect()
    }

    pub fn tag_columns(&self) -> impl Iterator<Item = usize> {
        self.tags.iter().map(|&(_, column)| column)
    }

    fn answer_columns(&self) -> impl Iterator<Item = usize> {
        self.judged
            .iter()
            .flat_map(|judged| judged.models.iter().map(|&(_, column)| column).chain(judged.gold))
    }

    /// What participants do not see of a row: its answers and tags, each under its column's name.
    pub fn facts(&self, cells: &[String]) -> Vec<(String, String)> {
        let filled = self.answer_columns().chain(self.tag_columns()).filter(|&at| !cells[at].is_empty());
        filled.map(|at| (self.table.columns[at].clone(), cells[at].clone())).collect()
    }
}

impl<'a> JudgedColumns<'a> {
    /// The label or the set of labels that a cell stands for, if any.
    pub fn answer(&self, cell: &str) -> Option<String> {
        match self.input {
            Input::Several { .. } => self.input.read(cell),
            _ => self.code(cell).map(str::to_owned),
        }
    }

    fn code(&self, cell: &str) -> Option<&'a str> {
        let spelled = |text: &str| {
            self.spellings.get(&spelling::key(text)).copied().or_else(|| {
                match (self.sides?, item_table::verdict(text)?) {
                    ([first, _], "a") => Some(first),
                    ([_, second], "b") => Some(second),
                    (_, tie) => self.spellings.get(tie).copied(),
                }
            })
        };
        // Between two answers, True is not the first.
        let is_flag = self.sides.is_some() && ["true", "false"].contains(&spelling::key(cell).as_str());
        spelled(cell)
            .or_else(|| spelled(&verdicts::label_in(cell, &|key| !is_flag && spelled(key).is_some())?))
    }
}

/// The fields that a section shows, each with its place in the form's file.
fn fields(section: &SectionTemplate) -> impl Iterator<Item = (&str, Range<usize>)> {
    let exhibits = section.show.iter().chain(section.blocks.iter().flat_map(|block| &block.get_ref().show));
    exhibits.filter_map(|exhibit| match &exhibit.content {
        ExhibitContent::Field(field) => Some((field.as_str(), exhibit.span.clone())),
        _ => None,
    })
}

/// The column that a key of `[table]` names, if it names one.
fn chosen(table: &ItemTable, key: &str, name: &str) -> Result<Option<usize>> {
    let column = (!name.is_empty()).then(|| table.column(name)).transpose();
    column.map_err(|fault| Error::invalid(format!("for `{key}`, {fault}")))
}
