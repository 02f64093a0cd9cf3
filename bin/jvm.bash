# Sourced by bin/millrace. Chooses how a server's JVM runs.

# The JVM's shares of the memory budget, as flags; MemoryBudget shares out the rest. The server itself refuses a size
# that is malformed or too small.
memory_flags() {
  local flag='' setting='' config='' size previous='' argument
  for argument in "$@"; do
    case $previous in --memory | --config | -D) argument=$previous=$argument ;; esac
    case $argument in
      --memory=*) flag=${argument#*=} ;;
      -Dmillrace.memory=* | -D=millrace.memory=*) setting=${argument##*=} ;;
      --config=*) config=${argument#*=} ;;
    esac
    previous=$argument
  done
  size=${flag:-${setting:-${MILLRACE_MEMORY:-${KSQL_MILLRACE_MEMORY:-}}}}
  if [[ -z $size && -f $config && -r $config ]]; then
    size=$(LC_ALL=C sed -n -e $'1s/^\xef\xbb\xbf//' \
      -e 's/^[[:space:]]*millrace\.memory[[:space:]=:]\{1,\}\([[:alnum:].]*\).*/\1/p' <"$config" | tail -n 1)
  fi
  LC_ALL=C awk 'BEGIN {
    unit = tolower(ARGV[1]); sub(/^[0-9.]+/, "", unit)
    power = unit == "" ? 0 : index("kmgt", substr(unit, 1, 1))
    total = ARGV[1] * 1024 ^ power / 2 ^ 20
    if (total < 512) total = 512
    heap = (total - 320) * 0.8 # The JVM takes 320 MiB for itself.
    if (heap > total / 2) heap = total / 2
    printf "-Xmx%dm -XX:MaxDirectMemorySize=%dm", heap, total / 8
  }' "${size:-2g}"
}

compiler_flags() {
  # Less inlining halves the optimising compiler's work, and the code is as fast.
  printf '%s ' -XX:InlineSmallCode=1000 -XX:FreqInlineSize=150
  # That compiler then passes over code that is only warm, as much of it is while a server starts.
  printf '%s ' -XX:Tier4InvocationThreshold=40000 -XX:Tier4MinInvocationThreshold=5000 -XX:Tier4CompileThreshold=60000
}

# Usage: speed_flags HEAP_MEGABYTES   They give way to a heap or a collector that the user has chosen.
speed_flags() {
  local given="${MILLRACE_JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${_JAVA_OPTIONS:-}"
  compiler_flags
  if [[ $1 -le 2048 && ! $given =~ -Xmx|-XX:MaxHeapSize|-XX:Flags|-XX:VMOptionsFile|@ ]]; then
    printf '%s ' "-Xms$1m"
    # It costs less than G1, but a full collection of a larger heap would pause queries for seconds.
    [[ $given =~ -XX:\+Use[[:alnum:]]+GC ]] || printf '%s ' -XX:+UseParallelGC
  fi
  # ZGC's heap is shared memory, which has a setting of its own.
  if [[ $given != *UseZGC* ]] && grep -qs '\[madvise\]' /sys/kernel/mm/transparent_hugepage/enabled; then
    printf '%s ' -XX:+UseTransparentHugePages
  fi
}

# What the archive was made from, and its size. Java ignores one whose jars have moved, and crashes on one cut short.
archive_label() {
  printf '%s %s' "$classpath" "$(wc -c <"$1")"
}

# Sets $archive to the place for the classes that this Java loads from these jars. It is empty if there is a directory
# on the class path, since Java archives nothing from one, or if an archive that does not fit cannot be removed.
find_archive() {
  local home=$root/cli/target entries entry stale=false
  [[ -f $root/pom.xml ]] || home=$root/lib
  archive=''
  IFS=: read -r -a entries <<<"$classpath"
  for entry in "${entries[@]}"; do
    [[ -f $entry ]] || return 0
  done
  archive=$home/classes-$(cksum <"$(command -v "$java")" | cut -d ' ' -f 1).jsa
  [[ -e $archive ]] || return 0
  [[ -f $archive.label && $(<"$archive.label") == "$(archive_label "$archive")" ]] || stale=true
  for entry in "${entries[@]}"; do
    [[ $entry -nt $archive ]] && stale=true
  done
  if $stale; then
    rm -f "$archive" 2>/dev/null || archive=''
  fi
}

# Usage: make_archive FLAG...   A failure leaves it empty, so that servers do not try again each time. An interruption
# leaves nothing, and has the status 130.
make_archive() (
  lock
  [[ -e $archive ]] && return # Another launcher made it while this one waited.
  echo "Preparing Millrace to start faster, which takes some seconds once..." >&2
  scratch=$(mktemp -d) status=0
  trap 'rm -rf "$scratch" "$archive.new"' EXIT
  "$java" "$@" -Xmx512m -XX:TieredStopAtLevel=1 -Djava.io.tmpdir="$scratch" -XX:ArchiveClassesAtExit="$archive.new" \
    -cp "$classpath" io.millrace.cli.Millrace prepare </dev/null >"$scratch/log" 2>&1 9<&- || status=$?
  if ((status == 130 || status == 143)); then
    return 130
  elif ((status != 0)) || [[ ! -s $archive.new ]]; then
    tail -n 20 "$scratch/log" >&2
    echo "millrace: that failed, so servers will start more slowly. 'millrace prepare' tries again." >&2
    rm -f "$archive.new"
    : >"$archive.new"
  fi
  archive_label "$archive.new" >"$archive.label"
  mv -f "$archive.new" "$archive"
  [[ -s $archive ]]
)
