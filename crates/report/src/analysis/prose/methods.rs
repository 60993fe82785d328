//! The methods paragraph: the rules, seed, models and prompts behind the figures.

mod collection;

use tacit_base::digest;
use tacit_base::text::words::{counted, grouped, listed};
use tacit_forms::definition::{Provenance, SourceKind};
use tacit_forms::plan::{Consensus, ExtraStatistic, Measure};
use tacit_stats::MOST_RESAMPLED;

use crate::analysis::{PositionBias, Results, StudyResults, probe};

pub fn describe_methods(results: &Results) -> String {
    let scales = || results.by_measure().map(|same| &*same[0].panel.scale);
    let measures: Vec<&Measure> =
        scales().filter(|scale| scale.has_labels()).map(|scale| &scale.measure).collect();
    let any = |test: &dyn Fn(&Measure) -> bool| measures.iter().any(|measure| test(measure));
    let has_models = results.comparisons().next().is_some();

    let mut sentences: Vec<String> = results.study.iter().flat_map(design).collect();
    if let Some(study) = &results.study {
        sentences.extend(collection::approval(&study.approval));
        sentences.extend(study.flags_in_words());
        sentences.extend(collection::votes_an_item(results));
    }
    sentences.extend(results.sample.iter().flat_map(super::estimate::methods));
    sentences.extend(super::versions::methods(results));
    sentences.extend(consensus_rules(results, &measures));
    sentences.extend(super::stopping::methods(results));
    sentences.extend(results.study.as_ref().and_then(|study| study.coded.method()));
    sentences.extend(results.study.as_ref().and_then(|study| study.leaderboard.method()));
    sentences.extend(results.judges().map(|judges| judges.method()));
    sentences
        .extend(results.study.iter().flat_map(|study| &study.rule_labels).map(|it| it.certainty.in_words()));

    let mut say = |applies: bool, sentence: &str| {
        if applies {
            sentences.push(sentence.to_owned());
        }
    };
    say(
        has_models && !measures.is_empty(),
        "Model-human agreement (MHA) is the share of items on which the model's answer equals the consensus, and is \
         set beside the score of always giving the commonest consensus label and beside Cohen's κ.",
    );

    say(
        !measures.is_empty(),
        "Agreement among people is given as majority agreement, Fleiss' κ, Krippendorff's α and Gwet's AC1.",
    );
    say(
        scales().any(|scale| scale.has_even_steps()),
        "Ordered scales also have ordinal α and, against a model, quadratic-weighted κ.",
    );

    let has_scores = scales().any(|scale| scale.has_scores());
    say(
        has_scores,
        "On a scale an item's score is the mean of its ratings, and reliability is given as ordinal and interval α and as \
         intraclass correlations (Shrout and Fleiss 1979).",
    );
    say(
        has_scores && has_models,
        "Models' scores were set against those means by Spearman's ρ, which ranks them, and by Pearson's r, Kendall's τ-b \
         and mean errors. There the human ceiling is each person's ρ with the mean of the others, and the alternative \
         annotator test goes by distance.",
    );
    say(
        scales().any(|scale| scale.sets.is_some()),
        "Sets of labels were compared whole, by α with the MASI distance (Passonneau 2006), and label by label.",
    );
    say(
        results.systems.iter().any(|systems| !systems.is_pairwise && !systems.ranked.is_empty()),
        "A system's score is the mean of its items' scores.",
    );
    say(
        results.systems.iter().any(|systems| systems.is_pairwise),
        "Systems were rated by the Bradley-Terry model, fitted by maximum likelihood with a tie as half a win, on a scale \
         with a mean of 1000 where 400 points are odds of ten to one.",
    );

    say(
        has_models && any(&|m| m.has(ExtraStatistic::Marginals)),
        "Label distributions were compared with the Stuart-Maxwell test.",
    );
    say(
        has_models && any(&|m| m.strict_label.is_some()),
        "Strictness was compared with the exact two-sided McNemar test.",
    );
    say(
        any(&|m| m.has(ExtraStatistic::Ceiling)),
        "The human ceiling scores each vote against the plurality of the others.",
    );

    say(
        any(&|m| m.has(ExtraStatistic::Origins)),
        "Extracted, inferred and rejected relations were sampled evenly and shown alike, in shuffled order. The logic \
         was taken to help if people accepted its inferences, and did not accept its rejections, more often than not, by \
         both the interval and an exact two-sided sign test. Relations that only restate another, such as its inverse, \
         were not counted as the logic's. Where such a rate rests on one passage, its interval is Wilson's.",
    );
    say(
        results.study.as_ref().is_some_and(|study| !study.opinions.is_empty()),
        "Opinions are given as counts, and as the shares in favour and against among the answers that give a view.",
    );
    say(results.study.as_ref().is_some_and(|study| !study.position_bias.is_empty()), PositionBias::METHOD);

    let settings = results.settings;
    say(
        has_models && any(&|m| m.has(ExtraStatistic::AlternativeAnnotator)),
        &format!(
            "The alternative annotator test (Calderon, Reichart and Dror 2025) used ε = {}.",
            settings.epsilon
        ),
    );
    say(
        results.study.as_ref().is_some_and(|study| !study.clusters.is_empty()),
        "Respondents were clustered by k-means on standardised answer profiles, with k chosen by silhouette, and drawn \
         on the first two principal components.",
    );
    if let Some(sentence) = results.study.as_ref().and_then(|study| probe::method(&study.probes)) {
        say(true, &sentence);
    }

    let has_figures = results.contests.is_some() || scales().next().is_some();
    say(settings.resamples > 0 && has_figures, &intervals(results));
    let version = env!("CARGO_PKG_VERSION");
    let seed = settings.seed;
    say(true, &format!("The analysis was run with Tacit {version} and seed {seed}."));
    sentences.join(" ")
}

