#!/usr/bin/env bash
# seeds.sh FOLDER: writes the inputs from which each target starts, into FOLDER/TARGET/.
set -euo pipefail
folder=$1

# seed_lines TARGET: makes an input of each line, with its backslash escapes.
seed_lines() {
    local line count=0
    mkdir -p "$folder/$1"
    while read -r line; do
        count=$((count + 1))
        printf %b "$line" >"$folder/$1/seed-$count"
    done
}

seed_lines osc <<'END'
/gjbeam/mu\0\0,f\0\0\x3e\x80\0\0
/gjbeam/filter\0\0,s\0\0fir\0||/gjbeam/lambda\0\0,d\0\0\x3f\xef\xfb\xe7\x6c\x8b\x43\x96
/gjbeam/subscribe\0\0\0,i\0\0\0\0\x23\x29||/gjbeam/bypass\0\0,T\0\0||/gjbeam/unsubscribe\0,\0\0\0
/gjbeam/fader/*\0,f\0\0\x3f\0\0\0||/gjbeam/*\0\0\0,\0\0\0
/gjbeam/index/filter\0\0\0\0,h\0\0\0\0\0\0\0\0\0\x02||//m[s-u]*\0\0\0,\0\0\0
/gjbeam/{mute,freeze}\0\0\0,i\0\0\0\0\0\x01||/gjbeam/meters/bands\0\0\0\0,\0\0\0
/gjbeam/preset/save\0,s\0\0hall\0\0\0\0||/gjbeam/preset\0\0,i\0\0\0\0\0\x01||/gjbeam/presets\0,\0\0\0
/gjbeam/aim\0,\0\0\0||/gjbeam/reset\0\0\0,N\0\0||/gjbeam/taps\0\0\0\0,b\0\0\0\0\0\x02ab\0\0
/gjbeam/fade/mu\0,ff\0\x3e\x80\0\0\x40\0\0\0||/gjbeam/filter\0\0,s\0\0fir\0||/gjbeam/fade/taps\0\0\0,si\0\x39\0\0\0\0\0\0\x02
/gjbeam/subscribe\0\0\0,\0\0\0||/gjbeam/checks\0\0,\0\0\0||/gjbeam/preset/load\0,i\0\0\0\0\0\x02||/gjbeam/talking\0,\0\0\0
#bundle\0\0\0\0\0\0\0\0\x01\0\0\0\x14/gjbeam/mu\0\0,f\0\0\x3e\x80\0\0\0\0\0\x18/gjbeam/filter\0\0,s\0\0pwl\0
#bundle\0\0\0\0\0\0\0\0\x01\0\0\0\x24#bundle\0\0\0\0\0\0\0\0\x01\0\0\0\x10/gjbeam/mu\0\0,\0\0\0
END

seed_lines pattern <<'END'
/gjbeam/*\n/gjbeam/lambda
/*/m?t*e*\n/gjbeam/mute
/gjbeam/{mute,freeze,}\n/gjbeam/freeze
//[!a-l][s-u]*\n/gjbeam/meters/mse
END

seed_lines rpc <<'END'
{"jsonrpc":"2.0","id":1,"method":"auth","params":{"token":"00112233445566778899aabbccddeeff"}}
{"id":"a","method":"subscribe"}\n{"id":2,"method":"set","params":{"filter":"fir","lambda":0.999,"rule":"rls"}}
{"id":1,"method":"set","params":{"volterra.order":3,"mu":{"fader":0.5},"Mute":"on","gain_db":"-1,5"}}
{"id":1,"method":"set","params":{"filter":2,"rate":"8000","memory_ms":0,"weights":"hall"}}
[{"id":1,"method":"get","params":{"names":["mu","filter"]}},{"method":"reset"},{"id":3,"method":"aim"}]
{"id":1,"method":"describe"}\n{"id":2,"method":"status"}\n{"id":3,"method":"ping"}\n{"id":4,"method":"revoke"}
{"id":1,"method":"presets.save","params":{"name":"Hall"}}\n{"id":2,"method":"presets.export","params":{"name":"hall"}}
{"id":1,"method":"presets.load","params":{"name":"textbook"}}\n{"id":2,"method":"presets.list"}
{"id":1,"method":"presets.import","params":{"name":"a","replace":true,"text":"{\\"format\\":\\"gjbeam-preset\\",\\"version\\":1,\\"values\\":{\\"mu\\":0.5}}"}}\n{"id":2,"method":"presets.delete","params":{"name":"a"}}
{"id":1,"method":"wire","params":{"inputs":["a:1",""],"outputs":["b:1"]}}
{"id":1,"method":"wire","params":{"speakers":["","a:2"],"microphone":true,"must_exist":false}}\n{"id":2,"method":"scene","params":{"name":"cafe"}}
{"id":1,"method":"fade","params":{"name":"fir.lambda","value":"2 min","seconds":3}}\n{"id":2,"method":"hold","params":{"bypass":true}}\n{"id":3,"method":"revoke","params":{"token":"00112233445566778899aabbccddeeff"}}
{"id":1,"method":"presets.save","params":{"name":"K\xc3\xbcche"}}\n{"id":2,"method":"presets.load","params":{"name":"K\xc3\x9cCHE"}}
{"id":1,"method":"recordings.start","params":{"seconds":5}}\n{"id":2,"method":"recordings.ticket","params":{"name":"take.wav"}}
{"id":1,"method":"listen","params":{"source":"noise"}}\n{"id":2,"method":"subscribe","params":{"topics":["meters"]}}
END

