#!/bin/sh
# Prints a line if the certificate at $1 (host:port) expires within $2 days. Fails if there is none to read.
set -e
certificate=$(openssl s_client -connect "$1" -servername "${1%:*}" </dev/null 2>/dev/null | openssl x509)
echo "$certificate" | openssl x509 -noout -checkend $(($2 * 86400)) >/dev/null ||
  echo "The certificate of $1 expires on $(echo "$certificate" | openssl x509 -noout -enddate | cut -d= -f2)."
