# A thin front for the CMake presets. Each target installs the Debian packages that it lacks.
.PHONY: program demo test lint bench interop campaign package clean
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

# Nothing that is started from here may look for a cloud's metadata service.
export AWS_EC2_METADATA_DISABLED = true

# The benchmarks to run, by their folders in bench/.
ONLY ?= $(patsubst bench/%/run.mjs,%,$(wildcard bench/*/run.mjs))

# The optimised program, at build/millrace.
program:
	@tools/check-toolchain
	@tools/install-packages build
	@cmake --preset release --log-level=WARNING >/dev/null
	@cmake --build --preset release

demo: program
	@tools/install-packages demo
	@demo/run

# Everything under ASan and UBSan, and then the optimised program as users meet it.
test: program
	@tools/install-packages test demo console
	@cmake --preset sanitize --log-level=WARNING >/dev/null
	cmake --build --preset sanitize
	ctest --preset sanitize
	node --test --test-concurrency=3 tests/e2e/*.test.mjs
	npm --prefix console test

lint: node_modules console/node_modules
	@tools/install-packages build test lint
	tools/format --check
	tools/check-layers
	npx eslint --max-warnings 0 .
	npm --prefix console run lint
	tools/tidy

bench: program
	@tools/install-packages test
	@cmake --build --preset release --target benchmarks
	@status=0; for name in $(ONLY); do node bench/$$name/run.mjs || status=1; done; exit $$status

interop: program
	@tests/interop/run

campaign: program
	@tools/install-packages test demo
	@tests/campaign/run $(PARTS)

package: program
	@tools/install-packages package
	cd build/release && cpack

clean:
	rm -rf build node_modules console/node_modules

node_modules: package-lock.json
console/node_modules: console/package-lock.json
node_modules console/node_modules:
	@tools/check-toolchain
	cd $(@D) && npm ci --include=dev --no-audit --no-fund
	@touch $@
