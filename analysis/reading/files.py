"""Files on disk, in memory or inside an archive, and how much of them is taken in. Nothing is unpacked to disk."""

import bz2
import csv
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NoReturn, Self

import pyarrow as pa
from isal import igzip, isal_zlib

from renalmap.analysis.errors import UserError
from renalmap.analysis.reading.file_names import CLUTTER, file_stem, folder_of, worth_reading

MAX_SAMPLES = 20_000
MAX_ROWS = 1_000_000  # GENCODE has over half a million transcripts
MAX_LONG_ROWS = 100_000_000
MAX_VALUES = 500_000_000
MAX_UNPACKED_BYTES = 8 * 10**9
MAX_TEXT = 250_000_000  # characters of remarks, ids and descriptions, which are all held
MAX_WHOLE_BYTES = 500_000_000  # of a file that must be in memory to be read, such as a workbook
MAX_LINES = 2_000_000  # of a platform, or of a worksheet saved as text, which may end in a million blank ones
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": igzip.open,  # over twice as fast as gzip
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_DAMAGE: tuple[Any, ...] = (
    gzip.BadGzipFile,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    isal_zlib.error,
)
_LARGEST_TO_HOLD = 250_000_000
_DEEPEST_ARCHIVE = 4
_REFUSED = {
    r"chp|idat|gpr": "is in a scanner's format that RenalMap does not read. Ask for the CEL files, or the "
    "normalised table of probes by samples, such as the GEO series matrix.",
    r"fastq|fq|fasta|sra": "holds sequencing reads. Ask for the table of counts per gene (STAR, HTSeq, "
    "featureCounts, RSEM or Salmon).",
    r"bam|sam|cram|bai": "holds aligned reads. Ask for the table of counts per gene (STAR, HTSeq or "
    "featureCounts).",
    r"svs|ndpi|scn|mrxs|czi|dcm|tiff?|png|jpe?g": "is an image, and RenalMap reads gene expression. Ask the "
    "laboratory for RNA-seq gene counts or a NanoString RCC file from the same block.",
    r"pdf|docx?|pptx?": "is a document. Ask for the table of values behind it, as CSV or xlsx.",
    r"vcf|maf": "lists variants, not expression. Ask for the table of counts per gene.",
    r"gmt": "lists gene sets, not expression. Use it on the Pathways page.",
    r"7z|rar|zst": "is a kind of archive that RenalMap does not open. Unpack it, and import "
    "the files or the folder.",
    r"h5|gctx|loom|mtx": "is in a format that RenalMap does not read. Save the table of genes by "
    "samples as CSV or Parquet.",
}


def check_shape(name: str, *, rows: int = 0, samples: int = 0) -> None:
    if samples > MAX_SAMPLES:
        raise UserError(f"{name} has more than {MAX_SAMPLES:,} samples, the limit. Import fewer samples.")
    if rows > MAX_ROWS:
        raise UserError(
            f"{name} has more than {MAX_ROWS:,} rows of genes, the limit. Summarise it to one row per gene."
        )
    if rows * samples > MAX_VALUES:
        raise UserError(
            f"{name} has more than {MAX_VALUES // 10**6} million values, the limit. "
            "Import fewer samples or genes."
        )


def check_unpacked_size(name: str, size: int, most: int = MAX_UNPACKED_BYTES) -> None:
    if size > most:
        limit = "the limit" if most == MAX_UNPACKED_BYTES else "the limit for a file of its kind"
        raise UserError(
            f"{name} unpacks to more than {most / 10**9:g} GB, {limit}. Import fewer samples or genes."
        )


def check_text_size(name: str, size: int) -> None:
    if size > MAX_TEXT:
        raise UserError(
            f"{name} has more than {MAX_TEXT // 10**6} MB of remarks or other text, the limit. "
            "Keep only its table of values."
        )


