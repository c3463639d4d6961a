"""Which genes a validation tries, for which groups and on which samples."""

from dataclasses import dataclass, replace

from renalmap.analysis.cohort.labels import in_class_order
from renalmap.analysis.cohort.model import Cohort
from renalmap.analysis.cohort.overlap import find_overlap, overlap_caveats
from renalmap.analysis.consensus.settings import DbuSettings
from renalmap.analysis.errors import UserError
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.markers.clustering import FEWEST
from renalmap.analysis.markers.contrast import remembered_plan
from renalmap.analysis.selection.subset import chosen_samples
from renalmap.analysis.signature.model import Signature
from renalmap.analysis.signature.origin import chose_genes
from renalmap.analysis.signature.selection import locked_signature, run_signature
from renalmap.analysis.signature.settings import SignatureOptions, ValidationSettings
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work

PAN_RENAL_CLASS = "chRCC"


@dataclass(frozen=True)
class Trial:
    cohort: Cohort
    signature: Signature
    settings: DbuSettings  # selects every sample on offer
    pair: tuple[str, ...]  # the two classes that the signature is for; empty unless the cohort has both
    focus: str  # the class to look for in the pan-renal check; "" if there is no such check
    among: tuple[str, ...]  # the classes in that check
    caveats: tuple[str, ...]

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.cohort, self.signature)

    @property
    def pair_settings(self) -> DbuSettings:
        return self.settings.changed(classes=self.pair or self.settings.umap.selection.classes)


def tried_cohort(inputs: Inputs) -> Cohort:
    """The external cohort named last, or else the cohort itself."""
    return inputs.external[-1] if inputs.external else inputs.cohort


def validates_gene_set(inputs: Inputs, settings: ValidationSettings) -> bool:
    if settings.validation_genes == "auto":
        return inputs.signature is not None and len(inputs.signature.genes) <= settings.funnel.size
    if settings.validation_genes == "gene-set" and inputs.signature is None:
        raise UserError(
            "There is no gene set to validate. Choose one, such as COGS, or validate the funnel's."
        )
    return settings.validation_genes == "gene-set"


def plan_trial(inputs: Inputs, settings: SignatureOptions, work: Work) -> Trial:
    signature, groups = _signature_and_groups(inputs, settings.validation, work)
    cohort, own = tried_cohort(inputs), settings.dbu.settings
    caveats: tuple[str, ...] = ()
    if cohort.name != inputs.cohort.name:
        # The filter names parts of the first cohort.
        own = own.changed(classes=(), studies=(), reference_study="")
        cohort, caveats = _without_repeats(inputs.cohort, cohort, signature, work)
    own = own.changed(genes=signature.name)

    present = set(cohort.labels[chosen_samples(cohort, own.umap.selection)]) - {""}
    found = tuple(group for group in groups if group in present)
    pair = found if len(found) == 2 else ()
    if not pair and len(groups) == 2 and len(present) > 1:
        caveats += (
            f"{cohort.name} does not have both {listing(groups)} as classes, so agreement is counted over "
            f"{listing(in_class_order(present))}, which the genes were not chosen to tell apart.",
        )
    focus = PAN_RENAL_CLASS if PAN_RENAL_CLASS in (found or present) else next(iter(found), "")
    among = tuple(in_class_order(present - {"normal"} | {*found}))  # normal kidney is no subtype
    return Trial(cohort, signature, own, pair, focus if set(among) - {focus, *pair} else "", among, caveats)


def gene_set_groups(inputs: Inputs, settings: ValidationSettings, work: Work) -> tuple[str, ...]:
    """The groups asked for, or else the gene set's own."""
    assert inputs.signature
    rule = inputs.signature.rule
    own = rule.centroids.columns if rule else tuple(sorted(set(inputs.signature.higher_in.values())))
    given = (
        settings.funnel.contrast.groups
        and remembered_plan(inputs, settings.funnel.contrast, work).design.groups
    )
    usable = given and (len(own) != 2 or set(given) <= set(tried_cohort(inputs).classes))
    return given if usable else own


def find_repeats(
    first: Cohort, other: Cohort, signature: Signature, work: Work
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The other cohort's samples that repeat a specimen or patient that chose the genes, and what to say of them."""
    chose = chose_genes(first, signature).to_numpy()
    if not chose.any():
        return (), ()

    def search() -> tuple[tuple[str, ...], tuple[str, ...]]:
        training = first.take(samples=chose)
        overlap = find_overlap(training, other)
        return tuple(overlap.index), tuple(overlap_caveats(training, other, overlap))

    return work.remember(("repeats", first.fingerprint, other.fingerprint, chose), search)


def _signature_and_groups(
    inputs: Inputs, settings: ValidationSettings, work: Work
) -> tuple[Signature, tuple[str, ...]]:
    if validates_gene_set(inputs, settings) and inputs.signature:
        return inputs.signature, gene_set_groups(inputs, settings, work)
    chosen = run_signature(inputs, settings.funnel, work)
    if len(chosen.table) < FEWEST:
        raise UserError(
            f"Validation needs {FEWEST} genes and the signature has {len(chosen.table) or 'none'}. Lower a "
            "threshold, pin genes, or choose a gene set."
        )
    return locked_signature(inputs, chosen, work).model_copy(update={"rule": None}), chosen.groups


def _without_repeats(
    first: Cohort, other: Cohort, signature: Signature, work: Work
) -> tuple[Cohort, tuple[str, ...]]:
    repeats, caveats = find_repeats(first, other, signature, work)
    if not repeats:
        return other, caveats
    excluded = tuple(sorted({*other.excluded, *repeats}))
    if len(other.samples) - len(excluded) < FEWEST:
        raise UserError(
            f"{other.name} holds the specimens that chose the genes and hardly any others, so it cannot "
            "validate them. Choose an independent cohort."
        )
    return replace(other, excluded=excluded), caveats
