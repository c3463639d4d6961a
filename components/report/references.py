"""The works that a report's Methods can cite, by the words that name each method."""

from renalmap.analysis.reproduction.papers import PAPERS

_COGS, _TREE = PAPERS["cogs"], PAPERS["subtypes"]
_PAPER_2022 = f"Bin Satter et al. {_COGS.title}. Cells 2022;11(2):287. doi:{_COGS.doi}"
_PAPER_2011 = f"{_TREE.title}. PLoS ONE 2011;6(7):e21260. doi:{_TREE.doi}"

REFERENCES = {
    "DBU": _PAPER_2022,
    "COGS": _PAPER_2022,
    "2022 paper": _PAPER_2022,
    "2011 paper": _PAPER_2011,
    "TMM": "Robinson MD, Oshlack A. A scaling normalization method for differential expression analysis of RNA-seq "
    "data. Genome Biol 2010;11(3):R25. doi:10.1186/gb-2010-11-3-r25",
    "RMA": "Irizarry RA, Hobbs B, Collin F, et al. Exploration, normalization, and summaries of high density "
    "oligonucleotide array probe level data. Biostatistics 2003;4(2):249–264. doi:10.1093/biostatistics/4.2.249",
    "GC-RMA": "Wu Z, Irizarry RA, Gentleman R, et al. A model-based background adjustment for oligonucleotide "
    "expression arrays. J Am Stat Assoc 2004;99(468):909–917. doi:10.1198/016214504000000683",
    "mutual nearest neighbours": "Haghverdi L, Lun ATL, Morgan MD, et al. Batch effects in single-cell "
    "RNA-sequencing data are corrected by matching mutual nearest neighbors. Nat Biotechnol 2018;36(5):421–427. "
    "doi:10.1038/nbt.4091",
    "ComBat": "Johnson WE, Li C, Rabinovic A. Adjusting batch effects in microarray expression data using empirical "
    "Bayes methods. Biostatistics 2007;8(1):118–127. doi:10.1093/biostatistics/kxj037",
    "UMAP": "McInnes L, Healy J, Saul N, et al. UMAP: Uniform Manifold Approximation and Projection. J Open Source "
    "Softw 2018;3(29):861. doi:10.21105/joss.00861",
    "DBSCAN": "Ester M, Kriegel HP, Sander J, et al. A density-based algorithm for discovering clusters in large "
    "spatial databases with noise. In: Proceedings of the Second International Conference on Knowledge Discovery "
    "and Data Mining; 1996:226–231.",
    "PAC": "Șenbabaoğlu Y, Michailidis G, Li JZ. Critical limitations of consensus clustering in class discovery. "
    "Sci Rep 2014;4:6207. doi:10.1038/srep06207",
    "limma": "Ritchie ME, Phipson B, Wu D, et al. limma powers differential expression analyses for RNA-sequencing "
    "and microarray studies. Nucleic Acids Res 2015;43(7):e47. doi:10.1093/nar/gkv007",
    "Benjamini and Hochberg's method": "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a practical "
    "and powerful approach to multiple testing. J R Stat Soc Series B 1995;57(1):289–300. "
    "doi:10.1111/j.2517-6161.1995.tb02031.x",
    "DeLong's method": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated "
    "receiver operating characteristic curves: a nonparametric approach. Biometrics 1988;44(3):837–845. "
    "doi:10.2307/2531595",
    "Wilson's method": "Wilson EB. Probable inference, the law of succession, and statistical inference. J Am Stat "
    "Assoc 1927;22(158):209–212. doi:10.1080/01621459.1927.10502953",
    "Newcombe's method": "Newcombe RG. Confidence intervals for an effect size measure based on the Mann-Whitney "
    "statistic. Part 2: asymptotic methods and evaluation. Stat Med 2006;25(4):559–573. doi:10.1002/sim.2324",
    "GSEA": "Subramanian A, Tamayo P, Mootha VK, et al. Gene set enrichment analysis: a knowledge-based approach for "
    "interpreting genome-wide expression profiles. Proc Natl Acad Sci U S A 2005;102(43):15545–15550. "
    "doi:10.1073/pnas.0506580102",
    "fgsea": "Korotkevich G, Sukhov V, Budin N, et al. Fast gene set enrichment analysis. bioRxiv 2021;060012. "
    "doi:10.1101/060012",
    "rotation test": "Wu D, Lim E, Vaillant F, et al. ROAST: rotation gene set tests for complex microarray "
    "experiments. Bioinformatics 2010;26(17):2176–2182. doi:10.1093/bioinformatics/btq401",
    "ssGSEA": "Barbie DA, Tamayo P, Boehm JS, et al. Systematic RNA interference reveals that oncogenic KRAS-driven "
    "cancers require TBK1. Nature 2009;462(7269):108–112. doi:10.1038/nature08460",
    "Reactome": "Milacic M, Beavers D, Conley P, et al. The Reactome Pathway Knowledgebase 2024. Nucleic Acids Res "
    "2024;52(D1):D672–D678. doi:10.1093/nar/gkad1025",
    "Hallmark": "Liberzon A, Birger C, Thorvaldsdóttir H, et al. The Molecular Signatures Database hallmark gene set "
    "collection. Cell Syst 2015;1(6):417–425. doi:10.1016/j.cels.2015.12.004",
    "KEGG": "Kanehisa M, Goto S. KEGG: Kyoto Encyclopedia of Genes and Genomes. Nucleic Acids Res 2000;28(1):27–30. "
    "doi:10.1093/nar/28.1.27",
    "integrative correlation": "Parmigiani G, Garrett-Mayer ES, Anbazhagan R, et al. A cross-study comparison of "
    "gene expression studies for the molecular classification of lung cancer. Clin Cancer Res 2004;10(9):2922–2927.",
    "rank product": "Breitling R, Armengaud P, Amtmann A, et al. Rank products: a simple, yet powerful, new method "
    "to detect differentially regulated genes in replicated microarray experiments. FEBS Lett 2004;573:83–92. "
    "doi:10.1016/j.febslet.2004.07.055",
    "Bayesian compound covariate predictor": "Wright G, et al. A gene expression-based method to diagnose "
    "clinically distinct subgroups of diffuse large B cell lymphoma. Proc Natl Acad Sci U S A 2003;100:9991–9996. "
    "doi:10.1073/pnas.1732008100",
    "Kaplan and Meier's method": "Kaplan EL, Meier P. Nonparametric estimation from incomplete observations. J Am "
    "Stat Assoc 1958;53(282):457–481. doi:10.1080/01621459.1958.10501452",
    "Cox model": "Cox DR. Regression models and life-tables. J R Stat Soc Series B 1972;34(2):187–202. "
    "doi:10.1111/j.2517-6161.1972.tb00899.x",
}
