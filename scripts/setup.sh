# Sourced by the other scripts, with $root set. Each step does nothing when its work is done
# already, and says what it has to say on stderr.

venv=$root/.venv
# Carlito and Caladea have the metrics of Calibri and Cambria, and stand in for them.
fonts="fontconfig fonts-liberation fonts-dejavu-core fonts-noto-core fonts-noto-cjk
    fonts-noto-color-emoji fonts-crosextra-carlito fonts-crosextra-caladea"

say() { echo "tympan: $*" >&2; }

# Installs Debian packages, or fails where that cannot be done.
apt_install() {
  command -v apt-get >/dev/null || return 1
  local sudo=
  if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || return 1
    sudo=sudo
  fi
  say "installing $*"
  $sudo apt-get update -qq >&2 </dev/null || return 1
  # A machine that has just started is often still installing something else.
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120 \
    install -y -qq --no-install-recommends "$@" >&2 </dev/null
}

# Prints those of the named Debian packages that are missing, each after a space.
not_installed() {
  local package
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      printf ' %s' "$package"
  done
}

find_python() {
  local name
  for name in python3 python3.14 python3.13 python3.12 python3.11; do
    if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$name"
      return
    fi
  done
  say "Python 3.11 or newer is needed, and none is on PATH"
  return 1
}

make_venv() {
  local python
  command -v python3 >/dev/null || apt_install python3 || true
  python=$(find_python)
  "$python" -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
  "$python" -m venv --clear "$venv" >&2
}

