# The Kaggle questions, split as in the paper, unless you name files of your own.
_target_: toeic.datamodule.ToeicDataModule
bank: kaggle  # kaggle, second or sample: the questions to use if you name no files
path: null  # one bank, to be split three ways
split: null  # paper (in the file's order) or seeded; by default, seeded for your own files
split_seed: 0  # another seed draws another split
held_out_share: 0.1  # for validation, and as much again for testing
train: null  # a file or a list
validation: null  # a file or a list, in place of the held-out share
test: null  # a file or a list, each reported on its own
with_paper: false  # beside another bank: also train on the paper's training part, and test on its test part
drop_repeats: true  # drop training questions that recur, or nearly, in validation or test
skip_bad_rows: false  # log and skip a row that cannot be read, and do not refuse its file
columns: {}  # names for unusual columns, as in +data.columns.question=Stem
key_base: null  # 0 or 1, where keys are numbers
