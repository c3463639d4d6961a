"""From a name to a variable, from a variable to groups, and from samples to patients."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from renalmap.analysis.arrays import Mask
from renalmap.analysis.clinical.settings import CLASS, DBU, Grouping
from renalmap.analysis.clinical.variables import (
    SCORE_MARK,
    Variable,
    known_cells,
    natural_order,
    read_variable,
    words,
)
from renalmap.analysis.cohort.duplicates import first_of_each, public_ids, specimen_groups
from renalmap.analysis.cohort.labels import canonical_label
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.consensus.naming import given_names
from renalmap.analysis.errors import UserError
from renalmap.analysis.genes.table import current_symbols
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.reading.patients import named_as_normal, names_patients
from renalmap.analysis.scores.ssgsea import score_sets
from renalmap.analysis.scores.table import TOO_FEW, coverage_caveats, direction_note
from renalmap.analysis.selection.subset import chose_genes, chosen_samples, selection_caveats
from renalmap.analysis.settings import Selection
from renalmap.analysis.statistics.linear import StudyModel
from renalmap.analysis.wording import count, listing, not_among
from renalmap.analysis.work import Work

OTHERS, EVERYONE = "others", "all"
DBU_NAMES = (DBU, "dbu-group")  # the second for a cohort with a column or a lasso called dbu
CUTS = {
    "median": ("low", "high"),
    "tertiles": ("low", "middle", "high"),
    "quartiles": ("Q1", "Q2", "Q3", "Q4"),
}
STUDY_SHRINKAGE = 1e-3  # just enough that what could be either class or study is left to the class
MOST_SAMPLES_OF_A_PATIENT = 20  # on average; a column `case` that holds case and control names nobody


def sheet_columns(cohort: Cohort) -> list[str]:
    return [CLASS, *(name for name in cohort.samples if name not in ("label", "duplicate_of", CLASS))]


def lasso_variables(cohort: Cohort) -> dict[str, str]:
    """The lassos by their names as variables: one that is called as a column is, is 'stage (lasso)'."""
    columns = sheet_columns(cohort)
    return {f"{name} (lasso)" if name in columns else name: name for name in cohort.lassos}


def column_called(cohort: Cohort, asked: str) -> str:
    """A column or a lasso, in any case; "" if there is none."""
    names = [*lasso_variables(cohort), *sheet_columns(cohort)]
    loose = {"label": CLASS} | {name.casefold(): name for name in names}
    return asked if asked in names else loose.get(asked.strip().casefold(), "")


def means_dbu(cohort: Cohort, asked: str) -> bool:
    return asked.casefold() in DBU_NAMES and not column_called(cohort, asked)


def score_name(cohort: Cohort, gene_set: str) -> str:
    """Its name as a variable: 'MYC (score)' where MYC alone is something else."""
    is_taken = column_called(cohort, gene_set) or means_dbu(cohort, gene_set) or gene_set in cohort.genes
    return gene_set + SCORE_MARK if is_taken else gene_set


def others_name(names: Iterable[str]) -> str:
    return not_among(names, OTHERS, "all others")


def sheet_variable(cohort: Cohort, name: str) -> Variable | str:
    """Read over the whole cohort, so that a filter changes no column's kind. Text says what it holds instead."""
    if name not in (CLASS, "study"):
        return read_variable(name, cohort.samples[name])
    cells = cohort.samples["label" if name == CLASS else name].astype(object)
    return Variable(name, "category", cells.where(cells != ""), natural_order(set(cells) - {""}))


def variable_columns(cohort: Cohort) -> list[str]:
    read = (sheet_variable(cohort, name) for name in sheet_columns(cohort))
    return [each.name for each in read if isinstance(each, Variable) and each.values.nunique() > 1]


def each_name(inputs: Inputs, asked: Iterable[str]) -> list[str]:
    """'a,b' is two names unless it is one."""
    return [
        name
        for text in asked
        for name in (
            [text] if column_called(inputs.cohort, text) or text in inputs.scored else text.split(",")
        )
    ]


def find_variable(inputs: Inputs, asked: str, selection: Selection) -> Variable:
    """A column, a lasso, the DBU groups, a score or a gene, for every sample of the cohort."""
    cohort, samples = inputs.cohort, inputs.cohort.samples.index
    if lasso := lasso_variables(cohort).get(name := column_called(cohort, asked)):
        others = others_name([lasso])
        inside = pd.Series(np.where(samples.isin(cohort.lassos[lasso]), lasso, others), samples, object)
        return Variable(name, "category", inside, (others, lasso), "map")
    if name:
        if isinstance(found := sheet_variable(cohort, name), str):
            raise UserError(f"The column {name} holds {found}, so it is no variable. Choose another.")
        return found
    if means_dbu(cohort, asked) and inputs.dbu_groups:
        names = given_names(inputs.dbu_groups, cohort)
        groups = {sample: names[group] for group, members in inputs.dbu_groups.items() for sample in members}
        values = pd.Series(groups, dtype=object).reindex(samples)
        return Variable("DBU group", "category", values, tuple(names.values()), "map")
    return _without_study(
        _score(inputs, asked) if asked in inputs.scored else _gene(cohort, asked), cohort, selection
    )


