# shellcheck shell=sh disable=SC2154
# Fetches the wheels that wheels.txt pins, from wherever pip would. A wheel is a zip file, and an
# index is a page of links for each package, so curl can do it.
. "$here/pip-settings.sh"

# Prints "file bytes sha256" for each of a tool's wheels that suits this processor.
pinned() {
    awk -v section="[$1]" -v suffix="$(uname -m).whl" '
        /^\[/ { inside = $0 == section; next }
        inside && NF == 1 { file = $1 }
        inside && NF == 2 && (index(file, suffix) || index(file, "-any.whl")) { print file, $1, $2 }
    ' "$here/wheels.txt"
}

host_of() { printf '%s\n' "$1" | sed 's|^[a-z]*://||; s|/.*||; s|.*@||'; }

without_password() { sed 's|://[^/ ]*@|://|g'; }

# download URL FILE: prints the address that redirections led to, and notes why it failed.
download() (
    url=$1
    set -- --output "$2"
    [ -z "$proxy" ] || set -- "$@" --proxy "$proxy"
    [ -z "$cert" ] || set -- "$@" --cacert "$cert"
    [ -z "$client_cert" ] || set -- "$@" --cert "$client_cert"
    host=$(host_of "$url")
    for trusted in $trusted_hosts; do
        case $trusted in "$host" | "${host%:*}") set -- "$@" --insecure ;; esac
    done
    curl --fail --silent --show-error --location --globoff --netrc-optional --retry 2 \
        --connect-timeout "$timeout" --speed-limit 1 --speed-time "$timeout" \
        --write-out '%{url_effective}' "$@" --url "$url" 2>"$stage/error" && exit
    printf '    %s: %s\n' "$url" "$(tail -n 1 "$stage/error")" >>"$stage/tried"
    exit 1
)

# link_on PAGE FILE: prints the address that a page gives for a file.
link_on() (
    page=$1
    case $page in file:*/) page=${page}index.html ;; esac
    landed=$(download "$page" "$stage/page") || exit
    link=$(tr "\"'#<>" '\n' <"$stage/page" | awk -v file="$2" '
        is_link { path = $0; sub(/\?.*/, "", path); sub(/.*\//, "", path) }
        is_link && path == file { gsub(/&amp;/, "\\&"); print; exit }
        { is_link = tolower($0) ~ /href *= *$/ }')
    if [ -z "$link" ]; then
        printf '    %s does not list it\n' "$page" >>"$stage/tried"
        exit 1
    fi
    case $link in
    *://*) ;;
    //*) link=${landed%%//*}$link ;;
    /*) link=${landed%%//*}//$(host_of "$landed")$link ;;
    *) link=${landed%/*}/$link ;;
    esac
    # An index's password also opens the files on its own host, and goes to no other.
    if [ "$(host_of "$link")" = "$(host_of "$page")" ] && [ "${link%%:*}" = "${page%%:*}" ]; then
        authority=${page#*://} path=${link#*://}
        link=${page%%://*}://${authority%%/*}/${path#*/}
    fi
    printf '%s\n' "$link"
)

download_from_page() { link=$(link_on "$1" "$2") && download "$link" "$stage/wheel" >/dev/null; }

# get_wheel FILE: leaves it at $stage/wheel.
get_wheel() {
    : >"$stage/tried"
    for place in $find_links; do
        if [ -f "${place#file://}/$1" ]; then
            cp "${place#file://}/$1" "$stage/wheel" && return
        fi
        case $place in
        http*://* | file://*.html) download_from_page "$place" "$1" && return ;;
        *) printf '    %s does not hold it\n' "$place" >>"$stage/tried" ;;
        esac
    done
    for index in $indexes; do
        case $index in /*) index=file://$index ;; esac
        download_from_page "${index%/}/$(echo "${1%%-*}" | tr _ -)/" "$1" && return
    done
    return 1
}

read_pip_settings() {
    indexes=$(pip_setting index-url)
    indexes="${indexes:-https://pypi.org/simple} $(pip_setting extra-index-url)"
    case $(pip_setting no-index) in 1 | [Tt]rue | [Yy]es | [Oo]n) indexes= ;; esac
    find_links=$(pip_setting find-links) trusted_hosts=$(pip_setting trusted-host)
    proxy=$(pip_setting proxy) client_cert=$(pip_setting client-cert)
    export http_proxy="${http_proxy:-${HTTP_PROXY-}}" # pip reads both spellings, curl only one
    cert=$(pip_setting cert) timeout=$(pip_setting timeout)
    cert=${cert:-${REQUESTS_CA_BUNDLE-}} timeout=${timeout:-$(pip_setting default-timeout)}
    timeout=${timeout%.*}
    timeout=${timeout:-15}
}

# Fills $stage/tree from $wheels, and then runs the command given, if any, in that folder.
unpack_wheels() {
    for program in curl gzip sha256sum "${CC:-gcc}"; do
        have "${program%% *}" || fail "downloading it needs $program." "Install $program."
    done
    read_pip_settings
    say "$tool: not installed. Downloading $size into $folder"
    ${CC:-gcc} -O1 "$here/unzip.c" -o "$stage/unzip" ||
        fail "${CC:-gcc} cannot compile $here/unzip.c." "Install gcc and the C library's headers."
    while read -r file bytes sum; do
        say "    $(echo "$file" | cut -d- -f1,2 | tr _- '- '), $(megabytes "$bytes")"
        get_wheel "$file" || fail "cannot download $file.
$(without_password <"$stage/tried")" \
            "Check the network and pip's settings (docs/setup.md). OFFLINE=1 skips the attempt."
        [ "$(sha256sum <"$stage/wheel")" = "$sum  -" ] ||
            fail "$file does not have its pinned SHA-256, so nothing was installed." \
                "Try again, or try another index with PIP_INDEX_URL."
        (cd "$stage/tree" && ../unzip ../wheel) ||
            fail "cannot unpack $file." "Make room in $cache, or set TILETWIN_CACHE."
    done <<END
$wheels
END
    [ $# -eq 0 ] || (cd "$stage/tree" && "$@")
}

# install_wheels NAME [COMMAND...]: sets $folder to where wheels.txt's [NAME] is unpacked.
install_wheels() {
    [ "$(uname -s)" = Linux ] || fail "not installed, and the download is for Linux only."
    wheels=$(pinned "$1")
    [ -n "$wheels" ] || fail "not installed, and there is no download for $(uname -m) processors."
    folder=$cache/$1-$(echo "$wheels" | cksum | cut -d' ' -f1)
    shift
    install_once "$folder" "$(megabytes "$(echo "$wheels" | awk '{ n += $2 } END { print n }')")" \
        unpack_wheels "$@"
}
