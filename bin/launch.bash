# Sourced by bin/millrace and bench/run, which set $root to the checkout.

die() {
  printf 'millrace: %s\n' "$*" >&2
  exit 1
}

# Sets $java.
find_java() {
  java=${JAVA_HOME:+$JAVA_HOME/bin/}java
  command -v "$java" >/dev/null || die "cannot find $java. Install Java 17 or later, and check JAVA_HOME."
  # In the C locale the JVM garbles every argument and file name that is not ASCII.
  case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in C | POSIX) export LC_ALL=C.UTF-8 ;; esac
}

# Every Maven build of a launchable module rewrites its target/classpath, whoever starts it. So the module is
# current if no source is newer than that file, and all that the file lists is still there.
is_current() {
  local module=$1 record=$root/$1/target/classpath entries entry directory sources=("$root/pom.xml")
  [[ -s $record && -d $root/$module/target/classes ]] || return 1
  IFS=: read -r -a entries <<<"$(<"$record")"
  [[ ${entries[*]} == *"$root/server/target/"* ]] || return 1 # The checkout was copied or moved.
  for entry in "${entries[@]}"; do
    [[ -e $entry ]] || return 1
  done
  for directory in extension-api sql-parser planner runtime client server cli "$module"; do
    sources+=("$root/$directory/pom.xml" "$root/$directory/src/main")
  done
  [[ -z $(find "${sources[@]}" -newer "$record" -print 2>/dev/null | head -n 1) ]]
}

# Keeps other launchers out until the calling subshell ends. Its children must close descriptor 9.
lock() {
  exec 9<"$root/bin"
  if command -v flock >/dev/null; then flock 9; else perl -e 'open my $f, "<&=9"; flock $f, 2'; fi
}

build() (
  local module=$1 log
  lock
  is_current "$module" && return # Another launcher built it while this one waited.
  command -v mvn >/dev/null || die "cannot find mvn. Install Maven, which builds Millrace on first use."
  echo "Building Millrace..." >&2
  log=$(mktemp) started=$(mktemp)
  trap 'rm -f "$started"' EXIT
  cd "$root"
  if ! mvn --batch-mode --quiet -Dquick -DskipTests -DskipArchive --projects "$module" --also-make package \
    </dev/null >"$log" 2>&1 9<&-; then
    cat "$log" >&2
    rm -f "$log" "$module/target/classpath"
    die "the build failed."
  fi
  rm -f "$log"
  touch -r "$started" "$module/target/classpath" # An edit made during the build counts as newer.
)

# Builds the module and those it needs if anything is missing or stale, then sets $classpath.
prepare() {
  if [[ ! -f $root/pom.xml && -d $root/lib ]]; then # The unpacked archive.
    # Not Java's own wildcard, whose order varies between file systems. An archive of classes fits only one order.
    classpath=$(printf '%s\n' "$root"/lib/*.jar | LC_ALL=C sort | paste -s -d : -)
    return
  fi
  is_current "$1" || build "$1"
  local own=$root/$1/target/classes jar
  for jar in "$root/$1"/target/millrace-*.jar; do
    # Only from a jar can Java archive classes.
    [[ -f $jar && -z $(find "$root/$1/target/classes" -newer "$jar" -print | head -n 1) ]] && own=$jar
  done
  classpath=$own:$(<"$root/$1/target/classpath")
}
