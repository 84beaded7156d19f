# ModernBERT-base.
_target_: wordlab.models.backbone.Backbone
name: answerdotai/ModernBERT-base
revision: null
learning_rate: 3e-5
