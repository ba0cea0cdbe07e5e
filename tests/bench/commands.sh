#!/bin/bash
# CPU time and peak memory of the file commands and the plug-ins, on a second and a minute of one,
# two and eight microphones. Prints Markdown tables. Needs GNU time, and 1.5 GB of temporary space.
#
# Usage: commands.sh GJBEAM, with the plug-ins built beside it
set -euo pipefail

gjbeam=$(realpath "$1")
program=$gjbeam
export LADSPA_PATH=${gjbeam%/*}/plugin LV2_PATH=${gjbeam%/*}/plugin
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

sizes=(1-1 2-1 8-1 1-60 2-60 8-60)
layouts=([1]=--microphones=1 [2]=--microphones=2 [8]=--array=ring:8:9)

# Prints one cell: the median of three runs, or one run if it takes seconds.
cell() {
    local TIMEFORMAT='%3U %3S' runs=() ms
    for _ in 1 2 3; do
        ms=$({ time command time -o memory -f %M "$program" "$@" >output 2>errors; } 2>&1 |
            awk '{ printf "%d", 1000 * ($1 + $2) }') || { cat errors >&2; exit 1; }
        runs+=("$ms")
        ((ms < 2000)) || break
    done
    ms=$(printf '%s\n' "${runs[@]}" | sort -n | sed -n "$((${#runs[@]} / 2 + 1))p")
    printf ' %d ms, %d MB |' "$ms" "$(($(<memory) / 1024))"
}

# In the arguments, SCENE, LAYOUT and SECONDS stand for those of each size. Only the numbers of
# microphones in $takes are timed.
row() {
    local label=$1 size words
    shift
    printf '| %s |' "$label"
    for size in "${sizes[@]}"; do
        [[ ${takes:-1 2 8} == *${size%-*}* ]] || { printf ' |' && continue; }
        words=("${@//SCENE/$size.wav}")
        words=("${words[@]//LAYOUT/${layouts[${size%-*}]}}")
        cell "${words[@]//SECONDS/${size#*-}}"
    done
    echo
}

single() {
    printf '| %s |' "$1"
    shift
    cell "$@"
    echo
}

echo '| Command | 1 s: 1 microphone | 2 | 8 | 60 s: 1 | 2 | 8 |'
echo '| --- | --- | --- | --- | --- | --- | --- |'
simulate=(simulate LAYOUT --seconds SECONDS --t60 0.3 --talker book)
row 'simulate, a walking jammer' "${simulate[@]}" other.wav --jammer cards,angle=70,to=20
row 'simulate, babble' "${simulate[@]}" other.wav --jammer cards,diffuse
row 'simulate, a room' "${simulate[@]}" SCENE --jammer cards --sensor-snr 40
row 'process' process SCENE out.wav --force
row 'process --keep-delay' process SCENE out.wav --force --keep-delay
row 'process --loudness --rate' process SCENE out.wav --force --loudness -19 --rate 44100
row 'process, to FLAC' process SCENE out.flac --force
takes=1 program=ffmpeg row 'LADSPA in ffmpeg' -nostdin -y -i SCENE -af ladspa=gjbeam:gjbeam_single out.wav
takes=2 program=ffmpeg row 'the same, a pair' -nostdin -y -i SCENE -af ladspa=gjbeam:gjbeam out.wav
takes=2 program=lv2apply row 'LV2 in lv2apply, a frame at a time' -i SCENE -o out.wav urn:gjbeam:mono
row 'measure' measure SCENE
takes=2 row 'measure --compare' measure SCENE --compare
for filter in fir volterra perceptron; do
    takes=2 row "train, $filter" train SCENE weights.json --set "filter=$filter"
done
rm ./*.wav

echo
echo '| Command | |'
echo '| --- | --- |'
"$gjbeam" simulate minute.wav --seconds 60 --t60 0.3 --format pcm16 >output
{
    # The minute's header, with the length that means "until the end".
    head -c 40 minute.wav
    printf '\xff\xff\xff\xff'
    for _ in {1..60}; do tail -c +45 minute.wav; done
} >hour.wav
single 'process, an hour at 48 kHz' process hour.wav out.wav
single 'pattern, 2 microphones' pattern --svg pattern.svg
single 'pattern, 1024 microphones, limited' pattern --microphones 1024 --spacing 1 --steer 90 \
    --sensitivity 0 --svg pattern.svg
single 'reproduce --quick' reproduce --quick --svg figures
