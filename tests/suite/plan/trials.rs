//! Plans are tried on studies drawn vote by vote, and measured with the report's own bootstrap.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use serde_json::Value;
use tacit::stats::{Bootstrap, Difference, Label, Pairs, Ratings, Statistic, Vote, consensus};
use tacit_harness::tacit::Tacit;

use super::plan;

struct TrialRng(ChaCha8Rng);

/// In each, the first model is right on 75% of items, and the second on 65%.
#[derive(Clone, Copy, Debug)]
enum Scenario {
    /// As the options of `tacit plan` describe it, with their usual accuracy and disagreement.
    Assumed { items: usize, correlation: f64, labels: usize },
    /// One that no formula of the product describes: contexts of 2 to 8 items, of which the hard ones trouble
    /// people and models alike.
    Uneven,
}

#[derive(Default)]
struct SimulatedStudy {
    votes: Vec<Vec<Vote>>,
    models: [Vec<Option<Label>>; 2],
    clusters: Vec<u32>,
}

/// As `tacit plan` assumes: the items that one person judges, and the standard deviation of people's accuracy.
const ITEMS_PER_FORM: usize = 50;
const RATER_SPREAD: f64 = 0.1;

impl TrialRng {
    fn unit(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / 4_294_967_296.0
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.unit() * bound as f64) as usize
    }
}

impl Scenario {
    fn labels(self) -> usize {
        match self {
            Self::Assumed { labels, .. } => labels,
            Self::Uneven => 3,
        }
    }

    /// For each item, whether each model is wrong, and a rater's chance of being right.
    fn context(self, luck: &mut TrialRng) -> Vec<([bool; 2], f64)> {
        let (shared, mut drawn) = (luck.unit(), Vec::new());
        match self {
            Self::Assumed { items, correlation, .. } => {
                for _ in 0..items {
                    let place = if luck.unit() < correlation.sqrt() { shared } else { luck.unit() };
                    drawn.push(([place >= 0.75, !(0.15..0.8).contains(&place)], 0.6 + 0.4 * luck.unit()));
                }
            }
            Self::Uneven => {
                for _ in 0..2 + luck.below(7) {
                    let hardness = 0.7 * shared + 0.3 * luck.unit();
                    drawn.push((
                        [0.5, 0.7].map(|slope| luck.unit() < slope * hardness),
                        0.99 - 0.4 * hardness,
                    ));
                }
            }
        }
        drawn
    }

    fn study(self, contexts: u64, raters: u64, seed: u64) -> SimulatedStudy {
        let (mut study, labels, luck) =
            (SimulatedStudy::default(), self.labels(), &mut TrialRng(ChaCha8Rng::seed_from_u64(seed)));
        let mut skills = Vec::new();
        for context in 0..contexts {
            for (wrong, accuracy) in self.context(luck) {
                if study.votes.len() % ITEMS_PER_FORM == 0 {
                    skills.extend((0..raters).map(|_| RATER_SPREAD * 12f64.sqrt() * (luck.unit() - 0.5)));
                }

                let truth = luck.below(labels);
                let label = |offset: usize| ((truth + offset) % labels) as Label;
                let vote = |rater: usize| {
                    let is_right = luck.unit() < accuracy + skills[rater];
                    Vote {
                        rater: rater as u32,
                        label: label(if is_right { 0 } else { 1 + luck.below(labels - 1) }),
                    }
                };
                study.votes.push((skills.len() - raters as usize..skills.len()).map(vote).collect());
                for (model, wrong) in study.models.iter_mut().zip(wrong) {
                    model.push(Some(label(usize::from(wrong))));
                }
                study.clusters.push(context as u32);
            }
        }
        study
    }

    /// The options that tell `tacit plan` of this world: in words, or by a pilot with three votes an item.
    fn options(self, tacit: &Tacit, goal: &str, pilot_contexts: u64) -> String {
        if let Self::Assumed { items, correlation, labels } = self {
            return format!(
                "{goal} --items-per-context {items} --correlation {correlation} --labels {labels}"
            );
        }
        self.study(pilot_contexts, 3, u64::MAX).write(tacit);
        let second = if goal.contains("difference") { "--against 1.csv" } else { "" };
        format!("{goal} pilot.csv --against 0.csv {second}")
    }

