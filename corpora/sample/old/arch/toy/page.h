/* Sample code written for kxray. */
#define TOY_PAGE_BYTES 256
