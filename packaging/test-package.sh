# The second half of packaging/package: it unpacks the archive outside the checkout, and tests that.
# shellcheck shell=bash disable=SC2154

# Under qemu, which is tens of times slower, one or two quick programs of each layer run.
emulated='base_math|platform_same_bits|humanoid_poses|solver_dense|skeleton_elements|world_(joints|shapes|scenes|recovery'
emulated+='|walkers)|player_legs|motion_(audit|bodies)|rig_files_rest|fbx_reference'

# Arguments are FILE_OR_COMMAND:DEBIAN_PACKAGE.
need() {
    local missing=() as_root=() entry
    for entry in "$@"; do
        [ -e "${entry%:*}" ] || command -v "${entry%:*}" >/dev/null || missing+=("${entry#*:}")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "This test needs ${missing[*]}, which apt-get now installs."
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

fail() { echo "$name: $1" >&2 && exit 1; }

# refuse CAUSE TEXT GREP_ARGUMENT...
refuse() {
    local found=0
    grep -E "${@:3}" <<<"$2" >&2 || found=$?
    [ $found = 1 ] || fail "$1"
}

# A library that exports or needs anything more could clash with its host.
check_elf() {
    local file facts
    for file in "$package"/lib/*.so; do
        refuse "$file exports the symbols above" "$(nm --dynamic --defined-only "$file")" -v ' snw_'
    done
    for file in "$package"/lib/*.so "$package"/bin/*; do
        [ -e "$file" ] || continue
        facts=$(readelf --dynamic --version-info "$file")
        refuse "$file needs the above" "$(grep NEEDED <<<"$facts")" -v '[[](lib(c|m|dl|rt|pthread|sinew|sinew_io)[.]so|ld-linux)'
        refuse "$file searches a folder of this machine" "$facts" 'R(UN)?PATH.*(\[|:)/'
        refuse "$file needs a glibc newer than 2.17" "$facts" 'GLIBC_2[.](1[89]|[2-9][0-9])'
        "$source/tools/check-imports" "$file"
    done
    [ "$(stat -c %s "$archive")" -lt 8000000 ] || fail "the archive is over 8 MB"
}

check_hosts() {
    c++ -I"$package/include" "$source/tests/package/host.cpp" -ldl -o host
    ./host "$package/lib" | grep -x "it has a world"
    qemu-x86_64 -cpu Nehalem ./host "$package/lib" | grep "lacks AVX2"
}

check_windows_sandbox() {
    compile "$build" --target scripted_runtime
    export SINEW_SANDBOX=$package/bin/sinew-sandbox.exe
    xvfb-run -a wine "$SINEW_SANDBOX" --screenshot "$build/playground.png" --size 960x540
    PYTHONPATH=$source/tests/sandbox python3 -B -c 'import driver, pathlib, sys
driver.expect_picture(driver.read_png(pathlib.Path(sys.argv[1])))' "$build/playground.png"
    "$tools/ctest" --test-dir "$build" --output-on-failure --no-tests=error -R sandbox_openxr
}

cd "$work" || exit
"$tools/cmake" -E tar xf "$archive"
package=$work/$name
export TMPDIR=$work
run=() suffix='' chosen=.
case $target in
linux) need qemu-x86_64:qemu-user c++:g++ ;;
motion)
    need qemu-x86_64:qemu-user
    run=(qemu-x86_64 -cpu Nehalem) # which has no AVX
    ;;
arm64)
    need qemu-aarch64:qemu-user /usr/aarch64-linux-gnu/lib/libc.so.6:libc6-arm64-cross
    export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu SINEW_EMULATOR=qemu-aarch64
    run=(qemu-aarch64) chosen="^($emulated)\$"
    ;;
windows)
    need wine:wine /usr/lib/wine/wine64:wine64 xvfb-run:xvfb xauth:xauth /usr/lib/x86_64-linux-gnu/libGL.so.1:libgl1 \
        /usr/share/doc/libgl1-mesa-dri:libgl1-mesa-dri
    export WINEPREFIX=$cross/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=" WINEPATH=Z:$package/bin LC_ALL=C.UTF-8
    unset DISPLAY WAYLAND_DISPLAY
    # Without a server that stays, each program would start wine anew.
    mkdir -p "$WINEPREFIX"
    trap 'wineserver -k || true; rm -rf "$work"' EXIT
    wineserver -p
    wineboot >/dev/null 2>&1
    run=(wine) suffix=.exe
    ;;
wasm) run=(node) suffix=.js ;;
esac
export SINEW_CLI=$package/bin/sinew$suffix

echo "-- the examples and the programs of earlier releases, built against the package"
examples=$package/share/doc/sinew/examples
cp "$source"/tests/compat/program_*.c "$examples"
"$tools/cmake" -S "$examples" -B examples "${toolchain[@]}" -Dsinew_DIR="$package/lib/cmake/sinew" >/dev/null
compile examples >/dev/null
for example in examples/example_{retarget,world,player,program_*}"$suffix"; do
    [ ! -e "$example" ] || "${run[@]}" "$example" >/dev/null
done
[ -n "$suffix" ] || check_elf
[ "$target" != linux ] || check_hosts

echo "-- the suite"
selection=(-L portable -R "${TESTS:-$chosen}")
mapfile -t programs < <("$tools/ctest" --test-dir "$build" -N "${selection[@]}" | sed -n 's/^ *Test *#[0-9]*: //p')
compile "$build" --target hash_results "${programs[@]}"
"$source/tools/run-tests" "$tools/ctest" "$build" -j "${JOBS:-2}" "${selection[@]}" --timeout 900

echo "-- the hashes"
rm -f "$build/hashes.txt"
"${run[@]}" "$build/tests/hash_results$suffix" | tr -d '\r' >hashes.txt
if [ "$target" != motion ]; then
    # Through files, which brings in the reading and printing of numbers.
    sinew() { "${run[@]}" "$SINEW_CLI" "$@" >/dev/null || [ $? = 1 ]; }
    sinew sample demo --rate 20
    sinew contacts demo/synthetic_pole.bvh --scene demo/synthetic_pole.scene.json --loop -o script.json
    sinew retarget demo/synthetic_pole.bvh --script script.json --body child -o child.glb
    sinew play throw --trace trace.csv -o throw.bvh
    sha256sum script.json child.glb trace.csv throw.bvh | sed -E 's/^(.{16})[^ ]*/\1/' >>hashes.txt
fi
tee "$build/hashes.txt" <hashes.txt

if [ "$target" = windows ]; then
    echo "-- the sandbox"
    wineserver -k # its desktop has no display
    wineserver -w
    check_windows_sandbox
fi
echo "$name passes, after $SECONDS s"
