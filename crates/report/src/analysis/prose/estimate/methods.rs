//! The sample's design and the estimator, for the methods paragraph.

use std::collections::BTreeSet;

use tacit_base::text::words::{counted, grouped, listed};
use tacit_forms::definition::{SampleSettings, WatchedFigures};

use crate::analysis::estimation::{Quantity, SampleResults};

pub fn methods(sample: &SampleResults) -> Vec<String> {
    let Some(first) = sample.measures.first() else { return Vec::new() };
    let (unit, rows) = (sample.unit, counted(first.whole.rows, "item"));
    let rated = format!("{} of its {}", grouped(first.whole.rated_contexts), counted(first.contexts, unit));
    let table = if first.contexts < first.whole.rows {
        format!("the table of {rows}")
    } else {
        "the table".to_owned()
    };

    let mut sentences = match sample.settings().filter(|_| sample.is_drawn()) {
        Some(settings) => design(settings, &format!("Of {table}, {rated} were judged"), unit),
        None => vec![format!("Of {table}, {rated} were judged, and are taken to be a random sample.")],
    };

    let models = sample.measures.iter().flat_map(|measure| &measure.models);
    let models: BTreeSet<&String> = models.collect();
    let predictors = match models.len() {
        0 => "no model's answers".to_owned(),
        1..=8 => format!("the answers of {} to every item", listed(models)),
        many => format!("the answers of {many} models to every item"),
    };
    let has_groups = sample.measures.iter().any(|measure| measure.groups().next().is_some());
    let groups =
        if has_groups { ", and indicators of the items' groups if enough of each was judged" } else { "" };
    sentences.push(format!(
        "Figures for the whole table are survey sampling's regression estimates, of which prediction-powered inference is \
         a case: an item's mean score, or its share of votes for a label, was regressed with a ridge penalty of 10 on \
         standardised predictors, namely {predictors}{groups}."
    ));

    let mut say = |applies: bool, sentence: &str| sentences.extend(applies.then(|| sentence.to_owned()));
    say(
        has_groups,
        "A group's estimate is the mean prediction for its items, plus the mean residual of those judged.",
    );
    let has = |quantity| {
        let parts =
            sample.measures.iter().flat_map(|it| it.groups().map(|(_, part)| part).chain([&it.whole]));
        parts.flat_map(|part| &part.figures.0).any(|figure| figure.quantity == quantity)
    };
    say(has(Quantity::WinRate), "A win rate counts a tie as half a win.");
    say(has(Quantity::Share), "The shares of labels that exclude each other were scaled to add to 1.");

    let people = if sample.raters().is_some() { " and by rater" } else { "" };
    let shares = if has(Quantity::Share) || has(Quantity::WinRate) {
        "; those of shares are Wilson's, and allow for two unseen errors of the models"
    } else {
        ""
    };
    sentences.push(format!(
        "The estimates' 95% intervals come from the residuals of fits that leave out each {unit} in turn, clustered by \
         {unit}{people}, with Student's quantiles{shares}."
    ));
    sentences
}

fn design(settings: &SampleSettings, judged: &str, unit: &str) -> Vec<String> {
    let strata = match &*settings.strata {
        "" => String::new(),
        column => format!(", in proportion within each value of “{column}”"),
    };
    let repeats = if settings.repeated_share > 0.0 {
        let share = (settings.repeated_share * 1000.0).round() / 10.0;
        format!(
            ", and {} on a random {share}% of the {unit}s, from which alone agreement among people was measured",
            settings.repeated_votes
        )
    } else {
        String::new()
    };

    let watched = match settings.width_of {
        WatchedFigures::Table => "the whole table's figures",
        WatchedFigures::Groups => "the figures of each system and group",
        WatchedFigures::Differences => "the differences between systems",
    };
    let width =
        settings.width.map(|width| format!("once no 95% interval of {watched} was wider than {width}"));
    let budget =
        settings.judgments.map(|judgments| format!("at {}", counted(judgments as usize, "judgment")));
    let stops: Vec<String> = width.into_iter().chain(budget).collect();
    vec![
        format!("{judged}, drawn in a seeded random order{strata}."),
        format!("The design asked for one vote on each item{repeats}."),
        format!("Collection was set to stop {}, and not on any test of significance.", stops.join(" or ")),
    ]
}
