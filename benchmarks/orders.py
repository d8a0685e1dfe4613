"""A made-up table of orders, 60 columns wide, that is hard on sampling. The same seed gives the same file."""

from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

PIECE_ROWS = 1_000_000
# Each gives a rank correlation with its own hidden cause, from well below 0.9 to just either side of it and above.
SENSOR_NOISE = (0.1, 0.25, 0.33, 0.44, 0.455, 0.475, 0.6)


def _scrambled(keys: np.ndarray, levels: int, salt: int) -> np.ndarray:
    mixed = (keys.astype(np.uint64) + np.uint64(salt)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return ((mixed >> np.uint64(33)) % np.uint64(levels)).astype(np.int32)


def _piece(start: int, stop: int, height: int, seed: int) -> pl.DataFrame:
    random, row, size = np.random.default_rng([seed, start]), np.arange(start, stop), stop - start
    progress = row / height

    def noise(scale: float = 1) -> np.ndarray:
        return random.normal(0, scale, size)

    def levels(count: int) -> np.ndarray:
        return random.integers(0, count, size, np.int32)

    def skewed(count: int) -> np.ndarray:
        return (count ** random.random(size)).astype(np.int32)

    def given(keys: np.ndarray, count: int, salt: int, errors: float = 0) -> np.ndarray:
        return np.where(random.random(size) < errors, levels(count), _scrambled(keys, count, seed * 100 + salt))

    def text(prefix: str, codes: np.ndarray) -> pl.Series:
        return prefix + pl.Series(codes).cast(pl.String)

    def gapped(values: np.ndarray | pl.Series, gaps: np.ndarray | float) -> pl.Series:
        return pl.Series(values).set(pl.Series(random.random(size) < gaps), None)

    day, batch = (progress * 1500).astype(np.int32), row // 40_000
    customer, product, postcode = levels(height // 40), skewed(50_000), skewed(30_000)
    city, category, store = given(postcode, 900, 1), given(product, 200, 2), given(batch, 120, 3)
    price, quantity = np.exp(given(product, 5000, 4) / 900 + noise(0.05)), skewed(30)
    weight, distance, cause = random.pareto(1.2, size), np.exp(noise(1.5) + 3), noise()
    drift, status, early = given(batch, 1000, 5) / 100, skewed(6), noise()
    columns = {
        # Sorted.
        "order_id": row + 10**9,
        "ordered_at": pl.Series(1_600_000_000_000 + row * 1500 * 86_400 // height * 1000).cast(pl.Datetime("ms")),
        "order_date": pl.Series(day + 18_500).cast(pl.Date),
        "fiscal_quarter": text("Q", day // 91),
        "ship_date": gapped(pl.Series(day + 18_500 + skewed(20)).cast(pl.Date), 0.03),
        "price_index": (100 + 30 * progress + noise(3.9)).round(2),
        "exchange_rate": (1 + 0.2 * np.sin(progress * 9) + noise(0.01)).round(4),
        # Clustered: strongly related within any one stretch but not overall, or the other way round.
        "store": text("store ", store),
        "store_region": text("region ", given(store, 9, 6)),
        "batch_temperature": (drift + noise(0.3)).round(2),
        "batch_humidity": (drift + noise(1.0)).round(2),
        "local_a": (cause + 3 * given(batch, 1000, 7) / 300).round(3),
        "local_b": (cause + 3 * given(batch, 1000, 8) / 300).round(3),
        "old_score": early.round(3),
        "new_score": np.where(progress < 0.8, early + noise(0.1), noise()).round(3),
        "session": row // 6,
        "device": text("device ", given(row // 6, 12, 9)),
        # Many levels.
        "customer_id": customer,
        "segment": text("segment ", given(customer, 7, 10)),
        "loyalty_tier": given(customer, 5, 11, 0.012),
        "coupon": gapped(text("C", levels(height // 200)), 0.4),
        "referrer": levels(20_000),
        "product_id": product,
        "category": text("category ", category),
        "department": text("department ", given(category, 15, 12, 0.03)),
        "brand": gapped(given(product, 2000, 13, 0.08), 0.05),
        "postcode": postcode,
        "city": text("city ", city),
        "state": text("state ", given(city, 50, 14, 0.045)),
        "warehouse": given(city, 25, 15, 0.06),
        # Heavy tails, and gaps that depend on the values.
        "unit_price": price.round(2),
        "quantity": quantity,
        "total": (price * quantity).round(2),
        "tax": gapped((price * quantity * 0.2).round(2), 0.1),
        "discount": gapped((price * quantity * random.beta(2, 20, size)).round(2), np.where(price < 20, 0.9, 0.2)),
        "weight_kg": weight.round(3),
        "weight_lb": gapped((weight * 2.2046).round(2), 0.02),
        "shipping_cost": (weight**0.7 * np.exp(noise(0.45))).round(2),
        "distance_km": distance,
        "travel_minutes": gapped(distance * np.exp(noise(0.7)), 0.15),
        "refund": gapped((price * quantity * random.uniform(0.5, 1, size)).round(2), 0.998),
        "status": text("status ", status),
        "status_code": status * 100,
        "is_fraud": (fraud := random.random(size) < 0.001),
        "is_blocked": fraud ^ (random.random(size) < 0.00003),
        "channel": text("channel ", skewed(5)),
    }
    for number, scale in enumerate(SENSOR_NOISE):
        signal = random.standard_t(5, size) * 0.85 if number % 3 == 0 else noise()
        # These names say nothing about which columns go together.
        columns[f"m{number * 5 % 14:02}"] = signal.astype(np.float32)
        columns[f"m{(number * 5 + 35) % 14:02}"] = gapped((signal + noise(scale)).round(3), 0.05 * (number % 2))
    return pl.DataFrame(columns)


def write_orders(path: Path, height: int, group_rows: int, seed: int) -> None:
    pieces = (_piece(at, min(at + PIECE_ROWS, height), height, seed).to_arrow() for at in range(0, height, PIECE_ROWS))
    first = next(pieces)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first, group_rows)
        for piece in pieces:
            writer.write_table(piece, group_rows)
