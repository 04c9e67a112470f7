CREATE TABLE chats (
    id         TEXT PRIMARY KEY,
    title      TEXT NOT NULL DEFAULT '',
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    demo       INTEGER NOT NULL DEFAULT 0,
    setup      TEXT,
    pinned     INTEGER NOT NULL DEFAULT 0,
    -- Set while a deletion can still be undone.
    deleted_at INTEGER,
    -- The process that is running a turn, or NULL.
    lease      TEXT
) STRICT;
CREATE INDEX chats_by_update ON chats (updated_at);
CREATE INDEX chats_by_deletion ON chats (deleted_at) WHERE deleted_at IS NOT NULL;
CREATE INDEX chats_by_lease ON chats (lease) WHERE lease IS NOT NULL;

CREATE TABLE app_pages (
    digest TEXT PRIMARY KEY,
    html   TEXT NOT NULL,
    meta   TEXT NOT NULL
) STRICT;

CREATE TABLE items (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id    TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    kind       TEXT NOT NULL,
    status     TEXT NOT NULL,
    text       TEXT NOT NULL,
    -- Repeats call.app.page, so that unused pages can be found.
    page       TEXT,
    created_at INTEGER NOT NULL,
    -- An edit or a retry took its place. It is kept for export.
    replaced   INTEGER NOT NULL DEFAULT 0,
    from_app   TEXT,
    attachments TEXT,
    summary    TEXT,
    call       TEXT
) STRICT;
CREATE INDEX items_by_chat ON items (chat_id, replaced, id);
CREATE INDEX items_by_page ON items (page) WHERE page IS NOT NULL;

-- Indexes finished messages. FTS4 is in every build of the driver; FTS5 is not.
-- The view and the triggers must choose the same rows, or a check reports damage.
CREATE VIEW messages AS SELECT id AS rowid, text FROM items WHERE kind IN ('user', 'assistant') AND status != 'running';
CREATE VIRTUAL TABLE words USING fts4(content="messages", text, tokenize=unicode61 "remove_diacritics=2", order=DESC, prefix="2,3");
CREATE TRIGGER words_insert AFTER INSERT ON items WHEN new.kind IN ('user', 'assistant') AND new.status != 'running'
BEGIN INSERT INTO words (docid, text) VALUES (new.id, new.text); END;
CREATE TRIGGER words_before_update BEFORE UPDATE OF status, text ON items WHEN old.kind IN ('user', 'assistant') AND old.status != 'running'
BEGIN DELETE FROM words WHERE docid = old.id; END;
CREATE TRIGGER words_after_update AFTER UPDATE OF status, text ON items WHEN new.kind IN ('user', 'assistant') AND new.status != 'running'
BEGIN INSERT INTO words (docid, text) VALUES (new.id, new.text); END;
CREATE TRIGGER words_delete BEFORE DELETE ON items WHEN old.kind IN ('user', 'assistant') AND old.status != 'running'
BEGIN DELETE FROM words WHERE docid = old.id; END;

CREATE TABLE app_states (
    item_id INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    chat_id TEXT NOT NULL,
    body    TEXT NOT NULL
) STRICT;
CREATE INDEX app_states_by_chat ON app_states (chat_id);

-- Messages that wait for a turn to end.
CREATE TABLE queue (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    body    TEXT NOT NULL
) STRICT;

CREATE TABLE approvals (
    id      TEXT PRIMARY KEY,
    chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    -- The process that waits for the answer.
    owner   TEXT NOT NULL,
    body    TEXT NOT NULL
) STRICT;

CREATE TABLE grants (
    -- Empty for a grant that holds in every chat.
    chat_id     TEXT NOT NULL,
    server      TEXT NOT NULL,
    subject     TEXT NOT NULL,
    scope       TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (chat_id, server, subject, scope)
) STRICT;

CREATE TABLE nudges (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id   TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    offer_key TEXT NOT NULL,
    state     TEXT NOT NULL,
    body      TEXT NOT NULL,
    UNIQUE (chat_id, offer_key)
) STRICT;
CREATE INDEX nudges_by_state ON nudges (state);

CREATE TABLE sites (
    name      TEXT PRIMARY KEY,
    probed_at INTEGER NOT NULL,
    muted     INTEGER NOT NULL DEFAULT 0,
    body      TEXT NOT NULL
) STRICT;
CREATE INDEX sites_by_time ON sites (muted, probed_at);

CREATE TABLE servers (
    name      TEXT PRIMARY KEY COLLATE NOCASE,
    all_chats INTEGER NOT NULL,
    body      TEXT NOT NULL
) STRICT;

CREATE TABLE chat_servers (
    chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    server  TEXT NOT NULL COLLATE NOCASE REFERENCES servers ON DELETE CASCADE,
    -- Overrules the server's all_chats.
    active  INTEGER NOT NULL,
    since   INTEGER NOT NULL,
    PRIMARY KEY (chat_id, server)
) STRICT;

-- Small things that Dowser remembers for itself; settings are in config.yaml.
CREATE TABLE memos (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;