fn intervals(results: &Results) -> String {
    let unit = results.unit();
    let is_resampled = results.assessments.iter().any(|it| it.counts.clusters <= MOST_RESAMPLED);
    let over_units = if is_resampled {
        format!("from {} resamples of {unit}s", grouped(results.settings.resamples))
    } else {
        format!("from variances clustered by {unit}")
    };
    let of_systems = is_resampled && results.systems.iter().any(|systems| !systems.ranked.is_empty());
    let of_systems = if of_systems {
        format!(" (for systems, from variances clustered by {unit})")
    } else {
        String::new()
    };
    let over_people = if results.counts_people() {
        ", widened for the sampling of people by a jackknife over raters"
    } else {
        ""
    };
    let subject = if results.sample.is_some() { "Other intervals" } else { "Intervals" };
    format!(
        "{subject} are 95% intervals {over_units}{of_systems}{over_people}, with Student's quantiles; those of shares are Wilson's."
    )
}

fn design(study: &StudyResults) -> Vec<String> {
    let mut sentences = Vec::new();
    if !study.sources.is_empty() {
        sentences.push(format!("Items came from {}.", listed(study.sources.iter().map(source))));
    }
    for cohort in study.participants.cohorts.iter().filter(|cohort| cohort.started > 0) {
        let unfinished = if cohort.panel.is_some() { "gave no judgment" } else { "did not finish" };
        let mut losses = vec![format!("{} {unfinished}", grouped(cohort.unfinished))];
        if let Some(checks) = cohort.exclude_after
            && (!study.checks.is_empty() || cohort.failed_checks > 0)
        {
            let checks = counted(checks as usize, "attention check");
            losses.push(format!("{} failed at least {checks}", grouped(cohort.failed_checks)));
        }
        let others =
            [(cohort.excluded_by_organiser, "excluded by the organiser"), (cohort.withdrawn, "withdrawn")];
        losses.extend(others.iter().filter(|(count, _)| *count > 0).map(|(count, fate)| {
            format!("{} {} {fate}", grouped(*count), if *count == 1 { "was" } else { "were" })
        }));
        if cohort.returned > 0 {
            losses.push(format!("{} returned their submission", grouped(cohort.returned)));
        }

        let started = counted(cohort.started, cohort.kind.noun());
        let included = grouped(cohort.included);
        sentences.push(format!(
            "Of {started} in the cohort “{}”, {}, leaving {included}.",
            cohort.cohort,
            listed(losses)
        ));
        sentences.extend(cohort.panel.map(|panel| {
            format!(
                "It was a panel, on which {}. Each expert worked over any number of visits and counts as one rater, \
                 with all that they answered, whether or not they finished{}.",
                panel.in_words(),
                if study.checks.is_empty() { "" } else { " or passed every attention check" }
            )
        }));
        sentences.extend(collection::recruitment(cohort));
    }
    sentences
}

fn source(source: &Provenance) -> String {
    if source.kind == SourceKind::Rules {
        return format!("the rule base “{}”, whose own answers stand in a model's place", source.name);
    }
    if source.kind == SourceKind::Table {
        let whose = if source.example { "a table of model-written examples" } else { "a table" };
        return format!("the rows of {whose}, dealt out to the forms by lot");
    }
    if source.example {
        return format!("{} (model-written examples, not a model's run)", source.name);
    }

    let prompts: String = source.prompts.iter().map(|(step, digest)| format!("{step} {digest}\n")).collect();
    let prompt_set = match &*prompts {
        "" => String::new(),
        _ => format!(", prompt set {}", &digest::sha256_hex(&prompts)[..8]),
    };
    format!("{} (model {}{}{prompt_set})", source.name, source.model, source.model_use.after_name())
}

fn consensus_rules(results: &Results, measures: &[&Measure]) -> Vec<String> {
    let rules = [
        (Consensus::Plurality, "is the label with most votes, and tied items are left out"),
        (
            Consensus::DawidSkene,
            "is the likeliest label under the Dawid-Skene model, fitted by EM from the vote shares",
        ),
        (
            Consensus::Weighted,
            "weighs raters: it is the likeliest label after five steps of Dawid-Skene's EM from the vote shares, with each \
             row of a rater's confusion matrix shrunk to the pooled row by four votes",
        ),
        (
            Consensus::Polarity,
            "agrees with the model if the mean score of the votes, on a scale from −1 to 1, is above 0",
        ),
    ];
    let stated = rules.into_iter().filter_map(|(rule, meaning)| {
        let titles =
            listed(measures.iter().filter(|m| m.consensus == rule).map(|m| format!("“{}”", m.title)));
        let opening = if results.names_measures() { format!("For {titles}, the") } else { "The".to_owned() };
        (!titles.is_empty()).then(|| format!("{opening} consensus {meaning}."))
    });
    stated.collect()
}
