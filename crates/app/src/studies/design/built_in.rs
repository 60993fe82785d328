//! The questionnaires that come with Tacit. Each is a template in `forms/` and a plan in `analysis/` of the
//! same name, and an entry in `forms/built-in.toml`.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use tacit_base::error::{Error, Remedy, Result};
use tacit_base::text::names;
use tacit_forms::definition::{
    Definition, Draft, OrphanedSettings, RuleChoice, SampleSettings, SourceKind, TableChoice,
};
use tacit_forms::language;

use super::translation;
use super::translation::Translation;
use crate::assets;

const SCALES: &str = "\n[scale]\n";

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BuiltInTemplate {
    pub name: String,
    /// What it asks about.
    pub source: SourceKind,
    /// What the console calls it, and says of it.
    pub label: String,
    pub summary: String,
    /// What a new study of it begins with.
    pub title: String,
    /// What a study of a table asks until its organiser words it.
    #[serde(default)]
    pub question: String,
    purpose: String,
    /// For a table, it follows from the length of the rows.
    #[serde(default)]
    contexts_per_form: usize,
    /// Commented TOML for the settings that go with its source.
    #[serde(default)]
    settings: String,
}

/// What the file of a new study says of its language.
#[derive(Clone, Copy, Default)]
pub(crate) struct FileLanguage<'a> {
    /// The tag that its organiser gave.
    pub asked: Option<&'a str>,
    /// For its title, consent and question.
    pub translation: Option<&'a Translation>,
}

pub fn all() -> Result<&'static [BuiltInTemplate]> {
    #[derive(Deserialize)]
    struct ListedTemplate {
        form: Vec<BuiltInTemplate>,
    }
    static ALL: LazyLock<Result<ListedTemplate, String>> = LazyLock::new(|| {
        let text = assets::FORMS.text("built-in.toml").map_err(|error| error.to_string())?;
        toml::from_str(&text).map_err(|error| error.to_string())
    });
    ALL.as_ref().map(|listed| listed.form.as_slice()).map_err(Error::internal)
}

pub fn named(name: &str) -> Result<&'static BuiltInTemplate> {
    let all = all()?;
    all.iter().find(|form| form.name == name).ok_or_else(|| {
        let nearest = names::nearest(name, all.iter().map(|form| &form.name));
        Error::invalid(format!("no built-in form or plan is called `{name}`.{nearest}"))
    })
}

/// The first that is listed for this kind of source.
pub fn usual(kind: SourceKind) -> Result<&'static BuiltInTemplate> {
    all()?.iter().find(|form| form.source == kind).ok_or_else(|| Error::internal("a source has no form"))
}

impl<'a> FileLanguage<'a> {
    /// A form of the study's own, given as its TOML, decides whatever was `asked`.
    pub(crate) fn new(asked: Option<&'a str>, own_form: Option<&str>) -> Result<Self> {
        asked.map_or(Ok(()), language::check_tag).map_err(Error::invalid)?;
        // A form that cannot be read is refused later, with its line.
        let own_form = own_form.map(|text| text.parse::<toml::Table>().unwrap_or_default());
        let shown = own_form.as_ref().map_or(asked, |form| form.get("language")?.as_str());
        Ok(Self { asked, translation: shown.map_or(Ok(None), translation::for_tag)? })
    }
}

impl BuiltInTemplate {
    /// In English, and with the questions about the participant that all forms share.
    pub fn template(&self) -> Result<String> {
        let form = assets::FORMS.text(&format!("{}.toml", self.name))?;
        let demographics = assets::FORMS.text("demographics.toml")?;
        let parts = demographics.split_once(SCALES).and_then(|(_, rest)| rest.split_once("\n\n"));
        let (scales, section) = parts.ok_or_else(|| Error::internal("demographics.toml has no scales"))?;

        // A file can open [scale] only once.
        Ok(match form.split_once(SCALES) {
            Some((before, after)) => format!("{before}{SCALES}{scales}\n{after}\n{section}"),
            None => format!("{form}{SCALES}{scales}\n\n{section}"),
        })
    }

    pub fn plan(&self) -> Result<String> {
        assets::ANALYSIS.text(&format!("{}.toml", self.name))
    }

    pub fn check_fits(&self, kind: SourceKind) -> Result<()> {
        let problem = format!("the form `{}` is for a study of {}.", self.name, self.source.noun());
        let remedy = match (self.source, kind) {
            (own, _) if own == kind => return Ok(()),
            (SourceKind::Rules, SourceKind::None) => "Add a [rules] table".to_owned(),
            (SourceKind::Table, SourceKind::None) => {
                return Err(Error::invalid(problem).with_remedy(Remedy::NameTable));
            }
            (_, SourceKind::None) => "Name at least one run; `tacit run list` shows them".to_owned(),
            _ => format!("For {}, use the form `{}`", kind.noun(), usual(kind)?.name),
        };
        Err(Error::invalid(format!("{problem} {remedy}.")))
    }

