# Short names for run.py, which does the work and needs no make.
PYTHON ?= python3

.PHONY: run install test assets benchmark

run:
	$(PYTHON) run.py app $(ARGS)

install test benchmark:
	$(PYTHON) run.py $@ $(ARGS)

# DATA is a folder with MVSA_Single, MVSA_Multiple, splits and public.
assets:
	$(PYTHON) run.py assets $(DATA) $(STEPS)
