"""Run the study on corpus-pairs.parquet, and rewrite the tables and the plot of docs/study.md."""

import argparse
import re
import shutil
import tempfile
from pathlib import Path

import polars as pl

import tablekin as tk
from tablekin.learning.study.curves import LARGE, POOLED
from tablekin.learning.study.figures import FIT_SECONDS, FIVE, Part
from tablekin.learning.study.hypotheses import short_name
from tablekin.views.plots import draw

DOCS = Path(__file__).parent.parent / "docs"
PLOT = "found-against-budget.png"
NAMES = {
    "jaccard": "Jaccard",
    "all-MiniLM-L6-v2": "MiniLM",
    "roberta-base": "RoBERTa",
    "distilbert-base-uncased": "DistilBERT",
    "albert-base-v2": "ALBERT",
}


def markdown(frame):
    def cell(value):
        return "" if value is None else value if isinstance(value, str) else f"{value:,.{0 if value > 1 else 3}f}"

    lines = [frame.columns, ["---"] * frame.width, *frame.rows()]
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines)


def pivoted(figures, index, on, values="value"):
    return figures.pivot(on, index=index, values=values, aggregate_function="first")


def tables_of(figures):
    figures = figures.with_columns(
        pl.col("model").map_elements(short_name, pl.String).replace(NAMES),
        pl.col("note").str.replace_many(NAMES),
    )

    def among(*conditions, **equal):
        return figures.filter(*conditions, **equal)

    def side_by_side(parts, metric):
        found = among(pl.col("part").is_in(parts), model="light", metric=metric)
        return pivoted(found, ["part", "case"], "method").sort(pl.col("part").cast(pl.Enum(Part)), maintain_order=True)

    metric, case, model = pl.col("metric"), pl.col("case"), pl.col("model")
    shown = [*FIVE, "AP", "calibration error"]
    models = pivoted(among(part=Part.MODELS, method="pearson"), ["case", "model"], "metric")
    splits = pivoted(among(model.is_in(["light", "Jaccard"]), part=Part.SPLITS), ["method", "case", "model"], "metric")
    quarter = among(case.str.starts_with("by family"), part=Part.BUDGET, metric="25%").filter(
        case.str.ends_with(LARGE) | case.str.ends_with(POOLED)
    )
    quarter = quarter.with_columns(
        model + pl.when(case.str.contains("types")).then(pl.lit(", with types")).otherwise(pl.lit("")),
        method=pl.col("method") + pl.when(case.str.ends_with(POOLED)).then(pl.lit(", pooled")).otherwise(pl.lit("")),
    )
    kinds = among(pl.col("part").is_in([Part.CHARACTERS, Part.TOKENS, Part.WORDS, Part.TYPES]), method="pearson")
    kinds = pivoted(kinds.filter(model="light"), ["part", "case"], "metric")
    verdicts = among(part=Part.HYPOTHESES).with_columns(
        who=pl.when(model == "light").then("light, " + pl.col("method")).otherwise(model),
        said=metric + pl.col("value").map_elements(lambda gain: f" ({gain:+.2f})", pl.String).fill_null(""),
    )
    of_light = pivoted(verdicts.filter(model == "light"), "case", "who", "said")
    of_others = verdicts.filter(model != "light").group_by("case", maintain_order=True)
    of_others = of_others.agg(
        transformers=(pl.col("who").replace({"encoders": ""}) + " " + pl.col("said")).str.strip_chars().str.join("; ")
    )
    hypotheses = verdicts.select(case.unique(maintain_order=True))
    for part in (of_light, of_others):
        hypotheses = hypotheses.join(part, on="case", how="left", maintain_order="left")
    return {
        "models": models.select("case", "model", *shown, pl.col(FIT_SECONDS).round().cast(int).cast(str)),
        "splits": splits.filter(model == "light")
        .select("method", "case", *shown, "pairs", "correlated")
        .join(
            splits.filter(model == "Jaccard").select("method", "case", pl.col("F1").alias("Jaccard's F1")),
            on=["method", "case"],
            maintain_order="left",
        ),
        "budget": pivoted(quarter, "model", "method"),
        "scenarios": side_by_side([Part.SHARES, Part.THRESHOLDS, Part.TYPES_GIVEN], "F1"),
        "breakdowns": kinds.select("part", "case", "F1", "MCC", "pairs", "correlated"),
        "confidence": pivoted(
            among(part=Part.CONFIDENCE, case="by family"), ["method", "model"], "metric"
        ).with_columns(pl.col("confidence gap").round(2).cast(str)),
        "hypotheses": hypotheses.rename({"case": "hypothesis"}),
    }


def rewrite(figures):
    page = (DOCS / "study.md").read_text("utf-8")
    for name, table in tables_of(figures.to_polars()).items():
        # Each table follows a comment with its name.
        page = re.sub(rf"(?<=<!-- {name} -->\n)(\|.*\n)*", markdown(table) + "\n", page)
    (DOCS / "study.md").write_text(page, "utf-8")
    with tempfile.TemporaryDirectory() as plots:
        draw([f for f in figures if f.part is Part.MODELS or f.case == f"by family, {LARGE}"], Path(plots))
        shutil.copy(Path(plots) / PLOT, DOCS / "images")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of benchmark data")
    parser.add_argument("trials", type=Path, help="the folder given as --trials for the encoders")
    given = parser.parse_args()
    rewrite(tk.evaluate_correlations(given.data / "corpus-pairs.parquet", trials=given.trials))


if __name__ == "__main__":
    main()
