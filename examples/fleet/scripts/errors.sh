#!/bin/sh
# The commonest errors of the last day. To see all of the journal, the user must be in the group systemd-journal.
set -e
errors=$(journalctl --priority=err --since=-24h --output=cat --quiet --no-pager)
if [ -z "$errors" ]; then echo '[SILENT]'; else echo "$errors" | sort | uniq -c | sort -rn | head -n 100; fi
