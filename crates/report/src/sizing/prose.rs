//! A sizing in sentences.

use tacit_base::text::words::{counted, grouped, listed};
use tacit_stats::ENOUGH_CLUSTERS;

use super::urn::LARGE_CROWD_VOTES;
use super::{
    DesignFlaw, Goal, LEAST_RATERS, MAX_SHIFT, MAX_TIES, SampleDesign, Sizing, SizingRequest, in_percent,
};

/// Fewer votes on an item show too little of what a large crowd would say.
const FEW_VOTES: usize = 7;

pub(super) fn findings(sizing: &Sizing, request: &SizingRequest) -> Vec<String> {
    let Sizing { chosen, budget, .. } = sizing;
    let opening = match (request.raters, chosen.flaw) {
        (None, None) => "The cheapest sound design is",
        _ => "It takes",
    };

    let outcome = match sizing.goal {
        Goal::Width { .. } => format!(
            "Expect an interval {} wide (±{:.1}), around an MHA of about {}.",
            points(chosen.expected),
            50.0 * chosen.expected,
            percent(chosen.mha)
        ),
        Goal::Difference { difference, .. } => format!(
            "If the models are {} apart, the study shows it with a chance of {}.",
            points(difference),
            percent(chosen.expected)
        ),
    };

    let size = format!(
        "{opening} {} ({}), with {} for each item. {outcome}",
        counted(chosen.contexts, "context"),
        counted(chosen.items, "item"),
        counted(chosen.raters, "rater")
    );

    let spending = format!(
        "That is {} from {} who count. Recruit about {}, as {} are excluded. They work {} in all, which at {} an \
         hour and a fee of {} costs {}.",
        counted(chosen.spending.judgments, "judgment"),
        counted(chosen.spending.included, "participant"),
        grouped(chosen.spending.participants),
        percent(budget.excluded),
        counted(chosen.spending.minutes.round() as usize, "minute"),
        budget.pay.hourly_rate,
        percent(budget.pay.fee),
        money(chosen)
    );

    [
        Some(size),
        Some(spending),
        uncertainty(sizing),
        Some(noise(sizing)),
        Some(people(sizing)),
        clustering(sizing),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn uncertainty(sizing: &Sizing) -> Option<String> {
    let ([low, high], pilot) = sizing.range.as_ref().zip(sizing.pilot.as_ref())?;
    Some(format!(
        "A pilot of {} leaves the need uncertain: from {} to {} contexts (95% interval), at a cost of {} to {}.",
        counted(pilot.contexts, "context"),
        grouped(low.contexts),
        grouped(high.contexts),
        money(low),
        money(high)
    ))
}

fn noise(sizing: &Sizing) -> String {
    let model = sizing.pilot.as_ref().and_then(|pilot| pilot.models.first());
    format!(
        "Against a large crowd, the MHA{} would be {}. Against {} it is {}, and {} of items are tied.",
        model.map(|model| format!(" of {model}")).unwrap_or_default(),
        percent(sizing.crowd_mha),
        counted(sizing.chosen.raters, "rater"),
        percent(sizing.chosen.mha),
        percent(sizing.chosen.ties)
    )
}

fn people(sizing: &Sizing) -> String {
    let share = sizing.chosen.people_share;
    let advice = if share > 0.25 { " More people with shorter forms would cut it." } else { "" };
    format!(
        "The people are a sample too: {:.0}% of the variance comes from who is asked.{advice}",
        100.0 * share
    )
}

fn clustering(sizing: &Sizing) -> Option<String> {
    let correlation = sizing.correlation.filter(|_| sizing.pilot.is_some())?;
    Some(format!(
        "In the pilot, agreement on two items of one context has a correlation of {correlation:.2}."
    ))
}

pub(super) fn warnings(sizing: &Sizing) -> Vec<String> {
    let chosen = &sizing.chosen;
    let mut warnings = Vec::new();
    if let Some(flaw) = chosen.flaw {
        let remedy = match sizing.designs.iter().find(|design| design.flaw.is_none()) {
            Some(sound) => format!("With {} it would be.", counted(sound.raters, "rater")),
            None => {
                "No other is either: raters disagree too much. Clearer instructions would help.".to_owned()
            }
        };
        warnings.push(format!("This design is not sound ({}). {remedy}", flaw.describe()));
    }

    if chosen.contexts == ENOUGH_CLUSTERS {
        warnings.push(format!(
            "No design has fewer than {ENOUGH_CLUSTERS} contexts, as their intervals could not be trusted."
        ));
    }

    let Some(pilot) = &sizing.pilot else {
        warnings.push("This rests on assumptions alone. A pilot would show whether they hold.".to_owned());
        return warnings;
    };

    if pilot.contexts < ENOUGH_CLUSTERS {
        warnings.push(
            "The pilot is small. Budget for the upper end of the range, or check the size midway.".to_owned(),
        );
    }

    if chosen.raters > pilot.votes || pilot.votes < FEW_VOTES {
        warnings.push(format!(
            "The pilot has only {} an item. The MHA with more raters, or a large crowd, is extrapolated and may \
             be a few points too low, so a design may look sounder than it is. The number of contexts is less \
             affected.",
            counted(pilot.votes, "vote")
        ));
    }

    if pilot.contexts == pilot.items {
        warnings.push(
            "Each item is taken as a context of its own. If several come from one text, say which in a column \
             `cluster`, or the study will be too small."
                .to_owned(),
        );
    }
    warnings
}

pub(super) fn methods(sizing: &Sizing) -> String {
    let assumed = sizing.assumptions.map(|it| {
        let [low, high] = it.accuracies().map(percent);
        let second = (sizing.goal.models() == 2)
            .then(|| format!(" Exactly one of the two models is right on {} of items.", percent(it.disagreement)));
        format!(
            "Assumed: the model gives a large crowd's label for {} of items, with {} a context and a correlation \
             of {} within one. A rater gives it {} of the time, from {low} on the hardest item to {high} on the \
             easiest, and otherwise any other of {} labels. Raters differ in that with a standard deviation of {}.{}",
            percent(it.mha),
            counted(it.items_per_context, "item"),
            it.correlation,
            percent(it.accuracy),
            it.labels,
            points(it.rater_spread),
            second.unwrap_or_default()
        )
    });

    let piloted = sizing.pilot.as_ref().map(|it| {
        let with_mha = |(model, mha): (&String, &Option<f64>)| match mha {
            Some(mha) => format!("{model} (MHA {})", percent(*mha)),
            None => model.clone(),
        };
        format!(
            "Pilot: {}, with {} in {} and a median of {}, for {}. Fewer raters are drawn from an item's own \
             votes, and more from a Dirichlet-multinomial model of them; a large crowd is {LARGE_CROWD_VOTES}.",
            it.title,
            counted(it.items, "item"),
            counted(it.contexts, "context"),
            counted(it.votes, "vote"),
            listed(it.models.iter().zip(&it.mha).map(with_mha))
        )
    });

    let goal = match sizing.goal {
        Goal::Width { width } => format!(
            "The width is the expected one, so about half of all studies come out a little wider. A sound design \
             has {LEAST_RATERS} raters or more, ties on at most {} of items, and an MHA within {} of a large crowd's.",
            percent(MAX_TIES),
            points(MAX_SHIFT * width)
        ),
        Goal::Difference { .. } => format!(
            "A difference is shown when its 95% interval leaves out 0. It is meant against a large crowd, and the \
             plan allows for few raters making it look smaller. A sound design has {LEAST_RATERS} raters or more, \
             and ties on at most {} of items.",
            percent(MAX_TIES)
        ),
    };

    format!(
        "{} Contexts and people are both samples, each form has people of its own, and the consensus is the plurality. {goal} A full form has \
         {:.0} items and takes {:.1} minutes. The items are spread evenly over the fewest forms that hold them, and \
         all who finish are paid for that time.",
        assumed.or(piloted).unwrap_or_default(),
        sizing.budget.items_per_participant,
        sizing.budget.minutes_per_participant
    )
}

impl DesignFlaw {
    pub fn describe(self) -> &'static str {
        match self {
            Self::NoMajority => "too few raters",
            Self::ManyTies => "too many ties",
            Self::ShiftsMha => "noise moves MHA",
        }
    }
}

pub(super) fn percent(share: f64) -> String {
    format!("{}%", in_percent(share))
}

pub(super) fn points(share: f64) -> String {
    format!("{} points", in_percent(share))
}

fn money(design: &SampleDesign) -> String {
    grouped(design.spending.cost.ceil() as usize)
}
