# shellcheck shell=sh
# Reads pip's settings as pip does, on a machine that need not have pip.

# Prints pip's configuration files, the one that wins last.
pip_files() {
    [ "${PIP_CONFIG_FILE-}" = /dev/null ] && return
    printf '%s\n' "${XDG_CONFIG_DIRS:-/etc/xdg}" | tr : '\n' | sed 's|$|/pip/pip.conf|'
    echo /etc/pip.conf
    if [ ! -f "${PIP_CONFIG_FILE-}" ]; then
        printf '%s\n' "${HOME-}/.pip/pip.conf" "${XDG_CONFIG_HOME:-${HOME-}/.config}/pip/pip.conf"
    fi
    printf '%s\n' "${VIRTUAL_ENV:+$VIRTUAL_ENV/pip.conf}" "${PIP_CONFIG_FILE-}"
}

# pip_setting NAME: its value from the environment, else from [install], else from [global].
pip_setting() {
    printenv "PIP_$(echo "$1" | tr a-z- A-Z_)" | grep . && return
    pip_files | while IFS= read -r file; do
        if [ -f "$file" ] && [ -r "$file" ]; then cat "$file" && printf '\n[]\n'; fi
    done | awk -v wanted="$1" '
        { sub(/[ \t\r]+$/, "") }
        /^[ \t]*([#;]|$)/ { next }
        /^\[/ { section = $0; key = ""; next }
        key != "" && match($0, /^[ \t]+/) && RLENGTH > indent { # a value goes on
            if (key == wanted) value[section] = value[section] " " $0
            next
        }
        match($0, /[=:]/) {
            key = tolower(substr($0, 1, RSTART - 1)); text = substr($0, RSTART + 1)
            indent = match(key, /^[ \t]+/) ? RLENGTH : 0
            gsub(/[ \t]/, "", key); gsub(/_/, "-", key)
            if (key == wanted) value[section] = text
        }
        END {
            text = value["[install]"] != "" ? value["[install]"] : value["[global]"]
            sub(/^[ \t]+/, "", text)
            print text
        }'
}
