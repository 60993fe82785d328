//! The passages that bear on each claim.

use std::collections::BTreeMap;

use tacit_base::error::Error;
use tacit_items::graph::Span;
use tacit_items::retrieval::NearestPassages;
use tacit_reasoner::Fact;

use super::characters::DocumentCharacters;
use super::claims::{Claims, Support};
use super::document_index::EvidenceSearch;
use super::{DocumentExtractor, off_thread};
use crate::model_calls::embedding::Embedder;
use crate::pipelines::context_caller::StopReason;

const NEAREST: usize = 20;
/// Only so many passages' vectors are in memory at once.
const PASSAGES_AT_ONCE: usize = 1024;

pub type EvidenceByFact = BTreeMap<Fact, Vec<Span>>;

impl DocumentExtractor<'_> {
    pub async fn find_evidence(
        &self,
        cast: &DocumentCharacters,
        claims: &Claims,
    ) -> Result<EvidenceByFact, StopReason> {
        let rules = &self.plan.rules;
        let search = |(fact, support): (&Fact, &Support)| {
            let people = [fact.subject, fact.object].map(|person| cast.character(person));
            EvidenceSearch::new(people, fact.relation, rules, &support.pieces)
        };
        let mut searches: Vec<EvidenceSearch> = claims.iter().map(search).collect();
        if let Some(embedder) = self.plan.embedder.as_ref().map(Option::as_ref).transpose()
            && !claims.is_empty()
        {
            let say =
                |fact: &Fact| rules.sentence(cast.name(fact.subject), fact.relation, cast.name(fact.object));
            let sentences: Vec<String> = claims.keys().map(say).collect();
            let ranking = async { self.rank_by_meaning(&sentences, embedder.map_err(Error::clone)?).await };
            let recorded = self.asker.on_record("retrieval", sentences.join("\n"), ranking).await?;
            let passages = self.index.passages().spans();
            for (search, line) in searches.iter_mut().zip(recorded.lines()) {
                let numbers = line.split(' ').filter_map(|number| number.parse::<usize>().ok());
                search.nearest = numbers.filter_map(|number| passages.get(number)).copied().collect();
            }
        }
        Ok(claims.keys().copied().zip(self.index.search(searches).await?).collect())
    }

    /// A line for each sentence, with the numbers of the nearest passages. That is all a replay needs.
    async fn rank_by_meaning(&self, sentences: &[String], embedder: &Embedder) -> Result<String, StopReason> {
        let queries = embedder.embed(sentences).await?;
        let mut rankings: Vec<NearestPassages> =
            queries.into_iter().map(|query| NearestPassages::to(query, NEAREST)).collect();
        let spans = self.index.passages().spans();
        let texts = self.index.sentences();
        for (spans, texts) in spans.chunks(PASSAGES_AT_ONCE).zip(texts.chunks(PASSAGES_AT_ONCE)) {
            let passages: Vec<_> = spans.iter().copied().zip(embedder.embed(texts).await?).collect();
            rankings = off_thread(move || {
                for ranking in &mut rankings {
                    passages.iter().for_each(|(span, vector)| ranking.offer(*span, vector));
                }
                rankings
            })
            .await?;
        }

        let number = |span: &Span| spans.partition_point(|other| other < span).to_string();
        let line =
            |ranking: &NearestPassages| ranking.ranking().iter().map(number).collect::<Vec<_>>().join(" ");
        Ok(rankings.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}
