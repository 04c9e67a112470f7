ALTER TABLE items ADD COLUMN plan TEXT;

-- The user's own ACP agents.
CREATE TABLE agents (
    id    TEXT PRIMARY KEY,
    agent TEXT NOT NULL
) STRICT;
