# CompLex. Validation is its trial set.
_target_: lcp.datamodule.ComplexityDataModule
source: complex
subtask: single  # single, multi or both

# Your own files take its place: either one to split by target, or a file or list for each split.
path: null
train: null
validation: null  # by default, cut from the training files
test: null
label_range: [0, 1]
columns: {}  # +data.columns.token=Word
skip_bad_rows: false
drop_repeats: true  # keep training rows out of validation and test, also those of init_from
split_seed: 0
held_out_share: 0.1  # of the targets, for each split that has no file
