-- Lists and counts that are read from an index alone, since the rows hold long texts.

DROP INDEX forms_by_study;
CREATE INDEX forms_by_study ON forms (study_id, drawn, id, version, name, estimated_seconds);

CREATE INDEX run_contexts_to_do ON run_contexts (run_id) WHERE result IS NULL;
CREATE INDEX run_contexts_failed ON run_contexts (run_id) WHERE failed = 1;

DROP INDEX imported_responses_by_study;
CREATE INDEX imported_responses_by_study ON imported_responses (study_id, sitting_id);

-- It follows from the form, and is kept so that a dashboard need not read that. Forms published earlier have none.
CREATE TABLE form_landmarks (
    form_id BIGINT PRIMARY KEY REFERENCES forms (id) ON DELETE CASCADE,
    -- JSON: the places of its pages, and its attention checks.
    landmarks TEXT NOT NULL
);
