"""`renalmap download`"""

from renalmap.analysis.download.catalogue import canonical_name, catalogue
from renalmap.dashboard.commands.terminal import say, terminal_work
from renalmap.library.store.home import cache_folder


def download(*names: str, name: str | None = None, overwrite: bool = False) -> None:
    """Make a cohort from GEO, or fetch one of the papers' by name. With no names, list those.

    Args:
        names: Named cohorts, or series such as GSE19982; GSE6344-GPL96 picks a platform. Each becomes a cohort.
        name: Store under this name. Several series then merge into one cohort.
        overwrite: Replace a cohort of the same name.
    """
    if not names:
        say(f"{known:<21}{named.title}" for known, named in catalogue().cohorts.items())
        return
    asked = list(dict.fromkeys(map(canonical_name, names)))
    plans = {name: asked} if name else {each: [each] for each in asked}

    from renalmap.analysis.cohort.importing import describe
    from renalmap.analysis.download.cohort import download_cohort
    from renalmap.library.store.cohorts import check_name_is_free, save_cohort

    for target in plans:
        check_name_is_free(target, overwrite=overwrite)
    for target, (first, *others) in plans.items():
        with terminal_work() as work:
            cohort = download_cohort(
                first, work, cache=cache_folder("downloads"), merge_with=others, store_as=target
            )
        save_cohort(cohort, overwrite=overwrite)
        say(describe(cohort))
