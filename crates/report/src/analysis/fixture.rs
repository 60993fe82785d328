//! The results of made-up studies, for tests.

pub use tacit_forms::observations::fixture::Fixture;
use tacit_forms::plan::AnalysisPlan;

use super::{Results, analyse};

pub trait Analysed {
    /// Under the built-in plan, with few resamples.
    fn results(&self) -> Results {
        self.results_under("")
    }

    /// Under the built-in plan called `name`.
    fn results_of(&self, name: &str) -> Results;

    /// Under the built-in plan, with `keys` at its top.
    fn results_under(&self, keys: &str) -> Results;
}

impl Analysed for Fixture {
    fn results_of(&self, name: &str) -> Results {
        let toml = tacit_test_support::repository_file("analysis", &format!("{name}.toml"));
        analyse(&self.0, &AnalysisPlan::parse(name, &toml).unwrap())
    }

    fn results_under(&self, keys: &str) -> Results {
        let toml = format!(
            "{keys}\nresamples = 200\n{}",
            tacit_test_support::repository_file("analysis", "iie.toml")
        );
        analyse(&self.0, &AnalysisPlan::parse("iie.toml", &toml).unwrap())
    }
}
