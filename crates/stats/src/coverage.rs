//! How often intervals hold the truth, in simulated studies whose texts and people are both drawn afresh.

use tacit_base::seeded::Seeded;

use crate::*;

const CONTEXTS: usize = 30;
const ITEMS_PER_CONTEXT: usize = 4;
/// Those that are scored. Each context has half of them.
const SYSTEMS: usize = 8;
const ITEMS: usize = CONTEXTS * ITEMS_PER_CONTEXT;

/// Who rates what.
#[derive(Clone, Copy, Debug)]
enum Design {
    /// So many panels of so many people. Each panel rates its share of the contexts.
    Panels(usize, usize),
    /// A pool of so many people, of whom so many are drawn for each item.
    Pool(usize, usize),
}

const DESIGNS: [Design; 5] = [
    Design::Panels(1, 3),
    Design::Panels(1, 9),
    Design::Panels(6, 5),
    Design::Pool(20, 3),
    Design::Pool(6, 1),
];

/// Each figure's name, value and interval.
type Figures = Vec<(&'static str, Estimate, Option<Interval>)>;

/// One simulated study. `spread` is how far its people differ, from 0 to 1.
struct Study<'a> {
    design: Design,
    spread: f64,
    resamples: usize,
    random: &'a mut Seeded,
}

