"""One sample, or what several share."""

from functools import partial

from renalmap.analysis.case.classify import arms_table
from renalmap.analysis.inputs import Inputs
from renalmap.analysis.review.samples import Review, run_review
from renalmap.analysis.review.settings import SampleOptions
from renalmap.analysis.selection.subset import selection_caveats
from renalmap.analysis.settings import LARGE_COHORT
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work
from renalmap.components.case.charts import case_charts
from renalmap.components.case.chromosomes import arms_of_several
from renalmap.components.consensus.summary import votes_table
from renalmap.components.outputs import Figures, Outputs, Table
from renalmap.components.review.facts import facts, samples_data, samples_table
from renalmap.components.review.genes import departures_chart, genes_table, markers_chart
from renalmap.library.analyses.dbu import DBU
from renalmap.library.options import DbuOptions
from renalmap.library.steps import Step


def review_outputs(review: Review, inputs: Inputs, votes: Table | str) -> Outputs[Review]:
    """`votes` is the table of a consensus, or why there is none."""
    cohort, found = inputs.cohort, facts(review, votes)
    genes = {} if review.genes is None else {"genes": review.genes}
    return Outputs(
        review,
        selection_caveats(cohort, None),
        lines=[f"{listing(review.sheet.index)}:", *(f"  {name:<9} {text}" for name, text in found.items())],
        tables={"samples": samples_data(review, votes), "neighbours": review.neighbours}
        | genes
        | {"arms": arms_table(review.cases)},
        figures={
            "departures": partial(departures_chart, review, cohort),
            "markers": partial(markers_chart, review, cohort),
            **_as_new_samples(review),
        },
        listings={"samples": partial(samples_table, review, votes), "genes": partial(genes_table, review)},
        summary={"samples": review.sheet.index.tolist(), "findings": found},
    )


def _as_new_samples(review: Review) -> Figures:
    seen = {case.name: (case.reference, case.evidence) for case in review.cases if case.evidence}
    if len(review.sheet) == 1 and seen:
        charts = case_charts(*seen[review.sheet.index[0]])
        return {key: charts[key] for key in ("stains", "arms", "oncocytic")}
    karyotypes = {name: evidence.karyotype for name, (_, evidence) in seen.items() if evidence.karyotype}
    return {"arms": arms_of_several(karyotypes).chart} if karyotypes else {}


def consensus_options(options: SampleOptions) -> DbuOptions:
    return DbuOptions.of(consensus=options.consensus)


def votes_of(inputs: Inputs, options: SampleOptions, work: Work) -> Table:
    return votes_table(DBU.result(inputs, consensus_options(options), work), inputs.cohort)


REVIEW = Step(
    SampleOptions,
    run_review,
    lambda options: options.review,
    lambda review, inputs, _: review_outputs(review, inputs, ""),
    on_disk=False,
    stated=("names",),
)


def outputs(inputs: Inputs, options: SampleOptions, work: Work) -> Outputs[Review]:
    review = REVIEW.result(inputs, options, work)
    wanted = len(inputs.cohort.samples) <= LARGE_COHORT if options.votes == "auto" else options.votes == "yes"
    return review_outputs(review, inputs, votes_of(inputs, options, work) if wanted else "")
