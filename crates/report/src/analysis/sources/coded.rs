//! What rests on codes: what people added, hallucinations, comments, and the overlap between sources.
//!
//! A figure for which nothing is coded is `None`, never 0.

mod figures;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tacit_base::text::words::{counted, sentence_case};
use tacit_forms::codes::{AddedGroup, CodeValue, CodingPassage, CodingTask, Coverage, Sentiment, Worksheet};
use tacit_forms::observations::Observations;
use tacit_forms::plan::AnalysisPlan;
use tacit_items::extraction::{InferenceKind, Named};
use tacit_items::model_use::ModelUse;
use tacit_stats::{ItemMean, SHARE, Statistic, median};

use self::figures::{Additions, Comments, Hallucinations, SourceOverlap, TypeCounts, UndefinedReasons};
pub use self::figures::{CodedPart, Share};
use crate::analysis::agreement::panel::{AnalysisSettings, ItemGroup};

const NONE_YET: &str = "some are uncoded, and none has this code yet";
const UNSEEN: &str = "no included participant has seen these contexts";

#[derive(Clone, Debug, Default, Serialize)]
pub struct CodedResults {
    pub parts: Vec<CodedPart>,
    /// The models whose suggestions stand unconfirmed.
    pub suggested_by: BTreeSet<String>,
    /// How those were asked.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub model_use: BTreeMap<String, ModelUse>,
}

impl CodedResults {
    pub(crate) fn compute(
        observations: &Observations,
        plan: &AnalysisPlan,
        groups: &[ItemGroup],
        settings: AnalysisSettings,
    ) -> Self {
        let passages = CodingPassage::gather(observations, &plan.coding_scope());
        let sheets: Vec<(usize, Worksheet)> = (passages.iter())
            .flat_map(|it| it.worksheets(&observations.codes).into_iter().map(|sheet| (it.context, sheet)))
            .collect();

        let mut parts = Vec::new();
        for run in &observations.runs {
            for group in std::iter::once(None).chain(groups.iter().map(Some)) {
                let inside = sheets.iter().filter(|(context, sheet)| {
                    sheet.reading.source == run.name
                        && group.is_none_or(|it| it.holds(&observations.contexts[*context]))
                });
                let part = CodedPartInput {
                    sheets: inside.map(|(context, sheet)| (*context as u32, sheet)).collect(),
                    settings,
                };
                if !part.sheets.is_empty() {
                    parts.push(part.summary(&run.name, group, observations, plan));
                }
            }
        }

        let tasks = passages.iter().flat_map(|passage| passage.tasks(&observations.codes));
        let suggested_by: BTreeSet<String> =
            tasks.filter(|task| task.counts).filter_map(|task| task.suggester().map(str::to_owned)).collect();
        let mut model_use = observations.coding_model_use.clone();
        model_use.retain(|model, _| suggested_by.contains(model));
        Self { parts, suggested_by, model_use }
    }

    /// For the methods paragraph.
    pub(crate) fn method(&self) -> Option<String> {
        if self.suggested_by.is_empty() {
            return None;
        }

        let models = counted(self.suggested_by.len(), "model");
        let with_use = |model: &String| {
            format!("{model}{}", self.model_use.get(model).map(ModelUse::after_name).unwrap_or_default())
        };
        let names = self.suggested_by.iter().map(with_use).collect::<Vec<_>>().join("; ");
        Some(format!(
            "Codes called model-labelled were given by {models} ({names}), and no person confirmed them."
        ))
    }
}

struct CodedPartInput<'a> {
    /// Each with its context.
    sheets: Vec<(u32, &'a Worksheet<'a>)>,
    settings: AnalysisSettings,
}

