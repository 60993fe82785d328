//! `tacit study create --table`.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::json;
use tacit_app::accounts::Actor;
use tacit_app::studies::design::{built_in, drafting, study_file, uploads};
use tacit_app::studies::tables;
use tacit_app::studies::tables::{
    ColumnGuess, ColumnOverrides, NewTableStudy, OwnForm, TableStudyOptions, TableTask,
};
use tacit_base::disk::in_file;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::counted;
use tacit_files::tabular::{InputFile, WithNotes};
use tacit_forms::definition::{SampleSettings, SourceKind, TableChoice};
use tacit_items::item_table::ID_PARTS;
use tacit_items::table_interpretation::TableInterpretation;
use tacit_store::Store;

use super::sample;
use crate::cli::{GlobalArgs, output};

/// Columns with usual names are found without these. An empty name, "", means that there is none.
#[derive(clap::Args)]
#[command(next_help_heading = "With --table (usual column names are recognised; \"\" means none)")]
#[group(id = "columns", requires = "table", multiple = true)]
pub struct TableColumnArgs {
    /// What people are asked about each row
    #[arg(long, value_name = "TEXT")]
    question: Option<String>,
    /// What they choose from, as in yes,no or 1=Poor,2,3=Good. For a slider or a number, its ends: 0,100 [default: the labels in the table]
    #[arg(long, value_name = "LABELS", value_delimiter = ',', allow_hyphen_values = true)]
    labels: Vec<String>,
    /// Between two numbers that people can give [default: 1, or 0.01 in a range such as 0,1]
    #[arg(long, value_name = "NUMBER")]
    step: Option<f64>,
    /// Ask the question for each, as in fluency or "fluency=Is it well written?"; repeat for each [default: those
    /// that the models' columns are named after]
    #[arg(long = "criterion", value_name = "NAME")]
    criteria: Option<Vec<String>>,
    /// Whether the texts are Markdown, to be typeset [default: each text tells]
    #[arg(long, value_name = "yes|no", hide_possible_values = true, value_parser = clap::builder::BoolishValueParser::new())]
    markdown: Option<bool>,
    /// The text to judge
    #[arg(long, value_name = "COLUMN")]
    text: Option<String>,
    /// What is shown above it, such as the prompt
    #[arg(long, value_name = "COLUMN")]
    context: Option<String>,
    /// What is shown between the two, such as a question about a passage
    #[arg(long, value_name = "COLUMN")]
    prompt: Option<String>,
    /// The first of two answers to compare
    #[arg(long, value_name = "COLUMN")]
    a: Option<String>,
    /// The second
    #[arg(long, value_name = "COLUMN")]
    b: Option<String>,
    /// What made the text, to rank the systems by their mean score [default: a tag called system or model]
    #[arg(long, visible_alias = "system-column", value_name = "COLUMN")]
    system: Option<String>,
    /// What made the first answer, to rank the systems by people's votes
    #[arg(long, value_name = "COLUMN", requires = "system_b")]
    system_a: Option<String>,
    /// What made the second
    #[arg(long, value_name = "COLUMN", requires = "system_a")]
    system_b: Option<String>,
    /// A model's labels; repeat for each
    #[arg(long = "model", visible_alias = "against-column", value_name = "COLUMN")]
    models: Option<Vec<String>>,
    /// The right answer to a few plain rows, which become attention checks
    #[arg(long, visible_alias = "gold-column", value_name = "COLUMN")]
    gold: Option<String>,
    /// Each row's id; repeat if several columns make it [default: its number and a digest of its text]
    #[arg(long, visible_alias = "item-column", value_name = "COLUMN")]
    id: Option<Vec<String>>,
    /// Rows that agree in it are resampled together [default: the context]
    #[arg(long, visible_alias = "cluster-column", value_name = "COLUMN")]
    cluster: Option<String>,
    /// Something to break the results down by; repeat for each
    #[arg(long = "tag", value_name = "COLUMN")]
    tags: Option<Vec<String>>,
    /// A cell that means no label, such as a judge's word for a failure; repeat for each
    #[arg(long, value_name = "MARK", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The first row is data, and the columns are called 1, 2, 3 and so on
    #[arg(long)]
    no_header: bool,
    /// Quotation marks are ordinary characters
    #[arg(long)]
    no_quotes: bool,
    /// The rows are made up, and every page and report is to say so
    #[arg(long)]
    example: bool,
}

impl TableColumnArgs {
    fn overrides(self, task: Option<TableTask>) -> ColumnOverrides {
        let Self { question, labels, text, context, a, b, models, gold, cluster, tags, missing, .. } = self;
        let Self {
            step, criteria, markdown, system, system_a, system_b, no_header, no_quotes, example, ..
        } = self;
        let id = self.id.map(|columns| columns.join(ID_PARTS));
        ColumnOverrides {
            task,
            question,
            labels,
            step,
            criteria,
            markdown,
            id,
            context,
            prompt: self.prompt,
            text,
            a,
            b,
            system,
            system_a,
            system_b,
            cluster,
            gold,
            models,
            tags,
            missing,
            no_header,
            no_quotes,
            example,
            ..ColumnOverrides::default()
        }
    }
}

pub struct TableStudyRequest {
    pub name: String,
    pub table: PathBuf,
    pub form: Option<String>,
    pub language: Option<String>,
    pub options: TableColumnArgs,
    pub sample: Option<SampleSettings>,
    /// Where the study's file goes.
    pub out: PathBuf,
}

