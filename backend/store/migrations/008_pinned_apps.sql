-- Apps that open with no chat. Each has its own copy of the call, so it outlasts the chat that it came from.
CREATE TABLE pins (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    name        TEXT NOT NULL,
    -- The item that it was pinned from, while that exists.
    item_id     INTEGER UNIQUE REFERENCES items ON DELETE SET NULL,
    server      TEXT NOT NULL,
    -- Tells its server from a later one of that name.
    server_id   TEXT NOT NULL,
    -- Repeats call.app.page, so that unused pages can be found.
    page        TEXT,
    ran_at      INTEGER NOT NULL,
    attachments TEXT,
    call        TEXT NOT NULL
) STRICT;

-- Apart from pins, so that a change of state does not write a large result again.
CREATE TABLE pin_states (
    pin_id INTEGER PRIMARY KEY REFERENCES pins ON DELETE CASCADE,
    body   TEXT NOT NULL
) STRICT;
