"""`edgeqa bench models`: what each precision costs and saves, on this machine and these questions."""
