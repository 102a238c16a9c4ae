"""The search peer: SQLite FTS5 in this process and in memory, making no snippets."""

import re
import sqlite3
from collections.abc import Iterable
from pathlib import Path

TITLE = re.compile(r"^(?:title:|#) +(.+)", re.MULTILINE)


def index(pages: Iterable[Path]) -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    database.execute(
        "CREATE VIRTUAL TABLE pages USING fts5(title, body, tokenize='porter unicode61')"
    )
    for page in pages:
        text = page.read_text("utf-8-sig", errors="replace")
        if title := TITLE.search(text):
            database.execute("INSERT INTO pages VALUES (?, ?)", (title[1], text))
    database.execute("INSERT INTO pages(pages) VALUES ('optimize')")
    database.commit()
    return database


def search(database: sqlite3.Connection, query: str) -> list[tuple[int]]:
    terms = " OR ".join(f'"{term}"' for term in re.findall(r"\w+", query))
    best = "SELECT rowid FROM pages WHERE pages MATCH ? ORDER BY bm25(pages) LIMIT 5"
    return database.execute(best, (terms,)).fetchall()
