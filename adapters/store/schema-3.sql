-- Messages for webhooks. Neither table holds a URL or a secret.

CREATE TABLE outbox (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,     -- the webhook-id of every attempt
    variable TEXT,               -- the name of the one that held the URL, if any
    url_digest TEXT NOT NULL,
    suite TEXT NOT NULL,
    format TEXT NOT NULL,
    signed INTEGER NOT NULL,     -- it must not go out unsigned
    summary TEXT NOT NULL,       -- for people
    created INTEGER NOT NULL,    -- Unix seconds
    not_before INTEGER NOT NULL DEFAULT 0, -- as Retry-After asked
    bytes INTEGER NOT NULL,
    body TEXT NOT NULL
);

CREATE TABLE announcements (
    id INTEGER PRIMARY KEY,
    webhook TEXT NOT NULL,       -- its variable's name or its URL's digest, and its format
    suite TEXT NOT NULL,
    machine TEXT NOT NULL,
    benchmark TEXT NOT NULL,
    metric TEXT NOT NULL,
    news TEXT NOT NULL,          -- failed, regression, accepted, improvement
    commit_hash TEXT NOT NULL,
    dirty INTEGER NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0, -- a later commit no longer had it
    base REAL,
    head REAL,
    low REAL,
    high REAL,
    message TEXT                 -- if this is dropped undelivered, the step was not announced
);