def _score(inputs: Inputs, asked: str) -> Variable:
    signature = inputs.scored[asked]
    scores, about = score_sets(inputs.cohort, [signature])
    if scores.empty:
        raise UserError(
            f"{inputs.cohort.name} measures {count(about['measured'].item(), 'gene')} of {signature.name}. "
            f"{TOO_FEW} Choose another set."
        )
    notes = [*direction_note(signature), *coverage_caveats(about)]
    if chose_genes(inputs.cohort, signature).any():
        notes.append(f"Circular: samples of this cohort chose the genes of {signature.name}.")
    name = score_name(inputs.cohort, signature.name)
    return Variable(name, "number", scores[signature.name], source="score", notes=tuple(notes))


def _gene(cohort: Cohort, asked: str) -> Variable:
    gene = asked if asked in cohort.genes else current_symbols([asked.strip()])[0]
    if gene not in cohort.genes:
        raise UserError(
            f"There is no column called '{asked}' in {cohort.name}, and no such gene or gene set. Choose from "
            f"{listing([*sheet_columns(cohort), *lasso_variables(cohort)], 20)}."
        )
    values = pd.Series(cohort.values[cohort.genes.get_loc(gene)], cohort.samples.index, float)
    return Variable(gene, "number", values, source="gene")


def _without_study(variable: Variable, cohort: Cohort, selection: Selection) -> Variable:
    """A cut through uncorrected values would part the studies."""
    kept = ~cohort.samples.index.isin(cohort.excluded)
    studies = cohort.sample_studies
    if selection.correction == "none" or len(set(studies[chosen_samples(cohort, selection)])) < 2:
        return variable
    model, values = StudyModel(cohort.labels[kept], studies[kept], STUDY_SHRINKAGE), variable.values[kept]
    shifts = model.in_study @ (model.shifts @ values.to_numpy())
    note = f"{variable.name} is corrected for study, by each study's shift within classes."
    corrected = (values - shifts + shifts.mean()).reindex(cohort.samples.index)
    return replace(variable, values=corrected, notes=(*variable.notes, note))


def split(variable: Variable, cut: str | float) -> tuple[Variable, str]:
    """A number as groups, and where it was cut. No outcome has a say: a cut chosen for its p-value voids it."""
    if variable.kind != "number":
        return variable, ""
    if isinstance(cut, str):
        cut = "median" if cut == "auto" else cut
        names = CUTS[cut]
        edges = variable.values.quantile(np.arange(1, len(names)) / len(names)).to_numpy()
        where = f"its {cut} ({listing(f'{edge:.3g}' for edge in edges)})"
    else:
        names, edges, where = CUTS["median"], np.array([cut]), f"{cut:g}"
    places = pd.Series(edges.searchsorted(variable.values), variable.values.index)
    values = places.map(dict(enumerate(names))).astype(object).where(variable.values.notna())
    groups = replace(variable, kind="ordered", values=values, levels=names).among(values.index)
    if len(groups.levels) < 2:
        raise UserError(
            f"A cut at {where} leaves one group: {variable.name} runs from {variable.values.min():.3g} to "
            f"{variable.values.max():.3g} here. Choose another cut."
        )
    return groups, f"cut at {where}"


def is_normal(cohort: Cohort) -> Mask:
    """By its class, a column on the kind of tissue, or its name. A blood count of 'normal' says nothing."""
    sheet = cohort.samples
    by_name = [
        named_as_normal(str(name), barcodes_only=bool(label)) for name, label in sheet["label"].items()
    ]
    normal = (cohort.labels == "normal") | np.array(by_name)
    for name, column in sheet.items():
        if "tissue" in (named := words(str(name))) or named == ["sample", "type"]:
            spellings = [cell for cell in column.unique() if canonical_label(cell) == "normal"]
            normal |= column.isin(spellings).to_numpy()
    return normal


def _patient_numbers(cohort: Cohort) -> pd.Series:
    """Shared by duplicates, by one TCGA patient's barcodes, and by samples with one id in a column of patients."""
    sheet = cohort.samples
    stated = [known_cells(sheet[name]) for name in sheet if names_patients(name)]
    keys = [
        pd.Series(specimen_groups(cohort)),
        public_ids(sheet.index.to_series()),
        *(ids for ids in stated if ids.nunique() > max(2, ids.count() / MOST_SAMPLES_OF_A_PATIENT)),
    ]
    shared = (key.reset_index(drop=True).dropna().loc[lambda ids: ids.duplicated(keep=False)] for key in keys)
    links = [same.tolist() for ids in shared for same in ids.groupby(ids).groups.values()]
    return pd.Series(first_of_each(len(sheet), links), sheet.index)


