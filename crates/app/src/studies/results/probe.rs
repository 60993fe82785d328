//! Puts a study's triplets to an NLI model. Each score is stored as it comes, so the work can be resumed.

use std::path::Path;

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_base::text::words::counted;
use tacit_forms::observations::Observations;
use tacit_forms::plan::{AnalysisPlan, ExtraStatistic};
use tacit_items::entailment::Pair;
use tacit_llm::nli::{NliModelSource, Scorer};
use tacit_store::Store;
use tacit_store::studies::Study;

use super::observing;
use crate::accounts;
use crate::accounts::{Actor, Role};
use crate::studies::design::{drafting, sources};

/// A study's triplets, as an NLI model is asked about them. That model runs in this process, and costs nothing.
pub struct Probe {
    pub study: Study,
    pub plan: AnalysisPlan,
    pairs: Vec<Pair>,
}

impl Probe {
    /// `plan_file` takes the place of the study's own analysis plan.
    pub async fn load(
        store: &Store,
        study: &str,
        cohorts: &[String],
        plan_file: Option<&Path>,
    ) -> Result<Self> {
        let study = store.read().await?.study(study).await?;
        sources::require_triplets(store, &study.draft.definition, "the probe").await?;
        let plan = drafting::plan_or_file(&study.draft, plan_file)?;
        let pairs = pairs(&observing::observe(store, &study, cohorts).await?, &plan)?;
        Ok(Self { study, plan, pairs })
    }

    pub fn triplets(&self) -> usize {
        self.pairs.len()
    }

