#!/usr/bin/env bash
# container.sh FOLDER: boots systemd in a container whose disk is memory laid over this machine's
# /usr, and whose only network is its own. FOLDER/share appears there as /share. Run it as root
# under `unshare --mount`; SIGTERM powers it off.
set -euo pipefail
folder=$1
name=gjbeam-test-$$
root=$folder/disk/root

overlay() {
    mkdir -p "$root$1" "$folder/disk/upper$1" "$folder/disk/work$1"
    mount -t overlay overlay "$root$1" \
        -o "lowerdir=$1,upperdir=$folder/disk/upper$1,workdir=$folder/disk/work$1"
}

make_disk() {
    mkdir -p "$folder/disk"
    mount -t tmpfs -o mode=755 tmpfs "$folder/disk"
    mount -t tmpfs tmpfs /run
    mkdir -p "$root"/{etc/systemd/system,opt,root,home,var/log}
    overlay /usr
    [[ ! -d /var/lib/dpkg ]] || overlay /var/lib/dpkg
    for path in /bin /sbin /lib /lib64 \
        /etc/{os-release,ld.so.cache,alternatives,pam.d,security,nsswitch.conf,login.defs}; do
        [[ ! -e $path ]] || cp -a "$path" "$root$path"
    done
    systemd-id128 new >"$root/etc/machine-id"
    systemd-sysusers --root="$root" 2>/dev/null
    printf '[Unit]\nRequires=basic.target\nWants=dbus.service systemd-logind.service\n' \
        >"$root/etc/systemd/system/test.target"
}

# A control group below ours, in each hierarchy that systemd manages.
make_groups() {
    local hierarchy ours
    for hierarchy in /sys/fs/cgroup/systemd:name=systemd /sys/fs/cgroup/unified: /sys/fs/cgroup:; do
        [[ -e ${hierarchy%%:*}/cgroup.procs ]] || continue
        ours=$(sed -n "s/^[0-9]*:${hierarchy#*:}://p" /proc/self/cgroup)
        mkdir "${hierarchy%%:*}$ours/$name"
        groups+=("${hierarchy%%:*}$ours/$name")
    done
}

groups=()
trap '((${#groups[@]} == 0)) || find "${groups[@]}" -depth -type d -delete' EXIT
make_disk
make_groups
(
    for group in "${groups[@]}"; do echo "$BASHPID" >"$group/cgroup.procs"; done
    echo "$BASHPID" >"$folder/nspawn.pid"
    exec systemd-nspawn --directory "$root" --machine "$name" --register=no --keep-unit \
        --private-network --link-journal=no --resolv-conf=off --timezone=off --console=pipe \
        --bind "$folder/share:/share" --boot systemd.unit=test.target
) &
trap 'kill $!; wait $!' TERM
wait $!
