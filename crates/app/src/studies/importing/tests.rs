//! The tests use the demo's form `example-a-1`, whose first text is about Zoë's cake.

mod batches;
mod layouts;
mod matching;
mod round_trips;
mod second_imports;

use jiff::Timestamp;
use tacit_base::error::Result;
use tacit_files::survey;
use tacit_files::tabular::write::{OutputCell, TableFormat, TableWriter};
use tacit_harness::test_database::TestDatabase;
use tacit_store::Store;

use super::{Corrections, SurveyImportReport, SurveyImportRequest};
use crate::accounts::Actor;
use crate::studies::design::drafting;
use crate::studies::results::export;
use crate::studies::versions::publishing;
use crate::{assets, pipelines};

const STUDY: &str = "demo";
const FORM: &str = "example-a-1";

struct ImportFixture {
    store: Store,
    _scratch: TestDatabase,
}

impl ImportFixture {
    async fn new() -> Self {
        let (store, _scratch) = Store::for_test().await;
        let mut runs = Vec::new();
        for (file, text) in assets::EXAMPLES.texts("example-").unwrap() {
            let run = pipelines::read_run(&file, text.as_bytes()).unwrap();
            runs.push(run.name.clone());
            pipelines::import(&store, run).await.unwrap();
        }
        publishing::publish_unasked(
            &store,
            &drafting::starter(&store, STUDY, &runs, None).await.unwrap(),
            now(),
        )
        .await
        .unwrap();
        Self { store, _scratch }
    }

    async fn try_import(
        &self,
        cohort: &str,
        form: Option<&str>,
        file: &[u8],
        map: &str,
    ) -> Result<SurveyImportReport> {
        let survey = survey::read("responses", file, None)?.value;
        let map = if map.contains("format =") { map.to_owned() } else { format!("format = 1\n{map}") };
        let corrections = Corrections::parse("map.toml", &map)?;
        let corrections = Some(&corrections);
        let request = SurveyImportRequest {
            study: STUDY,
            cohort,
            survey: &survey,
            form,
            corrections,
            numbers: None,
            allow_gaps: false,
            confirmed: true,
        };
        super::import(&self.store, Actor::CommandLine, &request, now()).await
    }

    async fn import(&self, file: &[u8], map: &str) -> SurveyImportReport {
        self.try_import("class", Some(FORM), file, map).await.unwrap()
    }

    /// Each row of the cohort's export, with only the `columns`.
    async fn export(&self, cohort: &str, unanswered: bool, columns: &[&str]) -> Vec<String> {
        let study = self.store.read().await.unwrap().study(STUDY).await.unwrap().id;
        let options = export::ExportOptions {
            cohorts: vec![cohort.to_owned()],
            format: TableFormat::JsonLines,
            unanswered,
            wide: false,
        };
        let lines = export::write_table(&self.store, study, &options, Vec::new()).await.unwrap();
        let row = |line: &str| {
            let row: serde_json::Value = serde_json::from_str(line).unwrap();
            let cell =
                |&column: &&str| row[column].as_str().map_or_else(|| row[column].to_string(), str::to_owned);
            columns.iter().map(cell).collect::<Vec<_>>().join(" ")
        };
        String::from_utf8(lines).unwrap().lines().map(row).collect()
    }

    async fn answers(&self) -> Vec<String> {
        self.export("class", false, &["answer"]).await
    }
}

fn now() -> Timestamp {
    "2025-06-01T12:00:00Z".parse().unwrap()
}

fn table(format: TableFormat, rows: &[Vec<String>]) -> Vec<u8> {
    let mut writer = TableWriter::new(format, Vec::new(), &rows[0]).unwrap();
    for row in &rows[1..] {
        writer.row(&row.iter().map(|cell| OutputCell::Text(cell)).collect::<Vec<_>>()).unwrap();
    }
    writer.finish().unwrap()
}

/// A Google Forms file, from each column's title and values.
fn google(columns: &[(&str, &[&str])]) -> Vec<u8> {
    let mut rows = vec![vec!["Timestamp".to_owned()]];
    rows.extend((1..=columns[0].1.len()).map(|row| vec![format!("2025/03/20 10:{row:02}:30 AM GMT+1")]));
    for (title, values) in columns {
        rows.iter_mut()
            .zip([title].into_iter().chain(*values))
            .for_each(|(row, cell)| row.push((*cell).to_owned()));
    }
    table(TableFormat::Csv, &rows)
}
