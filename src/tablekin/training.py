"""The calls that train and evaluate."""

import os
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import polars as pl

from tablekin.correlation.given import keeper_of
from tablekin.correlation.prediction.schemas import PREDICTED_METHODS
from tablekin.correlation.rows import Method
from tablekin.errors import ReadError, UsageError, require_one_of, require_positive
from tablekin.judging import make_judge
from tablekin.learning import pairfiles, refitting
from tablekin.learning.cards import claim_folder, make_folder
from tablekin.learning.evaluation import evaluate
from tablekin.learning.families import read_families
from tablekin.learning.labels import read_labels
from tablekin.learning.measuring import FIRST_COLUMNS, MeasuredPair, measure_lake
from tablekin.learning.pairs import profile_pairs
from tablekin.learning.recipe import Recipe
from tablekin.learning.scores import Score
from tablekin.learning.splits import Unit
from tablekin.learning.study.figures import Figure
from tablekin.learning.study.running import run_study
from tablekin.learning.study.scenarios import variants
from tablekin.learning.study.trials import FULL_SHARE, JACCARD, LIGHT, Trial, Trials
from tablekin.reading import places
from tablekin.reading.inputs import lake_sources
from tablekin.reading.places import Location
from tablekin.reading.sources import tables_of
from tablekin.reading.table import RawTable
from tablekin.views import learning, study
from tablekin.views.progress import progress_bar
from tablekin.views.results import Results

if TYPE_CHECKING:
    from tablekin.lake import Lake


def _path(name: str, given: Location) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"{name} must be a path, not {given!r}.")
    return Path(given).expanduser()


def _path_if_given(name: str, given: Location | None) -> Path | None:
    return None if given is None else _path(name, given)


def _one_or_more(given: Location | Sequence[Location]) -> Iterable[Location]:
    is_many = isinstance(given, Iterable) and not isinstance(given, str)
    return cast(Iterable[Location], given if is_many else [given])


def _label_files(given: Location | Sequence[Location]) -> list[Path]:
    return [_path("labels", path) for path in _one_or_more(given)]


def _encoder(given: Location) -> str:
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"encoder must be a hub name or a folder, not {given!r}.")
    return os.fspath(given)


def evaluate_relations(
    labels: Location | Sequence[Location],
    lake: "Location | Lake | None" = None,
    *,
    rules: str = "default",
    model: Location | None = None,
) -> Results[Score]:
    """Score the inferred relations against labelled pairs, in the four ways that the RNLI paper does.

    The labels' tables are read from the folder `lake`, by default that of the first file of labels.
    """
    paths = _label_files(labels)
    labelled = read_labels(paths)
    folder = (
        paths[0].parent
        if lake is None
        else Path(lake if isinstance(lake, str | os.PathLike) else lake.location).expanduser()
    )
    judge, profiled = make_judge(rules, model), profile_pairs(labelled, folder)
    return Results(evaluate(profiled, judge), Score, learning.of_scores, profiled.notes)


def train_relations(
    labels: Location | Sequence[Location],
    output: Location,
    *,
    encoder: Location = "sentence-transformers/all-MiniLM-L6-v2",
    epochs: int = 6,
    learning_rate: float = 1e-4,
    seed: int = 0,
) -> Results[Score]:
    """Fine-tune an encoder, by hub name or folder, on labelled pairs, and save it in the new folder `output`.

    Labels are CSV files or corrections files. Gives the scores on the fifth of them that was held out.
    """
    _require_seed(seed)
    recipe, folder = Recipe(_encoder(encoder), epochs, learning_rate, seed), _path("output", output)
    labelled = read_labels(_label_files(labels))
    from tablekin.learning.classifier import train

    with progress_bar("Training") as progress:
        scores = train(labelled, folder, recipe, progress)
    return Results(scores, Score, learning.of_scores, [f"Saved the model in {os.fspath(output)}."])


def _tables(lake: Any, families: Path | None) -> Iterator[tuple[str, RawTable | ReadError]]:
    """Without the file of families, which often lies among the tables."""
    if keeper := keeper_of(lake):
        place, sources = keeper.place, lake_sources(keeper.place, keeper.options)
    elif isinstance(lake, str | os.PathLike):
        place = places.place_at(lake)
        places.require_folder(lake)
        sources = lake_sources(place)
    else:
        raise UsageError(f"A lake is a folder, an address or a Lake, not {type(lake).__name__}.")
    unwanted = families and places.name_within(place, families)
    with progress_bar("Measuring") as advance:
        for done, source in enumerate(sources):
            advance(done, len(sources))
            yield from tables_of(source) if source.name != unwanted else ()


def label_correlations(
    lake: "Location | Lake",
    output: Location | None = None,
    *,
    families: Location | None = None,
    columns: int = FIRST_COLUMNS,
) -> Results[MeasuredPair]:
    """Measure each pair among the first `columns` of a lake's tables. The correlation paper's benchmark takes ten.

    `output` is a new Parquet file for the pairs. `families` is a table with the columns `file` and `family`, which
    says which tables are related; without it, those with like headers are.
    """
    require_positive("columns", columns)
    target, listed = _path_if_given("output", output), _path_if_given("families", families)
    if target:
        pairfiles.require_writable(target)
    pairs, notes = measure_lake(_tables(lake, listed), read_families(listed) if listed else {}, columns)
    if target:
        pairfiles.write_pairs(pairs, target)
        notes.append(f"Saved the pairs in {target}.")
    return Results(pairs, MeasuredPair, study.of_pairs, notes)