pub async fn create(store: &Store, global: &GlobalArgs, request: TableStudyRequest) -> Result<()> {
    let TableStudyRequest { name, table, form, language, options, sample, out } = request;
    let now = Timestamp::now();
    let (task, own_form) = form.map_or(Ok((None, None)), |form| named_form(&form, &out))?;
    let overrides = options.overrides(task);
    let bytes = in_file::read_file(&table)?;
    let file = InputFile { name: &table.display().to_string(), bytes: &bytes };
    let WithNotes { value: stored, notes } =
        uploads::upload_items(store, Actor::CommandLine, None, file, overrides.dialect(), now).await?;
    drop(bytes);
    output::notes(&notes);

    let mut guess = tables::guess(&stored.table, &overrides)?;
    if let Some((key, ambiguity)) = guess.ambiguities.first() {
        let option = match *key {
            "models" => "model, or with --model \"\" for none",
            "text" => "text, or for two answers with --a and --b",
            "labels" if guess.choice.models.is_empty() => "labels, or name a model's column with --model",
            "labels" => "labels, or name a model's word for a failure with --missing",
            "criteria" => "criterion, once for each",
            key => key,
        };
        return Err(Error::invalid(format!("{ambiguity} Settle it with --{option}.")));
    }

    guess.choice.file = study_file::relative_path(&out, &table)?;
    let made =
        tables::make(store, &name, &stored, &guess, TableStudyOptions { own_form, language, sample }).await?;
    if let Some(written) = &made.draft.definition.table {
        guess.choice.question.clone_from(&written.question);
    }
    let origin = study_file::origin(store, &out, &made.file).await?.shared();
    tables::create_or_redo(store, Actor::CommandLine, &made.draft, &origin, now).await?;
    std::fs::write(&out, &made.file).map_err(Error::at(&out))?;

    let rows = stored.table.rows.len();
    let composition = &made.composition;
    let reading = tables::reading(&stored.table, &guess);
    let value = json!({
        "file": out,
        "form": made.draft.definition.form,
        "rows": rows,
        "table": guess.choice,
        "read": reading,
        "unused_columns": made.unused,
        "sample": made.draw.as_ref().map(|draw| {
            json!({ "rows": draw.rows.len(), "contexts": draw.contexts(), "judgments": draw.judgments() })
        }),
        "forms": composition.forms.len(),
        "checks": composition.checks.len(),
        "warnings": composition.warnings,
    });
    global.print(&value, || summary(&made, &guess, &reading, rows, &out))
}

/// A built-in form's name, or the path of a template.
fn named_form(form: &str, out: &Path) -> Result<(Option<TableTask>, Option<OwnForm>)> {
    let path = Path::new(form);
    if TableTask::named(form).is_none() && (form.contains(['.', '/']) || path.is_file()) {
        let own = OwnForm { text: drafting::read_text(path)?, path: study_file::relative_path(out, path)? };
        return Ok((Some(TableTask::of_template(&own.text)), Some(own)));
    }
    built_in::named(form)?.check_fits(SourceKind::Table)?;
    Ok((TableTask::named(form), None))
}

fn summary(
    made: &NewTableStudy,
    ColumnGuess { choice, task, .. }: &ColumnGuess,
    reading: &TableInterpretation,
    rows: usize,
    out: &Path,
) -> String {
    let TableChoice { question, labels, id, context, text, a, b, cluster, gold, models, tags, .. } = choice;
    let without_models =
        if *task == TableTask::Own { "" } else { "none; `tacit sit` has one fill in the forms" };
    let models = if models.is_empty() { without_models.to_owned() } else { models.join(", ") };
    let systems: Vec<&str> =
        choice.systems().into_iter().map(|(_, name)| name).filter(|it| !it.is_empty()).collect();
    let settings: [(&str, &str); 16] = [
        ("form", &made.draft.definition.form),
        ("question", question),
        ("labels", &labels.join(", ")),
        ("criteria", &choice.criteria.join(", ")),
        ("context", context),
        ("prompt", &choice.prompt),
        ("text", text),
        ("a", a),
        ("b", b),
        ("systems", &systems.join(", ")),
        ("models", &models),
        ("gold", gold),
        ("id", id),
        ("cluster", cluster),
        ("tags", &tags.join(", ")),
        ("not used", &made.unused.join(", ")),
    ];
    let settings = settings.iter().filter(|(_, value)| !value.is_empty());
    let settings: String =
        settings.map(|(key, value)| format!("  {key:<10}{}\n", output::printable(value))).collect();
    let counts = |(name, read): &(String, TableInterpretation)| {
        format!("{}\n", output::printable(&format!("{name} has {}", read.counts())))
    };
    let counts: String = reading.models.iter().map(counts).collect();
    let drawn = made.draft.definition.sample.as_ref().zip(made.draw.as_ref());
    let drawn = drawn.map(|(settings, draw)| sample::summary(settings, draw)).unwrap_or_default();
    let forms = &made.composition.forms;
    let checks = made.composition.checks.len();
    let minutes = forms.iter().map(|form| form.outline.minutes).max().unwrap_or_default();
    let warnings: String =
        made.composition.warnings.iter().map(|warning| format!("warning: {warning}\n")).collect();
    format!(
        "Read {}{}.\n{settings}{counts}{drawn}They make {} of up to about {minutes} minutes, with {} in all.\n{warnings}\
         Wrote {file}. Edit its title and consent, then: tacit study publish {file}",
        counted(rows, "row"),
        if choice.example { " of example data" } else { "" },
        counted(forms.len(), "form"),
        counted(checks, "attention check"),
        file = out.display()
    )
}
