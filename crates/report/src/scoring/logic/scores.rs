//! One model's replies, marked.

use serde::Serialize;
use tacit_items::model_use::ModelUse;
use tacit_reasoner::{Relation, Rules};
use tacit_stats::{Bootstrap, Estimate, ItemMean, Statistic, mean, share};

use super::{AddQuestion, LogicAnswer, LogicQuestions, RemoveQuestion};
use crate::analysis::{BootstrapBatch, Estimates, Metric};
use crate::scoring::{MatchCounts, PrecisionRecall};

/// In the order of the questions, with `None` for a reply that could not be read.
pub struct Replies {
    /// Each name is a relation, or else as it was written.
    pub add: Vec<Option<Vec<Result<Relation, String>>>>,
    pub remove: Vec<Option<LogicAnswer>>,
    pub model_use: ModelUse,
}

#[derive(Serialize)]
pub struct LogicScores {
    pub model: String,
    pub model_use: ModelUse,
    pub add: PrecisionRecall,
    pub remove: Estimates,
    /// Marked as wrong.
    pub unreadable: usize,
    pub answers: Vec<ScoredAnswer>,
}

#[derive(Serialize)]
pub struct ScoredAnswer {
    pub task: &'static str,
    pub question: String,
    pub expected: Vec<String>,
    pub given: Option<Vec<String>>,
    pub right: bool,
}

/// The mean F1 of the verdicts that some question expects. Each item is what was expected, and what was given.
struct MacroF1(Vec<(LogicAnswer, Option<LogicAnswer>)>);

impl LogicScores {
    pub fn compute(
        model: &str,
        questions: &LogicQuestions,
        replies: &Replies,
        resamples: usize,
        seed: u64,
    ) -> Self {
        let numbers: Vec<u32> = (0..).take(questions.count()).collect();
        let over = |count: usize| Bootstrap::new(&numbers[..count], resamples, seed);
        let added = || questions.add.iter().zip(&replies.add);
        let counts: Vec<MatchCounts> =
            added().map(|(question, reply)| question.mark(reply.as_deref().unwrap_or_default())).collect();

        let judged = || questions.remove.iter().zip(replies.remove.iter().copied());
        let pairs: Vec<_> = judged().map(|(question, given)| (question.expected, given)).collect();
        let commonest =
            LogicAnswer::ALL.map(|verdict| pairs.iter().filter(|(expected, _)| *expected == verdict).count());
        let rights = pairs.iter().map(|&(expected, given)| Some(f64::from(given == Some(expected))));
        let mut batch = BootstrapBatch::default();
        batch.add(Metric::Accuracy, ItemMean::new(rights.collect()));
        batch.add(Metric::MacroF1, MacroF1(pairs));
        let mut remove = batch.estimate(over(questions.remove.len()));
        remove.set(
            Metric::ConstantBaseline,
            share(commonest.into_iter().max().unwrap_or(0), questions.remove.len()),
        );

        let add_answers = added().map(|(question, reply)| question.answer(questions.rules, reply.as_deref()));
        let answers: Vec<ScoredAnswer> =
            add_answers.chain(judged().map(|(question, given)| question.answer(given))).collect();
        Self {
            model: model.to_owned(),
            model_use: replies.model_use.clone(),
            add: PrecisionRecall::compute(&counts, over(counts.len())),
            remove,
            unreadable: answers.iter().filter(|answer| answer.given.is_none()).count(),
            answers,
        }
    }
}

impl AddQuestion {
    fn mark(&self, given: &[Result<Relation, String>]) -> MatchCounts {
        let among = |relations: &[Relation]| {
            given.iter().flatten().filter(|&named| relations.contains(named)).count()
        };
        MatchCounts {
            gold: self.expected.len(),
            found: among(&self.expected),
            predicted: given.len() - among(&self.likely),
            correct: among(&self.certain),
        }
    }

    fn answer(&self, rules: &Rules, given: Option<&[Result<Relation, String>]>) -> ScoredAnswer {
        let name = |&relation: &Relation| rules.name(relation).to_owned();
        let counts = self.mark(given.unwrap_or_default());
        ScoredAnswer {
            task: "add",
            question: format!("{} What must {} be to {}?", self.facts, self.subject, self.object),
            expected: self.expected.iter().map(name).collect(),
            given: given.map(|given| {
                given.iter().map(|named| named.as_ref().map_or_else(String::clone, name)).collect()
            }),
            right: counts.precision() == Ok(1.0) && counts.recall() == Ok(1.0),
        }
    }
}

impl RemoveQuestion {
    fn answer(&self, given: Option<LogicAnswer>) -> ScoredAnswer {
        let words = |verdict: LogicAnswer| vec![verdict.word().to_owned()];
        ScoredAnswer {
            task: "remove",
            question: format!("{} Do the statements conflict?", self.facts),
            expected: words(self.expected),
            given: given.map(words),
            right: given == Some(self.expected),
        }
    }
}

impl Statistic for MacroF1 {
    fn items(&self) -> usize {
        self.0.len()
    }

    /// For each verdict: how often it was expected, given, and both.
    fn width(&self) -> usize {
        3 * LogicAnswer::ALL.len()
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        let (expected, given) = self.0[item];
        sums[3 * expected as usize] += 1.0;
        if let Some(given) = given {
            sums[3 * given as usize + 1] += 1.0;
            sums[3 * given as usize + 2] += f64::from(given == expected);
        }
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        mean(sums.chunks(3).filter(|own| own[0] > 0.0).map(|own| 2.0 * own[2] / (own[0] + own[1])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wider_relation_is_correct_but_finds_nothing_and_a_likely_one_is_passed_over() {
        let find = |name| Rules::built_in().find(name).unwrap();
        let [child, relative, friend, son] = ["child", "relative", "friend", "son"].map(find);
        let question = AddQuestion {
            facts: String::new(),
            subject: "B",
            object: "A",
            expected: vec![child],
            certain: vec![child, relative],
            likely: vec![friend],
        };
        let counts = question.mark(&[Ok(relative), Ok(friend), Ok(son), Err("pet".to_owned())]);
        assert_eq!(counts, MatchCounts { gold: 1, found: 0, predicted: 3, correct: 1 });
    }

    #[test]
    fn macro_f1_averages_the_verdicts_that_are_expected() {
        use LogicAnswer::*;
        let pairs = vec![(Yes, Some(Yes)), (Yes, None), (No, Some(Yes)), (No, Some(No)), (No, Some(Unsure))];
        assert_eq!(MacroF1(pairs).estimate(), Ok(0.5));
    }

    #[test]
    fn questions_are_balanced_distinct_and_the_same_for_one_seed() {
        let drawn = |seed| LogicQuestions::draw(Rules::built_in(), 12, seed);
        let texts = |questions: LogicQuestions| -> Vec<String> {
            questions
                .add
                .into_iter()
                .map(|add| add.facts)
                .chain(questions.remove.into_iter().map(|remove| remove.facts))
                .collect()
        };
        let questions = drawn(1);
        assert_eq!(questions.add.iter().filter(|add| add.object == "C").count(), 6);
        assert!(questions.add.iter().all(|add| !add.expected.is_empty()));
        assert_eq!(
            Vec::from_iter(questions.remove.iter().map(|remove| remove.expected)),
            LogicAnswer::ALL.repeat(4)
        );
        let first = texts(questions);
        assert_eq!(first.iter().collect::<std::collections::HashSet<_>>().len(), 24);
        assert!(first == texts(drawn(1)));
        assert!(first != texts(drawn(2)));
    }
}
