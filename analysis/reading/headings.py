"""What the names of columns and rows say about them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from renalmap.analysis.arrays import Mask, Texts

_GENE = re.compile(
    r"(hugo|hgnc|official|approved|external|ncbi|entrez|ensembl|pr|ilmn)?"
    r"(genes?|probe(set)?|transcript|feature|target|clone|tracking|tx|t(?=name))?(stable)?"
    r"(ids?|symbols?|sym|names?|identifier|idref|idversion)?"
)
_SAMPLE = re.compile(r"(samples?|patient|case|specimen|subject|array|barcode)(id|name|barcode)?")
_TRANSCRIPT = re.compile(r"(ensembl)?(transcript|isoform|tx)(id|name)?|tname")
_GENES_FOR_CERTAIN = re.compile(r"gene|probe|symbol|clone|transcript|idref")
_SAMPLE_NAME = re.compile(r"(s|p|gsm|[sed]rr|sample|patient|case)\d+|tcga\w+")
_ANNOTATION = re.compile(
    r"(gene|tx|transcript|exon|eff|effective|merged)?"
    r"(chr|chrom|chromosome(name)?|seqnames?|(start|end|stop)(pos|position)?|position|strand|length|width|"
    r"gc(content|percent)?|(bio)?type|description|title|locus|band|cytoband|accession)|"
    r"gi|taxid|locuslink|unigene(id)?|index|row(number|id)?|no|unnamed\d+|notes?|comments?|"
    r"total|sum|mean|average|median|sd|stdev|variance|(avg|min|max)count|.*detection(pval(ue)?)?.*|abscall"
)
_STATISTIC = re.compile(
    r"log2?(fc|foldchange)|foldchange|lfcse|basemean|aveexpr|logcpm|stat|(adj)?p(val|value|adj)|qvalue|fdr"
)
_TRAIT = re.compile(
    r"age|sex|gender|grade|stage|batch|group|cluster|study|subtype|status|time|event|purity|rin|rep(licate)?|lane|sizefactor|libsize|normfactors|(os|pfs|dfs)(time|months|status)?"
)
SUMMARY_ROW = re.compile(
    r"__.*|N_(unmapped|multimapping|noFeature|ambiguous)|no_feature|ambiguous|too_low_aQual|not_aligned|"
    r"alignment_not_unique|(grand )?totals?:?|sum|mean|average",
    re.IGNORECASE,
)
LABELS = ("histology", "label", "class", "diagnosis")
# Names that hold the classes where a sheet has nothing surer, likeliest first.
GROUPINGS = [
    "cancertypedetailed",
    "tumourtype",
    "tumortype",
    "cancertype",
    "diseasetype",
    "disease",
    "condition",
]
GROUPINGS += ["group", "samplegroup", "phenotype", "type", "sampletype", "tissuetype", "category"]


@lru_cache(4096)
def plain(heading: str) -> str:
    """Letters and digits only, in one case."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def which_match(pattern: re.Pattern[str], names: Texts) -> Mask:
    """A whole column at once, in any case."""
    return _matches(pattern, tuple(names.tolist())).copy()


@lru_cache(maxsize=4)  # the files of a folder repeat one column of ids
def _matches(pattern: re.Pattern[str], names: tuple[str, ...]) -> Mask:
    found = pc.match_substring_regex(
        pa.array(names, pa.string()), f"^(?:{pattern.pattern})$", ignore_case=True
    )
    return found.to_numpy(zero_copy_only=False)


def names_genes(heading: str) -> bool:
    return bool(letters := plain(heading)) and _GENE.fullmatch(letters) is not None


def names_samples(heading: str) -> bool:
    return _SAMPLE.fullmatch(plain(heading)) is not None


def names_transcripts(heading: str) -> bool:
    return _TRANSCRIPT.fullmatch(plain(heading)) is not None


def heads_genes(heading: str) -> bool:
    """Unlike 'id' or 'name', which may as well head samples."""
    return names_genes(heading) and _GENES_FOR_CERTAIN.search(plain(heading)) is not None


def look_like_samples(names: Sequence[str]) -> bool:
    return 2 * sum(_SAMPLE_NAME.fullmatch(plain(name)) is not None for name in names) > len(names)


def names_trait(heading: str) -> bool:
    """Among a header of genes, a column that describes the samples."""
    return _TRAIT.fullmatch(plain(heading)) is not None or plain(heading) in LABELS or names_samples(heading)


def describes_samples(heading: str) -> bool:
    return names_trait(heading) or plain(heading) in GROUPINGS or "sample" in plain(heading)


def names_statistic(heading: str) -> bool:
    return _STATISTIC.fullmatch(plain(heading)) is not None


def names_annotation(heading: str) -> bool:
    return names_genes(heading) or names_statistic(heading) or bool(_ANNOTATION.fullmatch(plain(heading)))