@dataclass(frozen=True)
class Patients:
    """One sample of each patient."""

    by: Variable  # as it is, which may be a number
    groups: Variable  # nobody's is missing
    cut: str  # where a number was cut, in words
    caveats: tuple[str, ...]

    @property
    def samples(self) -> pd.Index:
        return self.groups.values.index

    @property
    def grouping(self) -> str:
        return ", ".join(filter(None, [self.by.title, self.cut]))


def find_patients(inputs: Inputs, settings: Grouping, work: Work) -> Patients:
    key = "patients", inputs.fingerprint, settings
    return work.remember(key, lambda: _patients(inputs, settings), on_disk=False)


def _patients(inputs: Inputs, settings: Grouping) -> Patients:
    cohort, by = inputs.cohort, find_variable(inputs, settings.by, settings.selection)
    chosen, left_out = chosen_samples(cohort, settings.selection), []
    if (normal := chosen & is_normal(cohort)).sum() < chosen.sum():
        chosen &= ~normal
        left_out += [count(normal.sum(), "sample") + " of normal tissue"] * bool(normal.any())
    if by.name == CLASS and by.values[chosen].isna().all():
        by = replace(by, values=by.values.astype(object).fillna(EVERYONE), levels=(EVERYONE,))
    if (unknown := chosen & by.values.isna().to_numpy()).any():
        chosen &= ~unknown
        left_out.append(f"{count(unknown.sum(), 'sample')} with no {by.name}")
    if not chosen.any():
        raise UserError(
            f"No tumour within the filter has a value for {by.name}. Widen it, or group by another."
        )

    # The best described sample stands for its patient, and else the first by name, as TCGA's primary tumour is.
    blanks = (cohort.samples[chosen].drop(columns="duplicate_of") == "").sum(axis=1)
    numbers = _patient_numbers(cohort)[blanks.sort_values(kind="stable").index]
    if repeats := int(numbers.duplicated().sum()):
        left_out.append(f"{count(repeats, 'further sample')} of a patient who is counted already")
    caveats = [*selection_caveats(cohort, None), *by.notes]
    if left_out:
        caveats.append(f"Left out {listing(left_out)}.")
    if by.levels and (mixed := int((by.values.groupby(numbers).nunique() > 1).sum())):
        caveats.append(
            f"{count(mixed, 'patient')} with tumours in different groups counted in the first only."
        )
    by = by.among(numbers.drop_duplicates().index.sort_values())
    return Patients(by, *split(by, settings.cut), tuple(caveats))


def same_groups(first: Variable, second: Variable) -> bool:
    """Whether they part the samples alike, under any names."""
    pairs = pd.concat([first.values, second.values], axis=1).dropna().drop_duplicates()
    return 1 < len(pairs) == len(first.levels) == len(second.levels) and bool(
        (pairs.nunique() == len(pairs)).all()
    )


def sample_groups(inputs: Inputs, settings: Grouping) -> Variable:
    """The selected samples' groups, for a contrast.

    A patient's stage says nothing of their normal kidney, so that is left out unless it is a group of its own.
    """
    if means_dbu(inputs.cohort, settings.by):  # by number, since a group's name there means its lasso
        inputs = replace(inputs, cohort=inputs.cohort.without_lassos)
    cohort, by = inputs.cohort, find_variable(inputs, settings.by, settings.selection)
    chosen, normal = chosen_samples(cohort, settings.selection), is_normal(cohort)
    of_tumours = by.values[chosen & ~normal].dropna()
    if len(of_tumours) and (not by.levels or set(by.values[chosen].dropna()) == set(of_tumours)):
        chosen &= ~normal
    groups, cut = split(by.among(cohort.samples.index[chosen]), settings.cut)
    notes = [f"The groups are {by.title}, {cut}."] * bool(cut)
    if (chosen_samples(cohort, settings.selection) & ~chosen).any():
        notes.append(f"Normal tissue is left out of the groups by {by.name}.")
    return replace(groups.among(cohort.samples.index), notes=(*by.notes, *notes))


def relabelled(inputs: Inputs, cohort: Cohort, settings: Grouping) -> Cohort:
    """With its groups as its classes and its other samples left out, if it has such a variable."""
    if column_called(inputs.cohort, settings.by) == CLASS:
        return cohort
    if cohort.name != inputs.cohort.name:  # the filter names parts of the first cohort
        settings = settings.changed(classes=(), studies=())
    try:
        groups = sample_groups(Inputs(cohort, scored=inputs.scored), settings).values
    except UserError:
        return cohort
    samples = cohort.samples.assign(label=groups.fillna("").astype(str))
    return replace(cohort, samples=samples, excluded=tuple(groups.index[groups.isna()]))
