//! Steps 4 to 7: which inferences stand. Also the false triplet, which must not.

use futures_util::future::{try_join, try_join_all};
use tacit_items::attention::may_be_mistaken_for;
use tacit_items::extraction::{Correction, InferenceKind, Statement, StatementId, StatementStatus};
use tacit_items::triplet::Triplet;

use super::replies::{ChallengeVerdict, DuplicateVerdict};
use super::{
    AnswerWithWarnings, CHALLENGE, CORRECTION, ContextExtractor, DUPLICATE, FABRICATE, INFERENCE, PREMISES,
    grammar, numbered, question, replies,
};
use crate::pipelines::context_caller::{StepQuery, StopReason, unreadable};

const FINAL_DISCARD: u32 = 3;
const FABRICATION_SAMPLES: u32 = 3;

/// What a validated inference rests on, and its type.
type InferenceBasis = (AnswerWithWarnings<Vec<StatementId>>, AnswerWithWarnings<InferenceKind>);

impl ContextExtractor<'_> {
    /// Follows one inference, and each correction of it, to its end.
    pub(super) async fn validate(&mut self, inference: Triplet) -> Result<(), StopReason> {
        let mut triplet = inference;
        let mut corrects = None;
        for round in 1..=FINAL_DISCARD {
            let status = self.judge(&triplet, round == FINAL_DISCARD).await?;
            corrects = Some(self.add(triplet, status.clone(), corrects));
            let StatementStatus::Discarded { correction: Correction::Proposed(next), .. } = status else {
                break;
            };
            triplet = next;
        }
        Ok(())
    }

    async fn judge(
        &mut self,
        triplet: &Triplet,
        is_last_chance: bool,
    ) -> Result<StatementStatus, StopReason> {
        match self.compare(triplet).await? {
            Some(DuplicateVerdict::New) => {}
            Some(DuplicateVerdict::Same(of)) => return Ok(StatementStatus::Duplicate { of }),
            None => return Ok(StatementStatus::Unjudged),
        }
        let verdict = self.challenge(triplet).await?;
        Ok(match self.note(verdict) {
            Some(ChallengeVerdict::Keep) => {
                StatementStatus::Validated { premises: Vec::new(), inference: None }
            }
            Some(ChallengeVerdict::Discard { reason }) => {
                let correction = if is_last_chance {
                    Correction::NotAsked
                } else {
                    self.correct(triplet, &reason).await?
                };
                StatementStatus::Discarded { reason, correction }
            }
            None => StatementStatus::Unjudged,
        })
    }

    async fn compare(&mut self, triplet: &Triplet) -> Result<Option<DuplicateVerdict>, StopReason> {
        // Discarded ones count too, or a grid would show the same row twice.
        if let Some(earlier) = self.found.triplets.iter().find(|earlier| earlier.triplet.same_as(triplet)) {
            let of =
                if let StatementStatus::Duplicate { of } = earlier.status { of } else { Some(earlier.id) };
            return Ok(Some(DuplicateVerdict::Same(of)));
        }
        let (ids, known) = self.listed(Statement::is_asserted);
        if ids.is_empty() {
            return Ok(Some(DuplicateVerdict::New));
        }
        let values = [known.as_str(), &triplet.to_string()];
        let grammar = grammar::likeness(triplet, self.found.asserted().map(|known| &known.triplet));
        let question = question(DUPLICATE, &values, grammar);
        let topic = format!("duplicate check of {triplet}");
        let likeness = self.ask(&topic, question, |reply| replies::likeness(reply, &ids)).await?;
        Ok(self.note(likeness))
    }

    async fn challenge(&self, triplet: &Triplet) -> Result<AnswerWithWarnings<ChallengeVerdict>, StopReason> {
        let topic = format!("challenge of {triplet}");
        self.ask(&topic, question(CHALLENGE, &[&triplet.to_string()], grammar::verdict()), replies::verdict)
            .await
    }

    async fn correct(&mut self, triplet: &Triplet, reason: &str) -> Result<Correction, StopReason> {
        let values = [&triplet.to_string(), reason];
        let question = question(CORRECTION, &values, grammar::correction());
        let corrected = self.ask(&format!("correction of {triplet}"), question, replies::correction).await?;
        Ok(match self.note(corrected) {
            Some(Some(corrected)) if !corrected.same_as(triplet) => Correction::Proposed(corrected),
            Some(_) => Correction::NonePossible,
            None => Correction::Unreadable,
        })
    }

    /// By the place of each validated inference among the triplets.
    pub(super) async fn ask_grounds(&self) -> Result<Vec<(usize, InferenceBasis)>, StopReason> {
        let triplets = &self.found.triplets;
        let validated = (0..triplets.len())
            .filter(|&at| matches!(triplets[at].status, StatementStatus::Validated { .. }));
        let ask = |at: usize| async move {
            let triplet = &triplets[at].triplet;
            Ok((at, try_join(self.premises(triplet), self.inference_kind(triplet)).await?))
        };
        try_join_all(Vec::from_iter(validated).into_iter().map(ask)).await
    }

    pub(super) fn add_grounds(&mut self, grounds: Vec<(usize, InferenceBasis)>) {
        for (at, (premises, inference)) in grounds {
            let premises = self.note(premises).unwrap_or_default();
            let inference = self.note(inference);
            self.found.triplets[at].status = StatementStatus::Validated { premises, inference };
        }
    }

    async fn premises(&self, triplet: &Triplet) -> Result<AnswerWithWarnings<Vec<StatementId>>, StopReason> {
        let (ids, known) =
            self.listed(|statement| matches!(statement.status, StatementStatus::Explicit { .. }));
        if ids.is_empty() {
            return Ok(AnswerWithWarnings { answer: None, warnings: Vec::new() });
        }
        let values = [known.as_str(), &triplet.to_string()];
        let question = question(PREMISES, &values, grammar::premises(ids.len()));
        let topic = format!("premises of {triplet}");
        self.ask(&topic, question, |reply| replies::premises(reply, &ids)).await
    }

    async fn inference_kind(
        &self,
        triplet: &Triplet,
    ) -> Result<AnswerWithWarnings<InferenceKind>, StopReason> {
        let topic = format!("inference type of {triplet}");
        self.ask(&topic, question(INFERENCE, &[&triplet.to_string()], grammar::inference()), replies::label)
            .await
    }

    /// An attention check that is true would exclude careful people, so the model must reject its own.
    pub(super) async fn fabricate(&self, entities: &str) -> Result<AnswerWithWarnings<Triplet>, StopReason> {
        let taken: Vec<Triplet> =
            self.found.triplets.iter().flat_map(|known| known.triplet.levels()).cloned().collect();
        let is_confusable = |known: &Triplet, check: &Triplet| match self.asker.reads_literally {
            true => known.same_as(check),
            false => may_be_mistaken_for(check, known),
        };
        let read = |reply: &str| match replies::one_triplet(reply) {
            Ok(triplet) if taken.iter().any(|known| is_confusable(known, &triplet)) => {
                unreadable(format!("{triplet} is not plainly false"))
            }
            reading => reading,
        };

        let mut doubtful = None;
        let mut warnings = Vec::new();
        for sample in 0..FABRICATION_SAMPLES {
            let question =
                StepQuery { step: FABRICATE, values: &[entities], grammar: grammar::fabricated(), sample };
            let made = self.ask("attention check", question, read).await?;
            warnings.extend(made.warnings);
            let Some(triplet) = made.answer else { break };
            let verdict = self.challenge(&triplet).await?;
            warnings.extend(verdict.warnings);
            if let Some(ChallengeVerdict::Discard { .. }) = verdict.answer {
                return Ok(AnswerWithWarnings { answer: Some(triplet), warnings });
            }
            doubtful.get_or_insert(triplet);
        }

        if let Some(triplet) = &doubtful {
            warnings.push(format!(
                "attention check: the model did not reject {triplet}; make sure that it is false"
            ));
        }
        Ok(AnswerWithWarnings { answer: doubtful, warnings })
    }

    /// The ids of some statements, and the numbered list that shows them to the model.
    fn listed(&self, is_wanted: impl Fn(&Statement) -> bool) -> (Vec<StatementId>, String) {
        let wanted = || self.found.triplets.iter().filter(|statement| is_wanted(statement));
        (
            wanted().map(|statement| statement.id).collect(),
            numbered(wanted().map(|statement| &statement.triplet)),
        )
    }
}
