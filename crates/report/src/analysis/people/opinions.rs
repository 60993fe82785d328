//! Questions that ask for a participant's own view, where there is nothing to agree with.

use serde::Serialize;
use tacit_base::text::words::{grouped, sentence_case};
use tacit_forms::observations::Observations;
use tacit_forms::plan::MeasureKind;
use tacit_stats::share;

use crate::analysis::questions::MeasureData;
use crate::analysis::{Estimates, Metric, NumberFormat};

/// The included participants' answers to one question.
#[derive(Clone, Debug, Serialize)]
pub struct Opinion {
    pub measure: String,
    pub title: String,
    pub topic: String,
    pub question: String,
    /// In the form's order.
    pub answers: Vec<OpinionAnswer>,
    #[serde(flatten)]
    pub estimates: Estimates,
}

#[derive(Clone, Debug, Serialize)]
pub struct OpinionAnswer {
    pub answer: String,
    #[serde(skip)]
    pub wording: String,
    /// From −1, against, to 1, in favour. `None` for an answer that only states a fact.
    pub score: Option<f64>,
    pub count: usize,
}

impl Opinion {
    pub(crate) fn all(observations: &Observations, measure_data: &[MeasureData]) -> Vec<Self> {
        MeasureData::of_kind(measure_data, MeasureKind::Opinion)
            .map(|data| Self::compute(observations, data))
            .collect()
    }

    fn compute(observations: &Observations, measure_data: &MeasureData) -> Self {
        let measure = &measure_data.scale.measure;
        let answers = measure_data.scale.codes.iter().map(|code| OpinionAnswer {
            answer: code.clone(),
            wording: measure.labels.get(code).cloned().unwrap_or_else(|| sentence_case(code)),
            score: measure.scores.get(code).copied(),
            count: measure_data.counted(observations).filter(|rating| *rating.value == **code).count(),
        });

        let mut opinion = Self {
            measure: measure.name.clone(),
            title: measure.title.clone(),
            topic: measure.topic.clone(),
            question: match measure_data.items[..] {
                [only] => observations.items[only].text.clone(),
                _ => String::new(),
            },
            answers: answers.collect(),
            estimates: Estimates::default(),
        };

        if !measure.scores.is_empty() {
            let favourable = opinion.scored(|score| score > 0.0);
            let views = opinion.views();
            opinion.estimates.set(Metric::Favourable, share(favourable, views));
            opinion.estimates.set(Metric::Unfavourable, share(opinion.scored(|score| score < 0.0), views));
        }
        opinion
    }

    pub fn answered(&self) -> usize {
        self.answers.iter().map(|answer| answer.count).sum()
    }

    /// The answers that give a view, a neutral one included.
    pub fn views(&self) -> usize {
        self.scored(|_| true)
    }

    fn scored(&self, test: fn(f64) -> bool) -> usize {
        self.answers.iter().filter(|answer| answer.score.is_some_and(test)).map(|answer| answer.count).sum()
    }

    fn in_words(&self) -> String {
        let favourable = self.scored(|score| score > 0.0);
        format!("“{}” ({} of {})", self.title, grouped(favourable), grouped(self.views()))
    }
}

pub(crate) fn findings(opinions: &[Opinion]) -> Vec<String> {
    let total = |test| opinions.iter().map(|opinion| opinion.scored(test)).sum::<usize>();
    let views = total(|_| true);
    let [Ok(favourable), Ok(unfavourable)] =
        [share(total(|score| score > 0.0), views), share(total(|score| score < 0.0), views)]
    else {
        return Vec::new();
    };

    let mut findings = vec![format!(
        "Of the {} answers that give a view, {} are favourable and {} unfavourable.",
        grouped(views),
        NumberFormat::Percent.show(favourable),
        NumberFormat::Percent.show(unfavourable)
    )];

    let rated = opinions.iter().filter_map(|it| Some((it.estimates.value(Metric::Favourable)?, it)));
    let (lowest, highest) =
        rated.clone().fold((1.0, 0.0), |(low, high): (f64, f64), (rate, _)| (low.min(rate), high.max(rate)));
    let at = |wanted: f64| {
        tacit_base::text::words::listed(
            rated.clone().filter(|(rate, _)| *rate == wanted).map(|(_, it)| it.in_words()),
        )
    };
    if lowest < highest {
        findings.push(format!(
            "The share in favour is highest for {}, and lowest for {}.",
            at(highest),
            at(lowest)
        ));
    }
    findings
}
