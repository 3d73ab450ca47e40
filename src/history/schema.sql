-- Version 1. Keys are 64-bit hashes, instants are UTC milliseconds, and blobs are postcard.

-- What a report needs to know of a session before it reads the timeline.
CREATE TABLE sessions (
  key INTEGER PRIMARY KEY,
  client TEXT NOT NULL,
  id TEXT NOT NULL,
  place INTEGER,
  first INTEGER,
  last INTEGER,
  imported INTEGER NOT NULL,
  claims BLOB NOT NULL
);

CREATE TABLE timelines (key INTEGER PRIMARY KEY, timeline BLOB NOT NULL);

-- How far each transcript has been read, by the hash of its path.
CREATE TABLE sources (key INTEGER PRIMARY KEY, source BLOB NOT NULL);

-- What was removed on purpose, so that it does not come back. Key 0 stands for every session.
CREATE TABLE forgotten (
  key INTEGER PRIMARY KEY,
  until INTEGER NOT NULL,
  by_limit INTEGER NOT NULL,
  turns BLOB NOT NULL
);
