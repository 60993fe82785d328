-- `tacit doctor` leaves a token here for a moment. A server that finds it uses this database, and not a copy.
CREATE TABLE challenges (
    token TEXT PRIMARY KEY,
    made_at BIGINT NOT NULL
);
