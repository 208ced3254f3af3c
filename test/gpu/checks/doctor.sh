#!/bin/sh
# Asks gpucct what it finds on this machine.
. "$KIT/checks/common.sh"

use_toolkit
"$gpucct" doctor
