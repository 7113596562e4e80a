# Writes expected.json, with which test_quanteda.py compares. Run it in this folder.
library(quanteda)
library(quanteda.textstats)

texts <- read.csv("texts.csv", encoding = "UTF-8")
words <- tokens(corpus(texts, docid_field = "id"), remove_punct = TRUE)
parties <- dfm_group(dfm(words), party)
dropped <- c("the", "and")

cells <- function(x) {
  found <- as.data.frame(as.table(as.matrix(x)), stringsAsFactors = FALSE)
  setNames(found[found$Freq > 0, ], c("doc", "term", "count"))
}
lookup <- function(x, file, ...) cells(dfm(tokens_lookup(x, dictionary(file = file), ...)))
keyness <- function(measure) {
  found <- as.data.frame(textstat_keyness(parties, "B", measure))
  setNames(found, c("term", "keyness", "p", "n_target", "n_reference"))
}
collocations <- function(x) as.data.frame(textstat_collocations(x, size = 2:3))
compounds <- phrase(c("welfare state", "public health", "health care", "tax c*"))
patterns <- phrase(c("tax*", "tax cuts", "welfare state", "law and order", "rich"))

expected <- list(
  versions = sapply(c("quanteda", "quanteda.textstats"), \(p) format(packageVersion(p))),
  compounds = cells(dfm_group(dfm(tokens_compound(words, compounds)), party)),
  top = as.data.frame(textstat_frequency(dfm(words), groups = party)) |> subset(frequency > 1),
  yaml = lookup(words, "topics.yml"),
  yaml_levels = lookup(words, "topics.yml", levels = 1),
  yaml_dropped = lookup(tokens_remove(words, dropped), "topics.yml"),
  yaml_compounds = lookup(tokens_compound(words, compounds), "topics.yml"),
  liwc = lookup(words, "topics.dic"),
  collocations = collocations(words),
  collocations_dropped = collocations(tokens_remove(words, dropped, padding = TRUE)),
  chi2 = keyness("chi2"), lr = keyness("lr"), exact = keyness("exact"), pmi = keyness("pmi"),
  kwic = as.data.frame(kwic(words, patterns, window = 3))
)
line <- function(x) jsonlite::toJSON(as.list(x), digits = I(7), na = "string")
lines <- sprintf('"%s": %s', names(expected), sapply(expected, line))
writeLines(c("{", paste(lines, collapse = ",\n"), "}"), "expected.json")
