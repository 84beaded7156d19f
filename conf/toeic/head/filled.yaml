# Ours: BERTOEIC's equations 2 to 4, on the sentence with each option in its place.
_target_: toeic.heads.FilledHead
_partial_: true
max_length: 64
