# Answers of limma's fry for the synthetic inputs. Run from this folder: Rscript pathways.R
library(limma)

values <- as.matrix(read.delim("expression.tsv", row.names = 1))
# Variances that fall with the mean, and single precision, as in a stored cohort.
means <- rowMeans(values)
values <- means + (values - means) * 8 / means
values[] <- readBin(writeBin(as.vector(values), raw(), size = 4), "double", length(values), size = 4)
samples <- read.delim("samples.tsv")
samples$a <- as.numeric(samples$class == "A")
samples$age <- 40.5 + (seq_len(nrow(samples)) * 7) %% 31
# The nth A of a study and its nth B are one patient's.
samples$patient <- paste(samples$study, ave(samples$a, samples$study, samples$class, FUN = seq_along))
paired <- samples$patient %in% samples$patient[duplicated(samples$patient)]
sets <- lapply(0:59, function(set) set * 9 + seq_len(5 + set))

test <- function(model, used = TRUE, trend = FALSE) {
  run <- function(...) fry(values[, used], sets, model.matrix(model, samples[used, ]), sort = "none", ...)
  signed <- function(found) ifelse(found$Direction == "Up", 1, -1) * found$PValue
  data.frame(default = signed(run(trend = trend)), unscaled = signed(run(standardize = "none")))
}
answers <- cbind(
  study = test(~ study + a),
  trend = test(~ study + a, trend = TRUE),
  no_study = test(~a),
  covariate = test(~ study + age + a),
  paired = test(~ patient + a, paired),
  three = test(~a, c(1:3, 8:10))
)
write.table(signif(answers, 9), "fry.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
