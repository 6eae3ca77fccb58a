# Waits until a command succeeds.
for _ in $(seq 1500); do
	eval "$1" >/dev/null 2>&1 && exit
	sleep 0.04
done
echo "never: $1" >&2
exit 1
