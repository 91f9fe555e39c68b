# `make docs`: the lessons and the source's comments as web pages. A warning fails it.

.PHONY: docs
docs:
	@doxygen=$$(tools/setup/doxygen.sh $(SETUP_FLAGS)) && \
	    rm -rf $(BUILD)/docs && mkdir -p $(BUILD)/docs && \
	    DOCS_OUTPUT=$(BUILD)/docs DOCS_EXCLUDE="$(BUILD) $(TEST_FOLDERS)" "$$doxygen" docs/Doxyfile
	@echo "docs: open $(BUILD)/docs/html/index.html"
