#!/bin/sh
# Prints each local disk that is at least $1 percent full.
set -e
table=$(df --local --output=pcent,target --exclude-type=tmpfs --exclude-type=devtmpfs --exclude-type=squashfs)
echo "$table" | while read -r used place; do
  case $used in [0-9]*) [ "${used%\%}" -lt "$1" ] || echo "$place is $used full." ;; esac
done
