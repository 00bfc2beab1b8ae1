# shellcheck shell=bash
# Installs Halmos, forge and solc under target/, for the tests of `contract bytecode`. It follows tools.sh.

need_ethereum_tools() {
    local halmos=0.3.3 forge=1.7.1 solc=0.8.39
    local folder=${CARGO_TARGET_DIR:-$PWD/target}/tmp/ethereum
    [ "$(cat "$folder/versions" 2> /dev/null)" != "$halmos $forge $solc" ] || return 0
    need python3:python3 npm:npm
    python3 -c 'import ensurepip' 2> /dev/null || need no-venv:python3-venv
    rm -rf "$folder"
    python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check "halmos==$halmos" >&2
    npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$folder" \
        "@foundry-rs/forge@$forge" "solc@$solc" >&2
    # The program itself lies in a package that is named after the platform.
    chmod +x "$folder"/node_modules/@foundry-rs/forge-*/bin/forge
    ln -s "$folder"/node_modules/@foundry-rs/forge-*/bin/forge "$folder/bin/forge"
    # Forge wants two flags of the native solc. npm's spells the version otherwise, prints a notice before its JSON,
    # and exits before a pipe has taken all of it.
    cat > "$folder/bin/solc" << END
#!/bin/sh
case " \$* " in
    *" --version "*) echo "Version: $("$folder/node_modules/.bin/solcjs" --version | sed 's/\.Emscripten.*//')" ;;
    *) out=\$(mktemp); "$folder/node_modules/.bin/solcjs" --standard-json > "\$out"; sed '/^>>>/d' "\$out"; rm "\$out" ;;
esac
END
    chmod +x "$folder/bin/solc"
    echo "$halmos $forge $solc" > "$folder/versions"
}
