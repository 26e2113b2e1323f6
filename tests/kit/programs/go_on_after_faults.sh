# Runs the command that its arguments form. A GPU is of no use to a process after a crash or a hang, so the
# program then ends and names the next case, and a new process takes over from there.
most_restarts=8

scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' INT TERM

restarts=0
rest=
while :; do
  { "$@" $rest 2>&1; echo $? >"$scratch/status"; } | tee "$scratch/output"
  rest=$(sed -n 's/^continue with \(--from [0-9][0-9]*\)$/\1/p' "$scratch/output")
  if [ -z "$rest" ] || [ $restarts -eq $most_restarts ]; then break; fi
  restarts=$((restarts + 1))
done
[ $restarts -eq 0 ] || exit 1
exit "$(cat "$scratch/status")"
