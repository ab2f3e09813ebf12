#!/usr/bin/env bash
# Tries kxray ask on real servers with a small real model. CI does not run it.
#
# It needs micromamba and KXRAY_KERNELS, and keeps about 2 GB in the folder that
# it is given. Both servers listen on loopback only, and end with the script.
set -euo pipefail
mkdir -p "${1:?usage: real-model.sh FOLDER}"
work=$(cd "$1" && pwd)
: "${KXRAY_KERNELS:?run: export KXRAY_KERNELS=\$(.ci/kernels)}"
cd "$(dirname "$0")"

[[ -d $work/llama ]] || micromamba create -q -y -p "$work/llama" -c conda-forge 'llama.cpp=*=cpu*'
[[ -d $work/ollama ]] || micromamba create -q -y -p "$work/ollama" -c conda-forge 'ollama=*=cpu*' huggingface_hub
[[ -f $work/smol/model.safetensors ]] || "$work/ollama/bin/hf" download HuggingFaceTB/SmolLM2-135M-Instruct \
	config.json tokenizer.json tokenizer_config.json special_tokens_map.json model.safetensors --local-dir "$work/smol"

free_url() {
	"$work/ollama/bin/python" -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print("http://127.0.0.1:%d" % s.getsockname()[1])'
}

# serve NAME URL COMMAND... starts a server, and waits until URL answers.
serve() {
	"${@:3}" >"$work/$1.log" 2>&1 &
	servers+=($!)
	curl --silent --show-error --fail --noproxy '*' --retry 60 --retry-delay 1 --retry-all-errors --output /dev/null "$2" 2>>"$work/$1.log" ||
		{ echo "$1 did not start; see $work/$1.log" >&2 && exit 1; }
}
servers=()
trap 'kill "${servers[@]}"' EXIT

OLLAMA_URL=$(free_url)
ollama=(env -i HOME="$work" OLLAMA_NO_CLOUD=1 OLLAMA_HOST="$OLLAMA_URL" "$work/ollama/bin/ollama")
serve ollama "$OLLAMA_URL" "${ollama[@]}" serve

# Importing the weights into Ollama also makes the GGUF file that llama.cpp wants.
cat >"$work/Modelfile" <<'END'
FROM ./smol
PARAMETER temperature 0
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
END
"${ollama[@]}" create smol -f "$work/Modelfile" 2>>"$work/ollama.log"
gguf=$("${ollama[@]}" show smol --modelfile | sed -n 's/^FROM //p')

LLAMA_URL=$(free_url)
serve llama "$LLAMA_URL/health" env -i HOME="$work" "$work/llama/bin/llama-server" --model "$gguf" --offline \
	--host 127.0.0.1 --port "${LLAMA_URL##*:}" --ctx-size 2048 --parallel 1 --temp 0

mkdir -p "$work/cache"
export OLLAMA_URL LLAMA_URL KXRAY_CACHE=$work/cache
go test -tags realmodel -run TestReal -count 1 -timeout 30m -v .
