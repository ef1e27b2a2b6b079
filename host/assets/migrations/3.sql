CREATE TABLE trials (
  id INTEGER PRIMARY KEY,
  model TEXT NOT NULL,
  role TEXT NOT NULL,
  topic TEXT,
  fate TEXT NOT NULL,
  millis INTEGER NOT NULL,
  at INTEGER NOT NULL
);
CREATE INDEX trials_of_model ON trials (model, role);
CREATE TRIGGER trials_capped AFTER INSERT ON trials BEGIN
  DELETE FROM trials WHERE id <= new.id - 10000;
END;

CREATE TABLE exports (path TEXT NOT NULL, memory TEXT NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (path, digest));
