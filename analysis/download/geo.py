"""Fetch a series, some of its samples, or a platform from GEO."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from renalmap.analysis.download.catalogue import SampleText
from renalmap.analysis.download.fetching import NotThere, Remote, Unavailable, fetch, is_fetched
from renalmap.analysis.errors import UserError
from renalmap.analysis.reading.files import unpack_one
from renalmap.analysis.reading.geo import describe_sample, soft_entities
from renalmap.analysis.wording import listing
from renalmap.analysis.work import Work

_FTP = "https://ftp.ncbi.nlm.nih.gov/geo"
_QUERY = "https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi"
_JETSET = "https://raw.githubusercontent.com/cran/jetset/518b0429b75cd15768e8538b10ab31d8c56207cd/data"
_JETSET_FILES = {"GPL570": "scores.hgu133plus2.RData", "GPL96": "scores.hgu133a.RData"}


def fetch_series(series: str, platform: str, work: Work, cache: Path, *, several: bool = False) -> Path:
    """The series matrix. `several` says that the series is known to have more than one platform."""
    if platform and is_fetched(series_matrix(series, platform), cache):
        several = True
    with suppress(NotThere):
        return fetch(series_matrix(series, platform if several else ""), cache, work)
    try:
        index = fetch(series_index(series), cache, work, f"Looking up {series}").read_bytes()
    except NotThere:
        raise UserError(f"GEO has no public series {series}. Check the accession.") from None
    offered = sorted({found.decode() for found in re.findall(rb"-(GPL\d+)_series_matrix", index)})
    if offered and platform not in offered:
        raise UserError(
            f"{series} has samples on {listing(offered)}. Choose one platform, as in {series}-{offered[0]}."
        )
    return fetch(series_matrix(series, platform if offered else ""), cache, work)


def fetch_samples(series: str, wanted: Callable[[SampleText], bool], work: Work, cache: Path) -> list[Path]:
    """A file for each wanted sample, for a series whose matrix is far larger than what is needed of it."""
    remotes = sample_files(fetch(series_samples(series), cache, work), wanted)
    return [
        fetch(remote, cache, work, f"Downloading sample {number} of {len(remotes)} from {series}")
        for number, remote in enumerate(remotes, 1)
    ]


def sample_files(samples: Path, wanted: Callable[[SampleText], bool]) -> list[Remote]:
    return [
        record(sample.name)
        for sample in soft_entities(unpack_one(samples))
        if re.fullmatch(r"GSM\d+", sample.name) and wanted(describe_sample(sample.attributes))
    ]


def fetch_platform(accession: str, work: Work, cache: Path) -> list[Path]:
    """The files that map a platform's probes to genes: GEO's table, and jetset's scores where it has any."""
    platform = accession.strip().upper()
    if not re.fullmatch(r"GPL[0-9]{1,9}", platform):
        raise UserError(f"'{accession}' is not a GEO platform. Give one such as GPL570.")
    scores = platform_files(platform)[1:]
    try:
        return [_fetch_probe_table(platform, work, cache), *(fetch(remote, cache, work) for remote in scores)]
    except Unavailable as error:
        raise Unavailable(error.cause, [*error.missing, *scores], cache) from None


def platform_files(platform: str) -> list[Remote]:
    return list(filter(None, [annotation(platform), jetset_scores(platform)]))


def _fetch_probe_table(platform: str, work: Work, cache: Path) -> Path:
    """GEO keeps a short, current annotation of its popular platforms; the rest have the submitter's table."""
    if not is_fetched(record(platform), cache):
        with suppress(NotThere):
            return fetch(annotation(platform), cache, work)
    return fetch(record(platform), cache, work)


def series_matrix(series: str, platform: str = "") -> Remote:
    """Only a series with several platforms has the platform in the name."""
    file = f"{series}-{platform}_series_matrix.txt.gz" if platform else f"{series}_series_matrix.txt.gz"
    return Remote(f"{_folder('series', series)}/matrix/{file}", file)


def series_index(series: str) -> Remote:
    return Remote(f"{_folder('series', series)}/matrix/", f"{series}_index.html")


def series_samples(series: str) -> Remote:
    """The text of every sample, without the values."""
    remark = " (with this in place, the next attempt lists the samples to get)"
    return Remote(f"{_QUERY}?acc={series}&targ=gsm&form=text&view=brief", f"{series}_samples.soft", remark)


def record(accession: str) -> Remote:
    """One sample or platform, with its table."""
    return Remote(f"{_QUERY}?acc={accession}&targ=self&form=text&view=full", f"{accession}.soft")


def annotation(platform: str) -> Remote:
    return Remote(f"{_folder('platforms', platform)}/annot/{platform}.annot.gz", f"{platform}.annot.gz")


def jetset_scores(platform: str) -> Remote | None:
    file = _JETSET_FILES.get(platform)
    return Remote(f"{_JETSET}/{file}", file) if file else None


def _folder(kind: str, accession: str) -> str:
    return f"{_FTP}/{kind}/{accession[:3]}{accession[3:-3]}nnn/{accession}"