    /// The mean MHA in `studies` of the chosen design, and their mean width or the share that show a difference.
    fn tried(self, sizing: &Value, studies: u64, resamples: usize) -> [f64; 2] {
        let [contexts, raters] = ["contexts", "raters"].map(|key| sizing["chosen"][key].as_u64().unwrap());
        let mut means = [0.0; 2];
        for seed in (0..studies).map(|study| study + 10_000 * contexts) {
            let study = self.study(contexts, raters, seed);
            let votes =
                (0..).zip(&study.votes).flat_map(|(item, own)| own.iter().map(move |&vote| (item, vote)));
            let ratings = Ratings::new(study.votes.len(), self.labels(), votes);
            let consensus = consensus::plurality(&ratings);
            let [first, second] =
                [0, 1].map(|model| Pairs::new(self.labels(), &study.models[model], &consensus).agreement());
            let bootstrap = Bootstrap::new(&study.clusters, resamples, seed).with_people(&ratings);
            means[0] += first.estimate().unwrap();
            means[1] += if sizing["goal"]["kind"] == "width" {
                bootstrap.intervals(&[&first])[0].map(|it| it.high - it.low).unwrap()
            } else {
                f64::from(bootstrap.intervals(&[&Difference(first, second)])[0].unwrap().low > 0.0)
            };
        }
        means.map(|sum| sum / studies as f64)
    }
}

impl SimulatedStudy {
    fn write(&self, tacit: &Tacit) {
        let mut ratings = "item,rater,label,cluster\n".to_owned();
        for (item, (votes, cluster)) in self.votes.iter().zip(&self.clusters).enumerate() {
            ratings.extend(
                votes.iter().map(|Vote { rater, label }| format!("i{item},r{rater},{label},{cluster}\n")),
            );
        }
        tacit.write("pilot.csv", ratings);
        for (model, labels) in self.models.iter().enumerate() {
            let rows = labels.iter().enumerate().map(|(item, label)| format!("i{item},{}\n", label.unwrap()));
            tacit.write(&format!("{model}.csv"), format!("item,label\n{}", rows.collect::<String>()));
        }
    }
}

fn promised(sizing: &Value) -> [f64; 2] {
    ["mha", "expected"].map(|key| sizing["chosen"][key].as_f64().unwrap())
}

#[tokio::test]
async fn studies_of_the_planned_size_have_the_width_and_the_power() {
    let tacit = Tacit::new().await;
    for (world, raters) in
        [(Scenario::Assumed { items: 5, correlation: 0.3, labels: 3 }, 3), (Scenario::Uneven, 5)]
    {
        // The bounds are about three standard errors of the trial and the pilot.
        for (goal, target, studies, bound) in
            [("--width 15%", 0.15, 40, 0.025), ("--difference 10%", 0.8, 150, 0.12)]
        {
            let sizing = plan(&tacit, &format!("--raters {raters} {}", world.options(&tacit, goal, 500)));
            let [mha, outcome] = world.tried(&sizing, studies, 160);
            assert!((outcome - target).abs() < bound, "{world:?} {goal}: {outcome} for {}", sizing["chosen"]);
            // With more raters than a pilot had, its MHA is known to be too low, and the user must be told.
            match world {
                Scenario::Assumed { .. } => assert!((mha - promised(&sizing)[0]).abs() < 0.04, "{mha}"),
                Scenario::Uneven => assert!(sizing["warnings"].to_string().contains("extrapolated")),
            }
        }
    }
}

#[tokio::test]
async fn a_smaller_pilot_gives_a_wider_range() {
    let tacit = Tacit::new().await;
    let spread = |contexts| {
        let sizing = plan(&tacit, &Scenario::Uneven.options(&tacit, "--width 5% --raters 3", contexts));
        let [low, need, high] = [&sizing["range"][0], &sizing["chosen"], &sizing["range"][1]]
            .map(|it| it["contexts"].as_f64().unwrap());
        assert!(low < need);
        assert!(need < high);
        high / low
    };
    assert!(spread(10) > 5.0);
    assert!(spread(200) < 2.0);
}

#[tokio::test]
#[ignore = "measures the figures that docs/guides/study-size.md states"]
async fn plans_keep_their_promises_in_many_studies() {
    let tacit = Tacit::new().await;
    let worlds = [
        Scenario::Assumed { items: 5, correlation: 0.1, labels: 3 },
        Scenario::Assumed { items: 10, correlation: 0.4, labels: 3 },
        Scenario::Assumed { items: 1, correlation: 0.0, labels: 2 },
        Scenario::Uneven,
    ];
    for (goal, studies) in [("--width 10%", 100), ("--difference 10%", 600)] {
        for world in worlds {
            let sizing = plan(&tacit, &world.options(&tacit, goal, 2000));
            let (promised, found, design) =
                (promised(&sizing), world.tried(&sizing, studies, 400), &sizing["chosen"]);
            println!(
                "{world:?} {goal}: {} x {}, {promised:.3?} came to {found:.3?}",
                design["contexts"], design["raters"]
            );
            assert!((found[1] / promised[1] - 1.0).abs() < 0.15);
        }
    }
}
