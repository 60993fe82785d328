//! `tacit study create`.

use std::path::PathBuf;

use serde_json::json;
use tacit_app::studies::design::{built_in, drafting, languages, study_file};
use tacit_base::disk::out_file;
use tacit_base::error::{Error, Result};
use tacit_forms::definition::{BUILT_IN_RULES, RuleChoice, SourceKind};
use tacit_store::Store;

use super::sample::SampleArgs;
use super::table;
use crate::cli::GlobalArgs;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("asked").required(true).multiple(true))]
#[command(
    after_help = "Example:\n  tacit study create judge --table examples/answers.csv --question \"Is the answer correct?\""
)]
pub struct Arguments {
    /// The new study's name
    name: String,
    /// Your own texts, with or without models' labels: CSV, xlsx, JSON Lines, Parquet, a log of Inspect or
    /// promptfoo's results
    #[arg(long, value_name = "FILE", group = "asked", conflicts_with_all = ["runs", "rules", "relations"])]
    table: Option<PathBuf>,
    /// A run whose items it asks about; repeat for each
    #[arg(long = "run", value_name = "RUN", group = "asked", conflicts_with_all = ["rules", "relations"])]
    runs: Vec<String>,
    /// For a table: choice, scale, several, slider, number, comparison or a TOML file. Otherwise iie (implicit
    /// information extraction), relations, relation-logic or usability [default: the one that fits]
    #[arg(long, value_name = "NAME", group = "asked")]
    form: Option<String>,
    /// For relation-logic: a rule base of your own [default: the built-in one]
    #[arg(long, value_name = "FILE", group = "asked")]
    rules: Option<PathBuf>,
    /// For relation-logic: a relation to ask about; repeat for each [default: some drawn by lot]
    #[arg(long = "relation", value_name = "RELATION", value_delimiter = ',', group = "asked")]
    relations: Vec<String>,
    /// For a table: participants' language. en, or model-translated de, es, fr, it or zh [default: en]
    #[arg(long, value_name = "TAG")]
    language: Option<String>,
    /// Where to write it [default: NAME.toml]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    options: table::TableColumnArgs,
    #[command(flatten)]
    sample: SampleArgs,
}

impl Arguments {
    pub fn has_runs(&self) -> bool {
        !self.runs.is_empty()
    }
}

pub async fn create(store: &Store, global: &GlobalArgs, arguments: Arguments) -> Result<()> {
    let Arguments { name, table, runs, form, rules, relations, language, out, options, sample } = arguments;
    let path = out.unwrap_or_else(|| format!("{name}.toml").into());
    out_file::refuse_database(&path)?;
    if path.exists() {
        return Err(Error::invalid(format!(
            "{} already exists. Edit it, or name another file with --out.",
            path.display()
        )));
    }

    if let Some(table) = table {
        return table::create(
            store,
            global,
            table::TableStudyRequest {
                name,
                table,
                form,
                language,
                options,
                sample: sample.settings(),
                out: path,
            },
        )
        .await;
    }

    let is_of_rules = rules.is_some() || !relations.is_empty();
    let built_in = match form {
        None if is_of_rules => built_in::usual(SourceKind::Rules)?,
        form => drafting::starter_form(store, &runs, form.as_deref()).await?,
    };
    if is_of_rules {
        built_in.check_fits(SourceKind::Rules)?;
    }
    languages::check_is_translated(built_in, language.as_deref())?;

    let base = rules
        .map_or_else(|| Ok(BUILT_IN_RULES.to_owned()), |rules| study_file::relative_path(&path, &rules))?;
    let relations = relations.iter().map(|name| name.trim().to_owned()).collect();
    let text = built_in.file(&name, &runs, &RuleChoice { base, relations, ..RuleChoice::default() })?;
    std::fs::write(&path, text).map_err(Error::at(&path))?;

    let file = path.display();
    global.print(&json!({ "file": path }), || {
        format!("Wrote {file}. Edit its title and consent, then: tacit study publish {file}")
    })
}