    /// Scores what `model` has yet to, and loads it only if there is any. `progress` is told how many are
    /// done and how many there are, at the start and after each.
    pub async fn complete(
        &self,
        store: &Store,
        actor: Actor<'_>,
        model: &NliModelSource,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<()> {
        actor.require_role(store, &self.study.name, Role::Organiser).await?;
        let unscored = unscored(store, &model.name, &self.pairs).await?;
        if unscored.is_empty() {
            return Ok(());
        }

        let scorer = model.load().await?;
        let mut done = 0;
        progress(done, unscored.len());
        let stored = || {
            done += 1;
            progress(done, unscored.len());
        };
        score(store, &model.name, &*scorer, &unscored, stored).await
    }

    /// Deletes the scores that `model` gave to these triplets, and says how many there were.
    pub async fn forget(&self, store: &Store, actor: Actor<'_>, model: &str) -> Result<usize> {
        actor.require_role(store, &self.study.name, Role::Organiser).await?;
        let forgotten = forget(store, model, &self.pairs).await?;
        let action = format!("deleted {} of {model}", counted(forgotten, "score"));
        accounts::audit(store, actor, Some(&self.study.name), &action, Timestamp::now()).await?;
        Ok(forgotten)
    }
}

/// The pairs of the measures that the plan probes.
fn pairs(observations: &Observations, plan: &AnalysisPlan) -> Result<Vec<Pair>> {
    let is_probed =
        |name: &str| plan.measure(name).is_some_and(|measure| measure.has(ExtraStatistic::NliProbe));
    let pairs = observations.entailment_pairs(|item| is_probed(&item.measure));
    let study = &observations.study;
    if observations.items.is_empty() {
        Err(Error::invalid(format!("{study} has no items yet. Publish it first.")))
    } else if pairs.is_empty() {
        Err(Error::invalid(format!(
            "{study} has no triplets to probe. In its analysis plan, add \"nli_probe\" to the `statistics` of a \
             measure that asks about triplets."
        )))
    } else {
        Ok(pairs)
    }
}

/// Those of `pairs` that `model` has yet to score.
async fn unscored(store: &Store, model: &str, pairs: &[Pair]) -> Result<Vec<Pair>> {
    let scored = store.read().await?.entailment_scores(pairs).await?.remove(model).unwrap_or_default();
    Ok(pairs.iter().filter(|pair| !scored.contains_key(pair)).cloned().collect())
}

/// Calls `stored` after each pair.
async fn score(
    store: &Store,
    model: &str,
    scorer: &dyn Scorer,
    pairs: &[Pair],
    mut stored: impl FnMut(),
) -> Result<()> {
    for pair in pairs {
        let score = scorer.score(pair).await?;
        let mut db = store.write().await?;
        db.insert_entailment_score(model, pair, score).await?;
        db.commit().await?;
        stored();
    }
    Ok(())
}

/// Deletes the scores that `model` gave to `pairs`, and says how many there were.
async fn forget(store: &Store, model: &str, pairs: &[Pair]) -> Result<usize> {
    let mut db = store.write().await?;
    let scores = db.entailment_scores(pairs).await?;
    let Some(scored) = scores.get(model) else {
        let hint = names::nearest(model, scores.keys());
        return Err(Error::not_found(format!("this study has no scores from {model}. {}", hint.trim())));
    };
    for pair in scored.keys() {
        db.delete_entailment_score(model, pair).await?;
    }
    db.commit().await?;
    Ok(scored.len())
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use tacit_items::entailment::Score;

    use super::*;

    /// Scores a hypothesis by its length, and fails on `fails_on`.
    #[derive(Default)]
    struct ScriptedScorer {
        fails_on: &'static str,
        asked: Mutex<Vec<String>>,
    }

    #[async_trait::async_trait]
    impl Scorer for ScriptedScorer {
        async fn score(&self, pair: &Pair) -> Result<Score> {
            self.asked.lock().unwrap().push(pair.hypothesis.clone());
            if pair.hypothesis == self.fails_on { Err(Error::invalid("stopped")) } else { Ok(scripted(pair)) }
        }
    }

    fn scripted(pair: &Pair) -> Score {
        let entailment = pair.hypothesis.len() as f64 / 7.0;
        Score { entailment, neutral: 1.0 - entailment, contradiction: 1e-12, truncated: entailment > 0.4 }
    }

    fn three_pairs() -> [Pair; 3] {
        [("One\0", "a"), ("One\0", "bb"), ("Two", "ccc")]
            .map(|(premise, hypothesis)| Pair { premise: premise.into(), hypothesis: hypothesis.into() })
    }

    #[tokio::test]
    async fn an_interrupted_probe_keeps_its_scores_and_asks_only_for_the_rest() {
        let ((store, _scratch), pairs) = (Store::for_test().await, three_pairs());
        let failing = ScriptedScorer { fails_on: "bb", ..ScriptedScorer::default() };
        assert!(score(&store, "m", &failing, &pairs, || ()).await.is_err());

        let (working, mut stored) = (ScriptedScorer::default(), 0);
        let rest = unscored(&store, "m", &pairs).await.unwrap();
        score(&store, "m", &working, &rest, || stored += 1).await.unwrap();

        assert_eq!(
            (stored, working.asked.into_inner().unwrap()),
            (2, vec!["bb".to_owned(), "ccc".to_owned()])
        );
        let scores = store.read().await.unwrap().entailment_scores(&pairs).await.unwrap();
        assert_eq!(scores["m"], pairs.iter().map(|pair| (pair.clone(), scripted(pair))).collect());
        assert_eq!(unscored(&store, "other", &pairs).await.unwrap(), pairs);
    }

    #[tokio::test]
    async fn forgetting_spares_other_models_and_other_pairs() {
        let ((store, _scratch), pairs) = (Store::for_test().await, three_pairs());
        for model in ["first", "second"] {
            score(&store, model, &ScriptedScorer::default(), &pairs, || ()).await.unwrap();
        }
        assert_eq!(forget(&store, "first", &pairs[1..]).await.unwrap(), 2);
        assert_eq!(unscored(&store, "first", &pairs).await.unwrap(), pairs[1..]);
        assert!(unscored(&store, "second", &pairs).await.unwrap().is_empty());
        assert!(forget(&store, "secnod", &pairs).await.unwrap_err().to_string().contains("second"));
    }
}
