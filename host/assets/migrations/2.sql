CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    category TEXT NOT NULL,
    title TEXT NOT NULL,
    content TEXT NOT NULL,
    tags TEXT NOT NULL,
    files TEXT NOT NULL,
    source TEXT UNIQUE,
    updated_at INTEGER NOT NULL
);
CREATE INDEX tied_memories ON memories (updated_at) WHERE files != '[]';
CREATE TABLE passages (id INTEGER PRIMARY KEY AUTOINCREMENT, memory INTEGER NOT NULL, text TEXT NOT NULL);
CREATE INDEX passages_of_memory ON passages (memory);
CREATE TABLE vectors (passage INTEGER NOT NULL, model TEXT NOT NULL, vector BLOB NOT NULL, UNIQUE (passage, model));
CREATE VIRTUAL TABLE passage_words USING fts5(
    text, content = passages, content_rowid = id, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    INSERT INTO passage_words (rowid, text) VALUES (new.id, new.text);
END;
CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    INSERT INTO passage_words (passage_words, rowid, text) VALUES ('delete', old.id, old.text);
    DELETE FROM vectors WHERE passage = old.id;
END;
CREATE TABLE cache (position INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, value TEXT NOT NULL);
CREATE TRIGGER cache_capped AFTER INSERT ON cache BEGIN
    DELETE FROM cache WHERE position <= new.position - 2000;
END;
