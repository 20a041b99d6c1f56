# A thin front for CMake. It also creates the conda-forge environment that holds the dependencies.
BUILD ?= build
DEPS ?= $(CURDIR)/.deps
PREFIX ?= /usr/local
CMAKE_FLAGS ?=
JOBS ?= $(shell nproc 2>/dev/null || echo 2)
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool) 2>/dev/null)))
CMAKE := $(DEPS)/bin/cmake
DEPS_STAMP := $(DEPS)/.made-$(firstword $(shell cksum < environment.yml))

BENCH_DEPS ?= $(CURDIR)/.deps-bench
BENCH_STAMP := $(BENCH_DEPS)/.made-$(firstword $(shell cksum < bench/environment.yml))

TRAIN_DEPS ?= $(CURDIR)/.deps-train
TRAIN_STAMP := $(TRAIN_DEPS)/.made-$(firstword $(shell cksum < tools/estimator/environment.yml))
CORPUS ?= ../shared/data/corpus

.PHONY: all bench bench-web configure dist environment install package programs run studio test test-packages test-xr train format clean

all: configure
	$(CMAKE) --build $(BUILD) -j $(JOBS)

$(DEPS_STAMP):
	@test -n "$(CONDA)" || { echo "Sinew needs micromamba, mamba or conda on PATH to fetch its dependencies: install one and run make again." >&2; exit 2; }
	rm -rf "$(DEPS)"
	$(CONDA) env create -q -y -p "$(DEPS)" -f environment.yml
	touch $@

environment: $(DEPS_STAMP)

configure: $(DEPS_STAMP)
	$(CMAKE) -S . -B $(BUILD) -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$(DEPS)" \
		-DCMAKE_MAKE_PROGRAM="$(DEPS)/bin/ninja" -DSINEW_BUNDLE_FROM="$(DEPS)" $(CMAKE_FLAGS)

programs: configure
	$(CMAKE) --build $(BUILD) -j $(JOBS) --target sinew_programs

# With no display, a scripted player takes the course through the playground, and a report shows it.
run: programs
ifeq ($(DISPLAY)$(WAYLAND_DISPLAY),)
	$(BUILD)/sinew play course --report $(BUILD)/course.html
else
	$(BUILD)/sinew-sandbox
endif

install: programs
	$(CMAKE) --install $(BUILD) --prefix "$(PREFIX)"

package: programs
	cd $(BUILD) && "$(DEPS)/bin/cpack"

# Builds the page in build/studio, and serves it to this machine alone.
studio: $(DEPS_STAMP)
	$(PACKAGE) studio web

bench-web: $(DEPS_STAMP)
	$(PACKAGE) bench web

test-xr: programs
	DEPS="$(DEPS)" tools/test-xr $(BUILD)

# TARGET is linux, arm64, windows, wasm or motion, or a binding that has a folder in packaging/. JOLT names a checkout to
# build in place of the default source.
PACKAGE = DEPS="$(DEPS)" BUILD="$(BUILD)" JOBS="$(JOBS)" JOLT="$(JOLT)" CMAKE_FLAGS="$(CMAKE_FLAGS)" packaging/package
PACKAGE_TARGETS := linux motion windows wasm arm64

dist: $(DEPS_STAMP)
	$(PACKAGE) dist $(or $(TARGET),linux)

# Some environments set TARGET for their own ends, so only the command line's counts here. TESTS is a pattern of names.
ifeq ($(origin TARGET),command line)
test: $(DEPS_STAMP)
	$(PACKAGE) test $(TARGET)
else
test: all
	tools/run-tests $(DEPS)/bin/ctest $(BUILD) -j $(JOBS) $(if $(filter command line,$(origin TESTS)),-R '$(TESTS)')
endif

test-packages: $(DEPS_STAMP)
	for target in $(PACKAGE_TARGETS); do $(PACKAGE) test $$target || exit; done
	packaging/compare-hashes $(PACKAGE_TARGETS:%=build-%/hashes.txt)

# The peers live apart, so that nothing else waits for them. Without them their rows are left out.
$(BENCH_STAMP): | $(DEPS_STAMP)
	rm -rf "$(BENCH_DEPS)"
	-$(CONDA) env create -q -y -p "$(BENCH_DEPS)" -f bench/environment.yml && touch $@

# ONLY=NAME runs one benchmark, and keeps the others' figures.
bench: configure $(BENCH_STAMP)
	$(CMAKE) -B $(BUILD) --log-level=WARNING -DSINEW_BUILD_BENCH=ON -DSINEW_PEERS_PREFIX="$(BENCH_DEPS)"
	$(CMAKE) --build $(BUILD) -j $(JOBS) --target $(if $(ONLY),bench_$(ONLY),benchmarks)
	bench/run $(BUILD) $(ONLY)

$(TRAIN_STAMP): | $(DEPS_STAMP)
	rm -rf "$(TRAIN_DEPS)"
	$(CONDA) env create -q -y -p "$(TRAIN_DEPS)" -f tools/estimator/environment.yml
	touch $@

# Replaces the pose estimator's weights. Nothing else needs PyTorch.
train: $(TRAIN_STAMP)
	"$(TRAIN_DEPS)/bin/python" -B tools/estimator/train.py "$(CORPUS)" $(if $(STEPS),--steps $(STEPS))

format:
	git ls-files -co --exclude-standard '*.c' '*.h' '*.cpp' '*.hpp' | xargs clang-format -i

clean:
	rm -rf $(BUILD)
