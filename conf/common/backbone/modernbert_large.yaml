# ModernBERT-large, as in the cascade.
_target_: wordlab.models.backbone.Backbone
name: answerdotai/ModernBERT-large
revision: null
learning_rate: 2e-5
