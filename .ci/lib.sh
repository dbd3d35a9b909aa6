# Sourced by the checks that run the real binaries. It builds them into $bin, and
# gives a scratch folder in $work that is removed at the end.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
bin=$work/bin
(cd "$root" && go build -o "$bin/" ./cmd/...)

fail() {
  echo "FAIL: $*" >&2
  exit 1
}

# sample_site packs the sample handbook and a PDF's pictures, with every tool on, and sets $config and $audit.
sample_site() {
  config=$work/knowledge/knolo-mcp.json audit=$work/audit
  cp -R "$root/fixtures/handbook" "$work"
  cp "$root/internal/pack/read/pdf/testdata/libreoffice.pdf" "$work/handbook/printed.pdf"
  HOME=$work/home XDG_CACHE_HOME= "$bin/knolo-pack" "$work/handbook" --pictures all --out "$work/knowledge" --audit-dir "$audit" >/dev/null
  sed -i 's/"cite"/"cite", "query"/' "$config"
}
