//! The options that say how a table of ratings is laid out, for every command that reads one.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use tacit_base::disk::in_file::read_file;
use tacit_base::error::Result;
use tacit_files::tabular::ratings::{JudgeSource, RatingsOptions, RatingsWithJudges, SampledRatings};
use tacit_files::tabular::{Dialect, InputFile, WithNotes, ratings};
use tacit_items::table_interpretation::ScaleKind;

pub const UNSTATED_SCALE: &str = "If the labels are scores, add --scale ordinal or --scale interval. If they are codes, add --scale nominal.";

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the table")]
pub struct LayoutArgs {
    /// The table's shape
    #[arg(long, value_name = "SHAPE", value_parser = shapes())]
    layout: Option<ratings::RatingsLayout>,
    /// Short for --layout wide
    #[arg(long, conflicts_with_all = ["layout", "rater_column", "label_column"])]
    wide: bool,
    /// The column that names the item. Repeat it if several do together
    #[arg(long, value_name = "NAME")]
    item_column: Vec<String>,
    /// The column that names the rater, or '' if none does
    #[arg(long, value_name = "NAME")]
    rater_column: Option<String>,
    /// The column that holds the label
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// The column that groups items which are not independent, such as those from one text, or '' if none does
    #[arg(long, value_name = "NAME")]
    cluster_column: Option<String>,
    /// The table is wide, and exactly these columns are raters: Ana,Bo,Chen
    #[arg(long = "raters", value_name = "NAMES", value_delimiter = ',', conflicts_with_all = ["rater_column", "label_column"])]
    rater_columns: Vec<String>,
    /// A column to leave alone. Repeat it for more
    #[arg(long, value_name = "NAME")]
    ignore_column: Vec<String>,
    /// Read only the rows with this value, or with != those without it. Repeat it for more
    #[arg(long = "where", value_name = "COLUMN=VALUE")]
    conditions: Vec<String>,
    /// A cell that means no rating, such as -99. Repeat it for more
    #[arg(long, value_name = "MARK", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// A cell that is a label, though it looks like a gap or a failure. Repeat it for more
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    keep_label: Vec<String>,
    /// Take NA and its like as labels, not as missing ratings
    #[arg(long)]
    keep_na: bool,
    /// Read a cell as another label: Y=yes. Repeat it for more
    #[arg(long, value_name = "CELL=LABEL", allow_hyphen_values = true)]
    read: Vec<String>,
    /// A cell holds several labels in no order, with this between them
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    set_separator: Option<String>,
    /// The first row is data, and the columns are called 1, 2, 3 and so on
    #[arg(long)]
    no_header: bool,
    /// Quotation marks are ordinary characters
    #[arg(long)]
    no_quotes: bool,
}

#[derive(clap::Args)]
pub struct JudgeArgs {
    /// The column with a model's labels, in the --against file or else among the ratings. Repeat it for more
    /// models, each named by its column
    #[arg(long, value_name = "NAME")]
    against_column: Vec<String>,
}

#[derive(clap::Args)]
pub struct ScaleArgs {
    /// What the labels are [default: for whole numbers, both readings are given]
    #[arg(long, value_name = "KIND", value_parser = scales())]
    scale: Option<ScaleKind>,
    /// Every step of a scale, from the lowest: low,mid,high
    #[arg(long, value_name = "LABELS", value_delimiter = ',', allow_hyphen_values = true)]
    levels: Vec<String>,
    /// Also report on each value of this column by itself, such as each criterion
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// The same, where each criterion has a column of its own: fluency,coherence
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', conflicts_with_all = ["label_column", "rater_columns", "wide"])]
    criteria: Vec<String>,
    /// The column that names the system behind each item, to compare the systems
    #[arg(long, value_name = "NAME")]
    system_column: Option<String>,
}

impl ScaleArgs {
    pub fn options(&self, others: RatingsOptions) -> RatingsOptions {
        RatingsOptions {
            by: self.by.clone(),
            criteria: self.criteria.clone(),
            system: self.system_column.clone(),
            scale: self.scale,
            levels: self.levels.clone(),
            ..others
        }
    }
}

impl LayoutArgs {
    pub fn options(&self) -> RatingsOptions {
        RatingsOptions {
            layout: self.layout.or(self.wide.then_some(ratings::RatingsLayout::Wide)),
            item: self.item_column.clone(),
            rater: self.rater_column.clone(),
            label: self.label_column.clone(),
            cluster: self.cluster_column.clone(),
            raters: self.rater_columns.clone(),
            ignored: self.ignore_column.clone(),
            conditions: self.conditions.clone(),
            missing: self.missing.clone(),
            kept: self.keep_label.clone(),
            read_as: self.read.clone(),
            set_separator: self.set_separator.clone(),
            keep_na: self.keep_na,
            dialect: Dialect { no_header: self.no_header, no_quotes: self.no_quotes },
            ..RatingsOptions::default()
        }
    }
}

impl JudgeArgs {
    pub fn options(&self, layout: &LayoutArgs) -> RatingsOptions {
        RatingsOptions { against: self.against_column.clone(), ..layout.options() }
    }
}

pub fn read_compared(
    ratings: &[PathBuf],
    against: &[PathBuf],
    gold: Option<&PathBuf>,
    options: &RatingsOptions,
) -> Result<WithNotes<RatingsWithJudges>> {
    // The largest files' bytes are let go before the work begins.
    let people = ratings::open_sources(&files(&contents(ratings)?), options)?;
    let contents = contents(against.iter().chain(gold))?;
    let others: Vec<JudgeSource> = files(&contents).into_iter().map(JudgeSource::File).collect();
    ratings::read_compared(people, &others[..against.len()], others.get(against.len()).copied(), options)
}

pub fn read_sampled(
    ratings: &[PathBuf],
    against: &[PathBuf],
    options: &RatingsOptions,
) -> Result<WithNotes<SampledRatings>> {
    let people = ratings::open_sources(&files(&contents(ratings)?), options)?;
    let contents = contents(against)?;
    let tables: Vec<JudgeSource> = files(&contents).into_iter().map(JudgeSource::File).collect();
    ratings::read_sampled(people, &tables, options)
}

pub fn files(contents: &[(String, Vec<u8>)]) -> Vec<InputFile<'_>> {
    contents.iter().map(|(name, bytes)| InputFile { name, bytes }).collect()
}

/// Each file's name and bytes.
pub fn contents<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<Vec<(String, Vec<u8>)>> {
    paths.into_iter().map(|path| Ok((path.display().to_string(), read_file(path)?))).collect()
}

fn scales() -> impl TypedValueParser<Value = ScaleKind> {
    let kinds = ScaleKind::ALL.map(|kind| PossibleValue::new(kind.name()).help(kind.meaning()));
    PossibleValuesParser::new(kinds).try_map(|name| ScaleKind::named(&name).ok_or("no such scale"))
}

fn shapes() -> impl TypedValueParser<Value = ratings::RatingsLayout> {
    let shapes =
        ratings::RatingsLayout::ALL.map(|layout| PossibleValue::new(layout.name()).help(layout.meaning()));
    PossibleValuesParser::new(shapes)
        .try_map(|name| ratings::RatingsLayout::named(&name).ok_or("no such layout"))
}
