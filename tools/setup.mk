# Options, and the tools that set-up finds or fetches (docs/setup.md).

# $(call option,NAME) is NAME's value if the command line gave it. The environment does not count.
option = $(if $(filter command line,$(origin $(1))),$($(1)))

# What every script in tools/setup/ is given.
SETUP_FLAGS := $(if $(filter-out 0,$(call option,OFFLINE)),--offline)
