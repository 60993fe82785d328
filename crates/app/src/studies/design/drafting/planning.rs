//! The analysis plan of a form that came without one.

use tacit_base::error::Result;
use tacit_forms::form::template::{BlockTemplate, InputKind, Repeat, Template};
use tacit_forms::plan::AnalysisPlan;

use crate::studies::design::built_in::BuiltInTemplate;

/// The plan of `usual` if it knows all that `template` asks about rows, and otherwise one written for the template.
pub fn plan_for(template: &Template, usual: &BuiltInTemplate) -> Result<String> {
    let sections = template.sections.iter().filter(|section| section.repeat == Repeat::Row);
    let blocks = sections.flat_map(|section| &section.blocks).map(toml::Spanned::get_ref);
    let asked: Vec<&BlockTemplate> = blocks.filter(|block| block.input != InputKind::Note).collect();
    let text = usual.plan()?;
    let plan = AnalysisPlan::parse(&usual.name, &text)?;
    if asked
        .iter()
        .all(|block| plan.measure(&block.measure).is_some_and(|known| known.ordered || !block.ordered))
    {
        return Ok(text);
    }
    Ok(format!(
        "# Written from the study's form. docs/report.md describes every key.\nformat = 1\n{}\n\
         [[measures]]\nname = \"attention\"\ntitle = \"Attention checks\"\nkind = \"check\"\n",
        asked.into_iter().map(entry).collect::<String>()
    ))
}

fn entry(block: &BlockTemplate) -> String {
    let treatment = match block.input {
        InputKind::Choice => format!(
            "ordered = {}\nstatistics = [\"marginals\", \"ceiling\", \"alternative_annotator\"]\n\
             figures = [\"confusion\", \"shares\"]",
            block.ordered
        ),
        _ => "kind = \"text\"".to_owned(),
    };
    format!("\n[[measures]]\nname = {}\n{treatment}\n", toml::Value::from(block.measure.as_str()))
}
