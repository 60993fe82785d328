//! The estimates in a report, and where their sample came from.

use tacit_forms::definition::SampleSettings;

use super::figures::TableEstimates;

#[derive(Clone, Debug)]
pub struct SampleResults {
    pub origin: SampleOrigin,
    /// What a context is called, in the singular.
    pub unit: &'static str,
    pub measures: Vec<TableEstimates>,
}

#[derive(Clone, Debug)]
pub enum SampleOrigin {
    /// Tacit drew it, for a study.
    Drawn {
        settings: SampleSettings,
        /// Imported votes leave much of the draw unrated, so someone else chose the rated rows.
        is_partly_imported: bool,
    },
    /// Nobody has said how the rated rows were chosen.
    Files { names_raters: bool },
}

impl SampleResults {
    /// The measures that have votes.
    pub fn rated(&self) -> impl Iterator<Item = &TableEstimates> + Clone {
        self.measures.iter().filter(|measure| measure.whole.judgments > 0)
    }

    /// How many people voted, if that is known.
    pub fn raters(&self) -> Option<usize> {
        let are_named = !matches!(self.origin, SampleOrigin::Files { names_raters: false });
        self.measures.iter().map(|measure| measure.raters).max().filter(|_| are_named)
    }

    /// Whether Tacit chose the rated rows.
    pub fn is_drawn(&self) -> bool {
        matches!(self.origin, SampleOrigin::Drawn { is_partly_imported: false, .. })
    }

    pub fn settings(&self) -> Option<&SampleSettings> {
        match &self.origin {
            SampleOrigin::Drawn { settings, .. } => Some(settings),
            SampleOrigin::Files { .. } => None,
        }
    }
}
