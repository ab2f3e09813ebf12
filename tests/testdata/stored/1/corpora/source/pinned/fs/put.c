/* Sample code written for kxray. */
#include <linux/toy.h>

static int toy_may_put(struct toy_file *file)
{
	return file && file->writable;
}

long toy_put(struct toy_file *file, const char *bytes, long count)
{
	long done = 0;

	if (!toy_may_put(file))
		return -TOY_DENIED;

	toy_lock(file);
	if (count > TOY_MAX_PUT)
		count = TOY_MAX_PUT;
	while (done < count)
		done += toy_fill_page(file, bytes + done, count - done);
	toy_unlock(file);

	return done;
}
EXPORT_SYMBOL(toy_put);

long toy_length(struct toy_file *file)
{
	return file->length;
}

SYSCALL_DEFINE3(put, int, handle, const char *, bytes, long, count)
{
	return toy_put(toy_lookup(handle), bytes, count);
}