impl CodedPartInput<'_> {
    fn summary(
        &self,
        source: &str,
        group: Option<&ItemGroup>,
        observations: &Observations,
        plan: &AnalysisPlan,
    ) -> CodedPart {
        CodedPart {
            source: source.to_owned(),
            group: group.cloned(),
            additions: self.additions(),
            types: InferenceKind::NAMES.iter().map(|&(kind, _)| self.counts_of(kind)).collect(),
            untyped: self.final_types().filter(|(kind, _)| kind.is_none()).count(),
            hallucinated_before_validation: self.hallucinations(false),
            hallucinated_after_validation: self.hallucinations(true),
            comments: self.comments(observations, plan),
            overlaps: observations.runs.iter().filter_map(|run| self.overlap(&run.name)).collect(),
        }
    }

    fn groups(&self) -> impl Iterator<Item = (u32, &AddedGroup<'_>)> {
        self.sheets.iter().flat_map(|(context, sheet)| sheet.groups.iter().map(|group| (*context, group)))
    }

    fn additions(&self) -> Additions {
        let relations = || self.groups().map(|(context, group)| (context, group.relation.value()));
        let usable: Vec<_> = relations().filter(|(_, value)| *value != Some(CodeValue::Unusable)).collect();
        let is_complete = usable.iter().all(|(_, value)| value.is_some());
        let share = |is: fn(CodeValue) -> bool| {
            let things = usable.iter().map(|(context, value)| (*context, value.is_some_and(is)));
            self.share(things, is_complete)
        };

        let seen = self.sheets.iter().filter(|(_, sheet)| sheet.reading.seen);
        let counts =
            seen.map(|(seen, _)| usable.iter().filter(|(context, _)| context == seen).count() as f64);
        let median = if is_complete { median(counts).ok() } else { None };
        let unusable = Some(relations().count() - usable.len()).filter(|&count| is_complete || count > 0);

        let new = share(|value| value == CodeValue::New).filter(Share::says_something);
        let modifying = share(|value| matches!(value, CodeValue::Modifies(_))).filter(Share::says_something);
        // Wording finds these without any code, so even a bound of 0 is a finding.
        let matching_discarded = share(|value| matches!(value, CodeValue::Discarded(_)));
        let no_share = if usable.is_empty() { "there are no usable additions" } else { NONE_YET };
        let lacks_only_type = |group: &AddedGroup| group.relation.value().is_some() && !is_coded(group);

        Additions {
            coverage: self.groups().map(|(_, group)| (is_coded(group), is_suggested(group))).collect(),
            only_type_uncoded: self.groups().filter(|(_, group)| lacks_only_type(group)).count(),
            undefined: UndefinedReasons::from_figures(&[
                ("unusable", unusable.is_none(), NONE_YET),
                ("median", median.is_none(), if is_complete { UNSEEN } else { "some are uncoded" }),
                ("new", new.is_none(), no_share),
                ("modifying", modifying.is_none(), no_share),
                ("matching_discarded", matching_discarded.is_none(), no_share),
            ]),
            unusable,
            median,
            new,
            modifying,
            matching_discarded,
        }
    }

    /// The type of each final triplet, and whether it is a suggestion.
    fn final_types(&self) -> impl Iterator<Item = (Option<CodeValue>, bool)> {
        let triplets = self.sheets.iter().flat_map(|(_, sheet)| &sheet.triplets);
        triplets.filter(|it| it.statement.is_asserted()).map(|it| match &it.kind {
            Some(task) => (task.value(), task.is_suggested()),
            None => (Some(CodeValue::Type(InferenceKind::Fact)), false),
        })
    }

    fn counts_of(&self, inference: InferenceKind) -> TypeCounts {
        let kind = Some(CodeValue::Type(inference));
        let groups = || self.groups().map(|(_, group)| group);
        let typed = || groups().filter(|it| is_coded(it) && it.kind.counts && it.kind.value() == kind);

        let modifying =
            typed().filter(|it| matches!(it.relation.value(), Some(CodeValue::Modifies(_)))).count();
        let is_begun = groups().any(|it| is_coded(it) && it.kind.counts) || groups().all(is_coded);
        let is_known = is_begun && self.sheets.iter().any(|(_, sheet)| sheet.reading.seen);
        let own = || self.final_types().filter(|(value, _)| *value == kind);
        let why = if is_begun { UNSEEN } else { "no addition has a type yet" };

        TypeCounts {
            inference,
            undefined: UndefinedReasons::from_figures(
                &["added", "modifying"].map(|key| (key, !is_known, why)),
            ),
            model: own().count(),
            added: is_known.then(|| typed().count() - modifying),
            modifying: is_known.then_some(modifying),
            model_labelled: own().filter(|(_, suggested)| *suggested).count()
                + typed().filter(|it| is_suggested(it)).count(),
        }
    }

    fn hallucinations(&self, only_final: bool) -> Hallucinations {
        let tasks = || {
            self.sheets.iter().flat_map(|(context, sheet)| {
                let triplets =
                    sheet.triplets.iter().filter(move |it| !only_final || it.statement.is_asserted());
                triplets.map(|it| (*context, &it.hallucinated))
            })
        };

        let coded = tasks()
            .filter_map(|(context, task)| Some((context, task.value()? == CodeValue::Hallucinated(true))));
        let coverage = Coverage::from_tasks(tasks().map(|(_, task)| task));
        let hallucinated = self.share(coded, true);
        let why = if coverage.total == 0 { "there are no triplets" } else { "no triplet is coded" };
        Hallucinations {
            coverage,
            hallucinated,
            undefined: UndefinedReasons::from_figures(&[("hallucinated", hallucinated.is_none(), why)]),
        }
    }

    /// In the order of the answers' scale.
    fn comments(&self, observations: &Observations, plan: &AnalysisPlan) -> Vec<Comments> {
        let mut by_answer: BTreeMap<(usize, String), Vec<&CodingTask>> = BTreeMap::new();
        for (comment, task) in self.sheets.iter().flat_map(|(_, sheet)| &sheet.comments) {
            let by = plan.measure(&comment.measure).and_then(|it| plan.measure(it.sentiment_by.as_ref()?));
            let placed = by.zip(comment.answer.as_ref()).and_then(|(by, answer)| {
                let position = observations.scales.get(&by.name)?.iter().position(|code| code == answer)?;
                Some((position, by.labels.get(answer).cloned().unwrap_or_else(|| sentence_case(answer))))
            });
            by_answer.entry(placed.unwrap_or((usize::MAX, "No answer".to_owned()))).or_default().push(task);
        }

        let rows = by_answer.into_iter().map(|((_, answer), tasks)| {
            let coverage = Coverage::from_tasks(tasks.iter().copied());
            let [positive, neutral, negative] =
                [Sentiment::Positive, Sentiment::Neutral, Sentiment::Negative].map(|it| {
                    (coverage.coded() > 0).then(|| {
                        tasks.iter().filter(|task| task.value() == Some(CodeValue::Sentiment(it))).count()
                    })
                });
            let reasons = ["positive", "neutral", "negative"]
                .map(|key| (key, coverage.coded() == 0, "no comment is coded"));
            Comments {
                answer,
                coverage,
                positive,
                neutral,
                negative,
                undefined: UndefinedReasons::from_figures(&reasons),
            }
        });
        rows.collect()
    }

    fn overlap(&self, other: &str) -> Option<SourceOverlap> {
        let shared: Vec<_> = (self.sheets.iter())
            .filter_map(|(context, sheet)| {
                Some((*context, sheet.overlaps.iter().find(|it| it.other.source == other)?))
            })
            .collect();
        if shared.is_empty() {
            return None;
        }

        // An exact match has no task.
        let tasks = || {
            shared
                .iter()
                .flat_map(|(context, it)| it.triplets.iter().map(|(_, task)| (*context, task.as_ref())))
        };
        let standing = |task: Option<&CodingTask>| {
            task.map_or((true, false), |it| (it.value().is_some(), it.is_suggested()))
        };
        let coverage: Coverage = tasks().map(|(_, task)| standing(task)).collect();

        let coded_as = |is: fn(CodeValue) -> bool| {
            let things =
                tasks().map(|(context, task)| (context, task.and_then(CodingTask::value).is_some_and(is)));
            self.share(things, coverage.uncoded == 0).filter(Share::says_something)
        };

        let exact = self.share(tasks().map(|(context, task)| (context, task.is_none())), true);
        let semantic = coded_as(|value| matches!(value, CodeValue::Matches(_)));
        let none = coded_as(|value| value == CodeValue::NoMatch);
        let why = if coverage.total == 0 { "there are no final triplets" } else { NONE_YET };
        let shares = [("exact", exact), ("semantic", semantic), ("none", none)];
        Some(SourceOverlap {
            other: other.to_owned(),
            contexts: shared.len(),
            coverage,
            exact,
            semantic,
            none,
            undefined: UndefinedReasons::from_figures(
                &shares.map(|(key, share)| (key, share.is_none(), why)),
            ),
        })
    }

    /// Of things with their contexts. A mere lower bound gets no interval.
    fn share(&self, things: impl Iterator<Item = (u32, bool)>, is_final: bool) -> Option<Share> {
        let (contexts, are): (Vec<u32>, Vec<bool>) = things.unzip();
        let count = are.iter().filter(|&&is| is).count();
        let mean = ItemMean::new(are.iter().map(|&is| Some(f64::from(is))).collect()).within(SHARE);
        let interval =
            if is_final { self.settings.bootstrap(&contexts).intervals(&[&mean])[0] } else { None };
        Some(Share { count, share: mean.estimate().ok()?, lower_bound: !is_final, interval })
    }
}

fn is_coded(group: &AddedGroup) -> bool {
    group.relation.value().is_some() && (group.kind.value().is_some() || !group.kind.counts)
}

fn is_suggested(group: &AddedGroup) -> bool {
    group.relation.is_suggested()
        || (group.kind.counts && group.kind.is_suggested())
        || group.is_suggested_merge()
}
