-- Users' tables of items. One never changes, and a draft names it by its digest.
CREATE TABLE item_tables (
    digest TEXT PRIMARY KEY,
    content TEXT NOT NULL,
    -- When it was last read from a file, while no study has taken it up; NULL once one has.
    unclaimed_since BIGINT
);
