# CompLex. Validation is its trial set.
_target_: lcp.datamodule.ComplexityDataModule
source: complex  # complex, sample or files
subtask: single  # single, multi (phrases) or both, which reports test_single and test_multi

# Your own files take its place: either one to split by target, or a file or list for each split.
path: null  # one file, to be split three ways
train: null  # a file or a list
validation: null  # by default, cut from the training files
test: null  # a file or a list, each reported on its own
label_range: [0, 1]  # the scale of your ratings, such as [1, 5]
columns: {}  # names for unusual columns, as in +data.columns.token=Word
skip_bad_rows: false  # log and skip a row that cannot be read, and do not refuse its file
drop_repeats: true  # keep training rows out of validation and test, also those of init_from
split_seed: 0  # another seed draws another split, and a stack's folds
held_out_share: 0.1  # of the targets, for each split that has no file
