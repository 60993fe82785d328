-- One kind of job for a model. Each thing that a model works on has one job, which holds its lease, budget,
-- tally and error. A job also has the state 'manual': no worker takes it, as it is only prepared or a terminal's.

-- What the job works on. Exactly one of these and run_id is set.
ALTER TABLE jobs ADD COLUMN model_cohort_id BIGINT REFERENCES model_cohorts (id) ON DELETE CASCADE;
ALTER TABLE jobs ADD COLUMN coded_study_id BIGINT REFERENCES studies (id) ON DELETE CASCADE;
ALTER TABLE jobs ADD COLUMN workbench_id BIGINT REFERENCES workbenches (id) ON DELETE CASCADE;
ALTER TABLE jobs ADD COLUMN skip_failed BIGINT NOT NULL DEFAULT 0;
-- JSON: the budget, the prices, and from when replies count as fresh.
ALTER TABLE jobs ADD COLUMN policy TEXT NOT NULL DEFAULT '{}';
-- JSON: calls, tokens, cost and faults, over all tries.
ALTER TABLE jobs ADD COLUMN tally TEXT NOT NULL DEFAULT '{}';
-- JSON: why the last try stopped short, with its kind and remedies.
ALTER TABLE jobs ADD COLUMN error TEXT;
-- JSON: what the last try achieved, in words.
ALTER TABLE jobs ADD COLUMN outcome TEXT;

UPDATE jobs SET skip_failed = 1 WHERE task LIKE '%"skip_failed":true%';
UPDATE jobs SET
    model_cohort_id = (SELECT id FROM model_cohorts WHERE job_id = jobs.id),
    coded_study_id = (SELECT study_id FROM code_jobs WHERE job_id = jobs.id);
ALTER TABLE jobs DROP COLUMN task;

-- Work that was done at a terminal had no job. A cohort's model is inside its recipe, so its job learns it
-- when it is next started.
INSERT INTO jobs (run_id, model, state, wanted_at)
SELECT id, model, 'manual', created_at FROM runs
WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE run_id = runs.id)
    AND (last_error <> 'null' OR EXISTS (SELECT 1 FROM run_ledgers WHERE run_id = runs.id))
ORDER BY id;
INSERT INTO jobs (model_cohort_id, model, state, wanted_at)
SELECT id, '', 'manual', 0 FROM model_cohorts WHERE job_id IS NULL ORDER BY id;

UPDATE jobs SET
    policy = (SELECT terms FROM run_ledgers WHERE run_id = jobs.run_id),
    tally = (SELECT tally FROM run_ledgers WHERE run_id = jobs.run_id)
WHERE run_id IN (SELECT run_id FROM run_ledgers);
UPDATE jobs SET error = (SELECT last_error FROM runs WHERE id = jobs.run_id) WHERE run_id IS NOT NULL;
UPDATE jobs SET
    policy = (SELECT terms FROM model_cohorts WHERE id = jobs.model_cohort_id),
    tally = (SELECT tally FROM model_cohorts WHERE id = jobs.model_cohort_id),
    error = (SELECT last_error FROM model_cohorts WHERE id = jobs.model_cohort_id)
WHERE model_cohort_id IS NOT NULL;
UPDATE jobs SET error = (SELECT outcome FROM code_jobs WHERE job_id = jobs.id)
WHERE coded_study_id IS NOT NULL AND state = 'failed';
UPDATE jobs SET outcome = (SELECT outcome FROM code_jobs WHERE job_id = jobs.id)
WHERE coded_study_id IS NOT NULL AND state <> 'failed';

-- Errors were plain strings. Those that a page offers a way out of get their kind and remedy.
UPDATE jobs SET error = CASE WHEN error <> 'null' THEN '{"kind":"invalid","problem":' || error || ',"remedies":[]}' END;
UPDATE jobs SET error = REPLACE(error, '{"kind":"invalid"', '{"kind":"budget_spent"')
WHERE error LIKE '%allows no further call%';
UPDATE jobs SET error = REPLACE(error, ' Raise it with --max-calls.","remedies":[]',
    '","remedies":[{"remedy":"raise_call_budget"}]');
UPDATE jobs SET error = REPLACE(error, ' Raise it with --max-tokens.","remedies":[]',
    '","remedies":[{"remedy":"raise_token_budget"}]');
UPDATE jobs SET error = REPLACE(error, ' Raise it with --max-cost.","remedies":[]',
    '","remedies":[{"remedy":"raise_cost_budget"}]');
UPDATE jobs SET error = (
    SELECT REPLACE(jobs.error,
        ' If that lasts, `tacit run resume ' || name || ' --skip-failed` finishes the run without them.","remedies":[]',
        '","remedies":[{"remedy":"skip_failed","run":"' || name || '"}]')
    FROM runs WHERE id = jobs.run_id)
WHERE run_id IS NOT NULL;

DROP TABLE run_ledgers;
DROP TABLE code_jobs;
ALTER TABLE runs DROP COLUMN last_error;
ALTER TABLE model_cohorts DROP COLUMN job_id;
ALTER TABLE model_cohorts DROP COLUMN terms;
ALTER TABLE model_cohorts DROP COLUMN tally;
ALTER TABLE model_cohorts DROP COLUMN last_error;

-- Sittings and coding had a job for each try, of which only the latest was ever read.
DELETE FROM jobs WHERE run_id IS NULL AND model_cohort_id IS NULL AND coded_study_id IS NULL;

CREATE UNIQUE INDEX jobs_by_model_cohort ON jobs (model_cohort_id);
CREATE UNIQUE INDEX jobs_by_coded_study ON jobs (coded_study_id);
CREATE UNIQUE INDEX jobs_by_workbench ON jobs (workbench_id);
