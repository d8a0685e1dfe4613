"""The `train` and `evaluate` commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import tablekin as tk
from tablekin.cli.options import Format, FormatOption, ModelOption, Rules, RulesOption, StoreOption
from tablekin.cli.output import show

train = Typer(no_args_is_help=True, rich_markup_mode=None, help="Fine-tune a transformer. Needs the train extra.")
evaluate = Typer(no_args_is_help=True, rich_markup_mode=None, help="Score tablekin against labelled data.")

LabelsArgument = Annotated[
    list[Path],
    Argument(
        metavar="LABELS...",
        help="Corrections files, or CSV files of left_table, left_column, right_table, right_column and relation.",
    ),
]


@train.command("relations")
def train_relations(
    labels: LabelsArgument,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="A new folder for the model.")],
    encoder: Annotated[
        str, Option(metavar="NAME", help="A hub name or a folder.")
    ] = "sentence-transformers/all-MiniLM-L6-v2",
    epochs: Annotated[int, Option(min=1, help="Passes over the labels; the best is kept.")] = 6,
    learning_rate: Annotated[float, Option(help="Use 5e-5 or less for a large encoder.")] = 1e-4,
    seed: Annotated[int, Option(help="For the split and the order of the labels.")] = 0,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
) -> None:
    """Fine-tune an encoder to tell relations from table and column names.

    \b
    Example:
      tablekin train relations examples/labels.csv -o my-model
    """
    show(
        tk.train_relations(labels, output, encoder=encoder, epochs=epochs, learning_rate=learning_rate, seed=seed),
        output_format,
    )


@evaluate.command("relations")
def evaluate_relations(
    labels: LabelsArgument,
    lake: Annotated[Path | None, Option(metavar="DIR", help="Where the tables are, if not beside the labels.")] = None,
    rules: RulesOption = Rules.DEFAULT,
    model: ModelOption = None,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
) -> None:
    """Score the inferred relations against labelled pairs.

    \b
    Examples:
      tablekin evaluate relations examples/labels.csv --lake examples/lake
      tablekin evaluate relations examples/labels.csv --lake examples/lake --rules paper
    """
    show(tk.evaluate_relations(labels, lake, rules=rules.value, model=model), output_format)
