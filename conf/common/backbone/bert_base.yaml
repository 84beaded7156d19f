# BERT-base, uncased, as in JUST-BLUE.
_target_: wordlab.models.backbone.Backbone
name: google-bert/bert-base-uncased  # a hub id or a folder
revision: null  # a commit on the hub, to pin the model
learning_rate: 3e-5  # the default of the stages and recipes that set none of their own
