-- The localStorage of a server's Apps. A server has one. Clearing it, or giving the server another
-- target, makes a new one, so that an App which still runs cannot write the old data back.
CREATE TABLE app_storages (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    server     TEXT NOT NULL UNIQUE COLLATE NOCASE REFERENCES servers ON DELETE CASCADE,
    -- The Apps of the items up to this one came from an earlier server of that name.
    after_item INTEGER NOT NULL
) STRICT;

-- Keys and values are JSON strings, since UTF-8 cannot hold a lone surrogate.
CREATE TABLE app_storage_entries (
    storage INTEGER NOT NULL REFERENCES app_storages ON DELETE CASCADE,
    -- The length of the key and the value, as JavaScript counts it.
    size    INTEGER NOT NULL,
    key     TEXT NOT NULL,
    value   TEXT NOT NULL,
    UNIQUE (storage, key)
) STRICT;

INSERT INTO app_storages (server, after_item)
SELECT name, (
    SELECT coalesce(max(id), 0) FROM items INDEXED BY items_by_page
    WHERE page IS NOT NULL AND created_at < iif(json_valid(body), body ->> 'addedAt', 0)
) FROM servers;
