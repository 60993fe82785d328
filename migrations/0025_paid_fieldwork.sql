-- Closing with time to finish, debriefs, what a recruitment service says of each person, and bonuses paid.

-- Until when a closed study takes answers from those who had started. NULL for none.
ALTER TABLE studies ADD COLUMN answers_until BIGINT;

-- JSON, as the consent is.
ALTER TABLE publications ADD COLUMN debrief TEXT NOT NULL DEFAULT '""';

-- How many of the failed checks were instructed ones.
ALTER TABLE sittings ADD COLUMN failed_instructed BIGINT NOT NULL DEFAULT 0;
-- It follows from `submissions`, and outlives a purge of the ids.
ALTER TABLE sittings ADD COLUMN returned BIGINT NOT NULL DEFAULT 0;

-- From the service's export. Like `recruits` and `invitations`, it can identify a person.
CREATE TABLE submissions (
    cohort_id BIGINT NOT NULL REFERENCES cohorts (id) ON DELETE CASCADE,
    -- The id in small letters.
    person TEXT NOT NULL,
    -- The next three are JSON.
    submission_id TEXT NOT NULL,
    status TEXT NOT NULL,
    code TEXT NOT NULL,
    completed_at BIGINT,
    -- The export knew everyone who had come by then.
    as_of BIGINT NOT NULL,
    PRIMARY KEY (cohort_id, person)
);

CREATE TABLE bonus_payments (
    sitting_id BIGINT NOT NULL REFERENCES sittings (id) ON DELETE CASCADE,
    -- Counted from 1 in each cohort.
    round BIGINT NOT NULL,
    cents BIGINT NOT NULL,
    recorded_at BIGINT NOT NULL,
    -- The round's list was never paid. It stays, so that no other round gets its number.
    cancelled BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (sitting_id, round)
);
