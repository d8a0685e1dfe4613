"""Sizes well above real use. A file past one is refused before it can exhaust the machine."""

from tablekin.errors import ReadError

COLUMNS = 50_000
CELL_BYTES = 16_000_000
LINE_BYTES = 64_000_000
NESTING = 64
# A compressed file may always grow to EXPANDED_BYTES, and beyond that to EXPANSION times its own size.
EXPANDED_BYTES, EXPANSION = 256_000_000, 250
# JSON documents and sheets cannot be read in pieces, and a piece is as wide as its widest row.
DOCUMENT_BYTES, GRID_CELLS = 500_000_000, 100_000_000
# Larger tables arrive in pieces of about this size.
PIECE_BYTES, PIECE_CELLS = 12_000_000, 1_500_000


def check(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise ReadError(f"it is past the limit of {limit:,} {what}")


def check_grid(rows: int, columns: int) -> None:
    check(columns, COLUMNS, "columns")
    check(rows * columns, GRID_CELLS, "cells held at once, empty ones included")


def check_depth(depth: int) -> None:
    check(depth, NESTING, "levels of nesting")


def check_expansion(expanded: int, packed: int) -> None:
    check(expanded, max(EXPANDED_BYTES, EXPANSION * packed), "bytes when unpacked, for a file of its size")


def piece_rows(columns: int) -> int:
    return max(PIECE_CELLS // max(columns, 1), 1)