impl Study<'_> {
    /// For each item, its context and its raters.
    fn deal(&mut self) -> (Vec<u32>, Vec<Vec<u32>>) {
        let raters = |item: usize| match self.design {
            Design::Panels(panels, size) => {
                Vec::from_iter((0..size).map(|seat| item * panels / ITEMS * size + seat))
            }
            Design::Pool(people, each) => self.random.sample((0..people).collect(), each),
        };
        let raters = (0..ITEMS).map(raters).map(|own| own.into_iter().map(|rater| rater as u32).collect());
        ((0..ITEMS).map(|item| (item / ITEMS_PER_CONTEXT) as u32).collect(), raters.collect())
    }

    /// A standard normal trait of each person, times the spread.
    fn traits(&mut self) -> Vec<f64> {
        (0..30).map(|_| self.spread * self.random.normal()).collect()
    }

    fn measure(
        &self,
        clusters: &[u32],
        ratings: &Ratings,
        named: &[(&'static str, &dyn Statistic)],
    ) -> Figures {
        let statistics: Vec<&dyn Statistic> = named.iter().map(|&(_, statistic)| statistic).collect();
        let intervals =
            Bootstrap::new(clusters, self.resamples, 1).with_people(ratings).intervals(&statistics);
        named
            .iter()
            .zip(intervals)
            .map(|((name, statistic), interval)| (*name, statistic.estimate(), interval))
            .collect()
    }

    /// Three labels. Contexts differ in how hard they are, and people in skill and in their liking for one label.
    fn labels(&mut self) -> Figures {
        let (clusters, raters) = self.deal();
        let [skills, leanings] = [self.traits(), self.traits()];
        let eases: Vec<f64> = (0..CONTEXTS).map(|_| 0.7 + 0.7 * self.random.normal()).collect();

        let mut votes = Vec::new();
        let mut models = [Vec::new(), Vec::new()];
        for (item, raters) in raters.iter().enumerate() {
            let truth = self.random.below(3) as Label;
            let mut answer = |skill: f64, leaning: f64| match self.random.normal() {
                luck if luck < eases[item / ITEMS_PER_CONTEXT] + skill => truth,
                _ if self.random.normal() < leaning - 0.5 => 0,
                _ => self.random.below(3) as Label,
            };
            models[0].push(Some(answer(0.0, 0.0)));
            models[1].push(Some(answer(-0.3, 2.0)));
            for &rater in raters {
                let label = answer(0.5 * skills[rater as usize] - 0.3, leanings[rater as usize]);
                votes.push((item as u32, Vote { rater, label }));
            }
        }

        let ratings = Ratings::new(ITEMS, 3, votes.into_iter());
        let [first, second] =
            models.each_ref().map(|model| Pairs::new(3, model, &consensus::plurality(&ratings)));
        let ceiling = HeldOut::people(&ratings, |_| true);
        let named: [(_, &dyn Statistic); _] = [
            ("MHA", &first.agreement()),
            ("difference in MHA", &Difference(first.agreement(), second.agreement())),
            ("Cohen's kappa", &CohenKappa(&first)),
            ("macro F1", &ClassScore::macro_f1(&first)),
            ("nominal alpha", &NominalAlpha(&ratings)),
            ("ceiling gap", &Difference(HeldOut::model(&ratings, &models[0]), ceiling)),
        ];
        self.measure(&clusters, &ratings, &named)
    }

    /// A scale of five steps. People differ in leniency, in care, and in how much a text's style moves them.
    fn scores(&mut self) -> Figures {
        let (clusters, raters) = self.deal();
        let [leniencies, cares, tastes] = [self.traits(), self.traits(), self.traits()];
        let levels: Vec<f64> = (0..CONTEXTS).map(|_| 0.5 * self.random.normal()).collect();
        let systems: Vec<_> = (0..ITEMS).map(|item| Some((item % SYSTEMS) as u32)).collect();

        let mut votes = Vec::new();
        let mut models = [Vec::new(), Vec::new()];
        for (item, raters) in raters.iter().enumerate() {
            let system = (item % SYSTEMS) as f64;
            let quality = levels[item / ITEMS_PER_CONTEXT] + 0.15 * system + 0.7 * self.random.normal();
            let style = self.random.normal();
            let mut step =
                |score: f64, noise: f64| (1.5 + score + noise * self.random.normal()).round().clamp(0.0, 4.0);
            models[0].push(Some(step(quality + 0.5 * style, 0.6)));
            models[1].push(Some(step(quality - 0.3, 1.0)));
            for &rater in raters {
                let own = rater as usize;
                let score = step(
                    quality + 0.4 * leniencies[own] + 0.25 * tastes[own] * style,
                    0.7 * (0.3 * cares[own]).exp(),
                );
                votes.push((item as u32, Vote { rater, label: score as Label }));
            }
        }

        let ratings = Ratings::new(ITEMS, 5, votes.into_iter());
        let [first, second] = models.each_ref().map(|model| ScorePairs::new(model, &ratings));
        let ceiling = HeldOutScores::people(&ratings, |_| true);
        let named: [(_, &dyn Statistic); _] = [
            ("Spearman", &Spearman::new(&first)),
            ("difference in Spearman", &Difference(Spearman::new(&first), Spearman::new(&second))),
            ("Kendall", &Kendall::new(&first)),
            ("Pearson", &Pearson::new(&first)),
            ("mean absolute error", &first.mean_absolute_error()),
            ("interval alpha", &IntervalAlpha::new(&ratings)),
            ("ICC(2,k)", &Icc::new(&ratings, IccForm::TwoWayMean)),
            ("ceiling gap on a scale", &Difference(HeldOutScores::model(&ratings, &models[0]), ceiling)),
        ];
        let mut figures = self.measure(&clusters, &ratings, &named);

        let votes = SystemVotes::new(&ratings, SYSTEMS).with_clusters(&clusters).with_people();
        let means = Standings::mean_scores(votes, &systems);
        let (lead, interval) = means.difference(3, 0);
        figures.extend([
            ("a system's mean", means.value(0), means.interval(0)),
            ("a system's lead", lead, interval),
        ]);

        let scores = models[0].iter().zip(0..).map(|(score, item)| (item, 0, score.unwrap()));
        let by_model = Ratings::from_scores(ITEMS, scores);
        let by_model =
            Standings::mean_scores(SystemVotes::new(&by_model, SYSTEMS).with_clusters(&clusters), &systems);
        let (tau, interval) = means.order_agreement(&by_model, self.resamples, 1).kendall;
        figures.push(("Kendall over systems", tau, interval));
        figures
    }

    /// Four systems. Each is better on some questions than on others, and people differ in which they like.
    fn contests(&mut self) -> Figures {
        let (clusters, raters) = self.deal();
        let likings = [(); 4].map(|()| self.traits());
        let forms: Vec<[f64; 4]> =
            (0..CONTEXTS).map(|_| [(); 4].map(|()| 0.5 * self.random.normal())).collect();

        let mut votes = Vec::new();
        let mut pairs = Vec::new();
        for (item, raters) in raters.iter().enumerate() {
            let first = self.random.below(4);
            let second = (first + 1 + self.random.below(3)) % 4;
            pairs.push(Some([first as u32, second as u32]));
            for &rater in raters {
                let form = forms[item / ITEMS_PER_CONTEXT];
                let strength = |system: usize| {
                    0.25 * system as f64 + form[system] + 0.4 * likings[system][rater as usize]
                };
                let lead = strength(first) - strength(second) + self.random.normal();
                votes.push((item as u32, rater, if lead.abs() < 0.3 { 0.5 } else { f64::from(lead > 0.0) }));
            }
        }

        let ratings = Ratings::from_scores(ITEMS, votes.into_iter());
        let votes = SystemVotes::new(&ratings, 4).with_clusters(&clusters).with_people();
        let named = [
            ("win rate", Standings::win_rates(votes, &pairs)),
            ("rating", Standings::bradley_terry(votes, &pairs)),
        ];
        named.map(|(name, standings)| (name, standings.value(3), standings.interval(3))).into()
    }

    fn figures(&mut self) -> Figures {
        [self.labels(), self.scores(), self.contests()].concat()
    }
}

/// For each figure that the design gives, the share of `studies` whose interval holds its mean over such studies.
fn coverage(design: Design, spread: f64, studies: usize, resamples: usize) -> Vec<(&'static str, f64)> {
    let mut study = Study { design, spread, resamples, random: &mut Seeded::new(1, "coverage") };
    let all: Vec<Figures> = (0..studies).map(|_| study.figures()).collect();
    let covered = |figure: usize| {
        let truth = mean(all.iter().flat_map(|own| own[figure].1)).ok()?;
        let hits = all.iter().filter_map(|own| Some(f64::from(own[figure].2?.contains(truth))));
        Some((all[0][figure].0, mean(hits).ok()?))
    };
    (0..all[0].len()).filter_map(covered).collect()
}

/// 250 studies measure a share to about 1.5 points.
#[test]
fn intervals_hold_the_truth_whether_or_not_people_differ() {
    for spread in [0.0, 1.0] {
        for (figure, covered) in coverage(Design::Panels(6, 5), spread, 250, 112) {
            assert!(covered >= 0.9, "{figure} covers {covered} at a spread of {spread}");
            assert!(covered < 0.997, "{figure} covers {covered} at a spread of {spread}");
        }
    }
}

#[test]
#[ignore = "measures the coverage that docs/reference/statistics.md states"]
fn coverage_of_every_design() {
    for spread in [0.0, 1.0] {
        for design in DESIGNS {
            for (figure, covered) in coverage(design, spread, 1000, 400) {
                println!("{design:?}\t{spread}\t{figure}\t{:.0}%", 100.0 * covered);
                assert!(covered > 0.89, "{figure} covers {covered} in {design:?} at a spread of {spread}");
            }
        }
    }
}
