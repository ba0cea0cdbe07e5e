include cli/remote/local.mk
