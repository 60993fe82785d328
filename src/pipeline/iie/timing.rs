//! Steps 8 to 11: events and states, and the order of the events.

use super::{ASPECT, TEMPORAL, Work, grammar, numbered, question, replies};
use crate::extraction::{Aspect, EventPair, Statement, Temporal};
use crate::pipeline::asker::Halt;

/// Questions in one request. Models lose their place in longer lists.
const BATCH: usize = 10;
/// The number of pairs grows with the square of this.
const MAX_EVENTS: usize = 20;

impl Work<'_> {
    pub(super) async fn classify_aspects(&mut self) -> Result<(), Halt> {
        let asserted: Vec<usize> =
            (0..self.found.triplets.len()).filter(|&at| self.found.triplets[at].is_asserted()).collect();
        for batch in asserted.chunks(BATCH) {
            let triplets = numbered(batch.iter().map(|&at| &self.found.triplets[at].triplet));
            let values = [triplets.as_str()];
            let question = question(ASPECT, &values, grammar::aspects(batch.len(), &self.asker.context.text));
            let answers = self
                .ask_list("event or state", question, |reply| replies::aspects(reply, batch.len()))
                .await?;
            for (&at, answer) in batch.iter().zip(answers.unwrap_or_default()) {
                let Some((aspect, time)) = answer else { continue };
                if let Some(time) = time.as_ref().filter(|time| !self.is_in_text(time)) {
                    self.warn(format!(
                        "{}: its time \"{time}\" is not in the text",
                        self.found.triplets[at].triplet
                    ));
                }
                let statement = &mut self.found.triplets[at];
                (statement.aspect, statement.time_reference) = (Some(aspect), time);
            }
        }
        Ok(())
    }

    pub(super) async fn order_events(&mut self) -> Result<(), Halt> {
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
        for batch in pairs.chunks(BATCH) {
            // Separate requests, so that the model cannot just mirror its first answer.
            let forward = self.order(batch).await?;
            let swapped: Vec<_> = batch.iter().map(|&(first, second)| (second, first)).collect();
            let backward = self.order(&swapped).await?;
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

    async fn order(&mut self, pairs: &[(&Statement, &Statement)]) -> Result<Vec<Option<Temporal>>, Halt> {
        let lines = numbered(pairs.iter().map(|(a, b)| format!("A: {} B: {}", a.triplet, b.triplet)));
        let values = [lines.as_str()];
        let question = question(TEMPORAL, &values, grammar::orders(pairs.len()));
        let answers =
            self.ask_list("order of events", question, |reply| replies::orders(reply, pairs.len())).await?;
        Ok(answers.unwrap_or_else(|| vec![None; pairs.len()]))
    }
}
