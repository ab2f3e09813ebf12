/* Sample code written for kxray. */
#include <linux/toy.h>

long toy_length(struct toy_file *file)
{
	return file->length;
}
