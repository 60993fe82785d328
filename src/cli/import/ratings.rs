//! `tacit import` of a table of ratings.

use jiff::Timestamp;
use tacit_app::accounts::Actor;
use tacit_app::studies::importing::ratings;
use tacit_app::studies::importing::ratings::RatingsImportRequest;
use tacit_base::error::Result;
use tacit_files::tabular;
use tacit_files::tabular::{InputFile, WithNotes};
use tacit_store::Store;

use super::{Arguments, with_progress};
use crate::cli::{GlobalArgs, output};

pub async fn run(
    store: &Store,
    global: &GlobalArgs,
    arguments: &Arguments,
    files: &[InputFile<'_>],
    cohort: &str,
) -> Result<()> {
    let study = arguments.study.as_str();
    let options = &arguments.options();
    let WithNotes { value: table, notes } = tabular::ratings::read(files, options)?;
    output::notes(&notes);

    let request = RatingsImportRequest { study, cohort, ratings: &table, options, confirmed: arguments.yes };
    let import = ratings::import(store, Actor::CommandLine, &request, Timestamp::now());
    let report = with_progress(store, (study, cohort), ratings::people(&table), import).await?;
    output::notes(&report.notes);

    let next = match report.stored {
        true => format!("\nSee the results with: tacit report {study}"),
        false if report.ratings.new > 0 => "\nNothing is stored yet. If that is right, add --yes.".to_owned(),
        false => String::new(),
    };
    global.print(&report, || format!("{}\n{}{next}", output::printable(&report.matching()), report.outcome()))
}
