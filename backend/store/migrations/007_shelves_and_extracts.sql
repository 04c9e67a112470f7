-- Where the window lists a chat: '' for its main list, 'archive' or 'runs'.
ALTER TABLE chats ADD COLUMN shelf TEXT NOT NULL DEFAULT '';

-- What search knows of one tool result or attachment. Rows are only added and deleted.
CREATE TABLE extracts (
    -- Grows with item_id, so that the index gives the newest first.
    id         INTEGER PRIMARY KEY,
    item_id    INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    -- Which attachment, from 1; 0 for the result.
    attachment INTEGER NOT NULL,
    -- The attachment's name, or the tool's title.
    source     TEXT NOT NULL,
    -- The start of the text, and then each word that only the rest of it has.
    head       TEXT NOT NULL,
    rest       TEXT NOT NULL
) STRICT;
CREATE INDEX extracts_by_item ON extracts (item_id);

CREATE VIRTUAL TABLE extract_words USING fts4(content="extracts", head, rest, tokenize=unicode61 "remove_diacritics=2", order=DESC, prefix="2,3");
-- Whoever adds extracts must add their words in the same transaction. A trigger would write a segment for each row.
CREATE TRIGGER extract_words_delete BEFORE DELETE ON extracts
BEGIN DELETE FROM extract_words WHERE docid = old.id; END;

-- The finished items whose extracts are missing or out of date. A search makes them, so no start or turn pays for it.
CREATE TABLE unindexed (
    -- New with each change of the item.
    ticket  INTEGER PRIMARY KEY AUTOINCREMENT,
    item_id INTEGER NOT NULL UNIQUE REFERENCES items ON DELETE CASCADE
) STRICT;
CREATE TRIGGER unindexed_insert AFTER INSERT ON items
WHEN new.status NOT IN ('waiting', 'running') AND (new.kind = 'tool' OR new.attachments IS NOT NULL)
BEGIN INSERT INTO unindexed (item_id) VALUES (new.id); END;
CREATE TRIGGER unindexed_update AFTER UPDATE OF status, call, attachments ON items
WHEN new.status NOT IN ('waiting', 'running') AND (new.kind = 'tool' OR new.attachments IS NOT NULL)
BEGIN INSERT OR REPLACE INTO unindexed (item_id) VALUES (new.id); END;
INSERT INTO unindexed (item_id) SELECT id FROM items
WHERE status NOT IN ('waiting', 'running') AND (kind = 'tool' OR attachments IS NOT NULL);
