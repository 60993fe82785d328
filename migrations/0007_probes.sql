-- What NLI models made of pairs of sentences. Studies that share a pair share its score.

CREATE TABLE entailment_scores (
    -- Digests, so that no text outlives its run.
    premise TEXT NOT NULL,
    hypothesis TEXT NOT NULL,
    model TEXT NOT NULL,
    entailment DOUBLE PRECISION NOT NULL,
    neutral DOUBLE PRECISION NOT NULL,
    contradiction DOUBLE PRECISION NOT NULL,
    truncated BIGINT NOT NULL,
    PRIMARY KEY (premise, hypothesis, model)
);
