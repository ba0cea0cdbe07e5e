#!/usr/bin/env bash
# fresh-root.sh SUITE FOLDER COMMANDS: runs shell commands in a minimal Debian of that suite, which
# is made in FOLDER unless it is there. It has this machine's network, but its own processes and
# mounts. Run it as root.
set -euo pipefail
suite=$1 root=$2 commands=$3

if ((BASHPID != 1)); then
    [[ -e $root/etc/debian_version ]] || debootstrap --variant=minbase "$suite" "$root"
    exec unshare --mount --pid --fork --kill-child "$0" "$@"
fi

mount --bind "$root" "$root"
cd "$root"
mount -t proc proc proc
mount --rbind /dev dev
mount --rbind /sys sys
for folder in dev/shm run; do mount -t tmpfs tmpfs "$folder"; done
# The way to the package registries is this machine's, and no package may start a service.
cp --dereference /etc/{hosts,resolv.conf} etc/
install -D /etc/ssl/certs/ca-certificates.crt opt/host-certificates.crt
install <(printf '#!/bin/sh\nexit 101\n') usr/sbin/policy-rc.d
pivot_root . mnt
umount --lazy /mnt

# Not exec: the first process of a namespace must collect the orphans.
env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8 \
    NODE_EXTRA_CA_CERTS=/opt/host-certificates.crt bash -ec "$commands" &
wait $!
