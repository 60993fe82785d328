//! Which rows were rated, and by whom.

/// The rated rows of a table, numbered from 0, and their votes.
#[derive(Clone, Debug)]
pub struct Sample {
    /// By row.
    pub(super) contexts: Vec<u32>,
    /// By row, each vote's number and its rater.
    pub(super) votes: Vec<Vec<(usize, u32)>>,
    /// The rows of each rated context.
    pub(super) by_context: Vec<Vec<usize>>,
    /// Of the table's contexts.
    pub(super) rated_share: f64,
}

impl Sample {
    /// `contexts` has each rated row's context, and `votes` each vote's row and rater. A row without a vote is not
    /// part of the sample. `table_contexts` counts the contexts of the whole table.
    pub fn new(
        contexts: &[u32],
        votes: impl IntoIterator<Item = (usize, u32)>,
        table_contexts: usize,
    ) -> Self {
        let mut by_row = vec![Vec::new(); contexts.len()];
        votes.into_iter().enumerate().for_each(|(vote, (row, rater))| by_row[row].push((vote, rater)));

        let mut rows: Vec<usize> = (0..contexts.len()).filter(|&row| !by_row[row].is_empty()).collect();
        rows.sort_by_key(|&row| contexts[row]);
        let by_context: Vec<_> =
            rows.chunk_by(|&a, &b| contexts[a] == contexts[b]).map(<[_]>::to_vec).collect();
        let rated_share = by_context.len() as f64 / table_contexts.max(by_context.len()).max(1) as f64;
        Self { contexts: contexts.to_vec(), votes: by_row, by_context, rated_share }
    }

    /// How many contexts have a vote.
    pub fn contexts(&self) -> usize {
        self.by_context.len()
    }

    /// How many standard errors a predictor's mean in the sample lies from its mean over the table, which is 0.
    /// In a random sample this is seldom beyond 3.
    pub fn drift(&self, predictor: &[f64]) -> f64 {
        let sums = self.by_context.iter().map(|rows| rows.iter().map(|&row| predictor[row]).sum::<f64>());
        let (total, squares) =
            sums.fold((0.0, 0.0), |(total, squares), sum| (total + sum, squares + sum * sum));
        // A sample that lacks a rare label has not seen how much the predictor varies.
        total / f64::max(squares, self.rows().count().max(1) as f64).sqrt()
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = usize> {
        self.by_context.iter().flatten().copied()
    }
}
