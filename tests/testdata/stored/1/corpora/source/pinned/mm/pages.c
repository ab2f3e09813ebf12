/* Sample code written for kxray. */
#include <linux/toy.h>

long toy_fill_page(struct toy_file *file, const char *bytes, long count)
{
	struct toy_page *page = toy_last_page(file);
	long room = TOY_PAGE_BYTES - page->used;

	/* Take what fits. */
	if (count > room)
		count = room;
	toy_copy(page, bytes, count);
	return count;
}

void toy_flush_all(struct toy_file *file)
{
	struct toy_page *page;

	for (page = file->pages; page; page = page->next)
		toy_store(page);
}
