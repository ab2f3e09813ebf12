ENTRY(toy_start)
	# Go.
	jump toy_main
ENDPROC(toy_start)
