//! Steps 8 to 11: events and states, and the order of the events.

use futures_util::future::{try_join, try_join_all};
use tacit_items::extraction::{Aspect, EntityKind, EventPair, Statement, Temporal};
use tacit_items::triplet::folded;

use super::{ASPECT, AnswerWithWarnings, ContextExtractor, TEMPORAL, grammar, numbered, question, replies};
use crate::pipelines::context_caller::StopReason;

/// Questions in one request. Models lose their place in longer lists.
pub(super) const BATCH: usize = 10;
/// The number of pairs grows with the square of this.
pub(super) const MAX_EVENTS: usize = 20;

/// The places of some triplets, and each one's aspect and time reference.
type Aspects = (Vec<usize>, AnswerWithWarnings<Vec<Option<(Aspect, Option<String>)>>>);

impl ContextExtractor<'_> {
    pub(super) async fn ask_aspects(&self) -> Result<Vec<Aspects>, StopReason> {
        let asserted: Vec<usize> =
            (0..self.found.triplets.len()).filter(|&at| self.found.triplets[at].is_asserted()).collect();
        try_join_all(asserted.chunks(BATCH).map(|batch| self.aspects(batch)).collect::<Vec<_>>()).await
    }

    async fn aspects(&self, batch: &[usize]) -> Result<Aspects, StopReason> {
        let triplets = numbered(batch.iter().map(|&at| &self.found.triplets[at].triplet));
        let values = [triplets.as_str()];
        let question = question(ASPECT, &values, grammar::aspects(batch.len(), &self.asker.context.text));
        let answers =
            self.ask_list("event or state", question, |reply| replies::aspects(reply, batch.len())).await?;
        Ok((batch.to_vec(), answers))
    }

    pub(super) fn add_aspects(&mut self, batches: Vec<Aspects>) {
        for (batch, answers) in batches {
            for (at, answer) in batch.into_iter().zip(self.note(answers).unwrap_or_default()) {
                let Some((aspect, mut time)) = answer else { continue };
                if let Some(words) = time.as_ref().filter(|time| !self.is_in_text(time)) {
                    self.warn(format!(
                        "{}: its time \"{words}\" is not in the text",
                        self.found.triplets[at].triplet
                    ));
                    time = time.filter(|_| self.asker.reads_literally);
                }
                let statement = &mut self.found.triplets[at];
                (statement.aspect, statement.time_reference) = (Some(aspect), time);
            }
        }
    }

    /// Whether `words` quote the text, and hold a number or a time that the model listed among the entities.
    pub(super) fn is_time(&self, words: &str) -> bool {
        let mut times = self.found.entities.iter().filter(|entity| entity.kind == EntityKind::Time);
        let names_one = words.contains(|c: char| c.is_ascii_digit())
            || times.any(|time| folded(words).contains(&folded(&time.name)));
        names_one && self.is_in_text(words)
    }

    pub(super) async fn order_events(&mut self) -> Result<(), StopReason> {
        let is_event = |statement: &&Statement| statement.aspect == Some(Aspect::Event);
        let mut events: Vec<Statement> = self.found.asserted().filter(is_event).cloned().collect();
        if events.len() > MAX_EVENTS {
            self.warn(format!(
                "order of events: only the first {MAX_EVENTS} of {} are compared",
                events.len()
            ));
            events.truncate(MAX_EVENTS);
        }

        let mut pairs = Vec::new();
        for (at, first) in events.iter().enumerate() {
            pairs.extend(events[at + 1..].iter().map(|second| (first, second)));
        }

        // Separate requests, so that the model cannot just mirror its first answer.
        let swapped: Vec<_> = pairs.iter().map(|&(first, second)| (second, first)).collect();
        let batches = pairs.chunks(BATCH).zip(swapped.chunks(BATCH));
        let asked: Vec<_> =
            batches.map(|(batch, swapped)| try_join(self.order(batch), self.order(swapped))).collect();
        let answers = try_join_all(asked).await?;

        for (batch, both) in pairs.chunks(BATCH).zip(answers) {
            let [forward, backward] =
                [both.0, both.1].map(|heard| self.note(heard).unwrap_or_else(|| vec![None; batch.len()]));
            for (((first, second), forward), backward) in batch.iter().zip(forward).zip(backward) {
                self.found.temporal.push(EventPair { first: first.id, second: second.id, forward, backward });
            }
        }

        for cycle in self.found.cycles() {
            let ids: Vec<String> = cycle.iter().map(ToString::to_string).collect();
            self.warn(format!(
                "order of events: triplets {} form a cycle, each before another",
                ids.join(", ")
            ));
        }
        Ok(())
    }

    async fn order(
        &self,
        pairs: &[(&Statement, &Statement)],
    ) -> Result<AnswerWithWarnings<Vec<Option<Temporal>>>, StopReason> {
        let lines = numbered(pairs.iter().map(|(a, b)| format!("A: {} B: {}", a.triplet, b.triplet)));
        let values = [lines.as_str()];
        let question = question(TEMPORAL, &values, grammar::orders(pairs.len()));
        self.ask_list("order of events", question, |reply| replies::orders(reply, pairs.len())).await
    }
}
