# The first BERT code's. It clips for itself, so set the stage's max_grad_norm to 0.
_target_: wordlab.training.bert_adam.BertAdam
