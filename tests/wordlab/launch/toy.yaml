defaults:
  - common
  - _self_
  - experiment: null

build_job: __main__.build_job
x: 1
text: ""
ignored: 0
base: null
ending: well
gate: null
meet: 0

hydra:
  searchpath: [pkg://wordlab_conf.common]
