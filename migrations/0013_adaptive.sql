-- Adaptive cohorts.

-- A drawn form belongs to one sitting. Its `form` is a selection from published forms, and it has no key of its own.
ALTER TABLE forms ADD COLUMN drawn BIGINT NOT NULL DEFAULT 0;
CREATE INDEX forms_by_study ON forms (study_id, drawn, id);
CREATE INDEX sittings_by_form ON sittings (form_id);

-- All below follows from the sheets, and is kept so that entering need not read them.

-- The state in which a sitting was last tallied. The index holds those that have changed since, whoever changed them.
ALTER TABLE sittings ADD COLUMN tallied_as BIGINT NOT NULL DEFAULT -1;
CREATE INDEX sittings_to_tally ON sittings (cohort_id) WHERE tallied_as <> (
    CASE WHEN withdrawn_at IS NOT NULL THEN 0 WHEN finished_at IS NULL THEN 1 ELSE 2 END + 3 * COALESCE(include, 2)
);

CREATE TABLE tallies (
    cohort_id BIGINT PRIMARY KEY REFERENCES cohorts (id) ON DELETE CASCADE,
    -- The format, version and settings that it was made under. When they change it is made again.
    terms TEXT NOT NULL
);

CREATE TABLE item_tallies (
    cohort_id BIGINT NOT NULL REFERENCES tallies (cohort_id) ON DELETE CASCADE,
    item BIGINT NOT NULL,
    -- JSON. The other columns repeat what queries need of it.
    tally TEXT NOT NULL,
    place BIGINT NOT NULL,
    source TEXT NOT NULL,
    context BIGINT NOT NULL,
    votes BIGINT NOT NULL,
    -- The lowest is asked first. NULL if it is not to be asked.
    turn BIGINT,
    -- NULL for an attention check.
    settled BIGINT,
    -- Whether the consensus is the model's answer. NULL without either, and outside the headline measure.
    agrees BIGINT,
    PRIMARY KEY (cohort_id, item)
);

CREATE INDEX item_tallies_in_turn ON item_tallies (cohort_id, turn, place);
CREATE INDEX item_tallies_by_context ON item_tallies (cohort_id, context);

CREATE TABLE sitting_tallies (
    sitting_id BIGINT PRIMARY KEY REFERENCES sittings (id) ON DELETE CASCADE,
    cohort_id BIGINT NOT NULL REFERENCES tallies (cohort_id) ON DELETE CASCADE,
    -- JSON: what it adds to the items, so that this can be taken back.
    ballot TEXT NOT NULL,
    in_flight BIGINT NOT NULL,
    -- JSON: the title of the section in which it timed out.
    stopped_at TEXT
);

CREATE INDEX sitting_tallies_in_flight ON sitting_tallies (cohort_id, in_flight);
CREATE INDEX sitting_tallies_stopped ON sitting_tallies (cohort_id, stopped_at);
