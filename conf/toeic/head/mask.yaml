# Mask scoring. It works untrained, and needs a backbone with a masked-LM head.
_target_: toeic.heads.MaskHead
_partial_: true
max_length: 512  # tokens; the context farthest from the blank is cut
length_bonus: 1.8  # added for each of an option's tokens; 0 gives the plain sum
freeze_embeddings: true  # do not train the word embeddings
trained_layers: null  # train only so many layers, from the top
