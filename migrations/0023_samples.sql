-- Tables of any size, and the samples that studies draw from them.

-- A long JSON text is kept in parts, so that no row of the database or of a backup is too large.
CREATE TABLE item_table_parts (
    digest TEXT NOT NULL REFERENCES item_tables (digest) ON DELETE CASCADE,
    -- Empty for the table's own text. Otherwise a digest of all that decides a sample, which follows from the
    -- table and is kept so that nothing need read the table again.
    sample TEXT NOT NULL,
    -- 'rest' goes on where `item_tables.content` ends. A sample has a 'draw' and a 'population'.
    kind TEXT NOT NULL,
    part BIGINT NOT NULL,
    stored_at BIGINT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (digest, sample, kind, part)
);

-- The sample of the published version. NULL if the study asks about all its items.
ALTER TABLE studies ADD COLUMN sample TEXT;
