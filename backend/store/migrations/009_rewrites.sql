-- The finished items that have changed, left their transcript or come back to it. A process that
-- holds a transcript in memory learns here what it must read again, whichever process made the change.
CREATE TABLE rewrites (
    -- New with each change of the item.
    ticket  INTEGER PRIMARY KEY AUTOINCREMENT,
    item_id INTEGER NOT NULL UNIQUE REFERENCES items ON DELETE CASCADE
) STRICT;
CREATE TRIGGER rewrites_update AFTER UPDATE ON items
WHEN old.status NOT IN ('waiting', 'running') OR old.replaced != new.replaced
BEGIN INSERT OR REPLACE INTO rewrites (item_id) VALUES (new.id); END;
