//! A planned sample in sentences.

use tacit_base::text::words::{counted, grouped};
use tacit_forms::definition::WatchedFigures;
use tacit_stats::{ENOUGH_CLUSTERS, Z_95};

use super::scatter::{SPREAD_OF_SCORES, USUAL_NOISE};
use super::{PlannedSample, SampleAssumptions, SampleGoal, SampleSizing};
use crate::sizing::prose::{percent, points};

/// With fewer, the interval is mostly about who was asked.
const FEW_PEOPLE: usize = 10;

impl SampleSizing {
    /// As readers see a width.
    pub fn show(&self, width: f64) -> String {
        if self.is_on_scale { format!("{width:.2} on the scale") } else { points(width) }
    }
}

fn cost(design: &PlannedSample) -> String {
    grouped(design.spending.cost.ceil() as usize)
}

pub(super) fn findings(sizing: &SampleSizing) -> Vec<String> {
    let [chosen, alone, fixed @ ..] = &sizing.designs[..] else { return Vec::new() };
    let budget = &sizing.budget;
    let mut findings = vec![format!(
        "Collect {} on {}{}, from {}. Recruit about {}, as {} are excluded. At {} an hour and a fee of {}, \
         that costs {}.",
        counted(chosen.spending.judgments, "judgment"),
        counted(chosen.rows, "row"),
        if chosen.contexts < chosen.rows {
            format!(" in {}", counted(chosen.contexts, "context"))
        } else {
            String::new()
        },
        counted(chosen.spending.included, "included participant"),
        grouped(chosen.spending.participants),
        percent(budget.excluded),
        budget.pay.hourly_rate,
        percent(budget.pay.fee),
        cost(chosen)
    )];

    let outcome = |design: &PlannedSample| match sizing.goal {
        SampleGoal::Width(_) if !design.is_at_limit => format!("would cost {}", cost(design)),
        _ => format!("would give a width of {} for {}", sizing.show(design.width), cost(design)),
    };
    let width = sizing.show(chosen.width);
    let mut expected = if chosen.width == alone.width && chosen.rows == alone.rows {
        format!("Expect a 95% interval with a width of {width}.")
    } else {
        format!(
            "With the models' labels, expect a 95% interval with a width of {width}. People alone {}.",
            outcome(alone)
        )
    };
    if let Some(fixed @ PlannedSample { fixed_votes: Some(votes), .. }) = fixed.last() {
        expected += &format!(
            " A fixed design with {} a row and no models {}.",
            counted(*votes, "vote"),
            outcome(fixed)
        );
    }
    findings.push(expected);

    let judgments = sizing.settings.judgments.unwrap_or_default();
    findings.push(match sizing.settings.width {
        Some(width) if chosen.width > width => {
            format!("That falls short of the wanted width, which is {}.", sizing.show(width))
        }
        Some(width) if !matches!(sizing.goal, SampleGoal::Width(_)) => {
            format!("The study will stop sooner, at its wanted width of {}.", sizing.show(width))
        }
        Some(width) => format!(
            "In the study's [sample], put `width = {width}`, and it stops by itself. Add `judgments = {judgments}` to spend \
             no more than people alone should need."
        ),
        None => format!("In the study's [sample], put `judgments = {judgments}`."),
    });
    findings
}

pub(super) fn warnings(sizing: &SampleSizing) -> Vec<String> {
    let Some(chosen) = sizing.designs.first() else { return Vec::new() };
    let mut warnings = Vec::new();
    match sizing.piloted_contexts {
        Some(contexts) => warnings.push(format!(
            "Votes on {} leave these widths uncertain by at least {} of themselves either way, and more if few people gave them.",
            counted(contexts, "context"),
            percent((100.0 * Z_95 / (2.0 * (contexts as f64 - 1.0)).sqrt()).ceil() / 100.0)
        )),
        None => warnings.push(
            "These widths are from assumptions that err wide, and not from votes. Ask again once there are votes on a few \
             dozen contexts."
                .to_owned(),
        ),
    }
    if sizing.piloted_contexts.is_none() && sizing.settings.width_of != WatchedFigures::Table {
        warnings.push("They are those of the whole table. The groups and differences that the study watches will be wider.".to_owned());
    }
    if chosen.is_at_limit {
        let outcome = match sizing.goal {
            SampleGoal::Width(width) if chosen.width > width => " The wanted width is out of reach.",
            _ => "",
        };
        warnings.push(format!(
            "The sample takes the whole table, or as many rows as a study can ask about.{outcome}"
        ));
    }
    if chosen.contexts < ENOUGH_CLUSTERS {
        warnings.push(format!("Below {ENOUGH_CLUSTERS} contexts, 95% intervals are rough."));
    }
    if chosen.spending.included < FEW_PEOPLE {
        warnings.push(format!(
            "With {} the interval depends much on who they are. Shorter forms bring more people for the same money.",
            counted(chosen.spending.included, "participant")
        ));
    }
    warnings
}

pub(super) fn methods(sizing: &SampleSizing, subject: &str) -> String {
    let basis = sizing.assumptions.map_or_else(
        || format!("The variances are the estimator's own on the votes of {subject}, scaled to each design; the widest figure counts."),
        assumed,
    );
    let table = sizing
        .table_rows
        .map_or("is taken to be very large".to_owned(), |rows| format!("has {}", counted(rows, "row")));
    format!(
        "{basis} The table {table}. The sample has one vote a row, and {} on {} of the contexts. Contexts and people are both \
         samples. A form has {:.0} rows and takes {:.1} minutes, and all who finish are paid for a whole one.",
        sizing.settings.repeated_votes,
        percent(sizing.settings.repeated_share),
        sizing.budget.items_per_participant,
        sizing.budget.minutes_per_participant
    )
}

fn assumed(it: SampleAssumptions) -> String {
    let spread = match it.range {
        Some(range) => format!("scores have a standard deviation of {:.2}", SPREAD_OF_SCORES * range),
        None => format!("a label has a share of {}", percent(it.share)),
    };
    let contexts = if it.rows_per_context > 1.0 {
        format!(", that the {:.1} rows of a context correlate by {}", it.rows_per_context, it.correlation)
    } else {
        String::new()
    };
    let models = if it.gain > 1.0 {
        format!(", that the models are worth {} times the judgments", it.gain)
    } else {
        String::new()
    };
    format!(
        "It is assumed that {spread}{contexts}{models}, that up to {} of a vote's variance is its own noise, and that \
         people's own means differ by {} of the range (a standard deviation).",
        percent(USUAL_NOISE),
        percent(it.rater_spread)
    )
}
