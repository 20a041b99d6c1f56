# The second half of packaging/godot/package: it tests a new project that is made from the zip alone.
# TESTS is a pattern of tests' names. TESTS=bench runs the comparisons with Godot's own nodes.
# shellcheck shell=bash disable=SC2154

game=$work/game
mkdir "$game"
"$tools/cmake" -E chdir "$game" "$tools/cmake" -E tar xf "$archive"
cp -r "$binding/tests" "$game"
mv "$game"/tests/{project.godot,export_presets.cfg} "$game"
"$tools/cmake" --build "$source/build-linux" -j "${JOBS:-2}" --target sinew_cli >/dev/null
export SINEW_CLI=$source/build-linux/sinew SINEW_TEST_DATA=${SINEW_TEST_DATA:-$source/../shared/data}

echo "-- the libraries"
for library in "$game"/addons/sinew/bin/*.so; do
    [ "$(nm --dynamic --defined-only --format=just-symbols "$library")" = sinew_godot_init ] || fail "$library exports more than its entry"
    ! readelf --dynamic "$library" | grep NEEDED | grep -vE '[[](lib(c|m|dl|rt|pthread)[.]so|ld-linux)' || fail "$library needs the above"
done
if command -v clang-tidy >/dev/null; then
    clang-tidy --quiet "$binding"/src/*.c -- -std=c17 -I"$source/include" -isystem "$build" 2> >(grep -v 'warnings\? generated' >&2)
fi

echo "-- the editor"
import_project "$game"
# Every script is compiled with GDScript's warnings as errors, and must give every declaration a type.
run_godot --path "$game" --script tests/lint.gd
run_godot --path "$game" --editor -- check-editor
grep -x "the editor: 0 failed" "$work/log"

# These runs check the messages themselves, since some are expected.
use_engine() { printf '[physics]\n3d/physics_engine="%s"\n' "$1" >"$game/override.cfg"; }
for engine in "Jolt Physics" GodotPhysics3D; do
    echo "-- $engine"
    use_engine "$engine"
    XDG_DATA_HOME=$work/home timeout 900 "$godot" --headless --path "$game" --fixed-fps 90 -- "${TESTS:-^test_}" >"$work/log" 2>&1 ||
        { cat "$work/log" >&2 && fail "tests failed under $engine"; }
    grep -E '^(skipped:|[0-9]+ passed|  [^ ])' "$work/log"
    ! grep -E 'leaked|still in use' "$work/log" || fail "something leaked"
done
rm "$game/override.cfg"

echo "-- an exported game"
# Debian's template needs the libraries that came with it.
files=$(dirname "$godot")/files
libraries=$files/usr/lib/x86_64-linux-gnu
"$source/packaging/fetch" patchelf
cp "$files/usr/bin/godot-template-release" "$game/template"
"$cross/patchelf/bin/patchelf" --set-interpreter "$libraries/ld-linux-x86-64.so.2" \
    --force-rpath --set-rpath "$libraries" "$game/template"
mkdir "$work/exported"
run_godot --path "$game" --export-release Linux "$work/exported/game"
rm -r "$game"
XDG_DATA_HOME=$work/home LD_LIBRARY_PATH=$libraries/pulseaudio timeout 300 "$work/exported/game" --headless --fixed-fps 90 \
    -- 'test_drop_in|test_demo'
echo "sinew-$version-godot passes, after $SECONDS s"
