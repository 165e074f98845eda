#!/bin/sh
# Writes hello.pdf, and prints a comparison's result. Usage: curl.sh INVOICE.pdf ORDER.csv
set -eu

api() {
  path=$1
  shift
  curl -sS --max-time 180 -H "Authorization: Bearer $TYMPAN_TOKEN" \
    "${TYMPAN_SERVER:-http://127.0.0.1:8700}/api/$path" "$@"
}

# With --retry, curl repeats a request that met a busy gate, after its Retry-After.
# The key makes that safe: if a job was made after all, the repeat gets that job.
api "exports?paper=A5" --fail --retry 5 -H "Idempotency-Key: hello-$(date +%s)-$$" \
  -H "Content-Type: text/html" --data-binary "<h1>Hello from curl</h1>" -o hello.pdf

api comparisons --fail-with-body -F "invoice=@$1" -F "order=@$2"
