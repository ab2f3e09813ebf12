/* Sample code written for kxray. */
#ifndef TOY_H
#define TOY_H

#define TOY_MAX_PUT 4096

struct toy_file {
	int writable;
	long length;
	struct toy_page *pages;
};

long toy_put(struct toy_file *file, const char *bytes, long count);

#endif
