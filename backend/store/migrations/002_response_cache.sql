-- What sites answered to discovery, misses too. Times are Unix milliseconds.
CREATE TABLE responses (
    id          INTEGER PRIMARY KEY, -- Grows with each write, so the lowest is the oldest.
    key         TEXT NOT NULL UNIQUE,
    size        INTEGER NOT NULL,
    status      INTEGER NOT NULL,
    location    TEXT NOT NULL,
    etag        TEXT NOT NULL,
    fresh_until INTEGER NOT NULL,
    body        BLOB
) STRICT;

-- Lets the total be summed without reading a body.
CREATE INDEX responses_by_size ON responses (size);
