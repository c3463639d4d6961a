"""What summarises CEL files for the library, the commands and the pages."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from renalmap.analysis.affymetrix.packages import Kind, package_name
from renalmap.analysis.affymetrix.summarising import Summariser
from renalmap.analysis.errors import UserError
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work
from renalmap.library.store.home import cache_folder, cache_path


def cel_summariser(work: Work, *, may_download: bool = True) -> Summariser:
    def cache() -> Path:
        """Packages that are given work without it."""
        with suppress(OSError):
            return cache_folder("downloads")
        return cache_path("downloads")

    def download(chip: str, kinds: Sequence[Kind]) -> list[Path]:
        from renalmap.analysis.download.chips import fetch_packages
        from renalmap.analysis.download.fetching import NotThere, Unavailable

        try:
            return fetch_packages(chip, kinds, cache_folder("downloads"), work)
        except Unavailable as error:
            cause, files = error.cause, f"{listing(each.url for each in error.missing)} on another computer"
        except NotThere as error:
            cause, files = str(error), f"Bioconductor's {listing(package_name(chip, kind) for kind in kinds)}"
        raise UserError(
            f"CEL files need the layout of their chip, once. {cause} Get {files}, and give them together "
            "with the CEL files."
        )

    return Summariser(cache, work, download if may_download else None)
