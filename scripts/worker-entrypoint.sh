#!/bin/sh
# Starts the worker of a container in its own clone. Arguments go to `sluice worker`.
set -eu
: "${SLUICE_REDIS_URL:?set it to the Redis that the producer uses}"
clone="$HOME/project"

if [ -d "$clone" ]; then
  git -C "$clone" fetch --quiet || echo "Could not fetch; carrying on with the clone as it is." >&2
else
  # Renamed when whole, so that a container that is stopped meanwhile starts the clone again.
  rm -rf "$clone.partial"
  git clone --quiet --no-local -- "${SLUICE_CLONE_FROM:-/repository}" "$clone.partial"
  mv "$clone.partial" "$clone"
fi

cd "$clone"
exec sluice worker "$@"
