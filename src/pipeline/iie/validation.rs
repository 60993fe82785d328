//! Steps 4 to 7: which inferences stand. Also the false triplet, which must not.

use super::replies::{self, Likeness, Verdict};
use super::{
    CHALLENGE, CORRECTION, DUPLICATE, FABRICATE, INFERENCE, PREMISES, Work, grammar, numbered, question,
};
use crate::extraction::{Correction, InferenceKind, Statement, StatementId, Status};
use crate::pipeline::asker::{Halt, Question, unreadable};
use crate::triplet::Triplet;

const FINAL_DISCARD: u32 = 3;
const FABRICATION_SAMPLES: u32 = 3;

impl Work<'_> {
    /// Follows one inference, and each correction of it, to its end.
    pub(super) async fn validate(&mut self, inference: Triplet) -> Result<(), Halt> {
        let (mut triplet, mut corrects) = (inference, None);
        for round in 1..=FINAL_DISCARD {
            let status = self.judge(&triplet, round == FINAL_DISCARD).await?;
            corrects = Some(self.add(triplet, status.clone(), corrects));
            let Status::Discarded { correction: Correction::Proposed(next), .. } = status else { break };
            triplet = next;
        }
        Ok(())
    }

    async fn judge(&mut self, triplet: &Triplet, is_last_chance: bool) -> Result<Status, Halt> {
        match self.compare(triplet).await? {
            Some(Likeness::New) => {}
            Some(Likeness::Same(of)) => return Ok(Status::Duplicate { of }),
            None => return Ok(Status::Unjudged),
        }
        Ok(match self.challenge(triplet).await? {
            Some(Verdict::Keep) => Status::Validated {
                premises: self.premises(triplet).await?,
                inference: self.inference_kind(triplet).await?,
            },
            Some(Verdict::Discard { reason }) => {
                let correction = if is_last_chance {
                    Correction::NotAsked
                } else {
                    self.correct(triplet, &reason).await?
                };
                Status::Discarded { reason, correction }
            }
            None => Status::Unjudged,
        })
    }

    async fn compare(&mut self, triplet: &Triplet) -> Result<Option<Likeness>, Halt> {
        // Discarded ones count too, or a grid would show the same row twice.
        if let Some(earlier) = self.found.triplets.iter().find(|earlier| earlier.triplet.same_as(triplet)) {
            let of = if let Status::Duplicate { of } = earlier.status { of } else { Some(earlier.id) };
            return Ok(Some(Likeness::Same(of)));
        }
        let (ids, known) = self.listed(Statement::is_asserted);
        if ids.is_empty() {
            return Ok(Some(Likeness::New));
        }
        let values = [known.as_str(), &triplet.to_string()];
        let grammar = grammar::likeness(triplet, self.found.asserted().map(|known| &known.triplet));
        let question = question(DUPLICATE, &values, grammar);
        self.ask(&format!("duplicate check of {triplet}"), question, |reply| replies::likeness(reply, &ids))
            .await
    }

    async fn challenge(&mut self, triplet: &Triplet) -> Result<Option<Verdict>, Halt> {
        let topic = format!("challenge of {triplet}");
        self.ask(&topic, question(CHALLENGE, &[&triplet.to_string()], grammar::verdict()), replies::verdict)
            .await
    }

    async fn correct(&mut self, triplet: &Triplet, reason: &str) -> Result<Correction, Halt> {
        let values = [&triplet.to_string(), reason];
        let question = question(CORRECTION, &values, grammar::correction());
        Ok(match self.ask(&format!("correction of {triplet}"), question, replies::correction).await? {
            Some(Some(corrected)) if !corrected.same_as(triplet) => Correction::Proposed(corrected),
            Some(_) => Correction::NonePossible,
            None => Correction::Unreadable,
        })
    }

    async fn premises(&mut self, triplet: &Triplet) -> Result<Vec<StatementId>, Halt> {
        let (ids, known) = self.listed(|statement| matches!(statement.status, Status::Explicit { .. }));
        if ids.is_empty() {
            return Ok(ids);
        }
        let values = [known.as_str(), &triplet.to_string()];
        let question = question(PREMISES, &values, grammar::premises(ids.len()));
        let topic = format!("premises of {triplet}");
        Ok(self.ask(&topic, question, |reply| replies::premises(reply, &ids)).await?.unwrap_or_default())
    }

    async fn inference_kind(&mut self, triplet: &Triplet) -> Result<Option<InferenceKind>, Halt> {
        let topic = format!("inference type of {triplet}");
        self.ask(&topic, question(INFERENCE, &[&triplet.to_string()], grammar::inference()), replies::label)
            .await
    }

    /// An attention check that is true would exclude careful people, so the model must reject its own.
    pub(super) async fn fabricate(&mut self, entities: &str) -> Result<(), Halt> {
        let taken: Vec<Triplet> =
            self.found.triplets.iter().flat_map(|known| known.triplet.levels()).cloned().collect();
        let read = |reply: &str| match replies::one_triplet(reply) {
            Ok(triplet) if taken.iter().any(|known| known.same_as(&triplet)) => {
                unreadable(format!("{triplet} is not plainly false"))
            }
            reading => reading,
        };
        let mut doubtful = None;
        for sample in 0..FABRICATION_SAMPLES {
            let question =
                Question { step: FABRICATE, values: &[entities], grammar: grammar::fabricated(), sample };
            let Some(triplet) = self.ask("attention check", question, read).await? else { break };
            if let Some(Verdict::Discard { .. }) = self.challenge(&triplet).await? {
                self.found.fabricated.push(triplet);
                return Ok(());
            }
            doubtful.get_or_insert(triplet);
        }
        if let Some(triplet) = doubtful {
            self.warn(format!(
                "attention check: the model did not reject {triplet}; make sure that it is false"
            ));
            self.found.fabricated.push(triplet);
        }
        Ok(())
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
