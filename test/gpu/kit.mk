# The hardware kit's Makefile. README.md explains CHECKS, PYTHON and the other variables.
check-gpu:
	@sh check.sh $(STANDIN_DIR)

list:
	@sh plan.sh | cut -d ' ' -f 1

.PHONY: check-gpu list
