//! The methods paragraph: the rules, seed, models and prompts behind the figures.

use tacit_base::digest;
use tacit_base::text::words::{counted, grouped, listed};
use tacit_forms::definition::{Provenance, SourceKind};
use tacit_forms::plan::{Consensus, ExtraStatistic, Measure};

use crate::analysis::{PositionBias, Results, StudyResults, probe};

pub fn describe_methods(results: &Results) -> String {
    let measures: Vec<&Measure> = results.by_measure().map(|same| same[0].measure()).collect();
    let any = |test: &dyn Fn(&Measure) -> bool| measures.iter().any(|measure| test(measure));
    let has_models = results.comparisons().next().is_some();

    let mut sentences: Vec<String> = results.study.iter().flat_map(design).collect();
    sentences.extend(super::versions::methods(results));
    sentences.extend(consensus_rules(results, &measures));
    sentences.extend(super::stopping::methods(results));
    sentences.extend(results.study.as_ref().and_then(|study| study.coded.method()));
    sentences.extend(results.study.as_ref().and_then(|study| study.leaderboard.method()));
    sentences
        .extend(results.study.iter().flat_map(|study| &study.rule_labels).map(|it| it.certainty.in_words()));

    let mut say = |applies: bool, sentence: &str| {
        if applies {
            sentences.push(sentence.to_owned());
        }
    };
    say(
        has_models,
        "Model-human agreement (MHA) is the share of items on which the model's answer equals the consensus, and is \
         set beside the score of always giving the commonest consensus label and beside Cohen's κ.",
    );

    say(
        !measures.is_empty(),
        "Agreement among people is given as majority agreement, Fleiss' κ, Krippendorff's α and Gwet's AC1.",
    );
    say(
        any(&|m| m.ordered),
        "Ordered scales also have ordinal α and, against a model, quadratic-weighted κ.",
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
         were not counted as the logic's. Where resampling gave such a rate no interval, or one of no \
         width, Wilson's is given.",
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

    let resamples = grouped(settings.resamples);
    let unit = results.unit();
    say(
        settings.resamples > 0 && !measures.is_empty(),
        &format!("Intervals are 95% percentile bootstrap intervals from {resamples} resamples of {unit}s."),
    );
    let version = env!("CARGO_PKG_VERSION");
    let seed = settings.seed;
    say(true, &format!("The analysis was run with Tacit {version} and seed {seed}."));
    sentences.join(" ")
}

fn design(study: &StudyResults) -> Vec<String> {
    let mut sentences = Vec::new();
    if !study.sources.is_empty() {
        sentences.push(format!("Items came from {}.", listed(study.sources.iter().map(source))));
    }
    for cohort in study.participants.cohorts.iter().filter(|cohort| cohort.started > 0) {
        let mut losses = vec![format!("{} did not finish", grouped(cohort.unfinished))];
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

        let started = counted(cohort.started, cohort.kind.noun());
        let included = grouped(cohort.included);
        sentences.push(format!(
            "Of {started} in the cohort “{}”, {}, leaving {included}.",
            cohort.cohort,
            listed(losses)
        ));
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
    match &*prompts {
        "" => format!("{} (model {})", source.name, source.model),
        _ => format!(
            "{} (model {}, prompt set {})",
            source.name,
            source.model,
            &digest::sha256_hex(&prompts)[..8]
        ),
    }
}

fn consensus_rules(results: &Results, measures: &[&Measure]) -> Vec<String> {
    let rules = [
        (Consensus::Plurality, "is the label with most votes, and tied items are left out"),
        (
            Consensus::DawidSkene,
            "is the likeliest label under the Dawid-Skene model, fitted by EM from the vote shares",
        ),
        (
            Consensus::Polarity,
            "agrees with the model if the mean score of the votes, on a scale from −1 to 1, is above 0",
        ),
    ];
    let stated = rules.into_iter().filter_map(|(rule, meaning)| {
        let titles =
            listed(measures.iter().filter(|m| m.consensus == rule).map(|m| format!("“{}”", m.title)));
        let opening = if results.study.is_some() { format!("For {titles}, the") } else { "The".to_owned() };
        (!titles.is_empty()).then(|| format!("{opening} consensus {meaning}."))
    });
    stated.collect()
}
