#!/usr/bin/env bash
# Previews a change, applies it once, and reads it back. Set ABILINE_TOKEN to the token that `abiline demo` prints.
set -euo pipefail

call() {
    curl --silent --show-error --fail-with-body "${ABILINE_URL:-http://127.0.0.1:8470}/api/${ABILINE_DB:-demo}/$1" \
        --header "Authorization: Bearer $ABILINE_TOKEN" --header 'Content-Type: application/json' "${@:2}"
    echo
}

plan=$(call ai/plan --data '{"operations": [
    {"op": "create_entity", "params": {"type": "book", "properties": [{"type": "name", "string": "Walden"}]}}
]}')
echo "$plan"

# A plan is the body of its own execution. Sent twice, it is still applied once.
call ai/execute --data "$plan"
call ai/execute --data "$plan"

call 'entity?q=walden&props=name.string'
