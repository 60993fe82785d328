//! One closed question about a table's rows, for a judge that answers it outside any form.

use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_items::item_table::{ItemTable, TIE, TableRow};

use super::columns::{ItemColumns, JudgedColumns};
use super::rows;
use crate::definition::Definition;
use crate::form::Input;
use crate::form::template::{SectionTemplate, Template};

pub struct Criterion<'a> {
    columns: ItemColumns<'a>,
    /// Among the judged columns.
    place: usize,
}

/// The two answers of a comparison.
pub struct PairSides<'a> {
    pub codes: [&'a str; 2],
    /// The columns that trade places with them: their own, and then their systems'.
    pub columns: Vec<[usize; 2]>,
    pub has_tie: bool,
}

impl<'a> Criterion<'a> {
    /// The `name` may be empty if the form has only one.
    pub fn find(
        definition: &'a Definition,
        template: &'a Template,
        table: &'a ItemTable,
        name: &str,
    ) -> Result<Self> {
        let columns = ItemColumns::find(definition, template, table)?;
        let known = Vec::from_iter(columns.judged.iter().map(|judged| judged.measure));
        let place = known.iter().position(|&own| own == name || (name.is_empty() && known.len() == 1));
        let place = place.ok_or_else(|| {
            let fault = match name {
                _ if known.is_empty() => "the study's form has no closed question about a row.".to_owned(),
                "" => format!("say which criterion the judge answers: {}.", known.join(", ")),
                name => format!("the study has no criterion `{name:.80}`.{}", names::nearest(name, &known)),
            };
            Error::invalid(fault).in_field("criterion")
        })?;
        Ok(Self { columns, place })
    }

    /// The names of all that the form has.
    pub fn names(definition: &Definition, template: &Template, table: &ItemTable) -> Result<Vec<String>> {
        let columns = ItemColumns::find(definition, template, table)?;
        Ok(columns.judged.iter().map(|judged| judged.measure.to_owned()).collect())
    }

    pub fn name(&self) -> &'a str {
        self.judged().measure
    }

    pub fn input(&self) -> &Input {
        &self.judged().input
    }

    /// The label or the set of labels that a table's cell with this `text` would stand for.
    pub fn answer(&self, text: &str) -> Option<String> {
        self.judged().answer(text)
    }

    /// Whether a column of the table answers it under this name.
    pub fn has_model(&self, name: &str) -> bool {
        self.judged().models.iter().any(|(model, _)| model == name)
    }

    /// Under any criterion.
    pub fn is_gold(&self, column: usize) -> bool {
        self.columns.judged.iter().any(|judged| judged.gold == Some(column))
    }

    /// Whether participants see the column.
    pub fn is_shown(&self, column: usize) -> bool {
        self.columns.shown.iter().any(|&(_, shown)| shown == column)
    }

    /// There is nothing in it to judge.
    pub fn is_blank(&self, row: &TableRow) -> bool {
        rows::is_blank(&self.columns, row)
    }

    /// The column in which the rows of one context agree.
    pub fn cluster(&self) -> Option<usize> {
        self.columns.cluster
    }

    /// `None` unless it is a choice between two answers that trade places.
    pub fn sides(&self, template: &'a Template) -> Option<PairSides<'a>> {
        let asks = |section: &&SectionTemplate| {
            section.blocks.iter().any(|block| block.get_ref().measure == self.name())
        };
        let [(first, a), (second, b)] = template.sections.iter().filter(asks).find_map(|it| it.sides())?;
        let offered = self.input().codes()?;
        let is_offered = |code: &str| offered.iter().any(|own| own == code);

        let ItemColumns { table, choice, .. } = self.columns;
        let mut columns = vec![[self.columns.column_for(first)?, self.columns.column_for(second)?]];
        if let (Ok(first), Ok(second)) = (table.column(&choice.system_a), table.column(&choice.system_b)) {
            columns.push([first, second]);
        }
        (is_offered(a) && is_offered(b)).then(|| PairSides {
            codes: [a, b],
            columns,
            has_tie: is_offered(TIE),
        })
    }

    fn judged(&self) -> &JudgedColumns<'a> {
        &self.columns.judged[self.place]
    }
}
