"""The `train` and `evaluate` commands."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import tablekin as tk
from tablekin.cli.options import (
    AllOption,
    Format,
    FormatOption,
    LakeArgument,
    ModelOption,
    Rules,
    RulesOption,
    StoreOption,
)
from tablekin.cli.output import show

train = Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Train a model on your own data. Needs the train extra."
)
evaluate = Typer(no_args_is_help=True, rich_markup_mode=None, help="Score tablekin against labelled data.")

LabelsArgument = Annotated[
    list[Path],
    Argument(
        metavar="LABELS...",
        help="Corrections files, or CSV files of left_table, left_column, right_table, right_column and relation.",
    ),
]


class Measure(StrEnum):
    PEARSON = "pearson"
    SPEARMAN = "spearman"
    THEIL = "theil"


class Split(StrEnum):
    PAIR = "pair"
    TABLE = "table"
    FAMILY = "family"


DataArgument = Annotated[str, Argument(metavar="DATA", help="A lake, or a file from `tablekin evaluate pairs`.")]
OutputOption = Annotated[Path, Option("--output", "-o", metavar="DIR", help="A new folder for the model.")]
MethodsOption = Annotated[list[Measure] | None, Option(help="One measure; repeat it for more. By default all three.")]
FamiliesOption = Annotated[
    Path | None, Option(metavar="FILE", help="A table of file and family. By default like headers make a family.")
]
EpochsOption = Annotated[int, Option(min=1, help="An encoder's passes over the labels; the best is kept.")]
RateOption = Annotated[float, Option(help="Use 5e-5 or less for a large encoder.")]
HalfOption = Annotated[bool, Option("--bfloat16", help="Fine-tune in 16 bits: faster only on hardware that has them.")]
SeedOption = Annotated[int, Option(help="For the split and the order of the labels.")]


@train.command("relations")
def train_relations(
    labels: LabelsArgument,
    output: OutputOption,
    encoder: Annotated[
        str, Option(metavar="NAME", help="A hub name or a folder.")
    ] = "sentence-transformers/all-MiniLM-L6-v2",
    epochs: EpochsOption = 6,
    learning_rate: RateOption = 1e-4,
    seed: SeedOption = 0,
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


@evaluate.command("pairs")
def label_correlations(
    lake: LakeArgument,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="A new Parquet file.")] = None,
    families: FamiliesOption = None,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
) -> None:
    """Measure a lake's pairs of columns, to train and evaluate on.

    \b
    Example:
      tablekin evaluate pairs examples/lake
    """
    show(tk.label_correlations(lake, output, families=families), output_format)


@train.command("correlations")
def train_correlations(
    data: DataArgument,
    output: OutputOption,
    encoder: Annotated[
        str | None, Option(metavar="NAME", help="Fine-tune this hub name or folder instead of refitting.")
    ] = None,
    method: MethodsOption = None,
    types: Annotated[
        bool | None, Option("--types/--no-types", help="Learn from types too. By default an encoder does not.")
    ] = None,
    split: Annotated[Split, Option(help="What the held-out fifth is made of.")] = Split.TABLE,
    families: FamiliesOption = None,
    against_shipped: Annotated[
        bool, Option("--against-shipped", help="Score the shipped predictor too; fair if it never saw these tables.")
    ] = False,
    epochs: EpochsOption = 3,
    learning_rate: RateOption = 1e-4,
    bfloat16: HalfOption = False,
    seed: SeedOption = 0,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
) -> None:
    """Refit the light predictor of correlations, or fine-tune an encoder as one.

    \b
    Examples:
      tablekin train correlations my-lake -o my-model
      tablekin train correlations pairs.parquet -o my-model --encoder distilbert/distilbert-base-uncased
    """
    trained = tk.train_correlations(
        data,
        output,
        encoder=encoder,
        method=[name.value for name in method or ()],
        types=types,
        split=split.value,
        families=families,
        against_shipped=against_shipped,
        epochs=epochs,
        learning_rate=learning_rate,
        bfloat16=bfloat16,
        seed=seed,
    )
    show(trained, output_format)


@evaluate.command("correlations")
def evaluate_correlations(
    data: DataArgument,
    method: MethodsOption = None,
    plots: Annotated[Path | None, Option(metavar="DIR", help="Draw the plots here. Needs the plots extra.")] = None,
    families: FamiliesOption = None,
    encoder: Annotated[
        list[str] | None, Option(metavar="NAME", help="Fine-tune this hub name or folder too; repeat it for more.")
    ] = None,
    share: Annotated[float, Option(help="The share of the pairs that an encoder is trained on.")] = 0.8,
    split: Annotated[Split, Option(help="What an encoder's test fifth is made of.")] = Split.PAIR,
    types: Annotated[bool, Option("--types", help="Show an encoder the columns' types.")] = False,
    every_scenario: Annotated[bool, Option("--every-scenario", help="Try an encoder in all the scenarios.")] = False,
    trials: Annotated[
        Path | None, Option(metavar="DIR", help="Keep each fit's answers here, and reuse those kept earlier.")
    ] = None,
    epochs: EpochsOption = 3,
    learning_rate: RateOption = 1e-4,
    bfloat16: HalfOption = False,
    seed: SeedOption = 0,
    full: AllOption = False,
    output_format: FormatOption = Format.TABLE,
    store: StoreOption = None,
) -> None:
    """Study how well names predict correlations, and judge the paper's ten hypotheses. Needs the train extra.

    \b
    Examples:
      tablekin evaluate correlations my-lake --plots plots
      tablekin evaluate correlations pairs.parquet --method pearson --encoder FacebookAI/roberta-base --share 0.2
    """
    figures = tk.evaluate_correlations(
        data,
        method=[name.value for name in method or ()],
        plots=plots,
        families=families,
        encoder=encoder,
        share=share,
        split=split.value,
        types=types,
        every_scenario=every_scenario,
        trials=trials,
        epochs=epochs,
        learning_rate=learning_rate,
        bfloat16=bfloat16,
        seed=seed,
    )
    show(figures, output_format, full)
