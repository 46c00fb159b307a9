#!/bin/sh
# Installs the agent clients that the tests run, into the git-ignored .tools/clients.
# Does nothing if they are there already.
set -eu

clients="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4"
folder="$(cd "$(dirname "$0")/../.." && pwd)/.tools/clients"

if [ "$(cat "$folder/installed" 2>/dev/null)" = "$clients" ]; then
    exit 0
fi
mkdir -p "$folder"
# shellcheck disable=SC2086  # one word a package
npm install --prefix "$folder" --ignore-scripts --no-package-lock --no-audit --no-fund $clients
echo "$clients" >"$folder/installed"
