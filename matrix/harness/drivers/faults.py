"""Make a real release misbehave, so that `verify` can see an assert fail. docs/probes.md lists the helpers."""

_HELPERS = r"""
args=("$@") input='' output='' errors='' later='' code=''
given() { [[ " ${args[*]} " == *"$1"* ]]; }
ignore() {
  local index
  for index in "${!args[@]}"; do
    case ${args[index]} in
      "$1") args=("${args[@]:0:index}" "${args[@]:index+1+${2:-0}}"); return;;
      "$1"=*) args=("${args[@]:0:index}" "${args[@]:index+1}"); return;;
    esac
  done
}
setting() { args=(-c "$1" "${args[@]}"); }
edit_input() { input=$1; }
edit_output() { output=$1; }
edit_errors() { errors=$1; }
afterwards() { later=$1; }
exit_with() { code=$1; }
"""
_RUN = r"""
[ -z "$input" ] || exec < <(sed -uE "$input")
[ -n "$output$errors$later$code" ] || exec "$real" "${args[@]}"
set -o pipefail
{ "$real" "${args[@]}" 2>&1 >&3 | sed -uE "$errors" >&2; } 3>&1 | sed -uE "$output"
status=$?
eval "$later"
exit "${code:-$status}"
"""


def with_fault(fault: str) -> str:
    """A script for `Launcher.wrap`, in which the `fault` runs before each start of Codex."""
    return f"{_HELPERS}{fault}{_RUN}"