    /// A new study of this form, which must not be one for a table.
    pub fn draft(&self, name: &str, runs: &[String]) -> Result<Draft> {
        let definition = Definition::parse("the new study", &self.file(name, runs, &RuleChoice::default())?)?;
        Ok(Draft {
            definition,
            template: None,
            plan: None,
            rules: None,
            table: None,
            shelf: OrphanedSettings::default(),
            drawn_before: None,
        })
    }

    /// The same as commented TOML. `rules` counts only if the form is for a rule base.
    pub fn file(&self, name: &str, runs: &[String], rules: &RuleChoice) -> Result<String> {
        if self.source == SourceKind::Table {
            self.check_fits(SourceKind::None)?;
        }
        let mut context = tera::Context::new();
        context.insert("runs", &(!runs.is_empty()).then(|| toml::Value::from(runs.to_vec()).to_string()));
        context.insert("sample", &false);
        context.insert("rules", &toml::to_string(rules).map_err(Error::internal)?);
        context.insert("has_checks", &(self.source != SourceKind::None));
        self.render(name, &self.name, self.contexts_per_form, FileLanguage::default(), context)
    }

    /// The same for a study of a table. `template` is this form's name, or the path of another.
    pub(crate) fn table_file(
        &self,
        name: &str,
        template: &str,
        (table, sample): (&TableChoice, Option<&SampleSettings>),
        rows: usize,
        language: FileLanguage<'_>,
    ) -> Result<String> {
        let mut context = tera::Context::new();
        context.insert("runs", &false);
        context.insert("table", &toml::to_string(table).map_err(Error::internal)?);
        context.insert("sample", &sample.map(toml::to_string).transpose().map_err(Error::internal)?);
        context.insert("has_checks", &(!table.gold.is_empty() || template != self.name));
        self.render(name, template, rows, language, context)
    }

    fn render(
        &self,
        name: &str,
        template: &str,
        per_form: usize,
        FileLanguage { asked, translation }: FileLanguage<'_>,
        mut context: tera::Context,
    ) -> Result<String> {
        names::check("study", name).map_err(Error::invalid)?;
        context.insert("name", name);
        context.insert("form", self);
        context.insert("template", &toml::Value::from(template).to_string());
        context.insert("per_form", &per_form);
        context.insert("language", &asked);
        context.insert("translation", &translation.map(|it| &it.name));

        let file = tera::Tera::one_off(include_str!("../../../../../templates/study.toml"), &context, false)
            .map_err(Error::internal)?;
        match translation {
            Some(translation) => translation.study_file(&file),
            None => Ok(file),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::studies::design::drafting;

    #[test]
    fn every_built_in_form_has_practice_and_ends_with_the_questions_about_the_participant() {
        for built_in in all().unwrap() {
            let form: toml::Table = built_in.template().unwrap().parse().unwrap();
            let last = form["section"].as_array().unwrap().last().unwrap();
            assert_eq!(last["extra"].as_str(), Some("demographics"), "{}", built_in.name);
            let mut extras =
                form["section"].as_array().unwrap().iter().filter_map(|it| it.get("extra")?.as_str());
            assert_eq!(extras.next(), Some("practice"), "{}", built_in.name);
            assert!(form["scale"].get("first_language").is_some(), "{}", built_in.name);
        }
    }

    #[test]
    fn every_built_in_form_starts_a_study_whose_plan_knows_what_it_asks() {
        for built_in in all().unwrap().iter().filter(|built_in| built_in.source != SourceKind::Table) {
            let runs = Vec::from_iter(built_in.source.is_run().then(|| "r".to_owned()));
            let draft = built_in.draft("new", &runs).unwrap();
            assert_eq!(draft.definition.rules.is_some(), built_in.source == SourceKind::Rules);
            let template = drafting::template(&draft).unwrap();
            let plan = drafting::plan(&draft).unwrap();
            let asked = template.sections.iter().filter(|it| it.extra.is_none()).flat_map(|it| &it.blocks);
            for block in asked.map(toml::Spanned::get_ref).filter(|block| !block.measure.is_empty()) {
                assert!(plan.measure(&block.measure).is_some(), "{}: {}", built_in.name, block.measure);
            }
        }
    }
}
