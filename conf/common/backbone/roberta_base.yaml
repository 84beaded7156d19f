# RoBERTa-base, as in JUST-BLUE and the cascade.
_target_: wordlab.models.backbone.Backbone
name: FacebookAI/roberta-base
revision: null
learning_rate: 2e-5
