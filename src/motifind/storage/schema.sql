-- Format 2. docs/index-format.md explains it. Paths are absolute addresses, as the bytes that the file system gave.
CREATE TABLE settings (name TEXT PRIMARY KEY, value);
CREATE TABLE roots (path BLOB PRIMARY KEY);
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    stamp TEXT NOT NULL,
    digest TEXT NOT NULL,
    folder TEXT,
    via BLOB,
    label TEXT
);
CREATE TABLE pictures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    width NUMERIC NOT NULL,
    height NUMERIC NOT NULL,
    page INTEGER,
    time REAL,
    until REAL,
    shot INTEGER,
    working_width INTEGER NOT NULL,
    working_height INTEGER NOT NULL,
    pixels TEXT,
    former TEXT NOT NULL DEFAULT ''
);
CREATE INDEX pictures_by_file ON pictures (file);
CREATE TABLE extractors (name TEXT PRIMARY KEY, vocabulary TEXT, trained_on INTEGER NOT NULL DEFAULT 0);
CREATE TABLE segments (
    name TEXT PRIMARY KEY,
    extractor TEXT NOT NULL REFERENCES extractors,
    rows INTEGER NOT NULL,
    postings TEXT
);
CREATE TABLE placements (
    segment TEXT NOT NULL REFERENCES segments ON DELETE CASCADE,
    slot INTEGER NOT NULL,
    picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
    PRIMARY KEY (segment, slot)
) WITHOUT ROWID;
CREATE INDEX placements_by_picture ON placements (picture);
CREATE TABLE documents (name TEXT PRIMARY KEY, body TEXT NOT NULL, checksum TEXT);
CREATE TABLE arrays (name TEXT PRIMARY KEY, checksum TEXT NOT NULL, stamp TEXT);
CREATE TABLE listing (checksum TEXT NOT NULL, content BLOB NOT NULL);
