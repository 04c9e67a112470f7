-- The messages that Edit and Retry made of one another. One of those with the same first_id is in the transcript at a time.
CREATE TABLE versions (
    item_id  INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    -- The ID of the first such message. The items before it are common to all.
    first_id INTEGER NOT NULL,
    -- The size of the model's context, in tokens, when the version was last set aside.
    context  INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX versions_by_first ON versions (first_id);

-- On a replaced item, the message of the version that it comes back with. NULL if it never does.
ALTER TABLE items ADD COLUMN aside INTEGER;
CREATE INDEX items_by_aside ON items (aside) WHERE aside IS NOT NULL;
