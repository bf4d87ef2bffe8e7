# Needs only Python 3.11+ and make. Example: make serve ARGS="--port 9000"

PYTHON ?= python3
BIN := .venv/bin
LOCAL_UV := .tools/bin/uv
UV := $(if $(shell command -v uv),uv,$(LOCAL_UV))
NEEDS_UV := $(filter $(LOCAL_UV),$(UV))
# uv does not read pip's setting for a mirror.
ifneq ($(PIP_INDEX_URL),)
export UV_DEFAULT_INDEX ?= $(PIP_INDEX_URL)
endif

.PHONY: serve test lint translations wheel install install-dev

serve: install
	@exec $(BIN)/agency serve $(ARGS)

test: install-dev
	$(BIN)/pytest -n 3 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: install-dev
	env -u UV_DEFAULT_INDEX -u UV_INDEX_URL $(UV) lock --check --quiet
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	@# mypy loads the settings too, and neither command may touch the real data folder.
	export AGENCY_HOME="$$(mktemp -d)" && trap 'rm -rf "$$AGENCY_HOME"' EXIT && \
		unset DATABASE_URL && $(BIN)/mypy && $(BIN)/agency makemigrations --check --dry-run

translations: install-dev
	$(BIN)/python -m agency.translations.catalogues

wheel: $(NEEDS_UV)
	$(UV) build --wheel --clear

# Not `uv sync`, which takes the locked versions only from the addresses in the lock.
install: ONLY := --no-dev
install install-dev: $(NEEDS_UV) | $(BIN)/python
	@$(UV) export --quiet --frozen $(ONLY) -o .venv/requirements.txt
	$(UV) pip install --python .venv -r .venv/requirements.txt

$(BIN)/python: | $(NEEDS_UV)
	$(UV) venv --allow-existing .venv

# Debian's and Ubuntu's Python come without pip, which can also run from its own wheel.
PIP_WHEEL := .tools/pip.whl
PIP_URL := https://files.pythonhosted.org/packages/81/58/267b69da183283de67d6f1567dca30b7725f556a5a96451a096e426097e4/pip-26.3.1-py3-none-any.whl
PIP_SHA256 := 5a08f47025d7d2502ca1434017098ba9ad26ab253cbfde8065aa4accc0d22afb
NEEDS_PIP := $(if $(NEEDS_UV),$(shell $(PYTHON) -c 'import pip' 2>/dev/null || echo $(PIP_WHEEL)))

$(LOCAL_UV): | $(NEEDS_PIP)
	@echo Installing uv into .tools
	@PYTHONPATH=$(NEEDS_PIP) PIP_ROOT_USER_ACTION=ignore $(PYTHON) -m pip install --quiet \
		--disable-pip-version-check --only-binary :all: --upgrade --target .tools "uv>=0.14,<1"

$(PIP_WHEEL):
	@mkdir -p .tools
	@$(PYTHON) -c 'import sys, urllib.request as r; r.urlretrieve(*sys.argv[1:])' $(PIP_URL) $@.part
	@echo "$(PIP_SHA256)  $@.part" | sha256sum -c >/dev/null
	@mv $@.part $@