@dataclass(frozen=True)
class InputFile:
    path: str  # with "/" between folders; only ever used as a name
    opener: Callable[[], Any]

    @classmethod
    def from_bytes(cls, name: str, data: bytes) -> Self:
        return cls(name.replace("\\", "/"), partial(io.BytesIO, data))

    @classmethod
    def from_path(cls, path: Path) -> Self:
        return cls(path.absolute().as_posix(), partial(path.open, "rb"))

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def folder(self) -> str:
        return folder_of(self.path)

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        with self.explaining_faults(), self.opener() as stream:
            yield stream

    @contextmanager
    def explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, pa.ArrowInvalid, *_DAMAGE):
            raise UserError(f"{self.name} is cut short or damaged. Download or copy it again.") from None
        except UnicodeDecodeError:
            raise UserError(f"{self.name} is not UTF-8 text. Save it as 'CSV UTF-8' or as xlsx.") from None
        except csv.Error as error:
            raise UserError(
                f"{self.name} cannot be split into cells ({error}). Save it again as CSV."
            ) from None
        except OSError as error:
            raise UserError(f"{self.name} cannot be read: {error.strerror or error}.") from None

    @contextmanager
    def text(self, errors: str = "strict") -> Iterator[IO[str]]:
        with self.binary() as stream:
            yield io.TextIOWrapper(stream, encoding="utf-8-sig", errors=errors)

    def whole(self, most: int = MAX_WHOLE_BYTES) -> bytes:
        """Measured first, since a small packed file could fill the memory."""
        with self.binary() as stream:
            stream.seek(most)
            check_unpacked_size(self.name, most + len(stream.read(1)), most)
        with self.binary() as stream:
            return stream.read()

    @cached_property
    def start(self) -> bytes:
        with self.binary() as stream:
            return stream.read(512)

    def opens_with(self, *words: str) -> bool:
        """In any case, and quoted or not."""
        with InputFile.from_bytes(self.path, self.start).text("replace") as stream:
            return stream.read().lstrip('" \n').lower().startswith(words)


File = InputFile | Path | str


def unpack(file: File) -> list[InputFile]:
    """The plain files in a file, folder or archive."""
    if isinstance(file, InputFile):
        return _unpack(file, 0)
    path = Path(file)
    if not path.is_dir():
        return _unpack(InputFile.from_path(path), 0)
    inside = (found for found in sorted(path.rglob("*")) if found.is_file())
    files = {found.relative_to(path).as_posix(): InputFile.from_path(found) for found in inside}
    return _unpack_all(path.name, [files[name] for name in worth_reading(files)], 0)


def unpack_one(file: File) -> InputFile:
    first, *others = unpack(file)
    if others:
        raise UserError(f"{first.name} comes with {len(others)} other files. Give one file here.")
    return first


def _unpack(source: InputFile, depth: int) -> list[InputFile]:
    extension = PurePosixPath(source.name.lower().removesuffix(".gz")).suffix[1:]
    for pattern, advice in _REFUSED.items():
        if re.fullmatch(pattern, extension):
            raise UserError(f"{source.name} {advice}")
    if depth > _DEEPEST_ARCHIVE:
        raise UserError(f"{source.name} is packed inside too many archives. Unpack it first.")
    for magic, decompress in _COMPRESSIONS.items():
        if re.match(magic, source.start):
            inner = InputFile(source.path, partial(_decompressed, source, decompress))
            if inner.start.startswith(ZIP):  # read from its end, and each seek would decompress it all again
                inner = InputFile.from_bytes(source.path, inner.whole())
            return _unpack(inner, depth + 1)
    if source.start[257:262] == b"ustar" or (source.start and extension == "tar"):
        return _unpack_archive(source, _tar_members(source, packed=depth > 0), depth)
    if source.start.startswith(ZIP):
        return _unzip(source, depth)
    if not source.start:
        raise UserError(f"{source.name} is empty. Export or download it again.")
    return [source]


@contextmanager
def _decompressed(source: InputFile, decompress: Callable[[IO[bytes]], Any]) -> Iterator[IO[bytes]]:
    with source.opener() as packed, decompress(packed) as stream:
        yield stream