def _measured(data: Any, families: Location | None) -> tuple[pl.DataFrame, list[str]]:
    if isinstance(data, Results) and data.row_type is MeasuredPair:
        data = pairfiles.frame_of(data)
    is_file = isinstance(data, str | os.PathLike) and not places.is_remote(data) and not places.is_lake(data)
    if not (is_file or isinstance(data, pl.DataFrame)):
        found = label_correlations(data, families=families)
        return pairfiles.checked(pairfiles.frame_of(found), "The lake"), list(found.notes)
    pairs = pairfiles.read_pairs(Path(data).expanduser()) if is_file else pairfiles.checked(data, "The frame")
    stated = read_families(_path("families", families)) if families else {}
    return pairs.with_columns(family=pl.col("file").replace_strict(stated, default="family")) if stated else pairs, []


def _methods(given: str | Sequence[str] | None) -> list[Method]:
    names = given if isinstance(given, list | tuple) else [] if given is None else [given]
    chosen = [require_one_of("method", name, PREDICTED_METHODS) for name in names] or PREDICTED_METHODS
    return [method for method in PREDICTED_METHODS if method in chosen]


def _require_seed(seed: int) -> None:
    if not isinstance(seed, Integral) or not 0 <= seed < 2**31:
        raise UsageError(f"seed must be a whole number from 0 to {2**31 - 1}, not {seed!r}.")


def train_correlations(
    data: Any,
    output: Location,
    *,
    encoder: Location | None = None,
    method: str | Sequence[str] | None = None,
    types: bool | None = None,
    split: str = "table",
    families: Location | None = None,
    against_shipped: bool = False,
    epochs: int = 3,
    learning_rate: float = 1e-4,
    bfloat16: bool = False,
    seed: int = 0,
) -> Results[Figure]:
    """Train a model that predicts correlations from names, and save it in the new folder `output`.

    `data` is a lake, or the pairs that `label_correlations` gave or saved. With no `encoder`, the light predictor is
    refitted; with one, by hub name or folder, that is fine-tuned. `method` is any of `pearson`, `spearman` and
    `theil`, by default all. `types` lets it see the columns' types, which by default only the light predictor does.
    Gives the scores on a fifth that was held out by `pair`, `table` or `family`, as `split` says.
    """
    methods, unit, folder = _methods(method), require_one_of("split", split, list(Unit)), _path("output", output)
    _require_seed(seed)
    recipe = None if encoder is None else Recipe(_encoder(encoder), epochs, learning_rate, seed, bfloat16)
    claim_folder(folder)
    pairs, notes = _measured(data, families)
    with progress_bar("Training") as progress:
        figures, remarks = refitting.train(
            pairs,
            folder,
            methods,
            recipe,
            types=recipe is None if types is None else types,
            unit=unit,
            seed=seed,
            against_shipped=against_shipped,
            progress=progress,
        )
    return Results(figures, Figure, study.of_figures, [*notes, *remarks, f"Saved the model in {os.fspath(output)}."])


def evaluate_correlations(
    data: Any,
    *,
    method: str | Sequence[str] | None = None,
    plots: Location | None = None,
    families: Location | None = None,
    encoder: Location | Sequence[Location] | None = None,
    share: float = FULL_SHARE,
    split: str = "pair",
    types: bool = False,
    every_scenario: bool = False,
    trials: Location | None = None,
    epochs: int = 3,
    learning_rate: float = 1e-4,
    bfloat16: bool = False,
    seed: int = 0,
) -> Results[Figure]:
    """Run the correlation paper's study on a lake or its measured pairs, and judge the paper's ten hypotheses.

    The light predictor is fitted afresh in every scenario. Each `encoder` is fine-tuned once for each method, on a
    `share` of the pairs, with the given `split` and `types`; or else in `every_scenario`. Each fit's answers are kept
    in the folder `trials`, and those found there join the study. `plots` is a folder for PNG files.
    """
    methods, unit = _methods(method), require_one_of("split", split, list(Unit))
    _require_seed(seed)
    if not isinstance(share, Real) or not 0 < float(share) <= FULL_SHARE:
        raise UsageError(f"share must be above 0 and at most {FULL_SHARE}, as a fifth is for testing, not {share!r}.")
    names = [] if encoder is None else [*map(_encoder, _one_or_more(encoder))]
    if taken := {JACCARD, LIGHT}.intersection(names):
        raise UsageError(f"{min(taken)} is always in the study. For an encoder in such a folder, write ./{min(taken)}.")
    if not names and (share, unit, types, every_scenario) != (FULL_SHARE, Unit.PAIR, False, False):
        raise UsageError("share, split, types and every_scenario are for an encoder. The light predictor tries all.")
    encoders = {
        trial: Recipe(name, epochs, learning_rate, seed, bfloat16)
        for name in names
        for one in methods
        for trial in (variants(Trial(name, one)) if every_scenario else [Trial(name, one, unit, share, types=types)])
    }
    pictures, kept = _path_if_given("plots", plots), _path_if_given("trials", trials)
    if pictures:
        from tablekin.views.plots import draw
    for folder in filter(None, (pictures, kept)):
        make_folder(folder)
    pairs, notes = _measured(data, families)
    with progress_bar("Trials") as progress:
        figures, remarks = run_study(Trials(pairs, seed, kept), methods, encoders, progress)
    if pictures:
        remarks.append(f"Drew {len(draw(figures, pictures))} plots in {pictures}.")
    return Results(figures, Figure, study.of_figures, notes + remarks)
