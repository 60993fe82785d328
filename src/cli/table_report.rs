//! What `agree`, `estimate` and `rank` share: the options of a report on a table, and writing it out.

use std::path::PathBuf;

use tacit_base::error::{Message, Result};
use tacit_base::text::words::first_few;
use tacit_forms::plan::AnalysisPlan;
use tacit_report::analysis::Results;
use tacit_report::analysis::table::{AnalysisSettings, TableRequest};
use tacit_report::render;

use super::{GlobalArgs, output, remedies};

#[derive(clap::Args)]
#[command(next_help_heading = "The report")]
pub struct ReportArgs {
    /// Write the HTML report, its tables and its figures into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Its title [default: one that says what it found out]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The lead that the alternative annotator test concedes to people
    #[arg(long, value_name = "E", default_value_t = AnalysisPlan::DEFAULT_EPSILON, value_parser = epsilon)]
    epsilon: f64,
    /// Bootstrap resamples for the intervals; 0 skips them
    #[arg(long, value_name = "N", default_value_t = AnalysisPlan::DEFAULT_RESAMPLES, value_parser = resamples)]
    resamples: usize,
    /// The seed of everything that is drawn
    #[arg(long, value_name = "S", default_value_t = AnalysisSettings::USUAL.seed)]
    seed: u64,
}

impl ReportArgs {
    /// Prints the `notes` on how the `files` were read, which the report repeats.
    pub fn request(&self, files: &[PathBuf], notes: &[Message]) -> TableRequest {
        let names = files.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy().into());
        let settings = AnalysisSettings { resamples: self.resamples, seed: self.seed, epsilon: self.epsilon };
        output::notes(notes);
        TableRequest {
            title: self.title.clone(),
            notes: remedies::all_worded(notes),
            ..TableRequest::new(first_few(names), settings)
        }
    }

    pub fn deliver(&self, results: &Results, global: &GlobalArgs) -> Result<()> {
        if let Some(folder) = &self.out {
            render::write(results, folder)?;
        }
        global.print(results, || render::summary(results))?;
        if let Some(folder) = &self.out {
            output::note(&format!("The report is in {}", folder.join("report.html").display()));
        }
        Ok(())
    }
}

fn epsilon(text: &str) -> Result<f64, String> {
    let epsilon = text.parse().unwrap_or(f64::NAN);
    AnalysisPlan::check_epsilon(epsilon).map(|()| epsilon)
}

pub fn resamples(text: &str) -> Result<usize, String> {
    let resamples = text.parse().unwrap_or(usize::MAX);
    AnalysisPlan::check_resamples(resamples).map(|()| resamples)
}
