PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
# One thread for each of pytest's workers, or they would fight over the cores.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 8 --dist loadfile $(PYTEST_ARGS)

.PHONY: install demo test test-slow lint docs

install: $(INSTALLED)

$(INSTALLED): setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev,docs,optuna,wandb,mlflow]'
	touch $@

demo: $(INSTALLED)
	@filled=$$($(BIN)/python -m toeic.train experiment=sample_filled) && \
	mask=$$($(BIN)/python -m toeic.train experiment=sample) && \
	lcp=$$($(BIN)/python -m lcp.train experiment=sample) && \
	printf '\n%s\n%s\n' "BERTOEIC with a new head, which starts at 25%" "$$filled" \
	  "BERTOEIC with mask scoring" "$$mask" "JUST-BLUE" "$$lcp" | grep -v '^Curves:'
	@printf '%s\n' '' \
	  'These are not benchmark scores: the samples are small, model-written and model-labelled.' \
	  'On the real data:' \
	  '  $(BIN)/python -m toeic.train experiment=untrained' \
	  '  $(BIN)/python -m lcp.train experiment=small' \
	  'To see the curves:' \
	  '  $(BIN)/tensorboard --logdir runs'

test: $(INSTALLED)
	$(PYTEST) -m 'not slow'

test-slow: $(INSTALLED)
	$(PYTEST) -m slow

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/mkdocs build --strict
