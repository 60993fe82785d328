-- The completion code that a sitting's last page showed. NULL until then, and for a simulated or imported sitting.
ALTER TABLE sittings ADD COLUMN shown_code TEXT;

-- Those who have finished got the code that their cohort's rule gives. An organiser's decision came later.
UPDATE sittings SET shown_code = COALESCE(
    (
        SELECT COALESCE(
            CASE WHEN CAST(json(settings) ->> 'withhold_after' AS BIGINT) BETWEEN 1 AND sittings.failed_checks
                THEN json(settings) ->> 'failed_checks_code' END,
            json(settings) ->> 'completion_code'
        )
        FROM cohorts WHERE cohorts.id = sittings.cohort_id
    ),
    own_code
)
WHERE finished_at IS NOT NULL AND consent_version <> '';
