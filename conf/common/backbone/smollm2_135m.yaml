# A left-to-right language model: use head=causal.
_target_: wordlab.models.backbone.Backbone
name: HuggingFaceTB/SmolLM2-135M
revision: null
learning_rate: 2e-5
