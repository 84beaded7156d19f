# The paper's RoBERTa: the defaults of simpletransformers, with three epochs.
epochs: 3  # passes over the training rows
learning_rate: 4e-5  # the peak, after the warm-up
batch_size: 8  # over all devices
max_length: 128  # tokens; a longer text is cut
warmup: 0.06  # the share of the steps over which the learning rate rises
weight_decay: 0.0  # of the optimiser
max_grad_norm: 1.0  # gradients are clipped to this norm; 0 for no clipping
dropout: 0.1  # in the head
monitor: loss  # pearson, spearman, r2 or loss
validate_every: null  # steps; there is also a validation after each epoch
patience: null  # stop after this many validations that gain no more than min_delta
min_delta: 0.0  # the least gain that renews the patience
keep: last  # which weights to keep: last, or best by the monitor
held_out: 0.0  # a share of the training rows that is not trained on
freeze_embeddings: false  # do not train the word embeddings
start_at_mean: false  # the output starts as the mean label, which suits short runs
