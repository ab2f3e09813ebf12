# A sample tree written for kxray. It is not Linux, and it does not build.
VERSION = 0
PATCHLEVEL = 1
SUBLEVEL = 0
EXTRAVERSION = -sample