def _tar_members(source: InputFile, *, packed: bool) -> list[InputFile]:
    """Each seek in a `packed` tar would decompress it from its start, so its members are held, compressed singly."""
    members: dict[str, Callable[[], Any]] = {}
    size = 0
    with source.binary() as stream, tarfile.open(fileobj=stream, mode="r:") as archive:
        for number, member in enumerate(archive):
            check_unpacked_size(source.name, size := size + member.size)
            if number > MAX_ROWS:
                check_shape(source.name, samples=number)
            if not member.isfile() or CLUTTER.search(member.name):
                continue
            members[member.name] = partial(_open_in_tar, source, member)
            if packed and member.size < _LARGEST_TO_HOLD and (content := archive.extractfile(member)):
                members[member.name] = partial(
                    _open_held, pa.compress(content.read(), "zstd", asbytes=True), member.size
                )
        # tarfile takes a missing or damaged header for the end, which in a whole archive is all zeros.
        if stream.tell() < archive.offset + tarfile.BLOCKSIZE or any(stream.read(2**20)):
            raise EOFError
    return [InputFile(name, members[name]) for name in sorted(members)]


def _open_held(compressed: bytes, size: int) -> IO[bytes]:
    return io.BytesIO(pa.decompress(compressed, size, "zstd", asbytes=True))


@contextmanager
def _open_in_tar(source: InputFile, member: tarfile.TarInfo) -> Iterator[IO[bytes] | None]:
    with source.opener() as stream, tarfile.open(fileobj=stream, mode="r:") as archive:
        yield archive.extractfile(member)


@contextmanager
def _open_member(source: InputFile, member: str) -> Iterator[IO[bytes]]:
    with source.opener() as packed, ExitStack() as opened:
        with _opening_zip(source):
            stream = opened.enter_context(zipfile.ZipFile(packed).open(member))
        yield stream


@contextmanager
def _opening_zip(source: InputFile) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError):
        raise UserError(f"{source.name} is damaged, or has a password. Unpack it first.") from None


def zip_members(source: InputFile, most: int = MAX_UNPACKED_BYTES) -> list[InputFile]:
    with source.binary() as stream, _opening_zip(source), zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
    check_unpacked_size(source.name, sum(member.file_size for member in members), most)
    names = sorted(member.filename for member in members if not member.filename.endswith("/"))
    return [InputFile(name, partial(_open_member, source, name)) for name in names]


def _unzip(source: InputFile, depth: int) -> list[InputFile]:
    members = zip_members(source)
    if any(member.path in ("[Content_Types].xml", "content.xml") for member in members):
        return [source]  # a workbook
    return _unpack_archive(source, members, depth)


def _unpack_archive(archive: InputFile, members: list[InputFile], depth: int) -> list[InputFile]:
    """An archive stands for a folder of its name, so K1.zip may hold a bare quant.sf."""
    openers = {PurePosixPath(member.path).as_posix(): member.opener for member in members}
    wanted = [
        InputFile(f"{file_stem(archive.path)}/{path}", openers[path]) for path in worth_reading(openers)
    ]
    return _unpack_all(archive.name, wanted, depth + 1)


def _unpack_all(name: str, sources: list[InputFile], depth: int) -> list[InputFile]:
    if not sources:
        raise UserError(f"{name} holds no data files. Check that it is the right folder or archive.")
    if len(sources) > MAX_SAMPLES:
        check_shape(name, samples=len(sources))
    return [plain for source in sources for plain in _unpack_member(source, depth)]


def _unpack_member(source: InputFile, depth: int) -> list[InputFile]:
    """A member's fault is raised when that member is read, so that a reader may go on to the others."""
    try:
        return _unpack(source, depth)
    except UserError as fault:
        return [InputFile(source.path, partial(_refuse, fault))]


def _refuse(fault: UserError) -> NoReturn:
    raise fault
