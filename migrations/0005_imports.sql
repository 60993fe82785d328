-- Where imported sittings came from, and how their responses are known again.

CREATE TABLE imported_responses (
    sitting_id BIGINT PRIMARY KEY REFERENCES sittings (id),
    study_id BIGINT NOT NULL REFERENCES studies (id),
    tool TEXT NOT NULL,
    -- A digest of the tool's id for the response, if it has one.
    response_id TEXT,
    -- A digest of the answers.
    fingerprint TEXT NOT NULL,
    -- When it was sent, in a form that survives another date format.
    stamp TEXT,
    imported_at BIGINT NOT NULL
);

CREATE INDEX imported_responses_by_study ON imported_responses (study_id);
