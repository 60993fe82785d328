//! The options of `tacit study create` that draw a sample.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tacit_base::text::words::{counted, grouped};
use tacit_forms::compose::Draw;
use tacit_forms::definition::{SampleSettings, WatchedFigures};

#[derive(clap::Args)]
#[command(next_help_heading = "To ask about a sample of the table, and estimate the whole")]
#[command(group = clap::ArgGroup::new("stop").multiple(true))]
#[group(id = "sample", requires_all = ["table", "stop"], multiple = true)]
pub struct SampleArgs {
    /// The budget: how many judgments to collect at most
    #[arg(long, visible_alias = "budget", value_name = "N", group = "stop")]
    judgments: Option<u32>,
    /// Stop when the 95% interval is this narrow, from end to end: 0.1 gives a share to within 5 points
    #[arg(long, value_name = "NUMBER", group = "stop")]
    width: Option<f64>,
    /// Whose intervals: the whole table's, each system's and tag's, or those of the differences between systems
    /// [default: table]
    #[arg(long, value_name = "FIGURES", requires = "width", value_parser = watched())]
    width_of: Option<WatchedFigures>,
    /// Give each value of this column its share of the sample
    #[arg(long, value_name = "COLUMN")]
    strata: Option<String>,
}

fn watched() -> impl TypedValueParser<Value = WatchedFigures> {
    PossibleValuesParser::new(WatchedFigures::ALL.map(WatchedFigures::as_str))
        .map(|name| WatchedFigures::named(&name).unwrap_or_default())
}

impl SampleArgs {
    pub fn settings(self) -> Option<SampleSettings> {
        let Self { judgments, width, width_of, strata } = self;
        (judgments.is_some() || width.is_some()).then(|| SampleSettings {
            judgments,
            width,
            width_of: width_of.unwrap_or_default(),
            strata: strata.unwrap_or_default(),
            ..SampleSettings::default()
        })
    }
}

pub fn summary(settings: &SampleSettings, draw: &Draw) -> String {
    let contexts = match draw.contexts() {
        contexts if contexts < draw.rows.len() => format!(" in {}", counted(contexts, "context")),
        _ => String::new(),
    };
    let (rows, judgments) = (counted(draw.rows.len(), "row"), counted(draw.judgments(), "judgment"));
    let drawn = format!("Drew {rows}{contexts} from {}, for {judgments}", grouped(draw.rows_drawn_from));
    match settings.width {
        Some(width) => format!("{drawn} at most. The study stops at an interval {width} wide.\n"),
        None => format!("{drawn}.\n"),
    }
}
