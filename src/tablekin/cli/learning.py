"""The `train` and `evaluate` commands. Their options are named as the arguments of their calls."""

from pathlib import Path
from typing import Any

from click import Choice, IntRange, argument, option

import tablekin as tk
from tablekin.cli import options
from tablekin.cli.groups import Commands
from tablekin.cli.output import show

train = Commands("train", help="Train a model on your own data. Needs the train extra.")
evaluate = Commands("evaluate", help="Score tablekin against labelled data.")

_SPLITS = Choice(["pair", "table", "family"])
_labels = argument(
    "labels",
    nargs=-1,
    required=True,
    type=options.PATH,
    help="Corrections files, or CSV files of left_table, left_column, right_table, right_column and relation.",
)
_data = argument("data", help="A lake, or a file from `tablekin evaluate pairs`.")
_output = options.folder_option("-o", "--output", required=True, help="A new folder for the model.")
_methods = option(
    "--method",
    type=Choice(["pearson", "spearman", "theil"]),
    multiple=True,
    help="One measure; repeat it for more. By default all three.",
)
_families = options.file_option("--families", help="A table of file and family. By default like headers make a family.")
_bfloat16 = options.flag("--bfloat16", help="Fine-tune in 16 bits: faster only on hardware that has them.")
_shared = options.together(options.format_option(), options.idle_store)


def _recipe(epochs: int) -> options.Decorator:
    return options.together(
        option(
            "--epochs",
            type=IntRange(min=1),
            metavar="N",
            default=epochs,
            help="An encoder's passes over the labels; the best is kept.",
        ),
        option("--learning-rate", metavar="RATE", default=1e-4, help="Use 5e-5 or less for a large encoder."),
        option("--seed", metavar="N", default=0, help="For the split and the order of the labels."),
    )


@train.command("relations")
@_labels
@_output
@option("--encoder", metavar="NAME", default="sentence-transformers/all-MiniLM-L6-v2", help="A hub name or a folder.")
@_recipe(epochs=6)
@_shared
def train_relations(labels: tuple[Path, ...], output: Path, output_format: str, **given: Any) -> None:
    """Fine-tune an encoder to tell relations from table and column names.

    \b
    Example:
      tablekin train relations examples/labels.csv -o my-model
    """
    show(tk.train_relations(labels, output, **given), output_format)


@evaluate.command("relations")
@_labels
@options.folder_option("--lake", help="Where the tables are, if not beside the labels.")
@options.together(options.rules, options.model)
@_shared
def evaluate_relations(labels: tuple[Path, ...], lake: Path | None, output_format: str, **given: Any) -> None:
    """Score the inferred relations against labelled pairs.

    \b
    Examples:
      tablekin evaluate relations examples/labels.csv --lake examples/lake
      tablekin evaluate relations examples/labels.csv --lake examples/lake --rules paper
    """
    show(tk.evaluate_relations(labels, lake, **given), output_format)


@evaluate.command("pairs")
@options.lake_argument
@options.file_option("-o", "--output", help="A new Parquet file.")
@_families
@_shared
def label_correlations(lake: str, output: Path | None, output_format: str, **given: Any) -> None:
    """Measure a lake's pairs of columns, to train and evaluate on.

    \b
    Example:
      tablekin evaluate pairs examples/lake
    """
    show(tk.label_correlations(lake, output, **given), output_format)


@train.command("correlations")
@_data
@_output
@option("--encoder", metavar="NAME", help="Fine-tune this hub name or folder instead of refitting.")
@_methods
@option("--types/--no-types", default=None, help="Learn from types too. By default an encoder does not.")
@option("--split", type=_SPLITS, default="table", help="What the held-out fifth is made of.")
@_families
@options.flag("--against-shipped", help="Score the shipped predictor too; fair if it never saw these tables.")
@_recipe(epochs=3)
@_bfloat16
@_shared
def train_correlations(data: str, output: Path, output_format: str, **given: Any) -> None:
    """Refit the light predictor of correlations, or fine-tune an encoder as one.

    \b
    Examples:
      tablekin train correlations my-lake -o my-model
      tablekin train correlations pairs.parquet -o my-model --encoder distilbert/distilbert-base-uncased
    """
    show(tk.train_correlations(data, output, **given), output_format)


@evaluate.command("correlations")
@_data
@_methods
@options.folder_option("--plots", help="Draw the plots here. Needs the plots extra.")
@_families
@option("--encoder", metavar="NAME", multiple=True, help="Fine-tune this hub name or folder too; repeat it for more.")
@option("--share", metavar="0..1", default=0.8, help="The share of the pairs that an encoder is trained on.")
@option("--split", type=_SPLITS, default="pair", help="What an encoder's test fifth is made of.")
@options.flag("--types", help="Show an encoder the columns' types.")
@options.flag("--every-scenario", help="Try an encoder in all the scenarios.")
@options.folder_option("--trials", help="Keep each fit's answers here, and reuse those kept earlier.")
@_recipe(epochs=3)
@_bfloat16
@options.all_option
@_shared
def evaluate_correlations(data: str, full: bool, output_format: str, **given: Any) -> None:
    """Study how well names predict correlations, and judge the paper's ten hypotheses. Needs the train extra.

    \b
    Examples:
      tablekin evaluate correlations my-lake --plots plots
      tablekin evaluate correlations pairs.parquet --method pearson --encoder FacebookAI/roberta-base --share 0.2
    """
    show(tk.evaluate_correlations(data, **given), output_format, full)
