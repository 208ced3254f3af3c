# The hardware kit's Makefile. RESULTS=DIR chooses where the logs go.
check-gpu:
	@sh check.sh $(STANDIN_DIR)

.PHONY: check-gpu
