CREATE TABLE results (position INTEGER PRIMARY KEY, size INTEGER NOT NULL, key TEXT NOT NULL UNIQUE, value TEXT NOT NULL);
CREATE TABLE spend (session TEXT NOT NULL, turn INTEGER, model TEXT, usd REAL NOT NULL, tokens INTEGER NOT NULL);
CREATE INDEX spend_by_session ON spend (session, turn);
