# shellcheck shell=bash
# What the lines of the lists may call. PROJECTS is the folder of the fetched sources.

is-static() {
    readelf -l "$1" >headers && ! grep -q 'INTERP\|DYNAMIC' headers && grep -q LOAD headers
}

# Debian takes the folder of GNU make's manual out of its sources, and configure wants a file there.
without-manual() {
    mkdir doc && touch doc/Makefile.in
}

# Installs zlib under zlib/usr.
with-zlib() (
    cp -a "$PROJECTS/zlib" .
    cd zlib && ./configure --static --prefix="$PWD/usr" && make install
)

# Runs a command while the working folder is served on loopback, at PORT.
with-server() {
    local server status=0
    python3 -u -m http.server --bind 127.0.0.1 0 >server.log &
    server=$!
    until PORT=$(grep -o 'port [0-9]*' server.log); do kill -0 $server && sleep 0.1 || return; done
    PORT=${PORT#port } no_proxy=localhost "$@" || status=$?
    kill $server
    return $status
}
