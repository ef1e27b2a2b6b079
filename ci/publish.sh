#!/bin/sh
# Publishes the packages in a folder. The launcher goes last, so that it never names one that is not there yet.
set -eu
cd "${1:?Name the folder that holds the packages}"
for package in opencode-pawl-[a-z]*.tgz opencode-pawl-[0-9]*.tgz; do
  npm publish --loglevel=error "./$package"
done
