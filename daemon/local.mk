include daemon/net/local.mk
