//! The scores of NLI models.

use std::collections::HashMap;

use tacit_base::digest;
use tacit_base::error::Result;
use tacit_items::entailment::{Pair, Score, Scores};

use crate::database::query::{Execute, Fetch};
use crate::{Db, searchable};

impl Db {
    /// Every model's scores for `pairs`. Neighbours with one premise are read together.
    pub async fn entailment_scores(&mut self, pairs: &[Pair]) -> Result<Scores> {
        let select = "SELECT model, hypothesis, entailment, neutral, contradiction, truncated
            FROM entailment_scores WHERE premise = $1";
        let mut scores = Scores::new();
        for same_premise in pairs.chunk_by(|a, b| a.premise == b.premise) {
            let query = sqlx::query_as(select).bind(digest::sha256_hex(&same_premise[0].premise));
            let rows: Vec<(String, String, f64, f64, f64, i64)> = query.all(self).await?;
            let wanted: HashMap<String, &Pair> =
                same_premise.iter().map(|pair| (digest::sha256_hex(&pair.hypothesis), pair)).collect();
            for (model, hypothesis, entailment, neutral, contradiction, truncated) in rows {
                if let Some(&pair) = wanted.get(&hypothesis) {
                    let score = Score { entailment, neutral, contradiction, truncated: truncated != 0 };
                    scores.entry(model).or_default().insert(pair.clone(), score);
                }
            }
        }
        Ok(scores)
    }

    /// The first score stored for a pair stands.
    pub async fn insert_entailment_score(&mut self, model: &str, pair: &Pair, score: Score) -> Result<()> {
        let insert = "INSERT INTO entailment_scores
            (premise, hypothesis, model, entailment, neutral, contradiction, truncated)
            VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (premise, hypothesis, model) DO NOTHING";
        let query = keyed(insert, model, pair).bind(score.entailment).bind(score.neutral);
        query.bind(score.contradiction).bind(i64::from(score.truncated)).run(self).await?;
        Ok(())
    }

    pub async fn delete_entailment_score(&mut self, model: &str, pair: &Pair) -> Result<()> {
        let delete = "DELETE FROM entailment_scores WHERE premise = $1 AND hypothesis = $2 AND model = $3";
        keyed(delete, model, pair).run(self).await?;
        Ok(())
    }
}

fn keyed(
    sql: &'static str,
    model: &str,
    pair: &Pair,
) -> sqlx::query::Query<'static, sqlx::Any, sqlx::any::AnyArguments> {
    sqlx::query(sql)
        .bind(digest::sha256_hex(&pair.premise))
        .bind(digest::sha256_hex(&pair.hypothesis))
        .bind(searchable(model))
}