# ensure_python run|test. The stamp names the checkout too, as an environment cannot be moved.
ensure_python() {
  local requirements=$root/requirements/$1.txt stamp=$venv/installed-$1 wanted
  wanted="$root $(cat "$requirements" "$root/pyproject.toml" | cksum)"
  if [ -x "$venv/bin/python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then
    return
  fi
  say "setting up the Python environment in .venv"
  "$venv/bin/python" -m pip --version >/dev/null 2>&1 || make_venv
  "$venv/bin/python" -m pip install -q --require-hashes --no-deps -r "$requirements" >&2
  "$venv/bin/python" -m pip install -q --no-deps --no-build-isolation -e "$root" >&2
  echo "$wanted" >"$stamp"
}

has_ocr() {
  [ "$(cat "$venv/installed-ocr" 2>/dev/null)" = "$(cksum <"$root/requirements/ocr.txt")" ]
}

# The extra that reads scans and photos. It goes on top of what ensure_python has installed.
ensure_ocr() {
  ! has_ocr || return 0
  say "installing text recognition in .venv, which takes about 400 MB"
  "$venv/bin/python" -m pip install -q --require-hashes --no-deps \
    -r "$root/requirements/ocr.txt" >&2 </dev/null || return 1
  cksum <"$root/requirements/ocr.txt" >"$venv/installed-ocr"
}

# Whether ocr is on for `tympan ARGS`. A flag counts before a variable, and that before a file.
wants_ocr() {
  local ocr=${TYMPAN_OCR:-} config=${TYMPAN_CONFIG:-} before= argument
  for argument in "$@"; do
    case "$before=$argument" in --ocr=*) ocr=$argument ;; --config=*) config=$argument ;; esac
    case $argument in --ocr=*) ocr=${argument#*=} ;; --config=*) config=${argument#*=} ;; esac
    before=${argument/=/ }
  done
  if [ -z "$ocr" ] && [ -f "$config" ]; then
    # Tympan itself says what is wrong with a file that cannot be read.
    ocr=$("$venv/bin/python" -I -c 'import sys, tomllib
print(tomllib.load(sys.stdin.buffer).get("ocr"))' 2>/dev/null <"$config") || true
  fi
  [ "$ocr" = on ]
}

# Whether Tympan finds a LibreOffice that it can use.
has_office() {
  "$venv/bin/python" -I -c 'import os
from tympan.supervisor.office.installation import find
find(os.environ.get("TYMPAN_LIBREOFFICE"))' 2>/dev/null
}

# The extra that converts office files. A LibreOffice from elsewhere than Debian is left alone.
ensure_office() {
  local programs="libreoffice-writer libreoffice-calc libreoffice-impress libreoffice-draw"
  local missing
  if [ "$(uname)" != Linux ]; then
    say "office files need Linux, where LibreOffice can be confined"
    return 1
  fi
  if has_office && [ -n "$(not_installed libreoffice-core)" ]; then
    return 0
  fi
  missing=$(not_installed $programs libreoffice-math $fonts)
  [ -z "$missing" ] || apt_install $missing || true
  has_office || { say "could not install LibreOffice's Writer, Calc, Impress and Draw"; return 1; }
}

# Whether `tympan ARGS` converts an office file, and does so on this machine.
wants_office() {
  [ "${1:-}" = export ] && [ -z "${TYMPAN_SERVER:-}${TYMPAN_LIBREOFFICE:-}" ] || return 1
  ! command -v soffice >/dev/null || return 1
  "$venv/bin/python" -I -c 'import os, sys
from tympan.board.office_formats import is_office_file, suffix_of
given = sys.argv[1:]
elsewhere = any(each.partition("=")[0] in ("--server", "--libreoffice") for each in given)
has_template = any(each.startswith("--template") for each in given)
data = (".csv", ".tsv", ".txt") if has_template else (".csv", ".tsv")
files = [each for each in given if is_office_file(each) and os.path.isfile(each)]
files = [each for each in files if suffix_of(each) not in data]
sys.exit(elsewhere or not files)' "$@" && ! has_office
}

has_chromium() {
  local name
  [ -z "${TYMPAN_CHROMIUM:-}" ] || return 0
  for name in chromium-headless-shell chrome-headless-shell chromium chromium-browser \
    google-chrome-stable google-chrome; do
    ! command -v "$name" >/dev/null || return 0
  done
  [ -d "/Applications/Chromium.app" ] || [ -d "/Applications/Google Chrome.app" ]
}

# Comparing needs no browser, so a failure here is reported and is not fatal.
ensure_browser() {
  local stamp=$venv/browser-tried missing=
  [ "$(cat "$stamp" 2>/dev/null)" != "$fonts" ] || return 0
  if [ "$(uname)" = Darwin ]; then
    has_chromium || brew install --cask google-chrome >&2 ||
      say "could not install a browser: exporting needs Chromium or Google Chrome"
  else
    has_chromium || missing="chromium-headless-shell chromium-sandbox"
    missing=$missing$(not_installed $fonts)
    [ -z "$missing" ] || apt_install $missing ||
      say "could not install these Debian packages, which exporting needs: $missing"
  fi
  ! has_chromium || echo "$fonts" >"$stamp"
}

# Whether standard input has this digest.
has_sha256() {
  "$venv/bin/python" -c 'import hashlib, sys
sys.exit(hashlib.sha256(sys.stdin.buffer.read()).hexdigest() != sys.argv[1])' "$1"
}

# The chart and paging libraries that the tests and the benchmark print with.
ensure_page_libraries() {
  local folder=$venv/page-libraries wanted package file sum
  wanted="chart.js@4.6.4 dist/chart.umd.js 00b420295b61f4b3828c7fa0cce0498028597240923b3576d34242ae5a752fb4
pagedjs@0.4.3 dist/paged.polyfill.js f59f361802416c770d549a647958649af2cf6601999924bc00e4f507dad5269f"
  [ "$(cat "$folder/installed" 2>/dev/null)" != "$wanted" ] || return 0
  command -v npm >/dev/null || apt_install npm || { say "the tests need npm"; return 1; }
  say "fetching Chart.js and Paged.js from npm into .venv/page-libraries"
  rm -rf "$folder"
  mkdir -p "$folder"
  while read -r package file sum; do
    (cd "$folder" && tar -xzOf "$(npm pack --silent "$package" </dev/null)" "package/$file") \
      >"$folder/${file##*/}"
    has_sha256 "$sum" <"$folder/${file##*/}" ||
      { say "$package does not have the expected checksum"; return 1; }
  done <<<"$wanted"
  echo "$wanted" >"$folder/installed"
}

# The Gotenberg client for Node that the slow tests drive. It needs no other package.
ensure_chromiumly() {
  local folder=$venv/chromiumly package=chromiumly@6.0.0 archive
  local sum=e3ab52bc9c8284cef30c30e4053eacd81b4ffbcc22d4465847b6113df609ae5c
  [ "$(cat "$folder/installed" 2>/dev/null)" != "$sum" ] || return 0
  say "fetching chromiumly from npm into .venv/chromiumly"
  rm -rf "$folder"
  mkdir -p "$folder"
  archive=$folder/$(cd "$folder" && npm pack --silent "$package" </dev/null)
  has_sha256 "$sum" <"$archive" || { say "$package does not have the expected checksum"; return 1; }
  tar -xzf "$archive" -C "$folder" --strip-components 1
  echo "$sum" >"$folder/installed"
}

# ensure_from_conda_forge NAME PACKAGE VERSION PROGRAM, for what Debian has no package of.
ensure_from_conda_forge() {
  local prefix=$venv/$2
  [ ! -x "$prefix/bin/$4" ] || return 0
  say "installing $1 from conda-forge in .venv/$2"
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$2=$3" >&2 || {
    say "the slow tests need $1: put micromamba on PATH, or a $4 program in $prefix/bin"
    return 1
  }
}

# The S3 server of the slow tests.
ensure_seaweedfs() {
  ensure_from_conda_forge SeaweedFS seaweedfs 4.18 weed
}

# The validator of PDF/A and PDF/UA in the slow tests, with a Java of its own.
ensure_verapdf() {
  ensure_from_conda_forge veraPDF verapdf 1.31.79 verapdf
}