seed_lines config <<'END'
lan = yes\nhttp = 0.0.0.0:8740 # the page\nosc = [::1]:0\nosc-allow = 192.0.2.0/24\nosc-allow = fd00::/8\n
\xef\xbb\xbf[GJBeam]\r\n; a box\r\n  Demo=No\r\nNAME = "stage"\r\nhost: box.test\r\nstate_dir = ~/state\r\n
input = USB Audio #2:capture_1, system:capture_2\noutput = system:playback_1\ninput = auto\n
tls-cert = cert.pem\ntls-key = /etc/key.pem\nlambda = 0,999\n
END

leak=$(printf '0.5,%.0s' {1..63})-1
seed_lines state <<END
{"version":1,"settings":{"filter":"fir","delay_ms":4,"fir.memory_ms":200,"volterra.rate":"8000","lambda":0.999}}
{"version":2,"wiring":{"inputs":["a:1","a:2","a:3"],"outputs":[],"array":"ring:3:5","fallback":true}}
{"version":1,"wiring":{"inputs":["a:1","a:2"],"outputs":["b:1"],"configured":{"inputs":[],"outputs":[]}}}
{"version":1,"presets":{"Hall":{"filter":"bayes","bayes.density":"laplace"},"b":{"protect":false}}}
{"version":1,"calibration":{"reversed":true,"spacing_cm":9.5,"leak_re":[$leak],"leak_im":[$leak]}}
{"format":"gjbeam-preset","version":1,"name":"Hall","values":{"filter":"fir","lambda":"0,9995","taps":8}}
END

seed_lines library <<END
respeaker-usb
line:4:3
ring:6:9.3
4.7,0/0,3.3,3.3/-4.7,0
gjbeam-calibration 1\\nreversed 1\\ntalker_established 0\\nspacing_cm 9.5\\nleak_re ${leak//,/ }\\nleak_im ${leak//,/ }\\nend
filter=fir\\ntaps=1,000\\nlambda=0,9995\\nmemory_ms=2 min
Width_deg= 90°\\nmute=ON\\ngain_db=-1.5 dB\\ndelay_ms=0.02 s\\nvolterra.order=3
END

padding=$(printf '\\0%.0s' {1..132})
seed_lines files <<END
pcm16,48000,2
3, 4\\n1,2
1,1\\nNone
\\0RIFF\\0\\0\\0\\0WAVE$padding
LIST\\x10$padding
OggS\\0\\x04${padding:0:40}\\x01\\x02ab
END

head='{"format":"gjbeam-weights","version":1,"sample_rate":16000,"lookahead":0,"settings":{"condition":true,"preemphasis":0'
seed_lines weights <<END
$head,"filter":"fir","taps":3,"bias":false,"rate":"native"},"weights":[0.5,-1e-3,2]}
$head,"filter":"volterra","taps":2,"order":2,"odd_only":false,"bias":true,"rate":"native"},"weights":[1,2,3,4,5,6]}
$head,"filter":"perceptron","taps":2,"hidden":1,"rate":"16000"},"weights":[1,-2,3,4]}
$head,"filter":"rbf","taps":2,"hidden":1,"rate":"native"},"weights":[1,-2,3,4]}
END
