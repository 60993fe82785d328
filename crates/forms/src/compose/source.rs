//! The kinds of source. To add one, give it a variant here, and a module that `materials` in `compose.rs` calls.

use tacit_base::error::{Error, Result};
use tacit_items::extraction::{Extraction, Run};
use tacit_items::graph::{Graph, GraphRun};
use tacit_items::item_table::ItemTable;
use tacit_reasoner::Rules;

use crate::definition::{Provenance, SourceKind};

pub struct ItemSource {
    pub provenance: Provenance,
    pub content: SourceContent,
}

pub enum SourceContent {
    Iie(Vec<Extraction>),
    /// With the rules that they were made under.
    Relations(Vec<Graph>, Rules),
    Rules(Rules),
    Table(ItemTable),
    None,
}

impl ItemSource {
    /// For a study that asks only its form's own questions.
    pub fn none() -> Self {
        Self { provenance: Provenance::default(), content: SourceContent::None }
    }

    pub fn of_graphs(run: GraphRun) -> Result<Self> {
        let rules = match run.own_rules() {
            Some(text) => {
                Rules::parse(&format!("the rules of {}", run.name), text).map_err(Error::invalid)?
            }
            None => Rules::built_in().clone(),
        };
        let GraphRun { name, model, model_use, example, prompts, documents, .. } = run;
        let provenance = Provenance { name, kind: SourceKind::Relations, model, model_use, example, prompts };
        Ok(Self { provenance, content: SourceContent::Relations(documents, rules) })
    }

    pub fn of_rules(name: String, rules: Rules) -> Self {
        let provenance = Provenance { name, kind: SourceKind::Rules, ..Provenance::default() };
        Self { provenance, content: SourceContent::Rules(rules) }
    }

    /// It is called the same whatever its file is, so that a row is one item in every version of a study.
    pub fn of_table(table: ItemTable, example: bool) -> Self {
        let provenance = Provenance {
            name: "table".to_owned(),
            kind: SourceKind::Table,
            example,
            ..Provenance::default()
        };
        Self { provenance, content: SourceContent::Table(table) }
    }

    pub fn name(&self) -> &str {
        &self.provenance.name
    }
}

impl From<Run> for ItemSource {
    fn from(Run { name, model, model_use, example, prompts, contexts, .. }: Run) -> Self {
        let provenance = Provenance { name, kind: SourceKind::Iie, model, model_use, example, prompts };
        Self { provenance, content: SourceContent::Iie(contexts) }
    }
}
