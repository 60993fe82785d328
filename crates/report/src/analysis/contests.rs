//! The analysis of anyone's table of pairwise votes.

use std::sync::Arc;

use tacit_files::tabular::ratings::contests::{ContestJudge, ContestVote, Contests, Winner};
use tacit_forms::plan::{Measure, MeasureKind};
use tacit_stats::{Label, Ratings, consensus};

use super::agreement::disagreements;
use super::agreement::panel::{ModelLabels, Panel, PanelItems, Sampling};
use super::agreement::scale::Scale;
use super::results::{ContestFacts, Prose};
use super::systems::{JudgeVotes, Makers, Outputs, verdicts};
use super::table::TableRequest;
use super::{Assessment, Results, Systems};

const MEASURE: &str = "preference";

pub fn analyse(mut contests: Contests, request: TableRequest) -> Results {
    let settings = request.settings;
    let items = &contests.items;
    let count = items.contests.len();
    let clusters: Vec<u32> = items.contests.iter().map(|contest| contest.cluster).collect();
    let outputs = Outputs {
        systems: items.systems.iter().map(str::to_owned).collect(),
        makers: Makers::Pair(items.contests.iter().map(|contest| Some(contest.systems)).collect()),
        lengths: items.length_gaps.clone(),
    };

    let votes = verdicts(count, contests.votes.iter().map(|vote| (vote.item, vote.rater, vote.winner)));
    let by_side = |vote: &ContestVote| (vote.item, u32::from(vote.is_swapped), vote.winner);
    let of_judge = |judge: &ContestJudge| JudgeVotes {
        name: judge.name.clone(),
        votes: verdicts(count, judge.verdicts.iter().map(by_side)),
    };
    let judges: Vec<JudgeVotes> = contests.judges.iter().map(of_judge).collect();

    let people = contests.names_raters.then_some(&votes);
    let sampling = Sampling { settings, clusters: &clusters, people, polarity: None, draws: None };
    let systems =
        Systems { measure: MEASURE.to_owned(), ..Systems::compute(&outputs, &votes, &judges, &sampling) };

    let repeats = people.map_or(0, repeats);
    let panel = (!judges.is_empty()).then(|| panel(&contests, votes, clusters, &judges));
    let assessments = panel.into_iter().map(|panel| Assessment::compute(panel, settings)).collect();

    let mut results = Results::new(&request.subject, settings, assessments, &[]);
    results.disagreements = disagreements::sharpest(&results.assessments);
    results.systems = vec![systems];
    results.contests = Some(ContestFacts { has_clusters: contests.items.has_clusters, repeats });
    results.reading = Some(std::mem::take(&mut contests.reading));
    results.prose = Prose { notes: request.notes, ..Prose::from_results(&results, request.title) };
    results
}

fn repeats(votes: &Ratings) -> usize {
    let mut latest = vec![usize::MAX; votes.raters()];
    let all =
        (0..votes.items()).flat_map(|item| votes.votes(item).iter().map(move |vote| (item, vote.rater)));
    all.filter(|&(item, rater)| std::mem::replace(&mut latest[rater as usize], item) == item).count()
}

/// The votes as labels, so that each judge is set against people's consensus on single pairs too.
fn panel(contests: &Contests, ratings: Ratings, clusters: Vec<u32>, judges: &[JudgeVotes]) -> Panel {
    let wordings = ["The first", "The second", "A tie"].map(str::to_owned);
    let codes = Winner::ALL.map(|winner| winner.code().to_owned());
    let measure = Measure {
        title: String::new(),
        labels: codes.clone().into_iter().zip(wordings).collect(),
        ..Measure::standard(MEASURE, MeasureKind::Choice)
    };

    let model = |(judge, JudgeVotes { votes, .. }): (&ContestJudge, &JudgeVotes)| {
        // A verdict that changes with the order, or from one try to the next, is no preference.
        let is_judged = |item: usize| !votes.votes(item).is_empty();
        let settled =
            |(item, label): (usize, Option<Label>)| label.or(is_judged(item).then_some(Winner::Tie as Label));
        let mut failed: Vec<usize> = judge.failed.iter().copied().filter(|&item| !is_judged(item)).collect();
        failed.sort_unstable();
        failed.dedup();

        let labels = consensus::plurality(votes).into_iter().enumerate().map(settled).collect();
        ModelLabels { name: judge.name.clone(), labels, own_scores: None, failed }
    };

    Panel {
        scale: Arc::new(Scale::new(measure, codes.into(), Winner::ALL.len())),
        source: String::new(),
        group: None,
        items: Arc::new(PanelItems {
            ids: (0..ratings.items()).map(|item| contests.items.name(item)).collect(),
            clusters,
            models: contests.judges.iter().zip(judges).map(model).collect(),
            ..PanelItems::default()
        }),
        ratings,
        adaptive: Arc::default(),
        is_anonymous: !contests.names_raters,
    }
}
