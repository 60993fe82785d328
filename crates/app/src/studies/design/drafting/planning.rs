//! The analysis plan of a form that came without one.

use tacit_base::error::{Error, Result};
use tacit_forms::definition::TableChoice;
use tacit_forms::form::template::{BlockTemplate, InputKind, Repeat, Template};
use tacit_forms::plan::AnalysisPlan;

use crate::studies::design::built_in::BuiltInTemplate;

const WRITTEN: &str = "# Written from the study's form. docs/reference/reports.md describes every key.\n";

/// The plan of `usual` if it knows all that `template` asks about rows, and otherwise one written for the template.
pub fn plan_for(template: &Template, usual: &BuiltInTemplate, table: &TableChoice) -> Result<String> {
    let sections = template.sections.iter().filter(|section| section.repeat == Repeat::Row);
    let blocks = sections.flat_map(|section| &section.blocks).map(toml::Spanned::get_ref);
    let asked: Vec<&BlockTemplate> = blocks.filter(|block| block.input != InputKind::Note).collect();
    let text = with_criteria(usual.plan()?, table)?;
    let plan = AnalysisPlan::parse(&usual.name, &text)?;
    if asked
        .iter()
        .all(|block| plan.measure(&block.measure).is_some_and(|known| known.ordered || !block.ordered))
    {
        return Ok(text);
    }
    Ok(format!(
        "{WRITTEN}format = 1\n{}\n\
         [[measures]]\nname = \"attention\"\ntitle = \"Attention checks\"\nkind = \"check\"\n",
        asked.into_iter().map(entry).collect::<String>()
    ))
}

/// The plan's first measure once for each of the table's criteria, if it has any.
fn with_criteria(plan: String, table: &TableChoice) -> Result<String> {
    if table.criteria.is_empty() {
        return Ok(plan);
    }
    let mut plan: toml::Table = plan.parse().map_err(Error::internal)?;
    if let Some(toml::Value::Array(measures)) = plan.get_mut("measures") {
        let usual = measures.remove(0);
        let named = |(name, _): (&str, &str)| {
            let mut measure = usual.clone();
            measure["name"] = name.into();
            measure
        };
        measures.splice(0..0, table.named_criteria().map(named));
    }
    Ok(format!("{WRITTEN}{plan}"))
}

fn entry(block: &BlockTemplate) -> String {
    let treatment = match block.input {
        InputKind::Choice => format!(
            "ordered = {}\nstatistics = [\"marginals\", \"ceiling\", \"alternative_annotator\"]\n\
             figures = [\"confusion\", \"shares\"]",
            block.ordered
        ),
        InputKind::Several | InputKind::Number | InputKind::Slider => {
            "statistics = [\"ceiling\", \"alternative_annotator\"]".to_owned()
        }
        _ => "kind = \"text\"".to_owned(),
    };
    format!("\n[[measures]]\nname = {}\n{treatment}\n", toml::Value::from(block.measure.as_str()))
}
