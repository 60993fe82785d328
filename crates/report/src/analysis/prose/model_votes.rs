//! What a report says of people who may have let a model answer. It never says how many did.

use tacit_base::text::words::{counted, grouped, listed};

use super::on_named;
use crate::analysis::model_votes::{
    FigureSubject, Finding, FlaggedFigure, MOST_PERCENT, Tipping, TippingOutcome,
};
use crate::analysis::{Results, StudyResults};

/// Of the leading model's findings on the leading measure, the one that the fewest copies would overturn.
pub fn finding(results: &Results) -> Option<String> {
    let measure = &results.leading_measures().first()?[0].measure().name;
    let of_measure = results.study.as_ref()?.tipping.iter().filter(|it| it.measure == *measure);
    let leader = &of_measure.clone().next()?.source;
    let own: Vec<&Tipping> = of_measure.filter(|it| it.source == *leader).collect();
    let copies = format!("of the votes{} were copied from {leader}", on_named(results, measure));

    let tipping = own.iter().filter_map(|it| Some((it, it.share?)));
    if let Some((weakest, share)) = tipping.min_by(|a, b| a.1.total_cmp(&b.1)) {
        let outcome = match weakest.finding {
            Finding::NotBelowCeiling => "it would be clearly below the human ceiling".to_owned(),
            _ => format!("the data would no longer show that it {}", weakest.finding_in_words()),
        };
        return Some(format!(
            "Participants may ask a model. If {:.0}% {copies}, then without them {outcome}.",
            share * 100.0
        ));
    }
    let held = own.iter().find(|it| it.outcome == TippingOutcome::HoldsToLimit)?;
    Some(format!(
        "Participants may ask a model. Even if {MOST_PERCENT}% {copies}, the rest would show that it {}.",
        held.finding_in_words()
    ))
}

/// Whether it is decisive, and its text.
pub fn warning(results: &Results) -> Option<(bool, String)> {
    let study = results.study.as_ref()?;
    let without = &study.without_flagged;
    let first = without.figures.first()?;
    let flagged = study.participants.total(|it| it.flagged);
    if flagged == study.participants.total(|it| it.included) {
        return Some((
            false,
            "Every included participant is flagged, so there is no result without them.".into(),
        ));
    }

    // All of a table's figures open the report, but of models and systems only the first.
    let alike =
        || without.figures.iter().filter(|it| it.measure == first.measure && it.subject == first.subject);
    let headline = alike().filter(|it| it.subject == FigureSubject::Table || it.name == first.name);
    let size = |figure: &FlaggedFigure| figure.without_flagged.map_or(0.0, |it| (it - figure.reported).abs());
    let moved = headline.filter(|it| it.differs_markedly()).max_by(|a, b| size(a).total_cmp(&size(b)));

    let mut changes = Vec::from_iter(moved.and_then(change));
    let mut is_decisive = moved.is_some_and(FlaggedFigure::differs_greatly);
    if first.subject != FigureSubject::Table {
        let mut others = alike().filter(|it| it.figure == first.figure);
        let overtaking =
            others.find(|it| first.without_flagged.is_some() && it.without_flagged > first.without_flagged);
        // Close rivals change places by chance, which is no news unless the figure has moved too.
        if let Some(other) = overtaking.filter(|other| moved.is_some() || other.differs_markedly()) {
            changes.push(format!("{} comes before {}", other.name, first.name));
            is_decisive = true;
        }
    }
    if !without.findings_lost.is_empty() {
        changes.push(format!("it no longer holds that {}", without.findings_lost.join(", or that ")));
        is_decisive |= first.subject == FigureSubject::Model;
    }
    if changes.is_empty() {
        return None;
    }
    let (who, on) = (counted(flagged, "participant"), on_named(results, &first.measure));
    let text = format!(
        "Without the {who} flagged for pasting, copying or leaving the tab, the result{on} changes: {}. A flag does \
         not show that anyone used a model.",
        listed(changes)
    );
    Some((is_decisive, text))
}

fn change(figure: &FlaggedFigure) -> Option<String> {
    let whose = if figure.subject == FigureSubject::Table { "the whole table" } else { &figure.name };
    let title = match figure.subject {
        FigureSubject::Model => figure.title.clone(),
        _ => figure
            .title
            .chars()
            .take(1)
            .flat_map(char::to_lowercase)
            .chain(figure.title.chars().skip(1))
            .collect(),
    };
    let [from, to] = [figure.reported, figure.without_flagged?].map(|value| figure.format.show(value));
    Some(format!("the {title} of {whose} goes from {from} to {to}"))
}

/// What was counted and how many it flagged. `None` if nothing was counted and nobody pasted.
pub fn flags(study: &StudyResults) -> Option<String> {
    let participants = &study.participants;
    let included = participants.total(|it| it.included);
    let flagged = participants.total(|it| it.flagged);
    let watched = participants.total(|it| it.activity_counted);

    let what = match watched {
        0 if flagged == 0 => return None,
        0 => "Pasting text was recorded, but not copying or leaving the tab".to_owned(),
        _ if watched == included => {
            "Pasting text, copying from a question page and leaving the tab three times or more were recorded"
                .to_owned()
        }
        _ => format!(
            "Pasting text was recorded, and for the {} whose consent disclosed it, so were copying from a question page \
             and leaving the tab three times or more",
            counted(watched, "included participant")
        ),
    };
    Some(format!(
        "{what}; this flagged {} of the {}, and excluded nobody.",
        grouped(flagged),
        counted(included, "included participant")
    ))
}
