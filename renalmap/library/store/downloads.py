"""Public cohorts, downloaded the first time that they are needed."""

from renalmap.analysis.download.cohort import download_cohort
from renalmap.analysis.work import Work
from renalmap.library.store.catalogue import cohort_exists
from renalmap.library.store.cohorts import save_cohort
from renalmap.library.store.home import cache_folder


def ensure_cohort(name: str, work: Work) -> str:
    """A cohort that is stored already stays as it is, with its edits."""
    if not cohort_exists(name):
        save_cohort(download_cohort(name, work, cache=cache_folder("downloads")))
    return name
