"""Names which say that a column's whole numbers label things, and do not measure them."""

import re

CODE_WORDS = {"id", "ids", "uid", "uuid", "guid", "key", "code", "zip", "zipcode", "postcode", "fips", "geoid"}
CODE_WORDS |= {"isbn", "sku", "ssn", "identifier", "identifiers", "objectid", "rowid", "userid", "unitid"}
# As pandas saves an unnamed index in Parquet or Arrow, once filtering or sorting has made it more than a range.
PANDAS_INDEX = re.compile(r"__index_level_\d+__")
# As pandas, R and spreadsheets name the row numbers that they export.
ROW_NUMBER_NAMES = re.compile(
    rf"{PANDAS_INDEX.pattern}|column_1|unnamed: 0|index|row|rownames|\.\.\.1|#|", re.IGNORECASE
)
