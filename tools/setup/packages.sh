# shellcheck shell=sh disable=SC2154
# Unpacks a Debian or Ubuntu package, and those that it needs and the machine lacks, without root.
# apt does the fetching, so its mirrors, proxies and signature checks all apply.
. "$here/pip-settings.sh"

# apt-get with lists and a cache of its own. The system's lists may be absent or out of date.
private_apt() { apt-get -c "$stage/apt.conf" -qq "$@"; }

configure_apt() {
    mkdir -p "$stage/lists/partial" "$stage/archives/partial" "$stage/debs"
    cat >"$stage/apt.conf" <<END
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear Acquire::IndexTargets::deb::DEP-11;
#clear Acquire::IndexTargets::deb::CNF;
Acquire::Languages "none";
Acquire::Retries "1";
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un)";
Debug::NoLocking "true";
Dir::Cache "$stage";
Dir::State::Lists "$stage/lists";
END
    proxy=$(pip_setting proxy)
    export http_proxy="${http_proxy:-${HTTP_PROXY:-$proxy}}"
    export https_proxy="${https_proxy:-${HTTPS_PROXY:-$proxy}}"
}

# unpack_packages PACKAGE: fills $stage/tree. Of a -dev package's needs, only the library counts:
# the others are for static linking.
unpack_packages() {
    configure_apt
    say "$tool: not installed. Downloading the distribution's package lists (10 to 40 MB)."
    private_apt update >"$stage/log" 2>&1 # one dead source does not matter; a missing package does
    program=$1 headers=
    case $1 in *-dev)
        headers=$1
        program=$(apt-cache -c "$stage/apt.conf" depends "$1" 2>/dev/null |
            awk -v library="${1%-dev}" '/Depends:/ && index($2, library) == 1 { print $2; exit }')
        ;;
    esac
    program=${program:-$1}
    private_apt install --reinstall --print-uris "$program" >"$stage/needed" 2>>"$stage/log" ||
        fail "apt cannot find $1.
$(sed 's/^/    /' "$stage/log")" "Check the network and apt's sources (Ubuntu: universe)."
    [ -z "$headers" ] || private_apt download --print-uris "$headers" >>"$stage/needed"

    # Each line is: 'address' name_version_processor.deb bytes checksum
    names=$(awk '{ sub(/_.*/, "", $2); printf "%s ", $2 }' "$stage/needed")
    bytes=$(awk '{ n += $3 } END { print n }' "$stage/needed")
    say "$tool: downloading $(megabytes "$bytes") into $folder"
    say "    $names"
    # shellcheck disable=SC2086
    (cd "$stage/debs" && private_apt download $names) ||
        fail "the download failed." "Check the network and apt's proxy settings."
    for package in "$stage"/debs/*.deb; do
        dpkg-deb -x "$package" "$stage/tree" ||
            fail "cannot unpack ${package##*/}." "Make room in $cache, or set TILETWIN_CACHE."
    done
}

# install_package PACKAGE SIZE: sets $folder to where it is unpacked, and $libraries to the search
# path for its shared libraries.
install_package() {
    { have apt-get && have dpkg-deb; } ||
        fail "not installed, and it can be downloaded only where apt is (Debian, Ubuntu)."
    # shellcheck disable=SC1091
    system=$(. /etc/os-release && echo "$ID-${VERSION_ID:-rolling}")
    folder=$cache/$1-$system-$(uname -m)
    install_once "$folder" "$2" unpack_packages "$1"
    libraries=
    for found in "$folder"/usr/lib/*-linux-* "$folder"/lib/*-linux-* "$folder/usr/lib"; do
        [ ! -d "$found" ] || libraries=${libraries:+$libraries:}$found
    done
}
