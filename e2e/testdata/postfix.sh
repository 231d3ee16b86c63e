#!/bin/sh
# Runs an unpacked Postfix, as root, until the file main.cf is deleted. Then it deletes what Postfix wrote.
# Usage: postfix.sh PACKAGE FOLDER, where FOLDER holds main.cf and master.cf.
set -eu
package=$1
cd "$2"

trap 'rm -rf queue data' EXIT
trap 'rm -f main.cf' TERM INT

install -d queue queue/pid
install -d -o mail data
for name in active bounce corrupt defer deferred flush hold incoming private public saved trace; do
  install -d -o mail "queue/$name"
done

export LD_LIBRARY_PATH="$package/usr/lib/postfix:$package/usr/lib/$(uname -m)-linux-gnu"
"$package/usr/lib/postfix/sbin/master" -c "$PWD" -s &
master=$!

# Whoever started this through sudo cannot signal it.
while [ -e main.cf ] && kill -0 "$master"; do sleep 0.1; done

kill "$master"
wait "$master" || true
