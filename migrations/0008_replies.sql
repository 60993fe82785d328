-- Every model's replies, shared by all who ask. Of a request only a digest is kept, and nothing that
-- participants typed is asked through here.
CREATE TABLE replies (
    -- Of the model, where it is served, and the whole request with its sample and attempt numbers.
    digest TEXT PRIMARY KEY,
    model TEXT NOT NULL,
    -- JSON.
    reply TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

-- The terms on which a run asks its model, and what it has used.
CREATE TABLE run_ledgers (
    run_id BIGINT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    -- JSON: the budget, the prices, and from when replies count as fresh.
    terms TEXT NOT NULL,
    -- JSON: calls, tokens, cost and faults.
    tally TEXT NOT NULL
);
