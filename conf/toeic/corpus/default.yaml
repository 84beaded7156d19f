# Common Voice, ABC and Brown. None of them needs a login.
_target_: toeic.augment.Corpus
sources: ["data:corpus/common_voice.txt", "nltk:abc", "nltk:brown"]  # files, nltk:NAME, hf:OWNER/NAME, data:NAME or sample
column: null  # a table's column of text; by default, sentence or text
max_tokens: 64  # longer sentences are left out
